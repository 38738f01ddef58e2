"""`governor`: shows the levers, and tunes them live."""

from commands.core.context import Context
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request, fold, parse_count
from commands.grammar.mistake import Mistake
from commands.grammar.values import dollars_text, parse_dollars
from runner.config import RunnerConfig
from runner.models.prices import has_unknown_cost, is_priced
from scheduler.engine.caps.levers import IN_CENTS, SWITCHES, TUNED, read_levers
from scheduler.model.refusal import Refusal, nearest
from scheduler.notifications.words import code, series

_ON, _OFF = ("on", "true", "yes", "1"), ("off", "false", "no", "none", "0")


@handles("governor")
async def governor(context: Context, request: Request) -> Reply:
    if request.options:
        transaction = await context.write()
        known = await read_levers(transaction.db, context.settings)
        tuned = dict(await transaction.db.facts.get(TUNED))
        for name, typed in request.options.items():
            if name not in known:
                near = nearest(name, known)
                fix = f"Did you mean {code(f'governor {near}={typed}')}?" if near else "See `governor`"
                raise Refusal("invalid", f"There is no lever {code(name)}. {fix}")
            if typed:
                tuned[name] = _value(name, fold(typed))
            else:
                tuned.pop(name, None)
        await transaction.db.facts.set(TUNED, tuned)
    levers = await read_levers(context.db, context.settings)
    shown = [name for name in levers if name in request.options or not request.options]
    heading = "✅ The governor is set:" if request.options else "**The governor**"
    lines = [heading, *(f"`{name}={_text(name, levers[name])}`" for name in shown)]
    if not request.options:
        lines.append("0 tokens is no limit. To change one: `governor max_concurrent=2`")
    if any(levers[name] for name in IN_CENTS.intersection(shown)):
        lines += _uncounted(context.settings.runner)
    values = {name: _datum(name, value) for name, value in levers.items()}
    return Reply("\n".join(lines), {"governor": values})


def _value(name: str, typed: str) -> int:
    if name in SWITCHES:
        if typed not in _ON + _OFF:
            raise Refusal("invalid", f"`{name}` is on or off: `governor {name}=on`")
        return int(typed in _ON)
    if name in IN_CENTS:
        return 0 if typed in _OFF else _cents(name, typed)
    value = 0 if typed in _OFF else parse_count(typed)
    if value or "tokens_per" in name or name == "queue_depth_max":
        return value
    raise Refusal("invalid", f"`{name}` is at least 1. To hold all jobs: `pause all`")


def _cents(name: str, typed: str) -> int:
    try:
        cents = round(parse_dollars(typed) * 100, 2)
    except Mistake as mistake:
        raise Mistake(mistake.cause, f"governor {name}={mistake.fix or '$5'}") from None
    if not cents or cents % 1:
        raise Refusal(
            "invalid", f"`{name}` is in whole cents, from `$0.01`. For no limit: `governor {name}=off`"
        )
    return int(cents)


def _uncounted(config: RunnerConfig) -> list[str]:
    if held := [name for name in config.models if has_unknown_cost(config, name)]:
        return [f"⚠️ Jobs on {_named(held)} now wait, until the config gives a `price`, which may be 0."]
    if config.models and not any(is_priced(config, name) for name in config.models):
        return [f"⚠️ Not counted, for want of a `price` in the config: {_named(list(config.models))}"]
    return []


def _named(routes: list[str]) -> str:
    return series(list(map(code, routes)))


def _datum(name: str, value: int) -> float:
    return bool(value) if name in SWITCHES else value / 100 if name in IN_CENTS else value


def _text(name: str, value: int) -> str:
    if name in IN_CENTS:
        return dollars_text(value / 100) if value else "off"
    return ("on" if value else "off") if name in SWITCHES else str(value)
