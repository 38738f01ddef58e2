"""The steps, tokens and money that a fire has left, over all its attempts and sub-agents."""

from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any

from runner.journal import Journal, Record, since_last_prompt
from runner.kinds.agent.conversation import Conversation
from runner.models.messages import RequestUsage
from runner.models.prices import cost_of
from runner.run import Run, Stop
from runner.spec import DEFAULT_BUDGET, NO_BUDGET, Dollars, Outcome
from runner.words import money

# With less room than this for its answer, a request would only waste its prompt.
SMALLEST_ANSWER = 64
CODING_BUDGET = 10_000_000  # a coding agent counts its cached prompt at each of its many requests


def allowance(run: Run, journal: Journal, prompt_tokens: int) -> int | None:
    """How long the answer to the next request may be. Stops the run if there is to be none."""
    options = run.spec.options
    if len(_records(journal, "reply")) >= options.steps:
        raise _spent(f"it reached its limit of {options.steps} steps", run, f"steps={options.steps * 2}")
    return answer_room(run, journal, prompt_tokens)


def answer_room(run: Run, journal: Journal, prompt_tokens: int) -> int | None:
    room = _room_in_budget(run, journal, prompt_tokens)
    if run.is_held():
        raise Stop(Outcome.HELD, "it had to wait for a while")
    return room


def _budget(run: Run, journal: Journal) -> int:
    if isinstance(own := run.spec.options.budget, int):
        return own
    return run.config.agent.budget or (CODING_BUDGET if _records(journal, "spent") else DEFAULT_BUDGET)


def _room_in_budget(run: Run, journal: Journal, prompt_tokens: int) -> int | None:
    if isinstance(own := run.spec.options.budget, Dollars) and (
        room := _room_in_money(run, journal, prompt_tokens, own.amount)
    ):
        return room
    if (budget := _budget(run, journal)) == NO_BUDGET:
        return None
    spent = sum(
        each["tokens_in"] + each["tokens_out"] for each in _records(journal, "reply", "answer", "spent")
    )
    if budget - spent - prompt_tokens < SMALLEST_ANSWER:
        reason = f"its budget of {budget:,} tokens has no room for another request, with {spent:,} spent"
        raise _spent(reason, run, f"budget={max(budget, spent + prompt_tokens) * 2}")
    return budget - spent - prompt_tokens


def _room_in_money(run: Run, journal: Journal, prompt_tokens: int, budget: float) -> int | None:
    """None where the answer costs nothing, so that only the default budget of tokens can end it."""
    config, model = run.config, run.spec.options.model
    price = partial(cost_of, config, model, prompt_tokens)
    if (prompt := price(0)) is None:
        name = config.route_name(model)
        passed_on = run.served and run.served.route == name and run.served.passed_on
        if not (passed_on or config.models[name].may_cost):
            return None
        reason = (
            f"its budget is in money, and the price of its model is unknown. Give [models.{name}] a price"
        )
        raise Stop(Outcome.ERROR, reason, retryable=False)
    each_token = ((price(1) or 0) - prompt) or None
    # Whether the server will find the prompt in its cache, or charge more to put it there, cannot be known ahead.
    prompt = max(prompt, price(0, stored=prompt_tokens) or 0)
    spent = sum(each.get("cost") or 0 for each in _records(journal, "reply", "answer"))
    left = budget - spent - prompt
    if left < SMALLEST_ANSWER * (each_token or 0):
        reason = f"its budget of {money(budget)} has no room for another request, with {money(spent)} spent"
        raise _spent(reason, run, f"budget=${ceil(max(budget, spent + prompt) * 200) / 100:.2f}")
    return int(left / each_token) if each_token else None


def charge(run: Run, usage: RequestUsage, fields: dict[str, Any]) -> dict[str, Any]:
    """Counts an answered request. `fields` has its tokens, and is returned with their cost."""
    read, written = fields["tokens_in"], fields["tokens_out"]
    cached, stored = usage.cache_read_tokens, usage.cache_write_tokens
    cost = cost_of(run.config, run.spec.options.model, read, written, cached=cached, stored=stored)
    run.progress(read, written, cost)
    return fields | {"cost": cost}


def charging(run: Run, conversation: Conversation) -> Run:
    """For a coding agent, whose requests are its own: the tokens that it reports go against the budget."""

    def progress(tokens_in: int, tokens_out: int, cost: float | None = None) -> None:
        if tokens_in or tokens_out:
            conversation.record("spent", tokens_in=tokens_in, tokens_out=tokens_out)
        run.progress(tokens_in, tokens_out, cost)

    return replace(run, progress=progress)


def _records(journal: Journal, *kinds: str) -> list[Record]:
    return [each for each in since_last_prompt(journal.records) if each["type"] in kinds]


def _spent(reason: str, run: Run, remedy: str) -> Stop:
    return Stop(Outcome.ERROR, f"{reason} (to raise it: edit {run.spec.job_name} {remedy})", retryable=False)
