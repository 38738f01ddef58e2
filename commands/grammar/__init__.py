"""The language that users type. It imports nothing heavy, so that `nightbell when` starts at once."""

from commands.grammar.help import help_text, reference
from commands.grammar.options import OPTIONS, apply_options, option_texts
from commands.grammar.parser import Request, parse
from commands.grammar.phrases.clocks import parse_clock, parse_quiet
from commands.grammar.table import COMMANDS, Command
from commands.grammar.text import MAX_TASK, fold, parse_script
from commands.grammar.values import (
    duration_text,
    parse_count,
    parse_duration,
    parse_name,
)
from commands.grammar.when import parse_moment, parse_when, when_text
from commands.grammar.zones import parse_zone
from scheduler.schedules.schedule import clock_text

__all__ = [
    "COMMANDS",
    "MAX_TASK",
    "OPTIONS",
    "Command",
    "Request",
    "apply_options",
    "clock_text",
    "duration_text",
    "fold",
    "help_text",
    "option_texts",
    "parse",
    "parse_clock",
    "parse_count",
    "parse_duration",
    "parse_moment",
    "parse_name",
    "parse_quiet",
    "parse_script",
    "parse_when",
    "parse_zone",
    "reference",
    "when_text",
]
