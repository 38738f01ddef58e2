"""The tokens that a job took, and how many of them were its sources' own."""

import json
import re
from collections import Counter


async def spending(exchanges, source_text, count):
    """`count` gives a text's tokens."""
    spent = Counter(requests=len(exchanges), tokens_in=0, tokens_out=0, cached=0)
    for exchange in exchanges:
        if exchange.answer is None:
            tools = json.dumps(exchange.request.get("tools", ""))
            spent["tokens_in"] += await count(tools + _prompt(exchange.request))
        elif usage := exchange.answer.get("usage"):
            spent["tokens_in"] += usage["prompt_tokens"]
            spent["tokens_out"] += usage["completion_tokens"]
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            spent["cached"] += cached or exchange.answer.get("timings", {}).get("cache_n", 0)
    taken = [each.request for each in exchanges if each.answer is None or "usage" in each.answer]
    seen = lines_seen(source_text, map(_prompt, taken))
    own = await count("\n".join(seen)) if seen else 0
    return {**spent, "of_sources": own, "beyond": max(0, spent["tokens_in"] + spent["tokens_out"] - own)}


def lines_seen(source_text, prompts):
    """By the line, so that a long file counts only as far as it was shown. Markup makes no difference."""
    prompts, seen, times = [_letters(prompt) for prompt in prompts], [], Counter()
    for line in source_text.splitlines():
        letters = _letters(line)
        times[letters] += 1
        if letters and any(prompt.count(letters) >= times[letters] for prompt in prompts):
            seen.append(line)
    return seen


def _letters(text):
    return re.sub(r"</?[a-z][^<>\n]*>|&#?\w+;|[\W_]", "", text.casefold())


def _prompt(request):
    contents = [message.get("content") or "" for message in request["messages"]]
    parts = [part for each in contents for part in ([{"text": each}] if isinstance(each, str) else each)]
    return "\n".join(part.get("text", "") for part in parts)
