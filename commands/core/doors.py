"""How a door that keeps a connection, or the nightly backup, tells the core of its state."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class DoorHealth:
    text: str  # for `status`
    connected: bool = True  # without it the bot is unwell, and the heartbeat stops
    troubled: bool = False  # an operator should look
