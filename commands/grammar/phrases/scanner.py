"""From words to a `Phrase`. The first rule that fits takes its words, and none may be left over."""

import re
from calendar import monthrange
from collections.abc import Callable
from functools import cache

from commands.grammar.mistake import Mistake, echo
from commands.grammar.phrases.clocks import CLOCK, CLOCK_AFTER_AT, read_clock
from commands.grammar.phrases.phrase import Date, Days, Phrase, Span
from commands.grammar.phrases.vocabulary import (
    AND,
    MONTH,
    MONTH_NUMBERS,
    ORDINAL,
    PART,
    UNIT,
    WEEKDAY,
    plain_spelling,
    weekday_number,
)
from commands.grammar.values import MAX_DURATION, UNITS, parse_span
from scheduler.schedules.cron_fields import DAY, LAST, WEEKDAYS, Values

_MOST_CLOCKS = 48
_TERM = rf"([0-9]{{1,12}}(?:\.[0-9]{{1,3}})?) ?({UNIT})(?![a-z])( and a half)?"
_BARE_TERM = re.sub(r"\((?!\?)", "(?:", _TERM)
_SPAN = rf"(?:[0-9]{{1,2}}h[0-5][0-9]\b|{_BARE_TERM}(?:(?:,and |,| and | ?){_BARE_TERM})*)"
_ON = "(?:on )?(?:the )?"
_DAY = f"(?:{ORDINAL}|[0-9]{{1,2}})"
_NOT_CLOCK = r"(?![0-9:]|\.[0-9]| ?[ap]m\b| oclock)"
_YEAR = rf"(?:[ ,](?P<year>2[0-9]{{3}}){_NOT_CLOCK})?"
_NTH = f"(?:{ORDINAL}|last)"
_NTHS = f"{_NTH}(?:{AND}(?:the )?{_NTH})*"
_RANGE = f"(?:{WEEKDAY}(?:(?:-| to | until ){WEEKDAY})?|week(?:day|end)s?)"
_WEEKDAYS = f"{_RANGE}(?:(?:{AND}| )(?:on |every )?{_RANGE})*"
_OF_MONTH = f"(?:(?:last|{_DAY}(?:-{_DAY})?){_NOT_CLOCK})"
_ABOUT = "(?:around |about |exactly )?"
_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "monthly": "month"}

Rule = Callable[["_Scanner", re.Match[str]], None]
_RULES: list[tuple[str, Rule]] = []


class UnknownWord(Mistake):
    def __init__(self, word: str) -> None:
        super().__init__(f"{echo(word)} has no place in it")


class _Scanner:
    def __init__(self) -> None:
        self.phrase = Phrase()
        self.days = self.phrase.days  # or the start's, from `starting` until something else is said

    def say(self, **slots: object) -> None:
        self.phrase.say(**slots)
        self.days = self.phrase.days


def scan(tidy: str) -> Phrase:
    text, scanner, position = plain_spelling(tidy), _Scanner(), 0
    while position < len(text):
        for pattern, take in _compiled():
            if match := pattern.match(text, position):
                take(scanner, match)
                position = match.end()
                break
        else:
            words = re.split("[ ,]", text[position:])
            fillers = ("at", "on", "in", "the")
            raise UnknownWord(next((word for word in words if word and word not in fillers), words[0] or ","))
    return scanner.phrase


@cache
def _compiled() -> list[tuple[re.Pattern[str], Rule]]:
    return [(re.compile(rf"(?:{pattern})(?:[ ,]|$)"), take) for pattern, take in _RULES]


def _rule(*patterns: str) -> Callable[[Rule], Rule]:
    def add(take: Rule) -> Rule:
        _RULES.extend((pattern, take) for pattern in patterns)
        return take

    return add


def read_span(text: str) -> Span | None:
    """None unless the text, in plain spelling, is a length of time and nothing else."""
    return _span(text) if re.fullmatch(_SPAN, text) else None


def _span(text: str) -> Span:
    terms = re.findall(_TERM, re.sub(r"(?<=[0-9]h)([0-9]{2})$", r"\1m", text))
    amounts = [(float(amount) + 0.5 * bool(half), unit) for amount, unit, half in terms]
    months = sum(n * (12 if unit[0] == "y" else 1) for n, unit in amounts if unit not in UNITS)
    if months:
        if months % 1 or any(unit in UNITS for _, unit in amounts):
            raise Mistake("Months differ in length, so they are only counted whole, and alone.")
        if months * 30 * 86400 > MAX_DURATION:
            raise Mistake(f"{echo(text)} is more than ten years.")
        return Span(months=int(months))
    seconds = parse_span("".join(f"{n:.3f}{unit if unit in UNITS else 'd'}" for n, unit in amounts), text)
    return Span(seconds, in_days=seconds % 86400 == 0 and all(UNITS[unit] >= 86400 for _, unit in amounts))


def _often(scanner: _Scanner, span: Span) -> None:
    scanner.say(**{"period" if span.in_days or span.months else "rhythm": span})
    scanner.phrase.repeats = True


def _monthly(scanner: _Scanner) -> None:
    scanner.phrase.every_nth = False
    if not (scanner.phrase.period and scanner.phrase.period.months):
        _often(scanner, Span(months=1))


def _weekdays(text: str) -> Values:
    days: set[int] = set()
    for first, last in re.findall(rf"\b({WEEKDAY}|week\w+)\b(?:(?:-| to | until )({WEEKDAY})\b)?", text):
        if first.startswith("week"):
            days |= set(WEEKDAYS if "day" in first else (0, 6))
        else:
            start = weekday_number(first)
            days |= {(start + n) % 7 for n in range((weekday_number(last or first) - start) % 7 + 1)}
    return tuple(sorted(days))


def _numbers(text: str) -> list[int]:
    return [LAST if word == "last" else int(word) for word in re.findall("last|[0-9]+", text)]


def _days_of_month(text: str) -> Values:
    if not all(number == LAST or number in DAY.all for number in _numbers(text)):
        raise Mistake(f"{echo(text)} is not a day of a month.")
    parts = re.findall("last|[0-9]+(?:-[0-9]+)?", re.sub("(?<=[0-9])[a-z]{2}", "", text))
    return tuple(sorted({day for part in parts for day in ((LAST,) if part == "last" else DAY.read(part))}))


def _say_date(scanner: _Scanner, text: str, year: str | None, *readings: tuple[int, int]) -> None:
    full = int(year) + (2000 if len(year) == 2 else 0) if year else None
    real = [(m, d) for m, d in readings if 1 <= m <= 12 and 1 <= d <= monthrange(full or 2000, m)[1]]
    if not real:
        raise Mistake(f"{echo(text.strip(' ,'))} is not on the calendar.")
    scanner.days.say(dates=tuple(Date(full, *each) for each in dict.fromkeys(real)))


# Dates come first, since their numbers could pass for times.


@_rule(r"(?:on |at )?(19[7-9][0-9]|2[0-9]{3})[-/]([0-9]{1,2})[-/]([0-9]{1,2})")
def _year_first(scanner: _Scanner, match: re.Match[str]) -> None:
    _say_date(scanner, match[0], match[1], (int(match[2]), int(match[3])))


@_rule(r"yearly (?:on )?([0-9]{1,2})-([0-9]{1,2})")
def _yearly(scanner: _Scanner, match: re.Match[str]) -> None:
    _often(scanner, Span(months=12))
    _say_date(scanner, match[0], None, (int(match[1]), int(match[2])))


@_rule(
    rf"(?:at )?{_ON}([0-9]{{1,2}})[/.-]([0-9]{{1,2}})[/.-](2[0-9]{{3}}|[0-9]{{2}})",
    rf"(?:at )?{_ON}([0-9]{{1,2}})/([0-9]{{1,2}})()",
    rf"{_ON}([0-9]{{1,2}})\.([0-9]{{1,2}})\.()",
)
def _in_numbers(scanner: _Scanner, match: re.Match[str]) -> None:
    first, second = int(match[1]), int(match[2])
    _say_date(scanner, match[0], match[3], (second, first), (first, second))


@_rule(
    rf"{_ON}(?P<month>{MONTH}) ?(?:the )?(?P<day>{_DAY}){_NOT_CLOCK}{_YEAR}",
    rf"{_ON}(?P<day>{_DAY})\.? ?(?:of )?(?P<month>{MONTH})(?! {_DAY}\b{_NOT_CLOCK}){_YEAR}",
)
def _by_name(scanner: _Scanner, match: re.Match[str]) -> None:
    _say_date(scanner, match[0], match["year"], (MONTH_NUMBERS[match["month"]], _numbers(match["day"])[0]))


@_rule(rf"yesterday|last (?:night|week|month|year)|{_SPAN} ago")
def _past(scanner: _Scanner, match: re.Match[str]) -> None:
    raise Mistake(f"{echo(match[0].strip(' ,'))} has passed.")


@_rule(
    rf"(?:between|from) ({CLOCK})(?: and | to | until |-)({CLOCK})", rf"({CLOCK})(?: to | until |-)({CLOCK})"
)
def _window(scanner: _Scanner, match: re.Match[str]) -> None:
    scanner.say(window=(read_clock(match[1]), read_clock(match[2].replace("24:00", "00:00"))))


@_rule(
    r"on the hour|at :([0-5][0-9])|at ([0-5]?[0-9]) (?:minutes )?past(?: the hour|$)|at (half|quarter) past$"
)
def _past_each_hour(scanner: _Scanner, match: re.Match[str]) -> None:
    minute = match[1] or match[2] or {"half": 30, "quarter": 15}.get(match[3], 0)
    scanner.say(window=(read_clock(f"00:{minute:0>2}"), read_clock("23:59")))


@_rule(r"(?:until|ending|for (?:the next )?[0-9]+) .*")
def _end(scanner: _Scanner, match: re.Match[str]) -> None:
    raise Mistake("A job's end is an option: `expires=30d`, `expires=friday`, or a date.")


@_rule(rf"from(?! {WEEKDAY}(?:-| to | until ))|(?:starting|beginning|starts?)(?: from)?|as of")
def _starting(scanner: _Scanner, match: re.Match[str]) -> None:
    scanner.say(start=(start := Days()))
    scanner.days = start


@_rule(
    rf"(?:every |once every )(?:(other) )?({UNIT})",
    rf"(?:once (?:1|per) )()({UNIT})",
    rf"(?:once )?()({'|'.join(_PERIODS)}|yearly)",
)
def _every_unit(scanner: _Scanner, match: re.Match[str]) -> None:
    unit = _PERIODS.get(match[2], match[2].removesuffix("ly"))
    _often(scanner, _span(f"{2 if match[1] else 1} {unit}"))
    if match[2] == "nightly":
        scanner.say(part="night")


@_rule(rf"(?:once )?every ({_SPAN})")
def _every_span(scanner: _Scanner, match: re.Match[str]) -> None:
    _often(scanner, _span(match[1]))


@_rule(r"(twice|[0-9]{1,2} times) (?:(?:1|per|every) (day|week|month)|(daily|weekly|monthly))")
def _so_many_times(scanner: _Scanner, match: re.Match[str]) -> None:
    scanner.say(times=2 if match[1] == "twice" else _numbers(match[1])[0])
    _often(scanner, _span(f"1 {match[2] or _PERIODS[match[3]]}"))


@_rule(rf"(?:on )?(?:every other|alternate)(?= {WEEKDAY}\b| weekends?\b| ({PART}))")
def _every_other(scanner: _Scanner, match: re.Match[str]) -> None:
    _often(scanner, _span("2d" if match[1] else "2w"))


@_rule(
    rf"(?:on )?(?P<every>every )?(?:the )?(?P<nths>{_NTHS}) (?P<day>{WEEKDAY})"
    rf"(?P<more>(?:{AND}(?:the )?{_NTH} {WEEKDAY})*)"
)
def _nth_weekday(scanner: _Scanner, match: re.Match[str]) -> None:
    nths = [(nth, weekday_number(match["day"])) for nth in _numbers(match["nths"])]
    more = re.findall(rf"({_NTH}) ({WEEKDAY})", match["more"])
    nths += [(_numbers(nth)[0], weekday_number(day)) for nth, day in more]
    if not all(nth == LAST or 1 <= nth <= 5 for nth, _ in nths):
        raise Mistake("A month has a weekday five times at most.")
    scanner.days.say(nths=tuple(nths))
    if match["every"]:
        scanner.phrase.repeats = True
        scanner.phrase.every_nth = len(nths) == 1 and nths[0][0] > 1 and not scanner.phrase.period


@_rule(r"(?:of|in) (?:the|every|1) month")
def _of_every_month(scanner: _Scanner, match: re.Match[str]) -> None:
    if not scanner.days.said & {"nths", "of_month"}:
        raise UnknownWord("month")
    _monthly(scanner)


@_rule(r"of(?= every| (?:this|next) (?:week|month))")
def _of(scanner: _Scanner, match: re.Match[str]) -> None:
    if not scanner.days.said:
        raise UnknownWord("of")


@_rule(rf"(?:on )?every(?= (?:{WEEKDAY}|week(?:day|end)|{PART}|{MONTH}|{_NTH}|{_DAY} {MONTH}|noon|midnight))")
def _every(scanner: _Scanner, match: re.Match[str]) -> None:
    scanner.phrase.repeats, scanner.days = True, scanner.phrase.days


@_rule(rf"(?:except|but not|but|excluding|not)(?: on| for)?(?: the)? ({_WEEKDAYS})")
def _except(scanner: _Scanner, match: re.Match[str]) -> None:
    scanner.say(without=_weekdays(match[1]))


@_rule(r"(?:the )?day after tomorrow|tomorrow|(?:later )?today|(?:later )?tonight")
def _near_day(scanner: _Scanner, match: re.Match[str]) -> None:
    scanner.days.say(ahead=2 if "after" in match[0] else int("tomorrow" in match[0]))
    if "tonight" in match[0]:
        scanner.say(part="night")


@_rule(rf"(this )?(?:in the |at )?({PART})(s?)")
def _part(scanner: _Scanner, match: re.Match[str]) -> None:
    if match[1]:
        scanner.days.say(ahead=0)
    scanner.say(part=match[2])
    scanner.phrase.repeats |= bool(match[3])


@_rule(r"(this|next) (week|month)")
def _this_or_next(scanner: _Scanner, match: re.Match[str]) -> None:
    scanner.days.say(**{match[2]: int(match[1] == "next")})


@_rule(rf"{_ON}(?:this )?(this|next|coming) ({WEEKDAY})")
def _which_weekday(scanner: _Scanner, match: re.Match[str]) -> None:
    scanner.days.say(weekdays=_weekdays(match[2]), which=match[1].replace("coming", "this"))


@_rule(rf"(?:from |at |during )?{_ON}({_WEEKDAYS})")
def _on_weekdays(scanner: _Scanner, match: re.Match[str]) -> None:
    days, plural = _weekdays(match[1]), bool(re.search(r"days\b|ends\b|every", match[1]))
    if plural:
        scanner.days = scanner.phrase.days
    scanner.days.say(weekdays=days)
    scanner.phrase.repeats |= plural or len(days) > 2


@_rule(
    rf"(?:in |after |\+)(?:about |exactly )?({_SPAN})(?: from now| time)?",
    rf"({_SPAN}) (?:from now|later)",
    rf"({_SPAN}) (?:from|after)(?= (?:today|tomorrow|this|{WEEKDAY})\b)",
)
def _later(scanner: _Scanner, match: re.Match[str]) -> None:
    if scanner.days.said & {"ahead", "weekdays"}:  # `Friday in two weeks` is counted in several ways
        raise Mistake("Give either the day or how long from now.")
    scanner.days.say(later=_span(match[1]))
    if not re.search("(from|after).$", match[0]):
        scanner.days.say(ahead=0)


@_rule(rf"(?:in |of |during )?({MONTH}(?:{AND}{MONTH})*)")
def _in_months(scanner: _Scanner, match: re.Match[str]) -> None:
    scanner.days.say(months=tuple(sorted({MONTH_NUMBERS[name] for name in re.findall(MONTH, match[1])})))


@_rule(
    rf"{_ON}({_NTHS})(?: day)?",
    rf"(?:at )?{_ON}(end|start|beginning)(?= of )",
    rf"(?:on the|(?:on )?days?|(?<=monthly )(?:on)?|(?<=months )on|(?<=month )on) ?({_OF_MONTH}(?:{AND}{_OF_MONTH})*)",
)
def _of_month(scanner: _Scanner, match: re.Match[str]) -> None:
    said = {"end": "last", "start": "1", "beginning": "1"}.get(match[1], match[1])
    scanner.days.say(of_month=_days_of_month(said))


# A list of days in digits may end in `last`, or start with a number that the rule above would take alone.
_RULES.insert(
    0, (rf"(?:(?<=monthly )|(?<=months )on )({_OF_MONTH}(?:,{_OF_MONTH})*)(?= [0-9]| at | in )", _of_month)
)


@_rule(
    rf"(?:at |{_ABOUT}){_ABOUT}((?:(?<=at ){CLOCK_AFTER_AT}|{CLOCK})(?:{AND}(?:at )?{CLOCK}(?![/0-9]| {MONTH}\b))*)"
    r"(?: sharp)?"
)
def _clocks(scanner: _Scanner, match: re.Match[str]) -> None:
    said = [each.removeprefix("at ") for each in re.split(AND, match[1])]
    of_a_part = re.match(f"tonight|(?:this|in the|at) {PART}", match.string[match.end() :])
    # A number alone is an hour only after `at` or after its day: in `bus 5 tomorrow` it is none.
    if match[0][0].isdigit() and match[1].isdigit() and not match.start() and not of_a_part:
        raise UnknownWord(match[1])
    if len(said) > _MOST_CLOCKS:
        raise Mistake(
            f"A day has at most {_MOST_CLOCKS} listed times. Use `every 20m between 08:00 and 20:00`."
        )
    scanner.say(clocks=tuple(map(read_clock, said)))


@_rule("please")
def _filler(scanner: _Scanner, match: re.Match[str]) -> None:
    pass
