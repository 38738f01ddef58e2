"""What tokens cost, in US dollars: by the route's own `price`, or else by the list that comes with genai-prices."""

from runner.config import Route, RunnerConfig

_MILLION = 1_000_000


def cost_of(
    config: RunnerConfig, model: str | None, read: int, written: int, *, cached: int = 0, stored: int = 0
) -> float | None:
    """Of one request, or None if the price is unknown. `cached` and `stored` are parts of `read`."""
    if (route := config.route_of(model)) is None:
        return None
    name = config.model_name(model)
    cached = min(cached, read)
    stored = min(stored, read - cached)
    if (price := route.price) and (price.free or route.model in (name, "default")):
        parts = (
            (read - cached - stored, price.input),
            (cached, price.input if price.cached_input is None else price.cached_input),
            (stored, price.input if price.cache_write is None else price.cache_write),
            (written, price.output),
        )
        return sum(count * rate for count, rate in parts) / _MILLION
    return _listed_cost(route, name, read, written, cached, stored)


def is_priced(config: RunnerConfig, model: str | None) -> bool:
    return cost_of(config, model, 1, 1) is not None


def may_cost(config: RunnerConfig, model: str | None) -> bool:
    """Whether a run on this route can spend money, its sub-agents included."""
    return any(_may_cost(config, each) for each in config.with_helpers(model))


def has_unknown_cost(config: RunnerConfig, model: str | None, *, passed_on: bool = False) -> bool:
    """Whether it can spend money that could not be counted. `passed_on` is as its pin's."""
    if passed_on and not is_priced(config, model):
        return True
    return any(_may_cost(config, each) and not is_priced(config, each) for each in config.with_helpers(model))


def _may_cost(config: RunnerConfig, model: str | None) -> bool:
    route = config.route_of(model)
    return route is None or route.may_cost


def load_prices(config: RunnerConfig) -> None:
    """Takes half a second if a route needs the list, which no later question then does."""
    for name, route in config.models.items():
        _listed_cost(route, name, 1, 1, 0, 0)


def _listed_cost(route: Route, name: str, read: int, written: int, cached: int, stored: int) -> float | None:
    if route.is_nearby or route.server.is_program:
        return None
    # Its list is part of the package. It reaches the network only through `UpdatePrices`, which is never made.
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=read, output_tokens=written, cache_read_tokens=cached, cache_write_tokens=stored
    )
    try:
        cost = float(calc_price(usage, name, provider_api_url=route.address).total_price)
    except (LookupError, ValueError):
        return None
    # It lists some models without a price, which is not to say that they are free.
    return cost if cost or name.endswith(":free") else None
