"""One thread of a journal, read as a conversation. Every change goes through the journal first."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from runner.journal import Journal, Record, since_last_prompt

MAX_OUTPUT_CHARS = 2_000_000
NEVER_RUN = "This call did not finish."
NO_OUTPUT = "(no output)"


@dataclass(slots=True)
class Call:
    id: str
    name: str
    arguments: dict[str, Any]
    started: bool = False
    asked: Record | None = None
    decided: Record | None = None
    output: int | None = None  # the number of its result
    failed: bool = False
    illusion: Record | None = None
    label: str = ""  # of a call that is made for the model: what its result is shown as
    repeatable: bool = False  # it only reads, so it is made again if it was cut off
    learnt: bool = False  # it repeats what earlier fires did, so it can neither write nor ask


@dataclass(slots=True)
class Prompt:
    text: str
    data: list[tuple[str, int]]  # a label, and the number of the text under it
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Reply:
    record: Record
    calls: list[Call]
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Assist:
    """Calls that were made for the model. It sees their results as data."""

    calls: list[Call]
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Conversation:
    journal: Journal
    thread: int
    mask: Callable[[str], str]
    turns: list[Prompt | Reply | Assist] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)  # every result and piece of data, whole
    hidden_outputs: int = 0  # results numbered below this are no longer sent
    hidden_turns: int = 0  # nor are replies before this turn
    window: int | None = None  # set once the server has refused a prompt as too long
    density: float = 1  # how many of the server's tokens make one of our estimate, if more
    arranged: Callable[..., str] = lambda text, **how: text  # an output as the model is shown it

    def __post_init__(self) -> None:
        for record in self.journal.records:
            if record["thread"] == self.thread:
                self._apply(record)

    @property
    def next_call(self) -> Call | None:
        last = self.turns[-1] if self.turns else None
        calls = last.calls if isinstance(last, Reply | Assist) else []
        return next((call for call in calls if call.output is None), None)

    @property
    def calls(self) -> list[Call]:
        return [call for turn in self.turns if not isinstance(turn, Prompt) for call in turn.calls]

    @property
    def is_follow_up(self) -> bool:
        """Whether it is about the owner's question, and no longer about the job's task."""
        return any(record.get("follow_up") for record in self.journal.records)

    @property
    def condition_holds(self) -> bool:
        """Whether it was found that the task's condition holds, so that there is something to do or tell."""
        return any(record.get("holds") for record in since_last_prompt(self.journal.records))

    def result_of(self, call: Call) -> str:
        return "" if call.output is None else self.outputs[call.output]

    def shown(self, number: int) -> str:
        return self.arranged(self.outputs[number])

    def record(self, kind: str, /, *, sync: bool = True, **fields: Any) -> None:
        self._apply(self.journal.append(kind, self.thread, sync=sync, **fields))

    def prompt(self, text: str, data: list[tuple[str, str]], **fields: Any) -> None:
        # Not synced, since the first request waits for it. The next record takes it to the disk.
        kept = [(self.mask(label), self._kept(content)) for label, content in data]
        self.record("prompt", sync=False, text=self.mask(text), data=kept, **fields)

    def finish_call(self, text: str, *, failed: bool = False) -> None:
        self.record("result", text=self._kept(text) or NO_OUTPUT, failed=failed)

    def _kept(self, text: str) -> str:
        # Masked before it is cut, so that no cut leaves half a secret.
        text = self.mask(text)
        if len(text) <= MAX_OUTPUT_CHARS:
            return text
        half = MAX_OUTPUT_CHARS // 2
        return f"{text[:half]}\n[{len(text) - 2 * half} characters were not kept]\n{text[-half:]}"

    def _number(self, text: str) -> int:
        self.outputs.append(text)
        return len(self.outputs) - 1

    def _apply(self, record: Record) -> None:
        call = self.next_call
        match record["type"]:
            case "prompt":
                while call := self.next_call:
                    call.output, call.failed = self._number(NEVER_RUN), True
                data = [(label, self._number(text)) for label, text in record["data"]]
                self.turns.append(Prompt(record["text"], data))
            case "note" if record["text"] not in self.turns[-1].notes:
                self.turns[-1].notes.append(record["text"])
            case "calls":
                self.turns.append(Assist([Call(**each) for each in record["calls"]]))
            case "reply":
                self.turns.append(Reply(record, [Call(**each) for each in record["calls"]]))
                self.density = max(1, record["tokens_in"] / max(record["estimate"], 1))
            case "compacted":
                self.hidden_outputs, self.hidden_turns = record["outputs"], record["turns"]
                self.window = record["window"]
            case _ if call:
                self._advance(call, record)

    def _advance(self, call: Call, record: Record) -> None:
        match record["type"]:
            case "started":
                call.started = True
            case "illusion":
                call.illusion = record
            case "asked":
                call.started, call.asked, call.decided = False, record, None
            case "decided":
                call.decided = record
            case "result":
                call.output, call.failed = self._number(record["text"]), record.get("failed", False)
