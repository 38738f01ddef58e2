"""Which model servers and pools do not answer now. An outage begins only when a fire meets it."""

import asyncio
from collections.abc import Callable, Mapping
from typing import NamedTuple

from runner.spec import NO_MODEL, Executor, server_of
from scheduler.engine.clock import Clock
from scheduler.settings import Settings

PATIENCE = 4


class Absent(NamedTuple):
    """The causes, by name."""

    routes: dict[str, str]
    pools: dict[str, str]


class RollCall:
    """It asks only for the list of models, so it loads none and spends no token."""

    def __init__(
        self, executors: Mapping[str, Executor], clock: Clock, settings: Callable[[], Settings]
    ) -> None:
        self._executors, self._clock, self._settings = executors, clock, settings
        self._last: tuple[float, Settings, Absent] | None = None

    async def absent(self, max_age: float) -> Absent:
        now, settings = self._clock.now(), self._settings()
        if self._last and self._last[1] is settings and 0 <= now - self._last[0] < max_age:
            return self._last[2]
        routes = {name: (self._executors[""], server_of(name)) for name in settings.runner.models}
        pools = {name: (executor, NO_MODEL) for name, executor in self._executors.items() if name}
        absent = Absent(*await asyncio.gather(_ask_all(routes), _ask_all(pools)))
        self._last = now, settings, absent
        return absent


async def _ask_all(questions: dict[str, tuple[Executor, str]]) -> dict[str, str]:
    causes = await asyncio.gather(*(_ask(*question) for question in questions.values()))
    return {name: cause for name, cause in zip(questions, causes, strict=True) if cause}


async def _ask(executor: Executor, model: str) -> str | None:
    try:
        return await asyncio.wait_for(executor.trouble(model, None), PATIENCE)
    except TimeoutError:
        return "no worker answers" if model == NO_MODEL else f"it gave no answer in {PATIENCE}s"
