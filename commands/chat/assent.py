"""A yes in several words to a request for approval, which must not be taken for a reason to refuse it."""

import re

from commands.grammar import fold
from scheduler.model.refusal import Refusal
from scheduler.model.run import Run

_YES = "yes|y|yeah|yep|yup|sure|ok|okay|fine|approved?|allow|allowed|accept|go|proceed"
_FOR_GOOD = r"always|from now on|(?:don['’]?t|do not|stop|never|no need to) ask(?:ing)?"
_ALL = "all|everything|every|any|anything|forever|future|rest"
_FILLER = (
    "i|me|you|to|for|it|this|that|these|them|of|the|and|in|is|do|can|may|just|ahead|now|again|anymore|time"
    "|calls?|commands?|please|thanks"
)
_LONGEST = 100


def assents(text: str, run: Run) -> bool:
    """A yes to more than this call decides nothing, and is told what can be had."""
    said = fold(text[: _LONGEST + 1]).replace("👍", " yes ")

    def has(words: str) -> bool:
        return bool(re.search(rf"\b(?:{words})\b", said))

    other = re.sub(rf"\b(?:{_FOR_GOOD}|{_YES}|{_ALL}|{_FILLER})\b|[\s,.!]", "", said)
    if other or len(text) > _LONGEST or said.strip(" .!") == "approve always":
        return False
    if not (has(_FOR_GOOD) or (has(_ALL) and has(_YES))):
        return has(_YES)
    lines = [
        "It still waits: I take no yes for calls that you have not seen.",
        f"This once: `approve {run.id}`",
    ]
    if run.question and run.question.call:
        lines.append(f"This exact call from now on: `approve {run.id} always`")
    raise Refusal("invalid", "\n".join(lines))
