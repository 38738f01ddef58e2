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
_UNFINISHED = re.compile(r"[{<$\[]|YYYY")  # an address with a blank to fill

_STEPS = (
    "Break the request into the fewest steps. Each starts with: read, count (to tally or add up), "
    "only if, modify, trigger, tell or other."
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
        ("Errors in x.log? Then hit c.org/x", ["read x.log", "only if there are errors", "trigger c.org/x"]),
        ("total hours in d.csv", ["read d.csv", "count total hours", "tell the total"]),
    )
]
_QUIET = "Say whether the user wants a message ALWAYS, or ONLY when a condition holds."
_QUIET_EXAMPLES = [
    ("Is the pool open? See URL", {"answer": "ALWAYS"}),
    ("ping me if URL lists a new flat", {"answer": "ONLY"}),
    ("Sum up URL, and say if it is worth reading", {"answer": "ALWAYS"}),
    ("Any errors in x.log? Otherwise no message", {"answer": "ONLY"}),
    ("Tell me once URL has seats again", {"answer": "ONLY"}),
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
_DEED = "Is this step only a message to the user, or an action on something else?"
_DEED_EXAMPLES = [
    ("an alert", {"step": "message"}),
    ("email to the landlord", {"step": "action"}),
    ("silence", {"step": "message"}),
    ("a restart", {"step": "action"}),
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
    form = _steps_form([*urls, *files], free_reads=has_input or not simple)
    steps = (await desk.ask("steps", _STEPS, task, form, _STEPS_EXAMPLES))["steps"]
    plan = _from_steps(steps, urls, list(files))
    if not simple or len(steps) > SIMPLE_STEPS or _objects(steps, "other"):
        return replace(plan, open=True, condition="", changes=())
    for deed in _objects(steps, "trigger"):
        if not _mentioned(list(urls), [deed]) and await _is_action(desk, deed):
            return replace(plan, open=True, needs="action")
    return await _with_condition_confirmed(desk, plan, addresses)


async def _is_action(desk: Desk, deed: str) -> bool:
    answer = await desk.ask(
        f"deed {deed}", _DEED, deed, fields(step=one_of(["message", "action"])), _DEED_EXAMPLES
    )
    return bool(answer["step"] == "action")


async def _with_condition_confirmed(desk: Desk, plan: Plan, addresses: dict[str, str]) -> Plan:
    """A condition that the model made up would silence the job, so silence takes a second question."""
    if not plan.condition:
        return plan
    task = desk.run.spec.task
    for written in sorted(addresses, key=len, reverse=True):
        task = task.replace(written, "URL")
    answer = await desk.ask("quiet", _QUIET, task, fields(answer=one_of(["ALWAYS", "ONLY"])), _QUIET_EXAMPLES)
    quiet = answer["answer"] == "ONLY"
    return replace(plan, quiet=quiet, condition=plan.condition if quiet or plan.calls or plan.changes else "")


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


def _steps_form(names: list[str], *, free_reads: bool) -> Schema:
    verbs = "read|" * free_reads + "count|only if|modify|trigger|tell|other"
    free = {"type": "string", "pattern": f'^({verbs}) [^"\\\\]{{1,120}}$'}
    step = {"anyOf": [one_of(f"read {name}" for name in names), free]} if names else free
    return fields(steps=several(step, SIMPLE_STEPS + len(names)))


def _from_steps(steps: list[str], urls: dict[str, str], files: list[str]) -> Plan:
    first_if = next((n for n, step in enumerate(steps) if step.startswith("only if ")), len(steps))
    calls = _mentioned(list(urls), _objects(steps, "trigger"))
    # What is read only on a condition may as well be called on it.
    read = _mentioned(list(urls), _objects(steps[:first_if], "read", "count"))
    sources = [name for name in read if name not in calls and not _UNFINISHED.search(urls[name])]
    unclear = [name for name in urls if name not in sources and name not in calls]
    changes = [(_mentioned(files, [what]) or [""])[-1] for what in _objects(steps, "modify")]
    conditions = _objects(steps, "only if")
    return Plan(
        guided=True,
        sources=tuple(dict.fromkeys(urls[name] for name in sources)),
        calls=tuple(dict.fromkeys(urls[name] for name in calls)),
        unclear=tuple(dict.fromkeys(urls[name] for name in unclear)),
        needs="facts" if sources or _objects(steps, "read", "count") else None,
        open=bool(unclear) or len(conditions) > 1 or len(set(changes)) > 1,
        files=tuple(name for name in files if name not in changes),
        counts=bool(_objects(steps, "count")),
        tells=bool(_objects(steps, "tell")) or not (calls or changes),
        changes=tuple(dict.fromkeys(changes)),
        condition=conditions[0] if len(conditions) == 1 else "",
    )


def _objects(steps: list[str], *verbs: str) -> list[str]:
    return [
        step.removeprefix(verb).strip() for step in steps for verb in verbs if step.startswith(f"{verb} ")
    ]


def _mentioned(names: list[str], texts: list[str]) -> list[str]:
    return [name for name in names if re.search(rf"(?<![\w/]){re.escape(name)}(?!\w)", "\n".join(texts))]
