"""A task's condition, as a question and the answer that counts.

Asked whether a negated statement holds, a small model repeats it back. So the question has no negation,
and the model may keep the owner's own way round: "if no, stay silent". Code turns that.
"""

import re
from dataclasses import replace

from runner.kinds.agent.guide.desk import Desk, HandOver
from runner.kinds.agent.guide.facts.dating import period_in
from runner.kinds.agent.guide.forms import fields, one_of
from runner.kinds.agent.guide.planning.steps import Steps
from runner.kinds.agent.learning.told import terms_of
from runner.reckoning.thresholds import in_the_direction_of
from runner.spec import Plan
from runner.web.access import without_addresses

_QUIET = "Say whether the user wants a message or action ALWAYS, or ONLY when a condition holds."
_QUIET_EXAMPLES = [
    ("Is the pool open? See URL", {"answer": "ALWAYS"}),
    ("let me know if URL lists a new flat", {"answer": "ONLY"}),
    ("Sum up URL, and say if it is worth reading", {"answer": "ALWAYS"}),
    ("Errors in x.log? Stay silent while it is clean", {"answer": "ONLY"}),
    ("Once URL has seats again, hit URL", {"answer": "ONLY"}),
]
_KIND = "Is the request a question to answer now, an edit to make, or an alert for when something happens?"
_KIND_EXAMPLES = [
    ("Is the pool open? See URL", {"kind": "question"}),
    ("let me know when URL lists a new flat", {"kind": "alert"}),
    ("Send me just the red ones from URL, and say if they are cheap", {"kind": "question"}),
    ("Errors in x.log? Stay silent while it is clean", {"kind": "alert"}),
    ("drop the old entries from a.txt", {"kind": "edit"}),
]
_RULE = "Restate the user's condition as a yes-or-no question without negation, and what follows."
_RULE_EXAMPLES = [
    (asked, {"rule": rule})
    for asked, rule in (
        ("let me know if URL lists a new flat", "Is a new flat listed? If yes, tell."),
        ("Has the rent come in? URL. If not, no message", "Has the rent come in? If no, stay silent."),
        ("Warn me when a pump in URL is not on", "Is every pump on? If no, tell."),
        ("Tell me when gold drops to 900 URL", "Is the price of gold at most 900? If yes, tell."),
        ("Unless x.log is clean, write to me", "Is the log clean? If yes, stay silent."),
    )
]
_RULE_FORM = (
    r'^((Is|Are|Has|Have|Did|Does|Do|Was|Were|Will|Can) [^"\\?]{3,160})\? If (yes|no), (tell|stay silent)\.$'
)
# The data does not call itself that, and a small model then finds nothing "in the URL".
_WHERE = re.compile(r" (in|on|at|from) (the )?URL\b")
_ENDS_AS_A_QUESTION = re.compile(r"[?？](\W+(URL|[\w/-]+\.\w+))?\W*$")
_RESTRICTS = re.compile(r"\b(if|unless|only|once|until|except|whenever|as soon as)\b|\w when\b", re.I)


async def wants_quiet(desk: Desk, plan: Plan, addresses: dict[str, str]) -> bool:
    """The first question misses some alerts, and finds some in plain questions. The second misses more."""
    task = without_addresses(desk.run.spec.untaught, "URL", addresses)
    said = await desk.ask("quiet", _QUIET, task, fields(answer=one_of(["ALWAYS", "ONLY"])), _QUIET_EXAMPLES)
    only, acts = bool(said["answer"] == "ONLY"), plan.changes or plan.calls
    if _ENDS_AS_A_QUESTION.search(task) and not acts:
        # A question is owed an answer, so silence takes two of three: both answers, and the task's wording.
        if only is bool(_RESTRICTS.search(task)):
            return only
    elif only or acts or "?" in task:
        return only
    form = fields(kind=one_of(["question", "edit", "alert"]))
    return bool((await desk.ask("kind", _KIND, task, form, _KIND_EXAMPLES))["kind"] == "alert")


async def with_condition(desk: Desk, steps: Steps, addresses: dict[str, str]) -> Plan:
    """A condition that the model made up would silence the job, so silence takes a second question."""
    plan = steps.plan()
    if not plan.condition:
        return plan
    task = without_addresses(desk.run.spec.untaught, "URL", addresses)
    quiet = await wants_quiet(desk, plan, addresses)
    if steps.acts_before_condition and (plan.calls or plan.changes):
        # "Ping it if it is red" may come in that order, and a call cannot be taken back.
        return replace(plan, open=plan.open or quiet or bool(plan.calls and steps.guarded), condition="")
    # With one file alone, the "condition" of a change only says which of its lines are meant.
    guards = plan.calls or (plan.changes and (plan.sources or plan.files))
    if not (quiet or guards):
        return replace(plan, condition="")
    question, on_yes = await _rule(desk, "rule", task)
    if _is_beside_the_point(question, plan.condition, task) and not steps.has_silence:
        question, on_yes = await _rule(desk, "rule again", f"Tell me only if {plan.condition}")
    if as_asked := in_the_direction_of(task, question):
        question, on_yes = as_asked, True
    period = plan.period or period_in(question)
    return replace(plan, quiet=quiet, condition=question, on="yes" if on_yes else "no", period=period)


def _is_beside_the_point(question: str, condition: str, task: str) -> bool:
    """Whether it restates another sentence of the task than the steps' condition does, or has lost a figure."""
    of_the_condition = terms_of(condition) & terms_of(task)
    lost = of_the_condition - terms_of(question)
    return any(term[0].isdigit() for term in lost) or (len(lost) > 1 and lost == of_the_condition)


async def _rule(desk: Desk, name: str, task: str) -> tuple[str, bool]:
    """The question, and whether it is a yes that counts."""
    form = fields(rule={"type": "string", "pattern": _RULE_FORM})
    if not (rule := re.match(_RULE_FORM, (await desk.ask(name, _RULE, task, form, _RULE_EXAMPLES))["rule"])):
        raise HandOver
    question = f"{_WHERE.sub('', rule[1]).replace('the URL', 'the data').replace('URL', 'the data')}?"
    return question, (rule[3] == "yes") == (rule[4] == "tell")
