"""Every option of a job, in the one table that parsing, permissions, help and the docs all read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from commands.grammar import option_types as types
from commands.grammar.mistake import Mistake, echo
from commands.grammar.option_types import MAX_VALUE, ValueType
from commands.grammar.values import parse_name
from commands.grammar.zones import parse_zone
from runner.kinds.traits import Kind, kinds_with
from runner.spec import NO_BUDGET
from scheduler.model.options import Options
from scheduler.model.refusal import Refusal, nearest
from scheduler.notifications.words import code, moment, series

ALL = frozenset(Kind)
_RUNS = kinds_with(lambda traits: traits.has_process)
_THINKS = kinds_with(lambda traits: traits.task_uses_model)
_WATCH = kinds_with(lambda traits: traits.watches)
_RINGS = kinds_with(lambda traits: traits.rings)
_DEFAULTS = Options()
_OF_THE_JOB = ("tz", "name")  # typed like options, but kept on the job itself


@dataclass(frozen=True, slots=True)
class Option:
    name: str
    type: ValueType
    kinds: frozenset[Kind]
    example: str
    default: str
    summary: str
    operators_only: bool = False

    def read(self, text: str) -> Any:
        """A mistake's fix is a value, to stand after `name=`."""
        if len(text) > MAX_VALUE:
            raise Refusal("limit", f"{code(self.name)} is at most {MAX_VALUE:,} characters. Shorten it.")
        try:
            return self.type.read(text)
        except Mistake as mistake:
            example = "" if mistake.fix else f" For example: {code(f'{self.name}={self.example}')}"
            raise Mistake(f"{code(self.name)}: {mistake.cause}{example}", mistake.fix) from None

    def check_kind(self, kind: Kind) -> None:
        if kind not in self.kinds:
            raise Refusal(
                "invalid",
                f"{code(self.name)} is for {self.kind_names}, not {kind.traits.plural}. "
                "Leave it out, or see `help options`.",
            )

    @property
    def kind_names(self) -> str:
        return "all jobs" if self.kinds == ALL else series([k.traits.plural for k in Kind if k in self.kinds])


# fmt: off
OPTIONS = {option.name: option for option in (
    Option("tz", ValueType(parse_zone), ALL, "Europe/Berlin", "your zone",
           "The zone of the schedule, and of the run's clock."),
    Option("name", ValueType(parse_name), ALL, "digest", "none",
           "Renames a job in `edit`, or names a reminder."),
    Option("workspace", types.NAME, _RUNS, "app", "a private folder",
           "Which of the config's workspaces the job works in.", operators_only=True),
    Option("mode", types.choice("auto", "strict"), _THINKS, "strict", "`auto`",
           "`strict` asks you before each write or shell call; `auto` acts inside the sandbox."),
    Option("model", types.word(r"\S+", "a route, or ROUTE/MODEL"), _THINKS, "local", "the first route",
           "A route of the config, or ROUTE/MODEL."),
    Option("fallback", types.SWITCH, _THINKS, "off", "`on`",
           "With `off` it waits while its route is down, even if the config gives that route a `fallback`."),
    Option("timeout", types.duration("7d"), _RUNS, "10m", "`30m`",
           "How long a run may take."),
    Option("idle", types.or_off(types.duration("7d")), _THINKS, "5m", "`off`",
           "How long a run may go without a model or tool call."),
    Option("steps", types.count(1, 10_000), _THINKS, "20", "`100`",
           "Model requests for one fire, its retries and sub-agents included."),
    Option("retries", types.count(0, 100), _RUNS, "1", "`3`; none for a script",
           "How many failures in a row are retried before the job is disabled."),
    Option("budget", types.or_dollars(types.or_off(types.count(1, 10**9), NO_BUDGET)), _THINKS, "50k",
           "a million tokens",
           "Tokens for one fire, or dollars as in `$0.20`, its retries and sub-agents included. `off` lifts it."),
    Option("priority", types.count(1, 100), _RUNS, "20", "that of its class",
           "Its place in the queue, from 1 (first) to 100.", operators_only=True),
    Option("tools", types.listed(types.word(r"\+?[\w.*-]+", "a tool's name")), _THINKS, "read_file,fetch",
           "the built-in tools",
           "The only tools that the agent gets. `+NAME` adds an MCP tool or a coding agent."),
    Option("skill", types.listed(types.NAME), _THINKS, "review", "none",
           "Skills that the agent is given."),
    Option("hosts", types.listed(types.HOST), _THINKS, "example.org,example.com",
           "any public host; for a job with private data, those in its task",
           "Hosts that the agent may fetch without asking; `*` is any public one."),
    Option("header", types.PROSE, _THINKS, '"Authorization: Bearer $TOKEN"', "none",
           "A header, filled from `secrets`, for the site of `url` or the one site in the task.", operators_only=True),
    Option("render", types.SWITCH, _THINKS, "on", "only for a page that is an empty shell",
           "Runs each page's JavaScript in Chromium before it is read."),
    Option("cmd", types.SHELL, _THINKS, '"git log -5"', "none",
           "A command whose output goes to the agent or the watch. With no output, no model is called.",
           operators_only=True),
    Option("given", types.listed(types.word(r"runs|reminders|[\w-]+(\.[\w-]+)+", "`runs`, `reminders` or a path")),
           _RUNS - _WATCH, "runs", "none",
           "Data for the job: the last day's `runs`, the next day's `reminders`, or a field of the event that "
           "fired the job it follows, such as `issue.number`.", operators_only=True),
    Option("calendar", types.listed(types.NAME), _RUNS | _RINGS, "work", "none",
           "Calendars of the config, whose coming events the job is given. A reminder rings for each, and needs "
           "no time or text.", operators_only=True),
    Option("mail", types.listed(types.NAME), _RUNS, "inbox", "none",
           "Mailboxes of the config. The job is given what has arrived since its last good fire, and a watch "
           "rings for it.", operators_only=True),
    Option("memory", types.SWITCH, _THINKS, "off", "`on`",
           "With `off`, each run starts without notes from earlier ones, or what you have been told."),
    Option("net", types.NET, _RUNS, "api.github.com", "`off`",
           "The hosts that shell commands can reach, written as for `hosts`. `on` is the whole network.",
           operators_only=True),
    Option("learn", types.SWITCH, _THINKS, "off", "`on`",
           "With `off`, it keeps no plan: each fire works the task out anew, and none is skipped as unchanged."),
    Option("secrets", types.listed(types.NAME), _RUNS, "GH_TOKEN", "none",
           "Secrets of the config to put in the environment of shell commands, or in `header`.", operators_only=True),
    Option("notify", types.choice("auto", "always", "changes", "failures", "never"), _RUNS, "changes",
           "`auto`",
           "Which reports are sent: `auto` (those with something to say), `always`, `changes`, `failures` "
           "or `never`. Alerts always are, and an unconfirmed report counts among `failures`."),
    Option("to", types.word(r"[!#]\S+", "a room's id or address"), ALL, "#team:example.org",
           "the config's room, else where the job was made",
           "The room that gets its reports. Alerts and questions still come to you.", operators_only=True),
    Option("urgent", types.SWITCH, ALL, "on", "`off`",
           "Whether it rings through quiet hours."),
    Option("catchup", types.or_off(types.duration("365d")), ALL, "1h", "no limit",
           "A fire that is later than this is recorded as missed, and not run."),
    Option("overload", types.choice("wait", "skip"), _RUNS, "skip", "`wait`",
           "With `skip`, a recurring fire that cannot start at once is dropped."),
    Option("expires", types.DEADLINE, ALL, "30d", "never",
           "When the job ends: after a duration, at a time such as `friday 6pm`, or at the end of a day."),
    Option("note", types.PROSE, ALL, '"for the Monday meeting"', "none",
           "A description, for you."),
    Option("check", types.SHELL, _RUNS, '"make test"', "none",
           "A command that must exit 0 afterwards for the run to be ok.", operators_only=True),
    Option("worker", types.NAME, _RUNS, "gpu", "this machine",
           "The pool of remote workers that runs it.", operators_only=True),
    Option("url", types.URL, _WATCH, "https://example.org/news", "none",
           "The page, feed or JSON that is watched."),
    Option("select", types.SELECTOR, _WATCH, ".price", "the page's main text",
           "A CSS selector for the part to watch."),
    Option("json", types.SELECTOR, _WATCH, "$.price", "none",
           "A JSON path to the part to watch."),
    Option("above", types.NUMBER, _WATCH, "30", "none",
           "Speaks when the number rises above this."),
    Option("below", types.NUMBER, _WATCH, "599.99", "none",
           "Speaks when the number falls below this."),
    Option("contains", types.PROSE, _WATCH, '"in stock"', "none",
           "Speaks when this text appears."),
    Option("lacks", types.PROSE, _WATCH, '"sold out"', "none",
           "Speaks when this text goes."),
    Option("stock", types.SWITCH, _WATCH, "on", "`off`",
           "Speaks when the page's product can be bought again."),
    Option("ignore", replace(types.listed(types.PROSE), prose=True), _WATCH, '".advert,Tip of the day"', "none",
           "CSS selectors for parts, or phrases for lines and feed items, that do not count."),
    Option("auth", types.choice("signature", "token"), kinds_with(lambda traits: not traits.awaits_pings), "token",
           "`signature`",
           "With `token`, a job `on webhook` also takes its secret as a bearer token, a basic-auth password or "
           "GitLab's header."),
    Option("grace", types.duration("365d"), kinds_with(lambda traits: traits.awaits_pings), "15m", "`1h`",
           "How late a ping may be, and how long after `/start` the end may come."),
    Option("before", types.listed(types.duration("365d")), _RINGS, "1d,1h", "none",
           "How long ahead to give notice, as well. With `calendar`, it rings only then."),
    Option("nag", types.or_off(types.duration("7d", shortest="1m")), _RINGS, "15m", "`off`",
           "Repeats it this often until it is `done`: 12 times at most, and not in quiet hours."),
)}
# fmt: on


def apply_options(base: Options, raw: Mapping[str, str], kind: Kind, tz: str, now: float) -> Options:
    """`base` with the typed values in place. An empty value restores the default."""
    changes: dict[str, Any] = {}
    for key, text in raw.items():
        if key not in OPTIONS:
            near = OPTIONS.get(nearest(key, OPTIONS) or "")
            raise Mistake(f"{echo(key)} is not an option.", f"{near.name}={text}" if near else "help options")
        if key in _OF_THE_JOB:
            continue
        OPTIONS[key].check_kind(kind)
        try:
            changes[key] = OPTIONS[key].read(text) if text else getattr(_DEFAULTS, key)
        except Mistake as mistake:
            raise mistake.within(f"{key}=") from None
    if changes.get("expires"):
        changes["expires"] = end = changes["expires"](tz, now)
        if end <= now:
            raise Mistake(f"`expires` has passed: it was {moment(end, tz, now)} in {tz}.")
    return replace(base, **changes)


def option_texts(options: Options, tz: str) -> dict[str, str]:
    """The options that are not at their default, as `apply_options` reads them back."""
    texts = {
        key: option.type.write(getattr(options, key))
        for key, option in OPTIONS.items()
        if key not in _OF_THE_JOB and getattr(options, key) != getattr(_DEFAULTS, key)
    }
    if options.expires is not None:
        texts["expires"] = types.deadline_text(options.expires, tz)
    return texts
