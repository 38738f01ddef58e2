"""`runs`, `report`, `memory` and `revoke`."""

from commands.core.context import Context
from commands.core.lookup import find_job, named_run
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.present.views import run_view
from commands.present.wording import run_line
from runner.spec import Memory
from runner.words import inert
from scheduler.model.job import Job
from scheduler.model.refusal import Refusal
from scheduler.model.run import Run
from scheduler.model.states import Status
from scheduler.notifications.links import EVERYTHING
from scheduler.notifications.voice.common import facts, sentence, symbol, title
from scheduler.notifications.voice.doubts import doubts
from scheduler.notifications.voice.head import head
from scheduler.notifications.words import block, code, escape, moment, plural
from scheduler.reports import read_report

RUNS_IN_TEXT = 10
RUNS_IN_DATA = 100
REPORT_IN_CHAT = 6_000
TASK_IN_CHAT = 1_000


@handles("runs")
async def list_runs(context: Context, request: Request) -> Reply:
    job = await find_job(context, request) if request.target or context.about else None
    status = Status(request.options["status"]) if request.options.get("status") else None
    runs = await context.db.runs.newest(
        job_id=job.id if job else None,
        owner=None if job else context.only_owner,
        status=status,
        limit=RUNS_IN_DATA if context.caller.room is None else RUNS_IN_TEXT,
    )
    jobs = await context.db.jobs.by_ids({run.job_id for run in runs})
    runs = [run for run in runs if context.may_see(jobs[run.job_id])]
    data = {"runs": [run_view(context, jobs[run.job_id], run) for run in runs]}
    if not runs:
        kind = f"`{status}` runs" if status else "runs yet"
        return Reply(
            f"{title(job)} has no {kind}." if job else f"There are no {kind}.",
            data,
            job_id=job.id if job else None,
        )
    zone = job.tz if job else await context.zone()
    lines = [
        run_line(run, zone, context.now, None if job else jobs[run.job_id]) for run in runs[:RUNS_IN_TEXT]
    ]
    heading = f"{title(job)}, newest first" if job else "Runs, newest first"
    text = "\n\n".join([heading, *lines, f"One in full: `report {runs[0].id}`"])
    return Reply(text, data, job_id=job.id if job else None)


@handles("report")
async def report(context: Context, request: Request) -> Reply:
    job, run = await named_run(context, request) or await _latest(context, request)
    in_chat = context.caller.room is not None
    markdown = await read_report(context.settings, run, 2 * REPORT_IN_CHAT if in_chat else -1)
    shown, cut = head(markdown, REPORT_IN_CHAT) if in_chat else (markdown, False)
    version = await context.db.versions.get(job.id, run.version)
    task = version.definition.briefing(run.carry.task) if version else run.carry.task or ""
    view = run_view(context, job, run)
    to_share = context.scheduler.links.url("report", run.id, context.now)
    began = moment(run.started_at or run.due_at, job.tz, context.now)
    said_nothing = run.silent and (run.kind.traits.has_process or not markdown)
    heading = [
        f"{symbol(run)} {title(job)} · {began} · `{run.id}`",
        " · ".join(filter(None, [facts(run), escape(run.model)])),
        sentence(run.reason) if run.reason else "It had nothing to report." if said_nothing else "",
        doubts(run.unverified),
        f"[Open the report]({view['url']})" + f" · [Link for sharing]({to_share})" * bool(markdown),
    ]
    short_task = task if len(task) <= TASK_IN_CHAT or not in_chat else f"{task[:TASK_IN_CHAT]}…"
    parts = [
        "\n".join(filter(None, heading)),
        task and f"The task, as it read then:\n{block(short_task)}",
        f"It asked:\n{block(run.question.text)}" if run.question else "",
        shown,
    ]
    data = {"run": view, "report": markdown, "task": task}
    return Reply("\n\n".join(filter(None, parts)), data, job_id=job.id, run_id=run.id, has_more=cut)


async def _latest(context: Context, request: Request) -> tuple[Job, Run]:
    """The job's newest run that got to its end, or else its newest of any kind."""
    job = await find_job(context, request)
    runs = await context.db.runs.newest(job_id=job.id, limit=RUNS_IN_TEXT)
    if not runs:
        raise Refusal("not_found", f"{code(job.name)} has not run yet. To run it now: `run {job.name}`")
    return job, next((run for run in runs if run.started_at and not run.live), runs[0])


@handles("memory")
async def memory(context: Context, request: Request) -> Reply:
    if not request.target and not context.about:
        if request.words:
            raise Refusal("invalid", "Whose memory? Send `memory JOB clear`")
        return await _memories(context)
    job = await find_job(context, request)
    if request.words:
        db = (await context.write()).db
        await db.memories.delete(job.id)
        await db.plans.delete(job.id)
        return Reply(
            f"✅ {title(job)} has forgotten its notes, its recent runs, its plan and what it has told you.",
            _memory_view(Memory()),
            job_id=job.id,
        )
    kept = await context.db.memories.get(job.id)
    if kept == Memory():
        return Reply(f"{title(job)} remembers nothing.", _memory_view(kept), job_id=job.id)
    parts = [
        f"{title(job)} remembers this. To clear it: `memory {job.name} clear`",
        kept.notes and f"Its notes:\n{block(kept.notes)}",
        "\n".join(["Its recent runs:", *(f"- {inert(said)}" for said in kept.recent)]) if kept.recent else "",
        f"It has told you of {plural(len(kept.told), 'item')}, which it will not take for new."
        * bool(kept.told),
    ]
    return Reply("\n\n".join(filter(None, parts)), _memory_view(kept), job_id=job.id)


def _memory_view(kept: Memory) -> dict[str, object]:
    told = {"told": len(kept.told)} if kept.told else {}
    return {"memory": {"notes": kept.notes, "recent": list(kept.recent), **told}}


async def _memories(context: Context) -> Reply:
    remembering = set(await context.db.memories.ids())
    jobs = [job for job in await context.db.bulk.glances(context.only_owner) if job.id in remembering]
    jobs = jobs if context.caller.reads_data else jobs[:RUNS_IN_DATA]
    memories = await context.db.memories.among([job.id for job in jobs])
    sizes = [(job.name, len(kept.notes), len(kept.recent)) for job in jobs if (kept := memories.get(job.id))]
    data = {
        "memories": [{"job": name, "notes_chars": chars, "recent_runs": runs} for name, chars, runs in sizes]
    }
    if not sizes:
        return Reply("No job remembers anything yet.", data)
    lines = [
        f"{escape(name)} · {plural(chars, 'character')} of notes · {plural(runs, 'recent run')}"
        for name, chars, runs in sizes[:RUNS_IN_DATA]
    ]
    return Reply("\n".join(["**Memories**", *lines, f"To read one: `memory {sizes[0][0]}`"]), data)


@handles("revoke")
async def revoke(context: Context, request: Request) -> Reply:
    transaction = await context.write()
    if request.target == "all":
        own = (
            [] if context.operator else [job.id for job in await context.db.bulk.glances(context.only_owner)]
        )
        subjects, what, again = [EVERYTHING] if context.operator else own, "Every link", "`show JOB`"
    elif named := await named_run(context, request):
        # Its page has led to the other attempts at its fire.
        subjects = [run.id for run in await transaction.db.runs.of_fire(named[1].fire)]
        what, again = f"Every link to run `{named[1].id}`", f"`report {named[1].id}`"
    else:
        job = await find_job(context, request)
        subjects, what, again = [job.id], f"Every link to {title(job)} and its runs", f"`show {job.name}`"
    for subject in subjects:
        await transaction.db.revoked_links.revoke(subject, transaction.now)
    return Reply(f"✅ {what} has stopped working. For a new one: {again}", {"revoked": subjects})
