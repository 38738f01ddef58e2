"""A tool call that a model printed as text."""

import re
from collections.abc import Collection

_MARKUP = re.compile(
    r"<(?:\w{1,10}:)?tool_calls?>|<\|tool_calls?(?:_\w{1,20})?\|?>|<start_function_call>|<function_calls?>"
    r"|\[TOOL_(?:CALLS|REQUEST)\]|\w\[ARGS\]\{|<function(?:=| name=)|<\|python_(?:tag|start)\|>|<invoke name="
    r"|<[｜|]tool[▁_ ]call|<｜DSML｜|<\|START_ACTION\|>|<TOOLCALL>|\bfunctools\[\s*\{"
    r"|to=(?:functions|browser|container|repo_browser)\.\w|<\|channel\|>\w+ to=|\Ato=\w|\bcall:\w+\{"
)
_FENCE = re.compile(r"```([\w-]*+)(.*?)(?:```|\Z)", re.S)
_SPAN = re.compile(r"`[^`\n]*`")
_CALL_FENCES = ("tool_code", "tool_call", "tool_calls", "tool_use", "function_call")

_NAMED = re.compile(
    r"""[{,]\s*["']?(?P<key>name|tool|tool_name|function|function_name|action|recipient_name)["']?\s*:\s*"""
    r"""["'](?:functions\.)?(?P<name>[\w.-]+)["']"""
)
_ARGUMENTS = re.compile(
    r"""[{,]\s*["']?(arguments|args|parameters|params|(?:tool_|action_)?input|tool_args)["']?\s*:\s*(\{|["']\{|\Z)?"""
)
_ENVELOPE = re.compile(r"""[{,]\s*["'](?:tool_calls?|function_call)["']\s*:\s*(?:\[\s*)?\{""")
_NEARBY_CHARS = 300


def is_printed_call(text: str, tools: Collection[str]) -> bool:
    text = text.strip()
    if _SPAN.fullmatch(text):
        text = text[1:-1]
    fences = _FENCE.findall(text)
    if any(label in _CALL_FENCES for label, _ in fences):
        return True
    prose = _SPAN.sub("``", _FENCE.sub("\n", text))
    if _MARKUP.search(prose):
        return True
    for _, code in fences:
        # Markup in a block is being shown, unless it is a whole call or all of the answer.
        if _MARKUP.match(code.strip()) and (not prose.strip() or any(tool in code for tool in tools)):
            return True
    parts = [prose, *(code for _, code in fences)]
    return any(_is_json_call(part, tools) or _is_written_call(part, tools) for part in parts)


def _is_json_call(text: str, tools: Collection[str]) -> bool:
    if _ENVELOPE.search(text):
        return True
    for named in _NAMED.finditer(text):
        nearby = text[max(0, named.start() - _NEARBY_CHARS) : named.end() + _NEARBY_CHARS]
        arguments = _ARGUMENTS.findall(nearby)
        if named["name"] in tools:
            cut_off = "}" not in text[named.end() : named.end() + _NEARBY_CHARS]
            alone = len(text) < _NEARBY_CHARS and text.strip() == f"{named[0]}}}"
            if arguments or named["key"] != "name" or cut_off or alone:
                return True
        elif any(opening and (key == "arguments" or "tool" in named["key"]) for key, opening in arguments):
            return True
    return False


def _is_written_call(text: str, tools: Collection[str]) -> bool:
    if not tools:
        return False
    name = rf"(?:functions\.|default_api\.)?(?:{'|'.join(map(re.escape, tools))})"
    forms = (
        rf"""(?<![\w.])(?<!def )(?<!await )(?<!= ){name}\(\s*(?:\w+\s*=|["'{{])""",
        rf"\A\s*\[?{name}\((?s:.*)\)\]?\s*\Z",
        rf"^[ \t]*\[?{name}\(\)",
        rf"""(?:^|[ \t]){name}:?\s*\{{\s*["']""",
        rf"""\A\s*\{{\s*["']{name}["']\s*:\s*\{{""",
        rf"^Action: {name}\s+Action Input:",
        rf"<{name}(?:>\s*[<{{]| \w+=)",
    )
    return bool(re.search("|".join(forms), text, re.M))
