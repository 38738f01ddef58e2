"""Sizing text without the model's tokenizer, which no endpoint hands out."""

import re
from functools import lru_cache
from itertools import islice

# Cuts about where tokenizers do, and a little more often. A count of characters would be three times
# too low for digits, hashes and scripts other than Latin.
_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,2}|\s{1,8}| ?[!-/:-@\[-`{-~]{1,2}|.", re.S)


# A long conversation is measured again before each request.
@lru_cache(maxsize=1024)
def count(text: str) -> int:
    return len(_PIECE.findall(text))


@lru_cache(maxsize=256)
def head(text: str, tokens: int) -> str:
    """As much of the start of `text` as fits."""
    beyond = next(islice(_PIECE.finditer(text), max(tokens, 0), None), None)
    return text[: beyond.start()] if beyond else text


def tail(text: str, tokens: int) -> str:
    return head(text[::-1], tokens)[::-1]
