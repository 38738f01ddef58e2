"""What the scheduler and the commands need to know of the config."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from runner.config import RunnerConfig

LOCAL_USER = "local"  # owns what is made at the CLI while the config names no operator
DAY = 86_400


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    runner: RunnerConfig
    timezone: str = "UTC"
    operators: tuple[str, ...] = ()
    guests: tuple[str, ...] = ()
    delivers: bool = True  # False without Matrix: messages are only kept
    default_room: str | None = None
    allow_plain_rooms: bool = False
    public_url: str = "http://127.0.0.1:8765"
    link_lifetime: float = 30 * DAY
    max_jobs: int = 100
    min_interval: float = 60
    retry_backoff: tuple[float, ...] = (60, 120, 300)
    sweep_interval: float = 60
    probe_interval: float = 15
    shutdown_grace: float = 10
    history_days: int = 90
    recipes_dir: Path | None = None
    pools: Mapping[str, int] = field(default_factory=dict)  # each pool's runs at once
    any_pool: bool = False  # there are workers, and the config lists no pools

    @property
    def first_operator(self) -> str:
        return self.operators[0] if self.operators else LOCAL_USER

    @property
    def chat_users(self) -> tuple[str, ...]:
        return self.operators + self.guests

    def is_operator(self, user: str) -> bool:
        return user == LOCAL_USER or user in self.operators

    def is_listed(self, user: str) -> bool:
        return self.is_operator(user) or user in self.guests
