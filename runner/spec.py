"""What the scheduler asks of a runner, and what it gets back.

A spec holds names, never keys or paths, so that it means the same on any machine.
Instants are seconds since the epoch, and durations are seconds.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, Protocol

from runner.kinds.traits import Kind
from runner.learnt import Learnt, News
from runner.models.spelling import has_size, same_weights
from runner.words import plural

EXCERPT_CHARS = 8_000
DEFAULT_BUDGET, NO_BUDGET = 1_000_000, 0
UNCONFIRMED = "unconfirmed"  # marks such a report, also where memory keeps it
ATTACHED = "The attached file "  # with its name, the label of a file from the chat
NO_MODEL = ""  # as the `model` of a pool's `trouble`: only whether it has a worker


def server_of(model: str | None) -> str:
    """As the `model` of `trouble`: only whether the server of that model's route answers."""
    return f"{(model or '').partition('/')[0]}/"


@dataclass(frozen=True, slots=True)
class Dollars:
    amount: float


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions:
    """The job options that a runner acts on, under the names that users type."""

    workspace: str | None = None
    mode: Literal["auto", "strict"] = "auto"
    model: str | None = None  # ROUTE or ROUTE/MODEL
    timeout: float = 1800
    idle: float | None = None
    steps: int = 100
    budget: int | Dollars | None = None  # a number is tokens; None: the default; NO_BUDGET: no limit
    tools: tuple[str, ...] = ()  # plain names narrow the built-in tools; +NAME adds one
    skill: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    cmd: str | None = None
    memory: bool = True
    net: bool | tuple[str, ...] = False  # all of the network, or only these hosts
    secrets: tuple[str, ...] = ()
    check: str | None = None
    url: str | None = None
    select: str | None = None
    json: str | None = None
    above: float | None = None
    below: float | None = None
    contains: str | None = None
    lacks: str | None = None
    stock: bool = False
    render: bool = False
    header: str | None = None  # with the names of secrets, never their values
    ignore: tuple[str, ...] = ()
    calendar: tuple[str, ...] = ()
    mail: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Pin:
    """Which model a route serves under a name."""

    route: str
    address: str
    model: str
    resolved: str | None = None  # None: the endpoint has not said
    label: str | None = None  # `resolved` as a person would name it
    listed: bool = True  # False: the endpoint chooses by name, and no longer lists this one
    behind: str | None = None  # the weights that a router or a proxy has under `resolved`, when it tells
    passed_on: bool = False  # the server tells that it sends the requests on to a hosted model

    @property
    def name(self) -> str:
        return self.label or self.resolved or self.model

    def drifted_to(self, served: "Pin") -> bool:
        """Whether `served` is positively another model. No answer is no drift."""
        if served.address != self.address or not served.listed:
            return True
        if self.behind and served.behind:
            return not same_weights(self.behind, served.behind)
        if self.resolved and served.resolved:
            return not same_weights(self.resolved, served.resolved)
        return served.model != self.model

    def agrees_with(self, other: "Pin | None") -> bool:
        return self == other or bool(other and self.listed and not self.drifted_to(other))

    def knows_more_than(self, other: "Pin") -> bool:
        """Some servers tell more of a model while it is loaded."""
        mine, theirs = (
            (bool(pin.resolved), bool(pin.behind), has_size(pin.behind or "")) for pin in (self, other)
        )
        return mine > theirs


@dataclass(frozen=True, slots=True)
class Continuation:
    """Why a run picks up a journal that an earlier run wrote."""

    kind: Literal["retry", "approve", "deny", "answer", "follow_up"]
    text: str = ""  # why the last attempt ended, the answer, or the follow-up question
    journal: str | None = None  # a follow-up starts from a copy of this fire's journal


@dataclass(frozen=True, slots=True)
class Data:
    """Untrusted text for a run: an earlier job's report, a watch's diff, a webhook's payload."""

    label: str
    text: str


@dataclass(frozen=True, slots=True)
class Memory:
    notes: str = ""
    recent: tuple[str, ...] = ()  # summaries of the last runs that had something to say, oldest first
    told: tuple[str, ...] = ()  # marks of the items and links in the reports that were sent, oldest first


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """How a model understood a job's task, from the task alone. Made once for each version and pin."""

    guided: bool = False  # the server enforces a schema, so the model was asked; else all below is in doubt
    sources: tuple[str, ...] = ()  # the task's addresses that are read ahead
    calls: tuple[str, ...] = ()  # those that are there to be called for their effect
    unclear: tuple[str, ...] = ()  # the rest, which are left to the model
    # An action is on the world outside, and a command on this machine.
    needs: Literal["nothing", "facts", "command", "action"] | None = None
    open: bool = True  # it takes more than a few narrow steps, so the model works with its tools
    files: tuple[str, ...] = ()  # those that it names, and is to read
    counts: bool = False
    compares: bool = False
    history: bool = False  # it asks about commits
    edit: Literal["add", "remove", "change", "other"] = "other"  # what becomes of a named file's lines
    tells: bool = False  # it asks for words, and not only for a call or a change
    changes: tuple[str, ...] = ()  # the files that it is to change; "" for one that it does not name
    ranks: bool = False  # it asks for the largest or the least of something
    selects: bool = False  # it asks which things are of some kind
    recalls: bool = True  # it may need what the job has reported before
    period: str = ""  # its words of time, such as "next 7 days"
    # A question, and the answer that it takes before the job calls, changes or, if `quiet`, reports anything.
    condition: str = ""
    on: Literal["yes", "no"] = "yes"
    quiet: bool = False  # the owner wants no message unless the condition holds
    days: int = 0  # how far it looks into its calendars, today included
    overview: bool = False  # it asks for all its events and mail, which code then lists

    @property
    def met(self) -> str:
        return f"{self.condition} {self.on.capitalize()}."


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSpec:
    run_id: str
    fire_id: str  # every attempt at a fire appends to the journal of this name
    job_id: str
    job_name: str
    kind: Kind
    task: str
    lessons: str = ""  # the end of `task` that `teach` added
    tz: str
    due_at: float
    options: RunOptions = RunOptions()
    operator: bool = True  # False: a guest's job, which only reads and fetches
    private: bool = False  # its data or memory came from private things, whatever its options say
    has_command: bool = False  # the job is a script, or has `cmd` or `check`, even if this run does not
    rehearsal: bool = False  # `try`: nothing may be written
    priority: int = 10
    pin: Pin | None = None  # None: run on whatever is served
    stays_near: bool = False  # on a fallback: a server that passes requests on gets none, as for drift
    continuation: Continuation | None = None
    data: tuple[Data, ...] = ()
    doubted: tuple[str, ...] = ()  # the `unverified` of an earlier report that is among the data
    payload: str = ""  # a digest of all that a webhook sent, of which `data` may have only some fields
    memory: Memory = Memory()
    reminders: tuple[str, ...] = ()  # the owner's coming reminders, for the tool of that name
    seen: str | None = None  # the job's last `RunResult.seen`
    takes_mail: bool = True  # False for a watch's task, which is given what the watch found
    plan: Plan | None = None  # from an earlier `RunResult`
    always: tuple[str, ...] = ()  # each `Question.call` that the owner has approved for good
    learnt: Learnt | None = None  # the same. None: this run is to learn nothing
    allowance: int | None = None  # the tokens that the governor's caps have left; past them it is `HELD`
    cost_allowance: float | None = None  # the same for its caps on money, in dollars
    ran: float = 0  # how much of its timeout it had used when it was last held

    @property
    def untaught(self) -> str:
        """The task alone, which says what is to be done. Lessons only say how."""
        return self.task.removesuffix(self.lessons)

    @property
    def time_left(self) -> float:
        return max(0, self.options.timeout - self.ran)

    def is_past_allowance(self, tokens: int, cost: float) -> bool:
        limits = ((self.allowance, tokens), (self.cost_allowance, cost))
        return any(allowed is not None and spent >= allowed for allowed, spent in limits)


class Outcome(StrEnum):
    OK = "ok"
    ERROR = "error"
    TIMEOUT = "timeout"
    NEEDS_HUMAN = "needs_human"
    CANCELLED = "cancelled"
    KILLED = "killed"  # it outlived an earlier bot
    LOST = "lost"  # it vanished without a result
    DRIFT = "drift"  # `served` is not the pinned model, and got no request
    OUTAGE = "outage"  # the endpoint is down, overloaded or refuses its key: not the job's fault
    HELD = "held"  # it stopped between two requests for a cap on tokens or money, and is to be run again


@dataclass(frozen=True, slots=True)
class Question:
    kind: Literal["approval", "question"]
    text: str  # the exact command or call, or the question
    call: str = ""  # a digest of that call, if it may be approved for good


@dataclass(frozen=True, slots=True)
class SentFile:
    job_id: str
    folder: str  # the id of its run, or of its fire
    name: str
    size: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    """What the work itself says of how it ended. `conclude` masks each text here that the owner may see."""

    outcome: Outcome
    reason: str = ""  # one plain line for the owner; empty when ok
    retryable: bool = True  # False for a spent budget or step limit
    silent: bool = False  # it had nothing to say
    served: Pin | None = None
    question: Question | None = None
    private: bool = False  # it read private things that its spec did not tell of
    notes: str | None = None  # the job's notes, if the run changed them
    seen: str | None = None  # what a watch saw, or how far mail was read; opaque to the scheduler
    number: float | None = None  # that a watch read, if it is about one
    plan: Plan | None = None  # if this run made one
    learnt: Learnt | None = None  # as this run leaves it
    unchanged: bool = False  # it had the inputs of the last fire, and has that one's report
    news: News | None = None
    sources: tuple[str, ...] = ()  # what the fire has read: addresses, files and commands
    unverified: tuple[str, ...] = ()  # what an `ok` report says, or rests on, that could not be confirmed
    source_down: bool = False  # the `error` is that a source which the task names could not be read
    untouched: bool = False  # the `outage` came before its fire had done anything
    only_model: bool = False  # the `outage` is of its model, on a server that answers
    over_limit: bool = False  # its request was refused for a limit of rate or credit


@dataclass(frozen=True, slots=True, kw_only=True)
class RunResult(Findings):
    """How a run ended. Its whole report, if it has one, is on the bot's disk by now."""

    begun: bool = True  # False: certain never to have had a process, so it may simply run
    summary: str = ""  # one line of plain text for a lock screen
    excerpt: str = ""  # the report's first EXCERPT_CHARS characters
    report_chars: int = 0
    digest: str = ""  # of the report, to tell whether it differs from the last
    tokens_in: int = 0  # of this attempt alone
    tokens_out: int = 0
    priced_tokens: int = 0  # those of them whose price is known
    cost: float = 0  # of the priced tokens, in dollars
    files: tuple[SentFile, ...] = ()  # for the chat; like the report, they are on the bot's disk
    deleted: int = 0  # files that this run deleted, and `revert` brings back
    dropped: int = 0  # commits, likewise

    @property
    def losses(self) -> str:
        """In words, or empty."""
        counts = {"file": self.deleted, "commit": self.dropped}
        return " and ".join(plural(count, noun) for noun, count in counts.items() if count)


@dataclass(frozen=True, slots=True)
class Reverted:
    """Numbers of files, and the first few names."""

    restored: int
    removed: int
    left: int = 0  # they have changed again since
    failed: int = 0
    left_names: tuple[str, ...] = ()
    failed_names: tuple[str, ...] = ()  # each with its cause


@dataclass(frozen=True, slots=True)
class Narrowing:
    """What makes a plain request a narrow question. A server may ignore the schema."""

    examples: tuple[tuple[str, str], ...]  # questions and their answers, sent as earlier turns
    schema: dict[str, Any] | None


class Executor(Protocol):
    """Somewhere that runs execute. A failure of the run itself is a result, never an exception."""

    def prepare(self, kind: Kind, model: str | None = None) -> None:
        """A run of this kind is due within seconds. Does not block."""

    async def run(self, spec: RunSpec) -> RunResult:
        """Checks the pin, then executes the run. Nothing that it started outlives this call."""

    async def recover(self, spec: RunSpec) -> RunResult:
        """Ends a run that an earlier bot claimed: its own result if it has one, else `killed` or `lost`."""

    async def stop(self, run_id: str) -> None:
        """Makes a `run` or `recover` in progress return `cancelled`, unless it has ended already."""

    def spent(self, run_id: str) -> int:
        """The tokens that a `run` in progress is known to have spent."""

    def cost(self, run_id: str) -> float:
        """The same in dollars."""

    def hold(self, run_id: str) -> None:
        """Asks a `run` in progress to return `held` before its next request."""

    async def revert(self, job_id: str, fire_id: str) -> Reverted | None:
        """Takes back a fire's changes to files. None if none are kept. Raises `Failure`."""

    async def resolve(self, model: str | None) -> Pin:
        """What `model` (a `RunOptions.model`) means now. Answers within seconds, with or without the endpoint."""

    async def trouble(self, model: str | None, pin: Pin | None) -> str | None:
        """Why the endpoint cannot take a request now, or None. A model other than `pin` is sent nothing."""

    async def complete(
        self, model: str | None, system: str, prompt: str, max_tokens: int, narrowing: Narrowing | None = None
    ) -> tuple[str, int, int]:
        """One request without tools: the answer, and the tokens read and written. Raises `Failure`."""

    async def waiting(self, route: str) -> int | None:
        """How many requests wait at the route's server, or None if it does not say."""

    async def close(self) -> None:
        """Lets go of everything. Runs that can outlive the bot are left for `recover`."""


def is_sentence(item: str) -> bool:
    """An `unverified` item is a sentence about the report, or a bare part of it: a link, figure, date or quotation."""
    return item.endswith(".") and " " in item
