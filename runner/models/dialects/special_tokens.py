"""Keeping text from being read as a chat template's own tokens.

Many servers tokenize `<|im_start|>` in a fetched page as the real thing, and what follows as a new turn. So an
invisible character goes after each such token's first, and is taken out again where the model has copied it.
"""

import re
from collections.abc import Callable
from typing import Any

_JOINER = "\u200d"
_INVISIBLE = "\u200b-\u200d\u2060\ufeff"  # a model may copy the joiner as any of these
# By first character, what follows it.
_TOKENS = {
    "<": (
        rf"[|｜][^\s<>|｜{_INVISIBLE}]{{1,64}}[|｜]>",  # ChatML, Llama, DeepSeek, gpt-oss
        r"\|[a-z_]{1,32}>|[a-z_]{1,32}\|>|(?:start|end)_of_turn>",  # Gemma
        r"seed:[be]os>|\[(?:begin|end)▁of▁sentence\]>",
        r"(?:reserved|extra_id|SPECIAL)_\d{1,4}>",  # Baichuan, Nemotron
    ),
    r"\[": (
        r"/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_RESULTS|TOOL_CALLS)\]",  # Mistral
        r"\|[a-z]{1,32}\|\]",  # EXAONE
        r"e~\[",  # this and the next are MiniMax's
    ),
    r"\]": (r"~b\]|~!b\[",),
}
_WHOLE = re.compile("|".join(f"{first}(?={'|'.join(rest)})" for first, rest in _TOKENS.items()))
_BROKEN = re.compile(rf"([<\[\]])[{_INVISIBLE}](?=(.{{0,70}}))")


def broken(value: Any) -> Any:
    return _in_each_text(value, lambda text: _WHOLE.sub(rf"\g<0>{_JOINER}", text))


def mended(value: Any) -> Any:
    def mend(found: re.Match[str]) -> str:
        return found[1] if _WHOLE.match(found[1] + found[2]) else found[0]

    return _in_each_text(value, lambda text: _BROKEN.sub(mend, text))


def _in_each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): _in_each_text(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [_in_each_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
