"""Signs, in a server's own count of tokens, that it has cut a prompt to fit its window."""

import re

from runner.models.servers.base import Entry

# No window is smaller. A lower count is that of a server which counts in a way of its own.
LEAST_WINDOW = 500
# Tokenizers make at least one token of each word. This leaves room for one that joins some.
TOKENS_A_WORD = 0.8
_WORD = re.compile(r"(?<!\S)\S*?\w")


def filled(window: int, read: int, written: int) -> bool:
    """An answer that outgrows the window pushes the prompt out of it."""
    return read >= window - 1 or read + written > window


def counted_too_few(request: Entry, read: int) -> bool:
    # A template may leave out parts of the model's own turns.
    told = [each.get("content") for each in request.get("messages", ()) if each.get("role") != "assistant"]
    words = sum(len(_WORD.findall(text)) for text in told if isinstance(text, str))
    return LEAST_WINDOW <= read < words * TOKENS_A_WORD
