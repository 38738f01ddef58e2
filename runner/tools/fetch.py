"""The tool that reads one URL."""

import asyncio
from dataclasses import replace

from runner.run import Failure, Run
from runner.web.access import Access
from runner.web.addresses import parse_url, same_address


async def fetch(run: Run, url: str) -> str:
    """Read a web page, feed or JSON."""
    from runner.web.loading import load
    from runner.web.readable import readable

    effects = run.spec.plan.calls if run.spec.rehearsal and run.spec.plan else ()
    if any(same_address(url, each, query=False) for each in effects):
        raise Failure("A rehearsal calls no address for its effect. Say that you would call it.")
    access = Access.of(run.spec, run.config.fetch)
    if run.approved:
        access = replace(access, any_public=True)
    # Small models leave the scheme out.
    document = await load(run, parse_url(url if "://" in url else f"https://{url.strip()}"), access)
    text = await asyncio.to_thread(readable, document, run.spec.tz)
    return text if text.strip() else "The page is empty."
