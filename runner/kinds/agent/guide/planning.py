"""Understanding a task, once for each version of its job.

The model sees the task alone, so no page or payload can steer a plan. It restates the task as steps,
which a small model does far better than it answers questions about it. Examples come as earlier turns.
"""

import re
from dataclasses import asdict, replace
from typing import Any

from runner.kinds.agent.conversation import Reply
from runner.kinds.agent.guide.desk import Desk, HandOver
from runner.kinds.agent.guide.forms import Schema, fields, one_of, several
from runner.kinds.agent.guide.named import files_in
from runner.kinds.agent.replies import masked
from runner.spec import Plan
from runner.tools.catalogue import entry
from runner.web.access import addresses_in

# A longer task, or one with more steps, is left to the model and its tools.
SIMPLE_TASK_CHARS, SIMPLE_STEPS = 400, 6
MOST_ADDRESSES = 12
_SILENCE = re.compile(r"\b(quiet|silen(t|ce)|nothing|no message)\b")
_UNFINISHED = re.compile(r"[{<$\[]|YYYY")  # an address with a blank to fill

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
        ("total hours in d.csv", ["read d.csv", "count total hours", "tell the total"]),
        ("Is a.md newer than c.org/v?", ["read a.md", "read c.org/v", "compare the dates"]),
    )
]
_QUIET = "Say whether the user wants a message or action ALWAYS, or ONLY when a condition holds."
_QUIET_EXAMPLES = [
    ("Is the pool open? See URL", {"answer": "ALWAYS"}),
    ("let me know if URL lists a new flat", {"answer": "ONLY"}),
    ("Sum up URL, and say if it is worth reading", {"answer": "ALWAYS"}),
    ("Errors in x.log? Stay silent while it is clean", {"answer": "ONLY"}),
    ("Once URL has seats again, hit URL", {"answer": "ONLY"}),
]
_EDIT = "What is to be done to the file: only read it, add lines, remove lines, change lines, or other?"
_EDIT_EXAMPLES = [
    ("put the date in log.md", {"do": "add"}),
    ("What changed in a.txt?", {"do": "read"}),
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
_DEED = (
    "Is this step a message to the user, saving a file, a local command, or something outside this computer?"
)
_DEED_EXAMPLES = [
    ("an alert", {"step": "message"}),
    ("email to the landlord", {"step": "outside"}),
    ("a commit", {"step": "command"}),
]


async def plan_for(desk: Desk) -> tuple[Plan, Plan | None]:
    """The fire's plan, and the same again if it is worth keeping for later fires."""
    conversation = desk.conversation
    kept = next((record["plan"] for record in conversation.journal.records if record["type"] == "plan"), None)
    if kept:
        parts: dict[str, Any] = {
            name: tuple(each) if isinstance(each, list) else each for name, each in kept.items()
        }
        return Plan(**parts), None
    begun = any(isinstance(turn, Reply) for turn in conversation.turns)
    made = None if desk.run.spec.plan or begun else await _make_plan(desk)
    if plan := desk.run.spec.plan or made:
        conversation.record("plan", sync=False, plan=masked(asdict(plan), desk.run.mask))
    return plan or in_doubt(desk), made


def in_doubt(desk: Desk) -> Plan:
    """The plan where the model cannot be asked: no address is read ahead."""
    return Plan(unclear=tuple(dict.fromkeys(addresses_in(desk.run.spec.task).values())))


async def _make_plan(desk: Desk) -> Plan | None:
    """None while the model's server is down."""
    await desk.link.prepare()
    enforces = await desk.link.enforces_schema()
    if not enforces:
        return None if enforces is None else in_doubt(desk)
    try:
        return await _understand(desk)
    except HandOver:
        return in_doubt(desk)


async def _understand(desk: Desk) -> Plan:
    spec, files = desk.run.spec, files_in(desk.run)
    addresses = {written: url for written, url in addresses_in(spec.task).items() if not files.get(written)}
    special = spec.options.skill or any(not entry(name).default for name in desk.tools)
    simple = len(spec.task) <= SIMPLE_TASK_CHARS and not special
    has_input = bool(spec.options.workspace or spec.data or spec.options.cmd)
    if len(addresses) > MOST_ADDRESSES or not (simple or addresses):
        return Plan(guided=True, unclear=tuple(addresses.values()))
    if not (addresses or has_input or any(files.values())):
        form = fields(needs=one_of(["knowledge", "live data", "action"]))
        needs = (await desk.ask("needs", _NEEDS, spec.task, form, _NEEDS_EXAMPLES))["needs"]
        if needs == "knowledge" and not files:
            return Plan(guided=True, needs="nothing", open=False, tells=True)
        if not files:
            return Plan(guided=True, needs="action" if needs == "action" else "facts")
    task, urls = _with_short_addresses(spec.task, addresses)
    form = _steps_form(
        list(urls), list(files), in_workspace=bool(spec.options.workspace), free_reads=has_input or not simple
    )
    steps = (await desk.ask("steps", _STEPS, task, form, _STEPS_EXAMPLES))["steps"]
    plan = _from_steps(steps, urls, list(files))
    if not simple or len(steps) > SIMPLE_STEPS or _objects(steps, "other"):
        return replace(plan, open=True, condition="", changes=())
    plan = await _with_condition_confirmed(desk, plan, addresses)
    form = fields(step=one_of(["message", "saving", "command", "outside"]))
    deeds = [
        (await desk.ask(f"deed {deed}", _DEED, deed, form, _DEED_EXAMPLES))["step"]
        for deed in _objects(steps, "trigger")
        if not _mentioned(list(urls), [deed])
    ]
    if "outside" in deeds or "command" in deeds:
        return replace(plan, open=True, needs="action" if "outside" in deeds else plan.needs)
    return await _with_edit_confirmed(desk, plan, task, files)


async def _with_edit_confirmed(desk: Desk, plan: Plan, task: str, files: dict[str, bool]) -> Plan:
    """A change that is missed, and one that nobody asked for, are both wrong. It takes two answers of three."""
    # Without a planned change, only the task's one file can be meant.
    unplanned = list(files) if len(files) == 1 and not (plan.condition or plan.sources or plan.calls) else []
    name = next(iter(plan.changes or unplanned), "")
    if not files.get(name):
        return plan
    form = fields(answer=one_of(["READ", "WRITE"]))
    if (
        not plan.changes
        and (await desk.ask("writes", _WRITES, task, form, _WRITES_EXAMPLES))["answer"] == "READ"
    ):
        return plan
    choices = fields(do=one_of(["read", "add", "remove", "change", "other"]))
    edit = (await desk.ask("edit", _EDIT, task, choices, _EDIT_EXAMPLES))["do"]
    if edit != "read":
        others = tuple(each for each in plan.files if each != name)
        return replace(plan, changes=plan.changes or (name,), files=others, edit=edit, counts=False)
    if (
        plan.changes
        and (await desk.ask("writes", _WRITES, task, form, _WRITES_EXAMPLES))["answer"] == "WRITE"
    ):
        return plan
    return replace(plan, changes=(), files=tuple(files), tells=True)


async def _with_condition_confirmed(desk: Desk, plan: Plan, addresses: dict[str, str]) -> Plan:
    """A condition that the model made up would silence the job, so silence takes a second question."""
    if not plan.condition:
        return plan
    task = desk.run.spec.task
    for written in sorted(addresses, key=len, reverse=True):
        task = task.replace(written, "URL")
    answer = await desk.ask("quiet", _QUIET, task, fields(answer=one_of(["ALWAYS", "ONLY"])), _QUIET_EXAMPLES)
    quiet = answer["answer"] == "ONLY"
    return replace(plan, quiet=quiet, condition=plan.condition if quiet or plan.calls else "")


def _with_short_addresses(task: str, addresses: dict[str, str]) -> tuple[str, dict[str, str]]:
    """The task with names that a model can copy, and the URL of each name."""
    urls = {}
    for number, (written, url) in enumerate(addresses.items()):
        last = re.sub(
            r"[^\w.-]", "", url.partition("://")[2].partition("?")[0].rstrip("/").rpartition("/")[2]
        )
        urls[f"{chr(ord('e') + number)}.org/{last[:24]}"] = written, url
    for name, (written, _) in sorted(urls.items(), key=lambda each: -len(each[1][0])):
        task = task.replace(written, name)
    return task, {name: url for name, (_, url) in urls.items()}


def _steps_form(urls: list[str], files: list[str], *, in_workspace: bool, free_reads: bool) -> Schema:
    """A step can read or modify only what the task names, if it names anything."""
    verbs = "read|" * (free_reads and not files) + "modify|" * (in_workspace and not files)
    free = {
        "type": "string",
        "pattern": f'^({verbs}count|compare|only if|trigger|tell|other) [^"\\\\]{{1,120}}$',
    }
    named = [*(f"read {name}" for name in (*urls, *files)), *(f"modify {name}" for name in files)]
    step = {"anyOf": [one_of(named), free]} if named else free
    return fields(steps=several(step, SIMPLE_STEPS + len(urls) + len(files)))


def _from_steps(steps: list[str], urls: dict[str, str], files: list[str]) -> Plan:
    first_if = next((n for n, step in enumerate(steps) if step.startswith("only if ")), len(steps))
    calls = _mentioned(list(urls), _objects(steps, "trigger"))
    # What is read only on a condition may as well be called on it.
    read = _mentioned(list(urls), _objects(steps[:first_if], "read", "count"))
    sources = [name for name in read if name not in calls and not _UNFINISHED.search(urls[name])]
    unclear = [name for name in urls if name not in sources and name not in calls]
    changes = [(_mentioned(files, [what]) or [""])[-1] for what in _objects(steps, "modify")]
    conditions = _objects(steps, "only if")
    # "Only if all is well, stay quiet" may have the condition either way round. Then it always reports.
    backwards = bool(_SILENCE.search(" ".join(steps[first_if + 1 : first_if + 2])))
    return Plan(
        guided=True,
        sources=tuple(dict.fromkeys(urls[name] for name in sources)),
        calls=tuple(dict.fromkeys(urls[name] for name in calls)),
        unclear=tuple(dict.fromkeys(urls[name] for name in unclear)),
        needs="facts" if sources or _objects(steps, "read", "count") else None,
        open=bool(unclear)
        or len(conditions) > 1
        or (backwards and bool(calls or changes))
        or len(set(changes)) > 1,
        files=tuple(name for name in files if name not in changes),
        counts=bool(_objects(steps, "count")),
        compares=bool(_objects(steps, "compare")),
        tells=bool(_objects(steps, "tell")) or not (calls or changes),
        changes=tuple(dict.fromkeys(changes)),
        condition=conditions[0] if len(conditions) == 1 and not backwards else "",
    )


def _objects(steps: list[str], *verbs: str) -> list[str]:
    return [
        step.removeprefix(verb).strip() for step in steps for verb in verbs if step.startswith(f"{verb} ")
    ]


def _mentioned(names: list[str], texts: list[str]) -> list[str]:
    return [name for name in names if re.search(rf"(?<![\w/]){re.escape(name)}(?!\w)", "\n".join(texts))]
