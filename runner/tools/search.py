"""The tool that searches the web."""

from runner.run import Failure, Run
from runner.tools.catalogue import may_search_when_private

# Brave's limits, held for both providers.
MAX_QUERY_CHARS = 400
MAX_QUERY_WORDS = 50


async def web_search(run: Run, query: str) -> str:
    """Search the web."""
    from runner.web.search import search

    if run.config.search is None:
        raise Failure("There is no web search: the config has no [search] table. Say so; do not guess.")
    if run.spec.private and not may_search_when_private(run.spec.options):
        raise Failure("This job has read private things, so it searches only with tools=+web_search. Say so.")
    words = query.split()
    if not 0 < len(words) <= MAX_QUERY_WORDS or len(query) > MAX_QUERY_CHARS:
        raise Failure(f"A query is 1 to {MAX_QUERY_WORDS} words, and at most {MAX_QUERY_CHARS} characters.")
    return await search(run.config.search, " ".join(words)) or "No results."
