"""What a route's server does not tell: which model it really has, and how large a window."""

from collections.abc import AsyncIterator

from bot.doctor.finding import Finding
from runner.config import RunnerConfig
from runner.models.endpoints import Endpoints
from runner.models.servers.base import DEFAULT, PROBE_SECONDS


async def blind_spots(config: RunnerConfig, name: str) -> AsyncIterator[Finding]:
    route, endpoints = config.models[name], Endpoints(config, PROBE_SECONDS)
    try:
        served = await endpoints.load(await endpoints.look_up(name))
        window = await endpoints.window(served)
    finally:
        await endpoints.close()
    found, part = served.identity, f"model {name}"
    asked, used = (each.lower().removesuffix(":latest") for each in (route.model, found.name))
    if asked not in (DEFAULT, used):
        detail = f"the server lists no {route.model}, so the route uses its only model, {found.name}"
        yield Finding.doubtful(part, detail, f"Correct or remove model under [models.{name}].")
    if unseen := found.unseen or ("" if found.resolved else "another model, as the server names none"):
        detail = f"the pin cannot see {unseen}"
        if route.hosted:
            yield Finding.good(part, detail)
        else:
            yield Finding.doubtful(part, detail, "When you swap the model, give the new one another name.")
    if not (window.loaded or route.context_window or route.hosted):
        detail = f"the server does not tell its context window, so {window.tokens:,} tokens are assumed"
        yield Finding.doubtful(part, detail, f"Give the real one as context_window under [models.{name}].")
