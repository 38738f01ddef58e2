"""The JSON job files of OpenClaw, Hermes and nanobot."""

import json
import shlex
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from commands.grammar import duration_text
from commands.grammar.mistake import echo
from commands.grammar.phrases.writing import interval_text
from commands.grammar.values import as_name
from commands.transfer.entry import Entry, Listing
from runner.kinds.traits import Kind
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import code, escape, iso

Number = Annotated[float, Field(ge=0, lt=1e14)]
_NO_ZONE = "The file names no time zone for some jobs, so they get yours. See `timezone`"


class _Part(BaseModel):
    """Hermes writes snake_case, and the other two camelCase."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, coerce_numbers_to_str=True)


class _Schedule(_Part):
    kind: str
    expr: str | None = Field(default=None, validation_alias=AliasChoices("expr", "cron"))
    tz: str | None = None
    at: datetime | None = Field(default=None, validation_alias=AliasChoices("at", "atMs", "at_ms", "run_at"))
    every_ms: Number | None = None
    minutes: Number | None = None
    anchor_ms: datetime | None = None
    stagger_ms: Number | None = None


class _Payload(_Part):
    kind: str = "agentTurn"
    message: str | None = Field(default=None, validation_alias=AliasChoices("message", "text"))
    argv: list[str] = []
    timeout_seconds: Number | None = None
    model_config = ConfigDict(extra="allow")


class _Delivery(_Part):
    mode: str | None = None
    channel: str | None = None


class _Repeat(_Part):
    times: int | None = None


class _Job(_Part):
    name: str | None = None
    description: str | None = None
    schedule: _Schedule
    payload: _Payload | None = None
    delivery: _Delivery = _Delivery()
    # Hermes has these in place of a payload.
    prompt: str | None = None
    script: str | None = None
    no_agent: bool | None = None
    repeat: _Repeat | None = None
    deliver: Any = None
    origin: dict[str, Any] | None = None
    model_config = ConfigDict(extra="allow")


# Settings that mean nothing here, and how to name each to its owner.
_LOST = {
    "model": "its model",
    "provider": "its provider",
    "base_url": "its endpoint",
    "fallbacks": "its fallback models",
    "thinking": "its thinking level",
    "skills": "its skills",
    "enabled_toolsets": "its list of tools",
    "toolsAllow": "its list of tools",
    "workdir": "its folder",
    "cwd": "its folder",
    "env": "its environment",
    "input": "its input",
    "context_from": "the other jobs' output (see `after` in `help when`)",
    "agentId": "its agent",
    "trigger": "its condition",
    "sessionKey": "its chat's history",
}


def read(text: str) -> Listing:
    try:
        document = json.loads(text)
    except ValueError as error:
        raise Refusal("invalid", f"That file is not valid JSON: {escape(str(error)[:200])}.") from None
    jobs = document.get("jobs") if isinstance(document, dict) else document
    if not isinstance(jobs, list):
        raise Refusal("invalid", "That JSON has no list `jobs`. Send the scheduler's `cron/jobs.json`.")
    listing = Listing(source=_source(jobs))
    counts: dict[str, int] = {}
    for number, job in enumerate(jobs, 1):
        place = f"Job {number}"
        try:
            entry = _entry(place, _validated(job))
        except Refusal as refusal:
            name = job.get("name") if isinstance(job, dict) else None
            listing.problems.append(f"{place}{f', {echo(str(name))}' if name else ''}: {refusal.message}")
            continue
        name = entry.name
        while name in counts:
            counts[entry.name] += 1
            name = f"{entry.name}-{counts[entry.name]}"
        counts[name] = 1
        listing.entries.append(replace(entry, name=name))
    if any(entry.when.startswith("cron") and "tz" not in entry.options for entry in listing.entries):
        listing.advice.append(_NO_ZONE)
    return listing


def _source(jobs: list[Any]) -> str:
    first = jobs[0] if jobs and isinstance(jobs[0], dict) else {}
    if "prompt" in first:
        return "Hermes"
    payload = first.get("payload")
    return "nanobot" if isinstance(payload, dict) and "_" in str(payload.get("kind")) else "OpenClaw"


def _validated(job: Any) -> _Job:
    try:
        return _Job.model_validate(job)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        if not error["loc"]:
            raise Refusal("invalid", "It is not a JSON object.") from None
        cause = "It should be an object" if error["type"] == "model_type" else error["msg"]
        raise Refusal("invalid", f"{echo('.'.join(map(str, error['loc'])))}: {escape(cause)}.") from None


def _entry(place: str, job: _Job) -> Entry:
    payload, schedule = job.payload or _Payload(), job.schedule
    kind, task = _work(job, payload)
    options = {"tz": schedule.tz, "note": job.description}
    if payload.timeout_seconds:
        options["timeout"] = duration_text(payload.timeout_seconds)
    if job.deliver == "local" or job.delivery.mode == "none":
        options["notify"] = "never"
    if job.script and kind is Kind.AGENT:
        options["cmd"] = _hermes_script(job.script)
    return Entry(
        place=place,
        name=as_name(job.name or task),
        kind=kind,
        when=_when(schedule),
        task=task,
        options={key: value for key, value in options.items() if value},
        since=_instant(schedule.anchor_ms) if schedule.anchor_ms else None,
        lost=_lost(job, payload),
    )


def _work(job: _Job, payload: _Payload) -> tuple[Kind, str]:
    if job.no_agent and job.script:
        return Kind.SCRIPT, _hermes_script(job.script)
    match payload.kind, payload.argv:
        case "command", ["sh", "-lc", command]:
            return Kind.SCRIPT, command
        case "command", argv:
            return Kind.SCRIPT, shlex.join(argv)
        case "agentTurn" | "agent_turn" | "systemEvent", _:
            return Kind.AGENT, payload.message or job.prompt or ""
        case "system_event", _:
            raise Refusal("invalid", "It is nanobot's own housekeeping.")
    raise Refusal("invalid", f"Nightbell has no job of the kind {echo(payload.kind)}.")


def _hermes_script(path: str) -> str:
    program = "bash" if path.endswith((".sh", ".bash")) else "python3"
    if path.startswith("/"):
        return f"{program} {shlex.quote(path)}"
    folder = "~/" if path.startswith("~/") else "~/.hermes/scripts/"
    return f"{program} {folder}{shlex.quote(path.removeprefix('~/'))}"


def _when(schedule: _Schedule) -> str:
    seconds = (schedule.every_ms or 0) / 1000 or (schedule.minutes or 0) * 60
    match schedule.kind.lower().strip():
        case "cron" if schedule.expr:
            if len(schedule.expr.split()) > 5:  # they differ on which field holds the seconds
                raise Refusal("invalid", f"{echo(schedule.expr)} has a field for seconds or years.")
            return f"cron {schedule.expr}"
        case "every" | "interval" if seconds:
            return interval_text(seconds)
        case "at" | "once" if schedule.at:
            return f"at {iso(_instant(schedule.at))}"
        case "cron" | "every" | "interval" | "at" | "once":
            raise Refusal("invalid", f"Its {code(schedule.kind)} schedule names no time.")
    raise Refusal("invalid", f"Nightbell has no schedule of the kind {echo(schedule.kind)}.")


def _instant(moment: datetime) -> float:
    """OpenClaw reads a time without an offset as UTC, and the other two always write one."""
    if not 1970 <= moment.year < 3000:
        raise Refusal("invalid", f"The year {moment.year} is out of range.")
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _lost(job: _Job, payload: _Payload) -> tuple[str, ...]:
    extra = (job.model_extra or {}) | (payload.model_extra or {})
    lost = [words for key, words in _LOST.items() if extra.get(key)]
    if job.schedule.stagger_ms:
        lost.append("its random delay")
    if job.repeat and job.repeat.times and job.schedule.kind != "once":
        lost.append(f"its limit of {job.repeat.times:,} runs (see `help expires`)")
    places = (
        job.delivery.mode == "webhook" and "a webhook",
        job.delivery.channel,
        extra.get("originChannel") or extra.get("channel"),
        (job.origin or {}).get("platform") if job.deliver == "origin" else job.deliver,
    )
    if to := next((each for each in places if isinstance(each, str) and each not in ("local", "last")), None):
        lost.append(f"delivery to {escape(to[:40])}")
    return tuple(dict.fromkeys(lost))
