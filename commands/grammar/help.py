"""Help in the chat, and the reference page, both made from the tables that the parser uses.

`python -m commands.grammar > docs/commands.md` writes the page.
"""

from collections.abc import Iterable

from commands.grammar.options import ALL, OPTIONS, Option
from commands.grammar.table import COMMANDS, GROUPS, JOB_STATES, RUN_STATUSES, Command
from commands.grammar.values import RESERVED_NAMES
from commands.grammar.when_forms import FORMS
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import block, code, series

_FIRST_STEPS = ("schedule", "remind", "watch")
_EVERYDAY = ("ask", "list", "show", "run", "stop", "pause", "edit", "teach", "remove", "why")


def help_text(command: str | None, operator: bool) -> str:
    """`command` may also be an option, `options` or `all`. A guest is shown only what a guest may use."""
    if command is None:
        examples = [f"- {code(COMMANDS[name].examples[0])}" for name in _FIRST_STEPS]
        return _paragraphs(
            "**Make a job**\n" + "\n".join(examples),
            f"**Then** {_names(_EVERYDAY)}",
            "**More** `help all` · `help when` · `help options` · `help COMMAND`",
        )
    if command == "all":
        groups = [
            f"**{title}** {_names([each.name for each in group if operator or not each.operators_only])}"
            for title, group in GROUPS.items()
        ]
        return _paragraphs(*groups, "For one of them: `help pause`")
    if command == "when":
        forms = [f"- {_names(form.examples[:2])}: {form.meaning}" for form in FORMS.values()]
        return _paragraphs(
            "**WHEN** is one of\n" + "\n".join(forms), "Or in words. To preview one: `when friday at 3pm`"
        )
    if command == "options":
        return _options_help(operator)
    # `memory` is both a command and an option.
    parts = [_command_help(COMMANDS[command])] if command in COMMANDS else []
    parts += [_option_help(OPTIONS[command])] if command in OPTIONS else []
    if not parts:
        raise Refusal("not_found", "There is no help on that. `help all` lists the commands.")
    return _paragraphs(*parts)


def _options_help(operator: bool) -> str:
    groups: dict[str, list[str]] = {}
    for option in sorted(OPTIONS.values(), key=lambda option: -len(option.kinds)):
        if operator or not option.operators_only:
            groups.setdefault(option.kind_names, []).append(option.name)
    return _paragraphs(
        "Options go before the colon, as in `timeout=10m`.",
        "\n".join(f"- **{kinds.capitalize()}** {_names(names)}" for kinds, names in groups.items()),
        "For one of them: `help notify`",
    )


def _command_help(command: Command) -> str:
    more = [
        f"help {topic}" for topic, part in (("when", "WHEN"), ("options", "OPTION")) if command.takes(part)
    ]
    return _paragraphs(
        code(command.usage),
        _summary(command),
        "\n".join(f"- {code(example)}" for example in command.examples if example != command.usage),
        f"More: {_names(more)}" if more else "",
    )


def _option_help(option: Option) -> str:
    return _paragraphs(
        code(f"{option.name}={option.example}"),
        _summary(option),
        f"For {option.kind_names}. Default: {option.default}.",
    )


def _summary(entry: Command | Option) -> str:
    return entry.summary + (" Operators only." if entry.operators_only else "")


def _names(names: Iterable[str]) -> str:
    return " · ".join(map(code, names))


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _table(*rows: tuple[str, ...]) -> str:
    lines = [rows[0], ("---",) * len(rows[0]), *rows[1:]]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _either(words: Iterable[str]) -> str:
    return series([code(word) for word in words], "or")


def reference() -> str:
    commands = [
        _paragraphs(
            f"## {title}",
            _table(("Command", "What it does"), *((code(each.usage), _summary(each)) for each in group)),
            block("\n".join(example for each in group for example in each.examples)),
        )
        for title, group in GROUPS.items()
    ]
    forms = [(code(form.usage), ", ".join(map(code, form.examples)), form.meaning) for form in FORMS.values()]
    options = [
        (
            code(f"{each.name}={each.example}"),
            _summary(each),
            each.default,
            "all" if each.kinds == ALL else each.kind_names,
        )
        for each in OPTIONS.values()
    ]
    return _paragraphs(
        _INTRODUCTION,
        *commands,
        "## Schedules",
        _table(("WHEN", "Examples", "Fires"), *forms),
        _TIME,
        "## Options",
        _table(("Option", "Meaning", "Default", "For"), *options),
        _TYPING,
    )


_INTRODUCTION = f"""\
# Commands

<!-- Generated: python -m commands.grammar > docs/commands.md -->

A command means the same in the chat and in `nightbell say "COMMAND"`. In a group room, start it with `!`
or a mention. JOB is a job's name or id, and RUN is a run's id. In a reply to one of the bot's messages,
leave them out.

STATE is {_either(JOB_STATES)}.
STATUS is {_either(RUN_STATUSES)}."""

_TIME = """\
[Times](times.md) has the everyday words that stand for these forms.

- A DURATION is made of `s`, `m`, `h`, `d` and `w`, or their words: `90s`, `1h30m`, `2 days`.
- TIMES is one `HH:MM`, or several with commas. They have 24 hours, and are read in the job's zone. A time
  after a date may end in `Z` or an offset.
- `every 6h` and `every 24h` count elapsed time from now. `every 1d` and `every 1w` keep their time of day when
  the clocks change. `between` includes both of its times.
- `from YYYY-MM-DD` gives any repeating schedule its first day. Without it, `every 2 weeks` counts from its first
  fire. Weeks start on Monday.
- `monthly 29`, `30` and `31` fire on the last day of a month that is shorter. A cron passes that month over.
- Fires are at least 60 s apart, unless `min_interval` in the config says otherwise.
- Cron fields take `*`, lists, ranges, steps and names. 0 and 7 are Sunday. If neither day field starts
  with `*`, a day that matches either one fires. `?` is `*`, `L` is the month's last day, `1#2` its second
  Monday and `5L` its last Friday. `@hourly`, `@daily`, `@weekly`, `@monthly` and `@yearly` work too.
- A time that the clocks skip in spring is passed over, and `at` refuses it. A time that comes twice
  in autumn fires the first time; only a cron whose hour field starts with `*` fires in both passes."""

_TYPING = f"""\
## How a command is read

- The task starts after the first colon that has white space after it and is outside quotes, or after
  the first line break. It is kept as typed. The colon may be [left out](times.md#without-the-colon).
- In keywords, names, schedules and zones, letter case, spacing and a phone's dashes and quotes make no
  difference. A cron may stand in quotes or backticks.
- A value runs up to the next option. Put it in quotes or backticks if it holds `: ` or something like
  `timeout=`. A comma between options and a full stop at the end are passed over, except after free text.
- A shell command with typographic quotes or dashes is refused, unless it is between triple backticks.
- Nothing is guessed. A command that does not fit changes nothing, and a `Try:` line in the reply
  keeps its meaning.
- A name has letters, digits, `-`, `_` and `.`, in any script, and is not {_either(RESERVED_NAMES)}.
- [Limits](limits.md) has the greatest length of each part.
"""
