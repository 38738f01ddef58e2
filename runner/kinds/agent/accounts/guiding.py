"""What the guide does differently for a job that has a calendar or mail."""

import re
from dataclasses import replace

from runner.kinds.agent.conversation import Call
from runner.kinds.agent.guide.desk import Desk, HandOver
from runner.kinds.agent.guide.forms import fields, one_of
from runner.kinds.agent.guide.material import Material
from runner.spec import Plan
from runner.tools.catalogue import entry
from runner.web.access import without_addresses

OVERVIEW_TASK_CHARS = 400  # a longer task has wishes of its own
_DAYS = {"today": 1, "tomorrow": 2, "week": 8, "month": 62, "year": 366}
_AHEAD = "How far ahead in the calendar does the request look?"
_AHEAD_EXAMPLES = [
    ("Start my day: meetings and post", {"until": "today"}),
    ("What is coming in the next few days?", {"until": "week"}),
    ("When is my next flight?", {"until": "year"}),
    ("Each evening, prepare me for the next day", {"until": "tomorrow"}),
    ("Any birthdays within three weeks?", {"until": "month"}),
]
_WANTS = "Say whether the request wants an OVERVIEW of everything, or something SPECIFIC."
_WANTS_EXAMPLES = [
    ("Brief me: appointments, inbox, and the headlines of URL", {"wants": "OVERVIEW"}),
    ("Which mails need an answer?", {"wants": "SPECIFIC"}),
    ("What is on my agenda?", {"wants": "OVERVIEW"}),
    ("Am I free after lunch?", {"wants": "SPECIFIC"}),
    ("Sum up my new mail", {"wants": "OVERVIEW"}),
    ("List the invoices in my mail, with their amounts", {"wants": "SPECIFIC"}),
    ("Turn my day into a limerick", {"wants": "SPECIFIC"}),
]
_BODY = re.compile(r"(?:\n  .*|\n(?=\n  ))+")


async def with_accounts(desk: Desk, plan: Plan) -> Plan:
    spec = desk.run.spec
    options, task = spec.options, spec.untaught
    if not (options.calendar or (options.mail and spec.takes_mail)):
        return plan
    task = without_addresses(task, "URL")
    if len(task) > OVERVIEW_TASK_CHARS:
        return plan
    task += spec.lessons  # a list that code writes would leave nothing out
    if options.calendar:
        until = await desk.ask("ahead", _AHEAD, task, fields(until=one_of(_DAYS)), _AHEAD_EXAMPLES)
        plan = replace(plan, days=_DAYS[until["until"]])
    acts = plan.calls or plan.changes or plan.needs == "action" or (plan.open and options.workspace)
    special = options.skill or any(not entry(name).default for name in desk.tools)
    if acts or special or plan.condition or plan.unclear:
        return plan
    form = fields(wants=one_of(["OVERVIEW", "SPECIFIC"]))
    overview = (await desk.ask("wants", _WANTS, task, form, _WANTS_EXAMPLES))["wants"] == "OVERVIEW"
    return replace(plan, overview=True, open=False) if overview else plan


def fit(material: Material, accounts: list[Call]) -> None:
    """No event or message may drop out of the middle. It is their indented texts that are shortened."""
    for item in (item for item in material.items if item.output in {call.output for call in accounts}):
        item.counted, whole, chars = True, item.text, 4_000
        while material.is_cut(item):
            if not chars:
                raise HandOver
            chars = chars // 2 if chars > 50 else 0
            item.text = _shortened(whole, chars)


def _shortened(text: str, chars: int) -> str:
    return _BODY.sub(lambda body: body[0] if len(body[0]) <= chars else f"{body[0][:chars]}… (cut)", text)
