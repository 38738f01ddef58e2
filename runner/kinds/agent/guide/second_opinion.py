"""An answer that takes judgement, worked out once more with reasoning. A small model seldom errs the same way twice."""

from runner.kinds.agent.guide.desk import dispensable
from runner.kinds.agent.guide.facts import selecting
from runner.kinds.agent.guide.forms import TEXT, THINKING, fields, one_of
from runner.kinds.agent.guide.material import Material
from runner.kinds.agent.guide.reporting import MORE, REPORTER, UNTRUSTED, request_of
from runner.spec import Plan
from runner.words import one_line

MOST_CHARS = 600  # a longer report is a summary, and two of those always differ
QUOTED_CHARS = 200
_SECOND = f"{REPORTER} In JSON, think it through first."
_THIRD = (
    f"Answer the request from the data alone. {UNTRUSTED} In JSON, think it through, and then write your message: "
    "complete, in full sentences or a list, in the language of the request."
)
_SAME = "Do A and B give the same answer to the request, or different ones? Wording and extra detail do not matter."
_SAME_EXAMPLES = [
    (f"Request: {request}\nA: {one}\nB: {other}", {"answers": answers})
    for request, one, other, answers in (
        ("Which bus is first?", "The 14 is first, at 06:10.", "14", "same"),
        ("Who is away?", "Kim is away.", "Kim and Lou", "different"),
        ("Which is lighter?", "The red one, at 3 kg against 2 kg.", "The blue one, at 2 kg.", "different"),
        ("Was kostet das Brot?", "Es kostet 3 €.", "The bread costs €3, and is baked daily.", "same"),
    )
]


async def settled(material: Material, plan: Plan, first: str) -> tuple[str, tuple[str, ...]]:
    """The report to send, and any doubt about it."""
    if not _takes_judgement(material, plan) or len(first) > MOST_CHARS:
        return first, ()
    desk, request, second = material.desk, request_of(material), ""
    with dispensable():
        said = await desk.ask("second", _SECOND, request, fields(thinking=THINKING, answer=TEXT))
        if not said["answer"].strip() or MORE in said["answer"]:
            return first, ()
        if await _agree(material, "first and second", first, said["answer"]):
            return first, ()
        second = said["answer"].strip()
        third = (await desk.ask("third", _THIRD, request, fields(thinking=THINKING, message=TEXT)))["message"]
        if third.strip() and await _agree(material, "second and third", third, second):
            return third.strip(), ()
        if await _agree(material, "first and third", first, third):
            first, second = second, first
    if not second:
        return first, ()
    return second, (f"It also answered: {one_line(first, QUOTED_CHARS).removesuffix('.')}.",)


def _takes_judgement(material: Material, plan: Plan) -> bool:
    """The entries of a list have had a check of their own."""
    if all(item.counted and item.text.startswith("1 ") for item in material.items):
        return False  # code has found a single commit or line
    chooses = plan.selects and not selecting.entries_of(material)
    return bool(chooses or plan.compares or plan.ranks or plan.period or plan.history)


async def _agree(material: Material, name: str, report: str, other: str) -> bool:
    entries = selecting.entries_of(material)
    # The model takes a missing entry for a detail.
    if entries and not set(entries.told_in(other)) <= set(entries.told_in(report)):
        return False
    desk, form = material.desk, fields(answers=one_of(["same", "different"]))
    question = f"Request: {desk.run.spec.untaught}\nA: {report}\nB: {other}"
    return bool((await desk.ask(name, _SAME, question, form, _SAME_EXAMPLES))["answers"] == "same")
