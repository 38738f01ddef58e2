"""What a report says that is in none of its sources."""

import re
from collections.abc import Sequence
from datetime import datetime

from runner.kinds.agent.checks.links import KnownLinks, defused, links_in

__all__ = ["defused", "unconfirmed"]


def unconfirmed(report: str, sources: Sequence[str], now: datetime, *, links_only: bool = False) -> list[str]:
    known = KnownLinks(sources)
    found = [link for link in links_in(report) if not known.confirm(link.spelled)]
    items = [(link.start, link.spelled) for link in found]
    if not links_only:
        read = " ".join([*sources, now.isoformat(" ")])
        for figure in re.finditer(r"://\S+|(\d+(?:[.,:]\d+)+|\d\d+)", report):
            if figure[1] and not re.search(rf"(?<!\d){re.escape(figure[1])}(?!\d)", read):
                items.append((figure.start(), figure[1]))
    return list(dict.fromkeys(spelled for _, spelled in sorted(items)))
