"""What a word or two, or a reaction, says: yes, no, done, or a number."""

import re

from commands.grammar import fold
from scheduler.model.refusal import Refusal
from scheduler.model.run import Run

_YES = "👍|✅|👌|yes|y|yeah|yep|yup|sure|ok|okay|go ahead|go"
_NO = "👎|❌|no|n|nope|cancel|dont"
_DONE = "👍|✅|✔|☑|did it|all done|its done|finished"
_ALLOWS = f"{_YES}|fine|approved?|allow|allowed|accept|proceed"
_FOR_GOOD = "always|from now on|(?:dont|do not|stop|never|no need to) ask(?:ing)?"
_ALL = "all|everything|every|any|anything|forever|future|rest"
_FILLER = (
    "i|me|you|to|for|it|this|that|these|them|of|the|and|in|is|do|can|may|just|ahead|now|again|anymore|time"
    "|calls?|commands?|please|thanks"
)
_LONGEST = 100
_UNSAID = re.compile("['’\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")  # with an emoji's style and skin tone


def _words(text: str) -> str:
    """Each with a space after it. A question mark counts as one, since `ok?` is no yes."""
    said = _UNSAID.sub("", fold(text)) if len(text) <= _LONGEST else ""
    return "".join(f"{word} " for word in re.findall(r"\w+|[^\s.,!]", said))


def agreement(text: str) -> bool | None:
    if re.fullmatch(f"(?:(?:{_YES}|do it) )+(?:please )?", said := _words(text)):
        return True
    return False if re.fullmatch(f"(?:(?:{_NO}) )+(?:thanks |thank you )?", said) else None


def says_done(text: str) -> bool:
    return bool(re.fullmatch(f"(?:done )?(?:(?:{_DONE}) )+", _words(text)))


def number_in(text: str) -> int | None:
    found = re.fullmatch(r"(?:option |number |# )?([1-9]) (?:\) )?", _words(text))
    return int(found[1]) if found else None


def assents(text: str, run: Run) -> bool:
    """To a request for approval. A yes to more than this call decides nothing, and is told what can be had."""
    said = _words(text)

    def has(words: str) -> bool:
        return bool(re.search(rf"(?<!\S)(?:{words}) ", said))

    if re.sub(rf"(?<!\S)(?:{_FOR_GOOD}|{_ALLOWS}|{_ALL}|{_FILLER}) ", "", said) or said == "approve always ":
        return False
    if not (has(_FOR_GOOD) or (has(_ALL) and has(_ALLOWS))):
        return has(_ALLOWS)
    lines = [
        "It still waits: I take no yes for calls that you have not seen.",
        f"This once: `approve {run.id}`",
    ]
    if run.question and run.question.call:
        lines.append(f"This exact call from now on: `approve {run.id} always`")
    raise Refusal("invalid", "\n".join(lines))
