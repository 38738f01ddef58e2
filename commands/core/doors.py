"""What the layer above tells the core: the state of a door or the nightly backup, and a changed config."""

from collections.abc import Callable
from dataclasses import dataclass

from scheduler.settings import Settings


@dataclass(frozen=True, slots=True)
class DoorHealth:
    text: str  # for `status`
    connected: bool = True  # without it the bot is unwell, and the heartbeat stops
    troubled: bool = False  # an operator should look


@dataclass(frozen=True, slots=True)
class Reload:
    """A config that was read and found good."""

    settings: Settings
    applied: tuple[str, ...]  # the changed keys that `apply` brings into force
    need_restart: tuple[str, ...]
    apply: Callable[[], None]
