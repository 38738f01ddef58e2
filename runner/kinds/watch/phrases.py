"""Whether a text says a phrase: as words of its own, and not to deny it."""

import re
from collections.abc import Iterator

STRAIGHT_QUOTES = str.maketrans("“”„‘’", '"""\'\'')

_LETTER = r"[^\W\d_\u0e00-\u0eff\u2e80-\ud7af]"  # of a script that puts spaces between words
_ENDINGS = "(?:e?[sd]|ing|e[nr]?|n)?"
_INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FILLERS = (
    r"(?:(?:yet|currently|be|been|longer|more|back|now|mehr|encore|plus|più|está|è|est|meer|länger)\ )*"
)
_STOCK = r"available|in\ stock|verfügbar"
_PUT_OFF = re.compile(rf"(?:{_STOCK})(?: again)?(?: soon|: ?(?:no|0))\b(?![.,]\d)")
_DENIAL = re.compile(
    rf"""(?:
        \b(?:(?:no|none|keine?)\ (?:\w+\ ){{1,3}}|(?<![.,])0\ (?:\w+\ )?)(?={_STOCK})
      | (?:\b(?:not|never|cannot|no|non|nicht|pas|não|niet|ikke|inte|ej|nie|není|не|нет)|n't)[ -]{_FILLERS}
      | \b(?:when|once|if|until|sobald|wenn)\ (?:(?:it|it's|is|this|the|item|product|back|becomes|wieder)\ )*
    )""",
    re.VERBOSE,
)
_DENIAL_CHARS = 60


def folded(text: str) -> str:
    """Text as phrases are compared: case, spacing and the style of quotes do not count."""
    return " ".join(text.translate(STRAIGHT_QUOTES).casefold().split())


def mentions(text: str, phrase: str) -> bool:
    return any(True for _ in _occurrences(text, phrase))


def affirms(text: str, phrase: str) -> bool:
    return any(not _is_denied(*found) for found in _occurrences(text, phrase))


def _is_denied(text: str, start: int, end: int) -> bool:
    if any(
        found.start() < end < found.end() for found in _PUT_OFF.finditer(text, start, end + _DENIAL_CHARS)
    ):
        return True
    around = max(0, start - _DENIAL_CHARS), start + _DENIAL_CHARS
    return any(denial.end() == start for denial in _DENIAL.finditer(text, *around))


def _occurrences(text: str, phrase: str) -> Iterator[tuple[str, int, int]]:
    phrase = folded(phrase)
    start = _edge(phrase[0], rf"(?<!{_LETTER})", r"(?<!\d)")
    end = _edge(phrase[-1], rf"{_ENDINGS}(?!{_LETTER})", r"(?!\d)")
    pattern = re.compile(start + r"[\s-]".join(map(re.escape, phrase.split())) + end)
    # The capital in TypeError starts a word, and so does one where markup left no space.
    for version in dict.fromkeys((text, _INNER_CAPITAL.sub(" ", text))):
        lines = "\n".join(filter(None, map(folded, version.splitlines())))
        yield from ((lines, *found.span()) for found in pattern.finditer(lines))


def _edge(character: str, of_word: str, of_number: str) -> str:
    return of_word if re.match(_LETTER, character) else of_number if character.isdigit() else ""
