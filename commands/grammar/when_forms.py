"""The structured forms of a WHEN, and the readers of those that are no phrase."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from commands.grammar.mistake import Mistake, echo
from commands.grammar.values import parse_name
from scheduler.model.refusal import Refusal
from scheduler.schedules.cron_fields import NICKNAMES
from scheduler.schedules.schedule import After, Cron, OnCalendar, Schedule, Webhook

ON_CALENDAR = "on calendar"
DATE_TIME = re.compile(
    r"(?P<date>(?:19[7-9][0-9]|2[0-9]{3})-[0-9]{2}-[0-9]{2})[t ](?P<time>[0-9]{1,2}:[0-9]{2})"
    r"(?P<rest>(?::[0-9]{2}(?:\.[0-9]{1,6})?)?(?: ?(?:z|[+-][0-9]{2}(?::?[0-9]{2})?))?)"
)
# After `after`, what is a length of time or a time of day, and no job's name.
_NO_JOB = re.compile(r"(?:[0-9.]+|an?|half) |\w+ (?:min|hour|day|week)|[0-9]{1,2}(?:[ap]m|[mh]|:[0-9]{2})$")
_BARE_CRON = re.compile(
    r"(?=.*[*?])(?:[0-9*][0-9*,/-]* ){2}(?:[0-9*?l][0-9l*,/-]* )[\w*,/-]+ [\w*?#,/-]+(?: .*)?"
)


def read_exact(tidy: str) -> Schedule | None:
    """A cron, or an event. None for anything else."""
    keyword, _, rest = tidy.partition(" ")
    if keyword == "cron":
        return _cron(rest)
    if keyword in NICKNAMES or _BARE_CRON.fullmatch(tidy):
        return _cron(tidy)
    if keyword == "after" and not _NO_JOB.match(rest):
        return After(parse_name(rest))
    if tidy == ON_CALENDAR:
        return OnCalendar()
    if keyword == "on" and re.search("hook|git", rest):
        if match := re.fullmatch(r"webhook|github ([a-z_]+(?:\.[a-z_]+)?)", rest):
            return Webhook(match[1])
        raise Mistake("An event is `on webhook`, or one of GitHub's, such as `on github issues.opened`.")
    return None


def _cron(text: str) -> Cron:
    expression, _, start = text.partition(" from ")
    fields = expression.split()
    if len(fields) in (6, 7):
        raise Mistake(
            f"A cron has five fields, and this has {'six' if len(fields) == 6 else 'seven'}: "
            "there is none for seconds or years.",
            _without_seconds(fields),
        )
    if start and not re.fullmatch("2[0-9]{3}-[0-9]{2}-[0-9]{2}", start):
        raise Mistake("A cron's start is a date, as in `from 2031-03-05`.")
    first: date | None = read_date_time(f"{start} 00:00").date() if start else None
    return Cron(expression, first)


def _without_seconds(fields: list[str]) -> str:
    """Only a `?` shows that the seconds come first, and such crons number their weekdays differently."""
    if (
        fields[0] != "0"
        or "?" not in fields
        or fields[6:] not in ([], ["*"])
        or re.search("[0-9]", fields[5])
    ):
        return ""
    try:
        return f"cron {Cron(' '.join(fields[1:6])).expression}"
    except Refusal:
        return ""


def read_date_time(folded: str) -> datetime:
    """An ISO date and time; naive unless it has an offset."""
    if not (match := DATE_TIME.fullmatch(folded)):
        raise Mistake(f"{echo(folded)} is not YYYY-MM-DD HH:MM: a date is written year first.")
    try:
        return datetime.fromisoformat(
            f"{match['date']}T{match['time']:0>5}{match['rest'].upper()}".replace(" ", "")
        )
    except ValueError as error:
        raise Mistake(f"{echo(folded)} is not on the calendar: {error}.") from None


@dataclass(frozen=True, slots=True)
class Form:
    usage: str
    examples: tuple[str, ...]
    meaning: str


FORMS = {
    form.usage.split()[0]: form
    for form in (
        Form("daily TIMES", ("daily 08:00", "daily 08:00,20:00"), "each day"),
        Form("weekdays TIMES", ("weekdays 8:45",), "Monday to Friday"),
        Form("weekly DAYS TIMES", ("weekly mon,thu 18:00",), "on these days"),
        Form(
            "monthly DAYS TIMES",
            ("monthly 1,last 09:00", "monthly first mon 09:00", "monthly 31 09:00"),
            "each month",
        ),
        Form("yearly MM-DD TIMES", ("yearly 03-14 09:00",), "month, then day"),
        Form(
            "every DURATION",
            (
                "every 30m",
                "every 2 weeks on mon 09:00",
                "every 30m between 09:00 and 17:00 weekdays",
                "every 3 months on 1 09:00 from 2031-04-01",
            ),
            "at that interval",
        ),
        Form("in DURATION", ("in 20m", "in 2 days"), "once"),
        Form("at [DATE] HH:MM", ("at 18:30", "at 2031-07-04 06:30", "at 2031-12-25T09:00:00Z"), "once"),
        Form("cron FIELDS", ("cron */15 9-17 * * mon-fri", "cron @daily", "cron 0 17 * * 5L"), "five fields"),
        Form("after JOB", ("after standup",), "with that job's report"),
        Form("on EVENT", ("on webhook", "on github issues.opened"), "on a signed request"),
    )
}
SHORTHANDS = ("daily", "weekdays", "weekly", "monthly", "yearly")
