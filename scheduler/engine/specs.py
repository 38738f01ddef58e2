"""Turning a job and one of its runs into what a runner needs."""

import hashlib
from dataclasses import fields, replace

from runner.spec import Data, Memory, RunOptions, RunSpec
from runner.workspace.changes import without_listing
from scheduler.endpoints.fallbacks import pin_of
from scheduler.engine.job_inputs import coming_reminders, given_data
from scheduler.engine.kept.job_memory import is_private, last_seen
from scheduler.engine.kept.job_plans import plan_for
from scheduler.engine.kept.standing import allowed_calls
from scheduler.model.job import Job
from scheduler.model.run import Run, Trigger
from scheduler.model.states import Status
from scheduler.notifications.voice.doubts import doubts
from scheduler.reports import read_report
from scheduler.settings import Settings
from scheduler.store.database import Database

CHAINED_REPORT_CHARS = 1_000_000


async def build_spec(db: Database, settings: Settings, job: Job, run: Run, now: float) -> RunSpec:
    rehearsal = run.trigger is Trigger.TRY
    options = RunOptions(**{option.name: getattr(job.options, option.name) for option in fields(RunOptions)})
    if run.trigger is Trigger.REPLY:
        options = replace(options, cmd=None, check=None)
        if job.kind.traits.task_is_command:  # these were granted to a typed command, never to a model
            options = replace(options, secrets=(), net=False, calendar=(), mail=())
    elif job.kind.traits.watches:
        # Its `cmd` is what it looks at, and its `check` is for its task.
        options = replace(options, cmd=None) if run.kind.traits.uses_model else replace(options, check=None)
    pin, stays_near = job.pin, False
    if run.carry.stands_in_for:
        own = settings.runner.models.get(run.carry.stands_in_for)
        stays_near = not (own and own.lets_data_leave)
        options, pin = replace(options, model=run.route), await pin_of(db, settings.runner, run.route)
    # Its site is the one that the job's own task names.
    if run.carry.task not in (None, job.task) and not options.url:
        options = replace(options, header=None)
    earlier = await db.runs.get(run.carry.report_of) if run.carry.report_of else None
    given = () if run.trigger is Trigger.REPLY else await given_data(db, settings, job, earlier, now)
    data = given + run.carry.data
    if earlier:
        report = await read_report(settings, earlier, CHAINED_REPORT_CHARS)
        if run.trigger is not Trigger.REPLY:  # the owner may be asking about the list
            report = without_listing(report, earlier.id)
        data += (Data("The earlier report", report),)
    agent = run.kind.traits.uses_model
    if doubted := earlier.unverified if earlier and agent else ():
        data += (Data("What is unconfirmed in the earlier report", doubts(doubted, str)),)
    if earlier and run.trigger is Trigger.REPLY and earlier.kind.traits.task_is_command:
        data += await _about_script(db, job, earlier)
    plan, learnt = await plan_for(db, job, run)
    keeps_seen = run.kind.traits.watches or options.mail
    return RunSpec(
        run_id=run.id,
        has_command=job.runs_commands or bool(job.options.check),
        fire_id=run.fire,
        job_id=job.id,
        job_name=job.name,
        kind=run.kind,
        task=job.briefing(run.carry.task) if agent else run.carry.task or job.task,
        lessons=job.taught if agent else "",
        tz=job.tz,
        due_at=run.due_at,
        options=options,
        operator=job.trusted and settings.is_operator(job.owner),
        private=agent and (run.carry.private or await is_private(db, job, earlier)),
        rehearsal=rehearsal,
        priority=run.priority,
        pin=None if rehearsal or not agent else pin,
        stays_near=stays_near,
        ran=run.carry.ran,
        continuation=run.carry.continuation,
        data=data,
        doubted=doubted,
        payload=await _payload_digest(db, run),
        memory=await db.memories.get(job.id) if agent and options.memory else Memory(),
        reminders=tuple(await coming_reminders(db, job, now)) if agent else (),
        seen=await last_seen(db, job) if keeps_seen and not rehearsal else None,
        always=tuple(await allowed_calls(db, settings, job)) if agent else (),
        plan=plan,
        learnt=learnt,
        takes_mail=run.kind is job.kind,
    )


async def _payload_digest(db: Database, run: Run) -> str:
    payload = await db.payloads.get(run.fire) if run.trigger is Trigger.WEBHOOK else None
    return hashlib.sha256(payload.encode(errors="replace")).hexdigest() if payload else ""


async def _about_script(db: Database, job: Job, run: Run) -> tuple[Data, ...]:
    version = await db.versions.get(job.id, run.version)
    command = version.definition.task if version else job.task
    # The reason of a script that failed by itself begins with its exit code.
    ending = "exit 0" if run.status is Status.OK else f"{run.status}: {run.reason}"
    return Data("The script's command", command), Data("How the script ended, with its exit code", ending)
