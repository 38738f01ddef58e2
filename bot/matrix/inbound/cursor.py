"""How far the bot has read, and which of the events that a homeserver gives it lie behind that. No I/O."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from bot.matrix.client.api import Json
from bot.matrix.client.session import SENT_AT

# An event from another homeserver can arrive this much after later ones, and still count.
LATE_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Passed:
    """The last event that was read in a room."""

    event: str
    sent_at: float


@dataclass(frozen=True, slots=True)
class Cursor:
    not_before: float  # what was sent earlier is history
    token: str | None = None
    account: str | None = None  # a token means nothing to another
    # Some homeservers page back past a token, so it cannot be relied on alone.
    passed: dict[str, Passed] = field(default_factory=dict)

    def last_event(self, room: str) -> str | None:
        return self.passed[room].event if room in self.passed else None

    def earliest(self, room: str, now: float, remembered: float, *, in_gap: bool) -> float:
        """What was sent before this is old. Receipts show what was done in the last `remembered` seconds."""
        limits = [self.not_before, now - remembered]
        if passed := self.passed.get(room):
            limits[1] = min(limits[1], passed.sent_at + 0.001)
            limits += [passed.sent_at - LATE_SECONDS] if in_gap else []
        return max(limit for limit in limits if limit <= now)  # the clock may have been set back

    def moved(self, token: str, news: Mapping[str, list[Json]], rooms: Collection[str]) -> Self:
        passed = self.passed | {
            room: Passed(events[-1]["event_id"], max(event[SENT_AT] for event in events))
            for room, events in news.items()
            if events
        }
        return replace(self, token=token, passed={room: passed[room] for room in passed if room in rooms})
