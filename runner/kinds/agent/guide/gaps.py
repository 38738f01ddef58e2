"""A report that only says that its answer could not be found is true, and still no task done."""

import re
from dataclasses import replace

from runner.kinds.agent.guide.desk import Desk, dispensable
from runner.kinds.agent.guide.forms import fields, one_of
from runner.run import Ending
from runner.spec import Outcome, Plan

MOST_CHARS = 600  # a longer report has something to say
ANSWERS, MISSING = "answers", "information is missing"
# Only to spare the question where there is no denial at all. Any text beyond ASCII gets it.
_DENIAL = re.compile(
    r"\b(not?|none|nothing|cannot|unable|without|missing|un(known|available)|nicht\w*|kein\w*|pas|aucun\w*|non"
    r"|niet|geen)\b|n't|[^\W\x00-\x7f]",
    re.I,
)
_SYSTEM = "Does the reply answer the request, or say that the information is missing?"
_EXAMPLES = [
    ("Request: Is the lift working?\nReply: The lift is not working.", {"reply": ANSWERS}),
    ("Request: What does the ticket cost?\nReply: The page gives no price.", {"reply": MISSING}),
    ("Request: Any new mail?\nReply: There is no new mail.", {"reply": ANSWERS}),
]


async def with_gap_flagged(desk: Desk, plan: Plan, ending: Ending) -> Ending:
    asks_for_facts = plan.needs == "facts" and not (plan.condition or plan.calls or plan.changes)
    report, plain = ending.report, ending.outcome is Outcome.OK and not (ending.silent or ending.unverified)
    if not (asks_for_facts and plain and len(report) <= MOST_CHARS and _DENIAL.search(report)):
        return ending
    question, form = (
        f"Request: {desk.run.spec.task}\nReply: {report}",
        fields(reply=one_of([ANSWERS, MISSING])),
    )
    with dispensable():
        if (await desk.ask("gap", _SYSTEM, question, form, _EXAMPLES))["reply"] == MISSING:
            return replace(ending, unverified=("It did not find what was asked for.",))
    return ending
