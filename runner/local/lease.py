"""A worker's leave for a run to go on. The run's own process enforces it, so it holds if the worker freezes."""

import time
from dataclasses import dataclass
from pathlib import Path

# Linux's monotonic clock stands still while the machine sleeps, and this one does not.
_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def uptime() -> float:
    return time.clock_gettime(_CLOCK)


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


@dataclass(frozen=True, slots=True)
class Lease:
    path: Path

    def grant(self, until: float, safe_bytes: int) -> None:
        """`until` is an `uptime`, and `safe_bytes` is how much of the journal would outlive this machine."""
        draft = self.path.with_suffix(".draft")
        draft.write_text(f"{until} {safe_bytes}")
        draft.replace(self.path)

    def wait_for_end(self) -> None:
        while self._safe_bytes() is not None:
            time.sleep(0.1)

    def wait_until_safe(self, journal: Path) -> None:
        """Returns once no other worker could repeat what the journal announces. Never, if the lease is over."""
        size = size_of(journal)
        while (safe := self._safe_bytes()) is None or safe < size:
            time.sleep(0.005)

    def _safe_bytes(self) -> int | None:
        """None once the lease is over."""
        try:
            until, safe = self.path.read_text().split()
        except OSError:
            return None
        return int(safe) if uptime() < float(until) else None
