"""Read-only links. Each is signed for one page and carries the time at which it was made."""

import base64
import hmac
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from scheduler.store.database import Database

Page = Literal["report", "run", "job", "overview"]  # the first is a run's report and nothing else
EVERYTHING = "all"


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost")


@dataclass(frozen=True, slots=True)
class Links:
    key: bytes
    public_url: str
    lifetime: float

    def url(self, page: Page, subject: str, now: float) -> str:
        place = "run" if page == "report" else page  # one path less for a proxy to forward
        return (
            f"{self.public_url.rstrip('/')}/{place}/{subject}/{self._token(page, subject, int(now * 1000))}"
        )

    async def made_at(
        self, db: Database, page: Page, subject: str, token: str, now: float, job_id: str | None = None
    ) -> float | None:
        """When the link was made, or None if it is forged, expired or revoked."""
        try:
            millis = int(token.partition("-")[0], 16)
        except ValueError:
            return None
        if not hmac.compare_digest(token.encode(), self._token(page, subject, millis).encode()):
            return None
        revoked_at = await db.revoked_links.latest([EVERYTHING, subject, job_id or subject])
        made = millis / 1000
        return made if made > max(revoked_at, now - self.lifetime) else None

    def _token(self, page: Page, subject: str, millis: int) -> str:
        signature = hmac.digest(self.key, f"{page}/{subject}/{millis}".encode(), "sha256")[:15]
        return f"{millis:x}-{base64.b32encode(signature).decode().lower()}"
