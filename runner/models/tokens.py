"""Sizing text without the model's tokenizer, which no endpoint hands out."""

import re
from functools import lru_cache
from itertools import islice

# Cuts UTF-8 about where tokenizers do, and a little more often. They know few long words but English
# ones, and spell out the bytes of a script that they were not made for.
_PIECE = re.compile(
    rb"(?<=[a-z\x80-\xff])[a-z]{1,2}| ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,2}|\s{1,8}| ?[!-/:-@\[-`{-~]{1,2}"
    rb"|[\xc0-\xff][\x80-\xbf]|.",
    re.S,
)


# A long conversation is measured again before each request.
@lru_cache(maxsize=1024)
def count(text: str) -> int:
    return len(_PIECE.findall(text.encode(errors="replace")))


@lru_cache(maxsize=256)
def head(text: str, tokens: int) -> str:
    """As much of the start of `text` as fits."""
    data = text.encode(errors="replace")
    beyond = next(islice(_PIECE.finditer(data), max(tokens, 0), None), None)
    return data[: beyond.start()].decode(errors="ignore") if beyond else text


def tail(text: str, tokens: int) -> str:
    return head(text[::-1], tokens)[::-1]
