"""The narrow questions that the model is asked. Their examples never vary, so that a server can cache them.

An answer is untrusted, and a server may ignore the schema: each is checked, and at worst counts as none.
"""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress

from commands.chat.drafting.jobs_meant import Jobs
from commands.chat.drafting.texts import visible
from commands.chat.drafting.wish import Do
from commands.grammar import fold
from runner.kinds.agent.guide.forms import TEXT, Schema, fields, one_of
from runner.spec import Narrowing
from runner.web.access import without_addresses
from scheduler.model.job import Job
from scheduler.model.states import JobState

Ask = Callable[[str, str, Narrowing], Awaitable[str]]  # the instructions, the question, and its form

JOBS_SHOWN = 15
_CHARS_SHOWN, _TASK_SHOWN = 400, 50
_NONE = "none"

_DEEDS = [do for do in Do if do not in (Do.STOP, Do.TYPED)]
_DEED = (
    "A user writes to a bot that runs scheduled jobs. Say what they want it to do: "
    f"{', '.join(_DEEDS)}. A job that they have already is named after the message."
)
_DEED_EXAMPLES = (
    ("each Friday at 5pm sum up the week's AI papers", Do.SCHEDULE),
    ("ping me in half an hour about the oven", Do.REMIND),
    ("the digest comes too early, 10 would be better\nJob: digest", Do.MOVE),
    ("how tall is Mont Blanc?", Do.ANSWER),
    ("no rates while I travel, back on the 9th\nJob: rates", Do.PAUSE),
    ("let me know if URL gets a flat with a garden", Do.WATCH),
    ("what have I got set up?", Do.LIST),
    ("digest should be shorter and in French\nJob: digest", Do.CHANGE),
    ("I sold the car, so the tyres one can go\nJob: tyres", Do.REMOVE),
    ("tell me to drink water every 2 hours", Do.REMIND),
    ("how come I got no digest today\nJob: digest", Do.WHY),
    ("I'm home, start rates again\nJob: rates", Do.RESUME),
    ("I want a quiz question daily at noon", Do.SCHEDULE),
    ("when is rates due next?\nJob: rates", Do.SHOW),
    ("sum up URL for me", Do.ANSWER),
    ("what did the digest say yesterday?\nJob: digest", Do.REPORT),
    ("I need the digest right away\nJob: digest", Do.RUN),
    ("haha nice one", Do.CHAT),
    ("how much have my jobs cost?", Do.USAGE),
    ("what's due on Sunday?", Do.LIST),
    ("are you working ok?", Do.STATUS),
    ("will it rain tomorrow?", Do.ANSWER),
)
_JOB = "Which of the jobs does the message speak of? If it is none of them, say none."
_JOB_EXAMPLES = (
    ("Jobs:\nfx: Euro rates\nrain: Forecast for Leeds\n\nMessage: drop the weather one", {"job": "rain"}),
    ("Jobs:\nfx: Euro rates\nrain: Forecast for Leeds\n\nMessage: pause the gym job", {"job": _NONE}),
)
_TIME = "Copy the words of the message that say when, and put them into plain English. With none, leave both empty."
_TIME_EXAMPLES = (
    ("rappelle-moi demain à 18h d'appeler Luc", {"words": "demain à 18h", "english": "tomorrow at 18:00"}),
    ("remind me to buy milk", {"words": "", "english": ""}),
    ("cada lunes a las 7 dame un chiste", {"words": "cada lunes a las 7", "english": "every Monday at 7"}),
    ("tea in a couple of hours", {"words": "in a couple of hours", "english": "in 2 hours"}),
    (
        "op de 3e van elke maand om 8 uur",
        {"words": "op de 3e van elke maand om 8 uur", "english": "monthly on the 3rd at 8"},
    ),
)


async def deed(ask: Ask, text: str, jobs: Jobs, among: list[Do]) -> Do | None:
    named = "".join(
        f"\nJob: {job.name}{' (paused)' * (job.state is JobState.PAUSED)}" for job in jobs.meant[:1]
    )
    examples = [(asked, {"do": do}) for asked, do in _DEED_EXAMPLES]
    answer = await _answer(ask, _DEED, _shown(text) + named, examples, fields(do=one_of(among)))
    return next((do for do in _DEEDS if do == fold(answer["do"])), None)


async def job(ask: Ask, text: str, among: list[Job]) -> Job | None:
    by_name = {each.name: each for each in among[:JOBS_SHOWN]}
    lines = [
        f"{name}: {' '.join((each.task or each.options.url or '').split())[:_TASK_SHOWN]}"
        for name, each in by_name.items()
    ]
    question = "\n".join(["Jobs:", *lines, "", f"Message: {_shown(text)}"])
    answer = await _answer(ask, _JOB, question, _JOB_EXAMPLES, fields(job=one_of([*by_name, _NONE])))
    return by_name.get(fold(answer["job"]))


async def time(ask: Ask, text: str, refused: tuple[dict[str, str], str] | None = None) -> dict[str, str]:
    """`refused` is its earlier answer, and what the parser said to that."""
    question, examples = _shown(text), list(_TIME_EXAMPLES)
    if refused:
        examples.append((question, refused[0]))
        question = f"{refused[1]} Say the same time in simpler English."
    return await _answer(ask, _TIME, question, examples, fields(words=TEXT, english=TEXT))


def _shown(text: str) -> str:
    return " ".join(without_addresses(text, "URL").split())[:_CHARS_SHOWN]


async def _answer(
    ask: Ask,
    instructions: str,
    question: str,
    examples: Sequence[tuple[str, Mapping[str, str]]],
    schema: Schema,
) -> dict[str, str]:
    turns = tuple(
        (asked, json.dumps(answered, separators=(",", ":"), ensure_ascii=False))
        for asked, answered in examples
    )
    said = await ask(f"{instructions} Answer in JSON.", question, Narrowing(turns, schema))
    keys = list(schema["properties"])
    with suppress(ValueError, RecursionError):
        found = json.loads(said[said.index("{") : said.rindex("}") + 1])
        return {key: visible(str(found.get(key) or "")) for key in keys}
    return dict.fromkeys(keys, said.strip(' \n`".') if len(keys) == 1 else "")
