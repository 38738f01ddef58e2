"""Reasoning that a server left in a model's answer."""

import re

_TAGS = ("think", "thinking", "thought", "thoughts", "reasoning", "seed:think", "mm:think", "scratchpad")
_CLOSING = {
    **{f"<{tag}>": f"</{tag}>" for tag in _TAGS},
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|channel>thought": "<channel|>",
    "<unused94>thought": "<unused95>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|think|>": "<|end|>",
}
_MARKS = "|".join(map(re.escape, [*_CLOSING, *_CLOSING.values()]))
# A tag in backticks is being written about.
_CODE = r"```(?s:.*?)```|`[^`\n]{1,200}`"
_CODE_OR_MARK = re.compile(rf"{_CODE}|(?P<mark>{_MARKS})", re.I | re.A)
# Some chat templates put the opening tag in the prompt, so that only the closing one comes back.
_OPENED_IN_PROMPT = frozenset(_CLOSING.values()) - {"<|end|>"}
_ANSWER_WRAPPER = re.compile(
    r"\A<\|(begin_of_solution|start_response)\|>|<\|end_(of_solution|response)\|>\Z", re.I
)

_HARMONY = re.compile(r"(?<!`)<\|(?:channel\|>(?:analysis|commentary|final)|start\|>assistant)\b(?!`)")
_HARMONY_BREAK = re.compile(r"<\|(?:end|return|call)\|>|(?=<\|start\|>)")
_STRIPPED_START = re.compile(r"analysis(?=[A-Z])|(?:assistant)?commentary to=|assistant(?:analysis|final)")
_STRIPPED_CALL = re.compile(r"(?:assistant|\A)(?:commentary|analysis)? ?(to=\w.*)", re.S)


def without_reasoning(text: str) -> str:
    return _ANSWER_WRAPPER.sub("", _without_blocks(_final_channel(text.strip())).strip()).strip()


def _without_blocks(text: str) -> str:
    kept: list[str] = []
    start = at = 0
    never_closed: set[str] = set()
    while found := _CODE_OR_MARK.search(text, at):
        at, mark = found.end(), (found["mark"] or "").lower()
        if mark in _OPENED_IN_PROMPT:
            kept, start = [], at
        elif mark in _CLOSING:
            closing = re.compile(re.escape(_CLOSING[mark]), re.I)
            if mark not in never_closed and (closed := closing.search(text, at)):
                kept.append(text[start : found.start()])
                start = at = closed.end()
            elif found.start() == start or text[found.start() - 1] == "\n":
                return "".join(kept) + text[start : found.start()]
            else:  # inside a sentence, a tag that is never closed is only a word
                never_closed.add(mark)
    return "".join(kept) + text[start:]


def _final_channel(text: str) -> str:
    """What gpt-oss meant for the reader. A call is kept as printed, so that it is known for one."""
    prose = re.sub(_CODE, "", text)
    if _HARMONY.search(prose):
        messages = [part.partition("<|message|>") for part in _HARMONY_BREAK.split(text)]
        calls = ["".join(message) for message in messages if message[1] and "to=" in message[0]]
        _, final, answer = text.rpartition("<|channel|>final")
        if calls or not final:
            return "\n".join(calls)
        return _HARMONY_BREAK.split(answer)[0].split("<|message|>", 1)[-1]
    if _STRIPPED_START.match(text) or text.startswith("analysis") or ".assistantfinal" in prose:
        if call := _STRIPPED_CALL.search(text):
            return call[1]
        if "assistantfinal" in text:
            return text.rpartition("assistantfinal")[2]
        if _STRIPPED_START.match(text):
            return ""
    return text
