"""Every command, in the one table that parsing, permissions, help and the docs all read.

A command's usage line is its grammar: what it takes, and what it can do without, is read from there.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from commands.grammar.mistake import Mistake, Reading, Unclear, echo
from commands.grammar.options import OPTIONS
from commands.grammar.phrases.clocks import parse_clock, parse_quiet
from commands.grammar.phrases.period import is_period
from commands.grammar.phrases.scanner import read_span
from commands.grammar.phrases.vocabulary import plain_spelling
from commands.grammar.text import fold, unquote
from commands.grammar.values import parse_choice
from commands.grammar.when import read_when
from commands.grammar.zones import parse_zone
from runner.kinds.traits import Kind
from scheduler.model.refusal import nearest
from scheduler.model.states import JobState, Status
from scheduler.schedules.schedule import clock_text

JOB_STATES = tuple(state.value for state in JobState)
# The first is what a refusal suggests.
RUN_STATUSES = tuple(status.value for status in dict.fromkeys([Status.OK, Status.ERROR, *Status]))

# What the bot's own messages call them.
_IN_MESSAGES = {"disabled": JobState.DEAD_LETTER.value, "failed": Status.ERROR.value}

Reader = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Command:
    usage: str
    summary: str
    examples: tuple[str, ...]
    word: Reader | None = None  # reads whatever follows the target into `Request.words`
    keys: Mapping[str, Reader] = field(default_factory=dict)  # options of its own
    kind: Kind | None = None  # of the job that it makes
    operators_only: bool = False

    @property
    def name(self) -> str:
        return self.usage.split()[0]

    def takes(self, *parts: str) -> bool:
        return any(part in re.findall(r"\w+|:", self.usage.replace("HH:MM", ""))[1:] for part in parts)

    def needs(self, *parts: str) -> bool:
        return any(part in re.findall(r"\w+|:", re.sub(r"\[.*?]", "", self.usage))[1:] for part in parts)


def _one_of(choices: tuple[str, ...]) -> Reader:
    return lambda text: (
        meant if (meant := _IN_MESSAGES.get(fold(text))) in choices else parse_choice(text, choices)
    )


def _how_long(text: str) -> str:
    """`for` a duration or `until` a time, as the WHEN of its end."""
    keyword, _, rest = fold(text).partition(" ")
    end = rest if keyword in ("for", "until", "till", "til", "to") else fold(text)
    if read_span(plain_spelling(end)):
        return f"in {end}"
    if re.fullmatch("(for )?[1-9][0-9]{0,2}", fold(text)):
        raise Unclear("For how long?", [Reading(f"`{end}{unit}`", f"for {end}{unit}") for unit in "mhd"])
    if keyword == "for":
        raise Mistake(f"{echo(end)} is not a duration, such as `2h` or `3 days`.")
    end = f"at {end}" if plain_spelling(end).isdigit() else end
    try:
        read_when(end, day_is_enough=True)
    except Mistake as mistake:
        raise mistake.within("until ") from None
    return end


def _length_of_pause(text: str) -> str:
    end = _how_long(text)
    if not (
        re.match("(?:until|till?) ", fold(text)) or read_span(plain_spelling(fold(text).removeprefix("for ")))
    ):
        raise Mistake(f"A pause starts now, and {echo(text)} may not be its end. Say `until` or `for`.")
    return end


def _quiet(text: str) -> str:
    return "off" if fold(text) == "off" else "-".join(map(clock_text, parse_quiet(text)))


def _clock_or_off(text: str) -> str:
    return "off" if fold(text) == "off" else clock_text(parse_clock(text))


def _number_listed(text: str) -> str:
    if not re.fullmatch(r"[1-9]\.?", text.strip()):
        raise Mistake(f"{echo(text)} is not the number of a price in the watch's list.", "2")
    return text.strip()[0]


def _number_of_lesson(text: str) -> str:
    if not (number := re.fullmatch(r"(?:lesson )?#?([0-9]{1,2})\.?", fold(text))):
        raise Mistake(f"{echo(text)} is not the number of a lesson. `show JOB` lists them.")
    return number[1]


def _period(text: str) -> str:
    if not is_period(text):
        raise Mistake(f"{echo(text)} is not a day or a week, as `tomorrow`, `friday` and `next week` are.")
    return text


def _topic(text: str) -> str:
    topic, topics = fold(text).strip("!="), [*COMMANDS, *OPTIONS, "options", "all"]
    if topic not in topics:
        raise Mistake(
            f"There is no help on {echo(text)}. `help all` lists the commands.", nearest(topic, topics) or ""
        )
    return topic


GROUPS: dict[str, tuple[Command, ...]] = {
    "Make a job": (
        Command(
            "schedule NAME WHEN [OPTION=VALUE ...]: TASK",
            "An agent does the task, and you get its report.",
            (
                "schedule news weekdays 08:45: Summarise the top stories on https://lobste.rs",
                "schedule prs cron 0 9 * * 1-5 tz=Europe/Berlin budget=50k: Which pull requests wait for me?",
            ),
            kind=Kind.AGENT,
        ),
        Command(
            "remind WHEN [OPTION=VALUE ...]: TEXT",
            "Sends you the text. No model is used.",
            (
                "remind in 20m: Take the bread out",
                "remind at 2031-03-05 15:00 before=1d,1h: Dentist",
                "remind calendar=work before=15m",
            ),
            kind=Kind.REMINDER,
        ),
        Command(
            "watch NAME WHEN url=URL [OPTION=VALUE ...] [: TASK]",
            "Tells you when a page changes. With a task, an agent is given the change.",
            (
                "watch gpu every 30m url=https://shop.example/card below=600",
                "watch terms daily 09:00 url=https://example.org/terms: Does this change affect me?",
            ),
            kind=Kind.WATCH,
        ),
        Command(
            "script NAME WHEN [OPTION=VALUE ...]: COMMAND",
            "Runs a shell command, whose output is the report. No model is used.",
            ("script disk daily 07:00: df -h",),
            kind=Kind.SCRIPT,
            operators_only=True,
        ),
        Command(
            "expect NAME WHEN [OPTION=VALUE ...]",
            "Gives an address for another job to ping, and rings when the ping is late.",
            ("expect backup daily 03:00 grace=1h",),
            kind=Kind.EXPECT,
        ),
        Command("recipes", "Lists the ready-made jobs.", ("recipes",)),
        Command(
            "recipe ID [FIELD=VALUE ...]",
            "Makes a job from a recipe.",
            ("recipe standup-from-git workspace=app",),
        ),
        Command(
            "when WHEN [tz=ZONE]",
            "Shows when a schedule would fire, and makes nothing.",
            ("when weekly mon,thu 18:00", "when cron 30 2 * * * tz=Europe/Berlin"),
            keys={"tz": parse_zone},
        ),
    ),
    "Look": (
        Command(
            "list [STATE]",
            "Lists jobs, with their last result and next fire.",
            ("list", "list paused"),
            word=_one_of(JOB_STATES),
        ),
        Command(
            "agenda [DAY]",
            "Lists what fires on a day, in a week, or in the next 7 days.",
            ("agenda tomorrow", "agenda next week"),
            word=_period,
        ),
        Command("show JOB", "Shows one job in full.", ("show news",)),
        Command(
            "runs [JOB] [status=STATUS]",
            "Lists runs, newest first.",
            ("runs", "runs news status=error"),
            keys={"status": _one_of(RUN_STATUSES)},
        ),
        Command("report RUN|JOB", "Shows a run in full, or a job's latest.", ("report news",)),
        Command("why JOB", "Says why it did or did not run, and what comes next.", ("why news",)),
        Command(
            "memory [JOB] [clear]",
            "Shows or clears what a job remembers.",
            ("memory news", "memory news clear"),
            word=_one_of(("clear",)),
        ),
        Command("status", "Shows the bot's health.", ("status",)),
        Command("usage", "Shows the tokens and money spent, and a forecast.", ("usage",)),
    ),
    "Run": (
        Command(
            "ask [OPTION=VALUE ...]: QUESTION",
            "An agent answers now, and no job is left. Reply to go on.",
            ("ask: What is new on https://lobste.rs?", "ask workspace=app: Which tests are skipped?"),
        ),
        Command("run JOB", "Fires it now. Its schedule stays as it is.", ("run news",)),
        Command("try JOB", "Rehearses it read-only, on the model that is served now.", ("try news",)),
        Command("stop JOB|RUN", "Ends the run that is going or queued. The schedule stays.", ("stop news",)),
        Command(
            "revert RUN",
            "Takes back what a run changed in its files, and leaves later work alone.",
            ("revert k3f9",),
            operators_only=True,
        ),
        Command(
            "approve RUN [always]",
            "Allows what a run asked about. With `always`, the job may make that exact call until it is edited.",
            ("approve k3f9", "approve k3f9 always"),
            word=_one_of(("always",)),
        ),
        Command("deny RUN", "Refuses what a run asked about.", ("deny k3f9",)),
        Command("answer RUN: TEXT", "Answers a run's question.", ("answer k3f9: Use the main branch",)),
        Command(
            "snooze [JOB] DURATION|until TIME",
            "Sends a reminder again later: the one that you name or reply to, or that just rang.",
            ("snooze 1h", "snooze until 18:00"),
            word=_how_long,
        ),
        Command(
            "done JOB",
            "Ends a reminder's repeats. A one-shot that has not rung yet is removed.",
            ("done pills",),
        ),
    ),
    "Change": (
        Command(
            "edit JOB|all [WHEN] [OPTION=VALUE ...] [: TASK]",
            "Changes only what you name. `OPTION=` clears an option, and `name=` renames. "
            "With `all`, it sets options on each of your own jobs that can have them.",
            (
                "edit news daily 07:30",
                "edit news budget= name=headlines",
                "edit news: Only the top three",
                "edit all tz=Europe/Paris",
            ),
        ),
        Command(
            "teach JOB: TEXT",
            "Gives a job's model a lesson: an instruction that it gets at every run.",
            ("teach news: Leave out crypto",),
        ),
        Command(
            "unteach JOB [NUMBER]",
            "Drops a lesson, by its number in `show`.",
            ("unteach news 1",),
            word=_number_of_lesson,
        ),
        Command(
            "pick JOB NUMBER",
            "Tells a watch which of the prices that it listed is the product's.",
            ("pick gpu 2",),
            word=_number_listed,
        ),
        Command(
            "pause JOB|all [for DURATION|until TIME]",
            "Holds the schedule. Fires that fall in a pause are not made up, but for a one-shot's.",
            ("pause news", "pause all for 2w", "pause news until monday"),
            word=_length_of_pause,
        ),
        Command(
            "resume JOB|all", "Ends a pause. `resume all` ends only what `pause all` began.", ("resume news",)
        ),
        Command(
            "enable JOB|all",
            "Revives a disabled job, and clears its failures.",
            ("enable news", "enable all"),
        ),
        Command("repin JOB|all", "Accepts the model that is served now.", ("repin all",)),
        Command("remove JOB", "Removes a job. `undo` brings it back.", ("remove news",)),
        Command("history JOB", "Lists a job's versions.", ("history news",)),
        Command("undo JOB", "Takes back the last edit, or the removal.", ("undo news",)),
        Command("rekey JOB", "Replaces a webhook job's secret, and shows the new one.", ("rekey triage",)),
        Command("revoke JOB|RUN|all", "Makes the links that were sent stop working.", ("revoke news",)),
    ),
    "Set up": (
        Command(
            "timezone [ZONE]",
            "Shows or sets the zone of your new jobs.",
            ("timezone Europe/Berlin", "timezone new york"),
            word=parse_zone,
        ),
        Command(
            "quiet [HH:MM-HH:MM|off]",
            "Holds reports and alerts in these hours, then sends them as one.",
            ("quiet 22:00-07:00", "quiet off"),
            word=_quiet,
        ),
        Command(
            "checkin [HH:MM|off]",
            "Sends one line a day on how your jobs did.",
            ("checkin 18:00", "checkin off"),
            word=_clock_or_off,
        ),
        Command("export", "Sends your jobs as a TOML file.", ("export",)),
        Command(
            "import [PATH] [: TEXT]",
            "Reads jobs from an export, a crontab or another scheduler's file.",
            ("import /tmp/jobs.toml", "import: 0 7 * * * df -h"),
            word=unquote,
        ),
        Command(
            "governor [KEY=VALUE ...]",
            "Shows or sets the limits on runs, tokens and money.",
            (
                "governor",
                "governor max_concurrent=2 scheduled.tokens_per_hour=200k",
                "governor cost_per_month=$20",
            ),
            operators_only=True,
        ),
        Command("reload", "Applies a changed config. Runs go on.", ("reload",), operators_only=True),
        Command(
            "help [COMMAND]",
            "Explains a command or an option.",
            ("help", "help watch", "help options"),
            word=_topic,
        ),
    ),
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
MAKERS = {command.kind: name for name, command in COMMANDS.items() if command.kind}


def kind_made_by(command: str) -> Kind:
    (kind,) = (kind for kind, maker in MAKERS.items() if maker == command)
    return kind
