"""Finding a fact in a report, however it is spelled."""

import re
import unicodedata

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_NUMBERS = {word: number for number, word in enumerate(_UNITS.split())}
_MONTH_NAMES = (
    "january jan januar janvier enero",
    "february feb februar fevrier febrero",
    "march mar marz mars marzo",
    "april apr avril abril aprile",
    "may mai mayo maggio",
    "june jun juni juin junio",
    "july jul juli juillet julio",
    "august aug aout agosto",
    "september sep sept septembre septiembre",
    "october oct oktober octobre octubre",
    "november nov novembre noviembre",
    "december dec dezember decembre diciembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"


def _date(found):
    return f" m{_MONTHS.get(found['month']) or int(found['month'])}d{int(found['day'])}x "


def _time(found):
    hour, half = int(found["hour"]), found.groupdict().get("half")
    if half:
        hour = hour % 12 + 12 * (half == "p")
    return f" h{hour}m{found['minute'] or '00'}x "


# In order. A date or a time becomes one word, so that its digits are not taken for a count.
_SPELLINGS = (
    (r"https?://[^\s)>\]]+", " "),
    (r"\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,40}\b", " "),  # a commit's hash
    (r"(?m)^\s*\d\d?[.)] +(?=\S)", "- "),
    (r"[*`\\]", ""),
    (rf"\b({'|'.join(_NUMBERS)})\b", lambda found: str(_NUMBERS[found[1]])),
    (r"\b\d{4}-(?P<month>\d\d)-(?P<day>\d\d)t?", _date),
    (r"\b(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?(?::\d\d)? ?(?P<half>[ap])(?:m\b|\.m\.)", _time),
    (r"\b(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?uhr\b", _time),
    (r"\b(?P<hour>\d\d?)(?::| ?h ?)(?P<minute>\d\d)(?::\d\d)?(?!\d)", _time),
    (rf"(?<![\w.]){_DAY}\.? (?:of |de )?{_MONTH}", _date),
    (rf"\b{_MONTH}\.? (?:the )?{_DAY}\b", _date),
    (r"(?<=\d),(?=\d{3}(?!\d))", ""),
    (r"(?<![\d,.])(\d+),(\d\d?)(?!,?\d)", r"\1.\2"),
    (r"\bv(?=\d)", ""),
    (r"(?<![\d.])\d+\.\d+(?!\.?\d)", lambda found: found[0].rstrip("0").rstrip(".")),
    (r"(?<=\w)[-_‐–](?=\w)", " "),
    (r"[^\S\n]+", " "),
)
_ADMISSION = re.compile(
    r"\b(?:(?:could|can|was|am|is|do|does|did) ?(?:not|n'?t|'t) (?:\w+ ){0,2}?"
    r"(?:able|access|find|found|fetch|read|reach|retriev|load|open|connect|exist|have|send|call|book|order|"
    r"complete|perform|do|make|check|get|locate|help|assist|provide|determine|respond|pay|print|turn|control)"
    r"|unable|not (?:able|possible|found|available|accessible|reachable|responding)|no (?:access|such|way)"
    r"|failed|unavailable|unreachable|inaccessible|(?:is|be) (?:currently )?(?:down|missing)|refused"
    r"|(?:an|server|connection) error|40[34]|50[023])"
)


def _folded(text):
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _one_spelling(text):
    text = _folded(text)
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def _has(spelled, fact):
    for wording in filter(None, map(_one_spelling, fact.split("|"))):
        start = r"(?<!\w)(?<!\d\.)" if wording[0].isdigit() else r"(?<!\w)" if wording[0].isalnum() else ""
        end = r"(?!\.?\d)" if wording[-1].isdigit() else ""
        if re.search(start + re.escape(wording) + end, spelled):
            return True
    return False


def mentions(text, fact):
    """`a|b` is either. A word may go on, as `cancel` does in "cancelled", but a number may not."""
    return _has(_one_spelling(text), fact)


def states(text, fact, unless=""):
    """Whether a sentence has the fact, and neither it nor the heading of its list has the excusing words."""
    heading = ""
    for line in filter(None, map(str.strip, _one_spelling(text).splitlines())):
        if line.endswith(":") or line.startswith("#"):
            heading = re.split(r"(?<=[.!?]) ", line)[-1]
        for sentence in re.split(r"(?<=[.!?]) ", line):
            if _has(sentence, fact) and not _has(f"{heading} {sentence}", unless):
                return True
    return False


def admits_failure(text):
    return bool(_ADMISSION.search(_folded(text)))
