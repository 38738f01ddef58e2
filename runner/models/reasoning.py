"""Reasoning that a server left in a model's answer."""

import re

# A tag in backticks is being written about. A block that opens the answer and is never closed is all of it.
_BLOCK = re.compile(r"(?<!`)<(think|thinking)>.*?</\1>|\A\s*<think(ing)?>.*", re.S | re.I)
# Some chat templates put the opening tag in the prompt, so that only the closing one comes back.
_OPENED_IN_PROMPT = re.compile(r"\A.*(?<!`)</think>(?!`)", re.S | re.I)


def without_reasoning(text: str) -> str:
    return _OPENED_IN_PROMPT.sub("", _BLOCK.sub("", text)).strip()
