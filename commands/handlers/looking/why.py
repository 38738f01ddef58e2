"""`why`: in plain words, what became of a job's last fires, and what its next one waits for."""

from dataclasses import replace

from commands.core.context import Context
from commands.core.lookup import find_job
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.present.views import run_view
from commands.present.wording import about_job, in_words, next_event, outage_text, outlook
from scheduler.endpoints.fallbacks import drifted, kept_near
from scheduler.model.cost import Cost
from scheduler.model.job import Job
from scheduler.model.run import Run, Trigger
from scheduler.model.states import Status
from scheduler.notifications.voice.common import detour, lateness, sentence, symbol, title, with_doubts
from scheduler.notifications.voice.routes import OUTAGE_FOR_GUESTS, change, passes_on
from scheduler.notifications.words import block, duration, escape, moment, plural, price, tokens
from scheduler.rules.fallback import fallback_of
from scheduler.rules.fires import route_of
from scheduler.rules.governor import OVERLOAD
from scheduler.schedules.schedule import passed_over
from scheduler.settings import DAY

FIRES_SHOWN = 5
_HAPPENED = {
    Status.OK: "ran",
    Status.ERROR: "failed",
    Status.TIMEOUT: "timed out",
    Status.NEEDS_HUMAN: "asked for you",
    Status.CANCELLED: "was cancelled",
    Status.KILLED: "was killed",
    Status.LOST: "was lost",
    Status.SKIPPED: "was skipped",
    Status.SKIPPED_DRIFT: "was skipped, as its model had changed",
    Status.MISSED: "was missed",
}
_CAUSES = {
    Trigger.MANUAL: "by hand",
    Trigger.TRY: "a rehearsal",
    Trigger.REPLY: "a follow-up",
    Trigger.ASK: "a question",
    Trigger.WEBHOOK: "a webhook",
    Trigger.NOTICE: "a notice",
}


@handles("why")
async def why(context: Context, request: Request) -> Reply:
    job, now = await find_job(context, request), context.now
    live = (await context.db.runs.live([job.id]))[job.id]
    last_runs: dict[str, Run] = {}
    for run in await context.db.runs.newest(job_id=job.id, limit=10 * FIRES_SHOWN + len(live)):
        last_runs.setdefault(run.fire, run)
    ended = [run for run in last_runs.values() if not run.live][:FIRES_SHOWN]
    spent = sum((run.fire_cost for run in ended), Cost())
    gaps = passed_over(job.schedule, job.tz, max(job.created_at, now - 30 * DAY), job.next_fire or now)
    lines = [
        f"{title(job)} · {await in_words(context, job)}",
        *(_waiting(context, job, run) for run in live[:FIRES_SHOWN]),
        *await _obstacles(context, job),
        outlook(job, now) or await next_event(context, job),
        *(
            f"{gap} is passed over: the clocks go forward then, so that time does not exist."
            for gap in gaps[-3:]
        ),
        "\n**Its last fires**" if ended else "" if live else "It has not been due yet.",
        *(_became(job, run, now) for run in ended),
        f"Together: {tokens(spent.tokens)} tokens · {price(spent)}" if spent.tokens else "",
    ]
    reply = await about_job(context, job, *lines)
    runs = [run_view(context, job, run) for run in (*live, *ended)]
    return replace(reply, data=reply.data | {"why": reply.text, "runs": runs})


def _waiting(context: Context, job: Job, run: Run) -> str:
    now = context.now
    if run.status is Status.RUNNING:
        return f"⏳ It has been running for {duration(now - (run.started_at or now))}. To end that: `stop {job.name}`"
    fire = f"⏳ The fire of {moment(run.due_at, job.tz, now)}"
    if run.failures and run.not_before and run.not_before > now:
        cause = sentence(run.carry.continuation.text) if run.carry.continuation else ""
        return f"{fire} is tried again in {duration(run.not_before - now)}. It failed: {cause}"
    levers = " See `governor`" if run.why in OVERLOAD and context.operator else ""
    return f"{fire} waits: {sentence(run.reason)}{levers}" if run.reason else f"{fire} is about to start."


async def _obstacles(context: Context, job: Job) -> list[str]:
    lines = []
    for run in (await context.db.runs.asking(job.id))[:FIRES_SHOWN]:
        if run.question:
            approval = run.asked_for_approval
            step = f"`approve {run.id}` · `deny {run.id}`" if approval else f"`answer {run.id}: …`"
            lines.append(f"✋ It waits for you:\n{block(run.question.text)}\n{step}")
    if job.pin and job.drift:
        what = sentence(change(job.pin, job.drift, addresses=context.operator))
        lines.append(f"⚠️ {what} `try {job.name}` · `repin {job.name}`")
    if job.flaps and job.flaps.told:
        lines.append("⚠️ It is flapping, so its failures are not told until it has settled.")
    route = route_of(job, context.settings) if job.uses_model else ""
    for outage in (await context.db.outages.all()).values():
        if outage.covers(route, job.options.worker or "", job.options.model):
            shown = outage if context.operator else replace(outage, reason=OUTAGE_FOR_GUESTS)
            lines += [f"⚠️ {outage_text(shown, job.tz, context.now)}", await _fallback_line(context, job)]
    if job.follows and (leader := await context.db.jobs.get(job.follows)) and not leader.removed_at:
        lines.append(f"It fires when {escape(leader.name)} ends ok with something to say.")
    elif job.follows:
        lines.append(f"⚠️ The job that it followed was removed. Give it a time: `edit {job.name} daily 09:00`")
    return lines


async def _fallback_line(context: Context, job: Job) -> str:
    if job.options.worker:
        return "It waits, since a job on a worker takes no fallback." if job.uses_model else ""
    if (other := fallback_of(job, context.settings)) is None:
        return (
            ""
            if job.options.fallback
            else f"It has `fallback=off`, so it waits. To change that: `edit {job.name} fallback=on`"
        )
    if (kept := (await drifted(context.db, context.settings.runner)).get(other)) and kept.drift:
        what = sentence(change(kept.pin, kept.drift, addresses=context.operator))
        return f"⚠️ It cannot fall back: {what}" + (f" `repin {job.name}`" if context.operator else "")
    if (own := route_of(job, context.settings)) in await kept_near(context.db, context.settings.runner):
        return f"⚠️ {passes_on(own, other)}" if context.operator else "It cannot fall back."
    if await context.db.outages.get(other):
        return f"Its fallback, {escape(other)}, is down too."
    return f"Its fallback is {escape(other)}."


def _became(job: Job, run: Run, now: float) -> str:
    notes = [
        _CAUSES.get(run.trigger, ""),
        lateness(run) if run.started_at else plural(run.count, "fire") if run.count > 1 else "",
        f"attempt {run.attempt}" if run.attempt > 1 else "",
        escape(detour(run)),
        price(run.fire_cost) if run.fire_cost.priced_tokens else "",
    ]
    aside = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    said = run.reason or ("it had nothing to say" if run.silent else run.summary)
    said = with_doubts(said, run) if run.unconfirmed else said and sentence(said)
    outcome = f"{_HAPPENED[run.status]}{aside}{f': {said}' if said else '.'}"
    return f"{symbol(run)} {moment(run.due_at, job.tz, now)} {outcome}"
