"""Making a plan.

The model sees the task alone, so no page, payload or lesson can steer a plan. It restates the task as
steps, which a small model does far better than it answers questions about it. Examples come as earlier turns.
"""

import re
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from runner.kinds.agent.accounts.guiding import with_accounts
from runner.kinds.agent.conversation import Reply
from runner.kinds.agent.guide.desk import Desk, HandOver
from runner.kinds.agent.guide.forms import fields, one_of
from runner.kinds.agent.guide.named import files_in
from runner.kinds.agent.guide.planning.rule import wants_quiet, with_condition
from runner.kinds.agent.guide.planning.steps import Steps, mended, steps_form, with_short_addresses
from runner.kinds.agent.replies import masked
from runner.spec import Plan
from runner.tools.catalogue import entry
from runner.web.access import addresses_in, without_addresses

SIMPLE_TASK_CHARS = 400  # a longer task is left to the model and its tools
MOST_ADDRESSES = 12

_STEPS = (
    "Break the request into the fewest steps. Each starts with: read, count (to tally or add up), "
    "compare, only if, modify, trigger, tell or other."
)
_STEPS_EXAMPLES = [
    (asked, {"steps": steps})
    for asked, steps in (
        (
            "Sum up a.org/pool, and say if it is open",
            ["read a.org/pool", "tell the gist, and whether it is open"],
        ),
        (
            "ping me when b.org/rss has a loft under 900",
            ["read b.org/rss", "only if rent of a loft < 900", "tell which"],
        ),
        ("copy the port from a.md to b.ini", ["read a.md", "modify b.ini"]),
        (
            "Keep quiet while x.log is all ok, else hit c.org/x",
            ["read x.log", "only if something is not ok", "trigger c.org/x"],
        ),
        ("New posts on d.org/f? If none, say nothing", ["read d.org/f", "only if there are new posts"]),
        ("total hours in d.csv", ["read d.csv", "count total hours", "tell the total"]),
        ("Is a.md newer than c.org/v?", ["read a.md", "read c.org/v", "compare the dates"]),
    )
]
_EDITS = ("add", "remove", "change", "other")
_EDIT = "What is to be done to the file: only read it, add lines, remove lines, change lines, or other?"
_EDIT_EXAMPLES = [
    ("put the date in log.md", {"do": "add"}),
    ("What changed in a.txt?", {"do": "read"}),
    ("see d.org/p and note its price in e.md", {"do": "add"}),
    ("rent is paid, mark it in bills.md", {"do": "change"}),
    ("drop the old entries from a.txt", {"do": "remove"}),
    ("sum of the errors in b.csv", {"do": "read"}),
    ("sort c.txt", {"do": "other"}),
]
_WRITES = "Say whether the request only needs to READ files, or must also WRITE (add, edit, delete)."
_WRITES_EXAMPLES = [
    ("What changed in a.txt?", {"answer": "READ"}),
    ("set the port to 80 in b.ini", {"answer": "WRITE"}),
]
_NEEDS = (
    "Can this be answered from imagination and general knowledge, "
    "or does it need live data, or an action in the world?"
)
_NEEDS_EXAMPLES = [
    ("Give me a riddle", {"needs": "knowledge"}),
    ("Text my sister", {"needs": "action"}),
    ("Remind me to stretch", {"needs": "knowledge"}),
    ("How are the markets?", {"needs": "live data"}),
]
_REMINDS = _NEEDS.replace("or does it", "is it a reminder for the user, or does it")
_REMINDS_EXAMPLES = [
    (asked, {"needs": "reminder"} if asked.startswith("Remind") else needs)
    for asked, needs in _NEEDS_EXAMPLES
]
_DEED = (
    "Is this step a message to the user, saving a file, a local command, or something outside this computer?"
)
_DEED_EXAMPLES = [
    ("an alert", {"step": "message"}),
    ("email to the landlord", {"step": "outside"}),
    ("a commit", {"step": "command"}),
]
_WANTS = "When the condition holds, does the user only want to be told, or must something else be done?"
_WANTS_EXAMPLES = [
    ("give me a yell if URL has seats", {"wants": "to be told"}),
    ("if URL is red, email the landlord", {"wants": "something done"}),
    ("sound off when a.log has errors", {"wants": "to be told"}),
    ("when b.txt is full, empty it and tell me", {"wants": "something done"}),
]
# Text that is not in Latin letters is taken to have one.
_SECOND_CLAUSE = re.compile(r"[,;.!?:] |[\n&+]|\b(and|then|und|et|y|e|en|och|og|i|ja|ve) |[^\0-\u024f]", re.I)
_BESIDES = "Besides editing a file, does the request ask for nothing, or for more?"
_BESIDES_EXAMPLES = [
    ("turn the alarm on in a.ini", {"besides": "nothing"}),
    ("add a line to b.md and mail it to Kim", {"besides": "more"}),
]


async def plan_for(desk: Desk) -> tuple[Plan, Plan | None]:
    """The fire's plan, and the same again if it is worth keeping for later fires."""
    conversation = desk.conversation
    route = desk.run.route_name
    if kept := next((record for record in conversation.journal.records if record["type"] == "plan"), None):
        parts: dict[str, Any] = {
            name: tuple(each) if isinstance(each, list) else each for name, each in kept["plan"].items()
        }
        if parts.get("guided") and kept.get("route", route) != route:
            await desk.link.prepare()
            if await desk.link.enforces_schema() is False:  # what is left cannot be done in narrow steps here
                parts |= {"guided": False, "open": True}
        return Plan(**parts), None
    begun = any(isinstance(turn, Reply) for turn in conversation.turns)
    made = None if desk.run.spec.plan or begun else await _make_plan(desk)
    if plan := desk.run.spec.plan or made:
        conversation.record("plan", sync=False, route=route, plan=masked(asdict(plan), desk.run.mask))
    return plan or in_doubt(desk), made


def in_doubt(desk: Desk) -> Plan:
    """The plan where the model cannot be asked: no address is read ahead."""
    return Plan(unclear=tuple(dict.fromkeys(addresses_in(desk.run.spec.untaught).values())))


async def _make_plan(desk: Desk) -> Plan | None:
    """None while the model's server is down."""
    await desk.link.prepare()
    enforces = await desk.link.enforces_schema()
    if not enforces:
        return None if enforces is None else in_doubt(desk)
    try:
        return await with_accounts(desk, await _understand(desk))
    except HandOver:
        return in_doubt(desk)


async def _understand(desk: Desk) -> Plan:
    spec, files = desk.run.spec, files_in(desk.run)
    named = addresses_in(spec.untaught)
    addresses = {written: url for written, url in named.items() if not files.get(written)}
    special = spec.options.skill or any(not entry(name).default for name in desk.tools)
    # No narrow step would read a page that only a lesson names. A bare host is more often one to leave out.
    taught_a_page = any("/" in each and each not in named for each in addresses_in(spec.lessons))
    simple = len(spec.untaught) <= SIMPLE_TASK_CHARS and not (special or taught_a_page)
    has_input = bool(
        spec.options.workspace or spec.data or spec.options.cmd or spec.options.calendar or spec.options.mail
    )
    if len(addresses) > MOST_ADDRESSES or not (simple or addresses):
        return Plan(guided=True, unclear=tuple(addresses.values()))
    if not (addresses or has_input or any(files.values())):
        # An owner who gives it no tool at all asks for no action.
        form = fields(needs=one_of(["knowledge", "live data", *["action"] * bool(desk.tools)]))
        needs = (await desk.ask("needs", _NEEDS, spec.untaught, form, _NEEDS_EXAMPLES))["needs"]
        # A reminder names an action, which is the owner's to take.
        is_words = needs == "knowledge" or (needs == "action" and await _is_a_reminder(desk))
        if is_words and not files:
            return Plan(guided=True, needs="nothing", open=False, tells=True)
        if not files:
            return Plan(guided=True, needs="action" if needs == "action" else "facts")
    task, urls = with_short_addresses(spec.untaught, addresses)
    in_workspace = bool(spec.options.workspace)
    form = steps_form(list(urls), list(files), in_workspace=in_workspace, free_reads=has_input or not simple)
    said = (await desk.ask("steps", _STEPS, task, form, _STEPS_EXAMPLES))["steps"]
    steps = Steps(mended(said), urls, list(files))
    if simple and steps.is_a_muddled_read and not await wants_quiet(desk, steps.plan(), addresses):
        steps = steps.as_a_question()
    if not (simple and steps.simple):
        return replace(steps.plan(), open=True, condition="", changes=())
    plan = await with_condition(desk, steps, addresses)
    if steps.guarded and not plan.condition:  # it made that up, and perhaps what follows from it
        steps = steps.without_deeds_asked_about(task)
    form = fields(step=one_of(["message", "saving", "command", "outside"]))
    deeds = [
        (await desk.ask(f"deed {deed}", _DEED, deed, form, _DEED_EXAMPLES))["step"] for deed in steps.deeds
    ]
    if not {"outside", "command"} & {*deeds} or await _only_alerts(desk, plan, addresses):
        return await _with_edit_confirmed(desk, plan, task, files)
    if await _only_edits(desk, plan, task):
        confirmed = await _with_edit_confirmed(desk, plan, task, files)
        if "outside" not in deeds or (confirmed.changes and confirmed.edit != "other"):
            return confirmed
    return replace(plan, open=True, needs="action" if "outside" in deeds else "command")


async def _is_a_reminder(desk: Desk) -> bool:
    """Asked apart, since a fourth choice makes the other three less sure."""
    form = fields(needs=one_of(["knowledge", "reminder", "live data", "action"]))
    with suppress(HandOver):
        said = await desk.ask("reminds", _REMINDS, desk.run.spec.untaught, form, _REMINDS_EXAMPLES)
        return bool(said["needs"] == "reminder")
    return False


async def _only_alerts(desk: Desk, plan: Plan, addresses: dict[str, str]) -> bool:
    """Without its task, a casual word for telling someone passes for a deed."""
    if not plan.condition or plan.calls or plan.changes:
        return False
    task = without_addresses(desk.run.spec.untaught, "URL", addresses)
    form = fields(wants=one_of(["to be told", "something done"]))
    with suppress(HandOver):
        return bool((await desk.ask("wants", _WANTS, task, form, _WANTS_EXAMPLES))["wants"] == "to be told")
    return False


async def _only_edits(desk: Desk, plan: Plan, task: str) -> bool:
    """A step after an edit often only says what the edit brings about."""
    if not any(plan.changes):
        return False
    if not _SECOND_CLAUSE.search(task.strip()):
        return True
    form = fields(besides=one_of(["nothing", "more"]))
    return bool((await desk.ask("besides", _BESIDES, task, form, _BESIDES_EXAMPLES))["besides"] == "nothing")


async def _with_edit_confirmed(desk: Desk, plan: Plan, task: str, files: dict[str, bool]) -> Plan:
    """A change that is missed, and one that nobody asked for, are both wrong. It takes two answers of three."""
    # Without a planned change, only the task's one file can be meant.
    unplanned = list(files) if len(files) == 1 and not (plan.condition or plan.sources or plan.calls) else []
    name = next(iter(plan.changes or unplanned), "")
    if not files.get(name):
        return plan

    async def writes() -> bool:
        form = fields(answer=one_of(["READ", "WRITE"]))
        return bool((await desk.ask("writes", _WRITES, task, form, _WRITES_EXAMPLES))["answer"] == "WRITE")

    async def kind_of_edit(*kinds: str) -> Any:
        return (
            await desk.ask(f"edit of {len(kinds)}", _EDIT, task, fields(do=one_of(kinds)), _EDIT_EXAMPLES)
        )["do"]

    if not (plan.changes or await writes()):
        return plan
    edit = await kind_of_edit("read", *_EDITS)
    if edit == "read" and plan.changes and await writes():
        edit = await kind_of_edit(*_EDITS)
    # "Other" is also what it says of a task that is about no edit at all.
    if edit != "read" and (plan.changes or edit != "other"):
        others = tuple(each for each in plan.files if each != name)
        return replace(plan, changes=plan.changes or (name,), files=others, edit=edit, counts=False)
    return replace(plan, changes=(), files=tuple(files), tells=True)
