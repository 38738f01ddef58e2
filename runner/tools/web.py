"""The tools that read one URL, and that search the web."""

import asyncio
from dataclasses import replace

from runner.run import Failure, NeedsApproval, Run
from runner.tools.catalogue import may_search_when_private
from runner.web.access import Access
from runner.web.addresses import parse_url, same_address

# Brave's limits, held for both providers.
MAX_QUERY_CHARS = 400
MAX_QUERY_WORDS = 50


async def fetch(run: Run, url: str) -> str:
    from runner.web.loading import load
    from runner.web.readable import readable

    effects = run.spec.plan.calls if run.spec.plan else ()
    is_effect = any(same_address(url, each, query=False) for each in effects)
    if is_effect and run.spec.rehearsal:
        raise Failure("A rehearsal calls no address for its effect. Say that you would call it.")
    access = Access.of(run.spec, run.config.fetch)
    if (
        run.approved or url in effects
    ):  # the owner wrote all of such a call, so its redirect carries nothing out
        access = replace(access, any_public=True)
    address = parse_url(
        url if "://" in url else f"https://{url.strip()}"
    )  # small models leave the scheme out
    try:
        document = await load(run, address, access)
    except NeedsApproval as action:
        if is_effect and not access.must_ask(address):  # an approval would make the call a second time
            raise Failure(
                f"Do not call it again: it may have taken effect. To be followed, this needs hosts=: {action}"
            ) from None
        raise
    text = await asyncio.to_thread(readable, document, run.spec.tz)
    return text if text.strip() else "The page is empty."


async def web_search(run: Run, query: str) -> str:
    from runner.web.search import search

    if run.config.search is None:
        raise Failure("There is no web search: the config has no [search] table. Say so; do not guess.")
    if run.spec.private and not may_search_when_private(run.spec.options):
        raise Failure("This job has read private things, so it searches only with tools=+web_search. Say so.")
    words = query.split()
    if not 0 < len(words) <= MAX_QUERY_WORDS or len(query) > MAX_QUERY_CHARS:
        raise Failure(f"A query is 1 to {MAX_QUERY_WORDS} words, and at most {MAX_QUERY_CHARS} characters.")
    return await search(run.config.search, " ".join(words)) or "No results."
