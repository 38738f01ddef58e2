"""The steps and tokens that a fire has left, over all its attempts and sub-agents."""

from dataclasses import replace

from runner.journal import Journal, Record, since_last_prompt
from runner.kinds.agent.conversation import Conversation
from runner.run import Run, Stop
from runner.spec import NO_BUDGET, Outcome

# With less room than this for its answer, a request would only waste its prompt.
SMALLEST_ANSWER = 64
DEFAULT_BUDGET = 1_000_000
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
    if (own := run.spec.options.budget) is not None:
        return own
    return run.config.agent.budget or (CODING_BUDGET if _records(journal, "spent") else DEFAULT_BUDGET)


def _room_in_budget(run: Run, journal: Journal, prompt_tokens: int) -> int | None:
    if (budget := _budget(run, journal)) == NO_BUDGET:
        return None
    spent = sum(
        each["tokens_in"] + each["tokens_out"] for each in _records(journal, "reply", "answer", "spent")
    )
    if budget - spent - prompt_tokens < SMALLEST_ANSWER:
        reason = f"its budget of {budget:,} tokens has no room for another request, with {spent:,} spent"
        raise _spent(reason, run, f"budget={max(budget, spent + prompt_tokens) * 2}")
    return budget - spent - prompt_tokens


def charging(run: Run, conversation: Conversation) -> Run:
    """For a coding agent, whose requests are its own: the tokens that it reports go against the budget."""

    def progress(tokens_in: int, tokens_out: int) -> None:
        if tokens_in or tokens_out:
            conversation.record("spent", tokens_in=tokens_in, tokens_out=tokens_out)
        run.progress(tokens_in, tokens_out)

    return replace(run, progress=progress)


def _records(journal: Journal, *kinds: str) -> list[Record]:
    return [each for each in since_last_prompt(journal.records) if each["type"] in kinds]


def _spent(reason: str, run: Run, remedy: str) -> Stop:
    return Stop(Outcome.ERROR, f"{reason} (to raise it: edit {run.spec.job_name} {remedy})", retryable=False)
