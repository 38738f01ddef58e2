"""A watch without the scheduler, and pages for it to read."""

import json
from dataclasses import replace

from runner.kinds.watch import run_watch
from runner.spec import Outcome
from tests.runner.web.website import page


class Watch:
    """Plays the scheduler: hands each look what the last good one saw."""

    def __init__(self, site, run):
        self.site, self.run, self.seen = site, run, None

    async def look(self, *body, **answer):
        if body or answer:
            self.site.serve(*body, **answer)
        ending = await run_watch(replace(self.run, spec=replace(self.run.spec, seen=self.seen)))
        assert (ending.seen is None) == (ending.outcome is Outcome.ERROR)
        self.seen = ending.seen or self.seen
        return ending

    async def says(self, *body, **answer):
        """The report's first line, or None for silence."""
        ending = await self.look(*body, **answer)
        assert ending.outcome is Outcome.OK, ending.reason
        return None if ending.silent else ending.report.splitlines()[0]


def priced(price, structured=None):
    data = f"<script type='application/ld+json'>{json.dumps(structured)}</script>" if structured else ""
    return page(f"<h1>Card</h1><p class=price>{price}</p>", head=data)


def product(*offers):
    return {"@type": "Product", "offers": [{"priceCurrency": "EUR"} | offer for offer in offers]}
