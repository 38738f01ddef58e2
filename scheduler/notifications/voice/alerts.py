"""Alerts about one job. Those that share a `cause` may be sent as one."""

from runner.spec import RunResult
from scheduler.model.job import Job
from scheduler.model.message import Message, Purpose
from scheduler.model.run import Run, Trigger
from scheduler.notifications.voice.common import answering, sentence, title, to_owner
from scheduler.notifications.voice.doubts import brief_doubts, doubts
from scheduler.notifications.voice.head import head
from scheduler.notifications.voice.reports import body
from scheduler.notifications.words import block, duration, moment, plural

REPORT_IN_QUESTION = 500


def dead_letter(job: Job, run: Run) -> Message:
    text = (
        f"⛔ {title(job)} is disabled after {plural(job.failures, 'failure')}: {sentence(run.reason)} "
        f"When it is fixed: `enable {job.name}`"
    )
    return to_owner(job, text, run_id=run.id, cause=f"disabled: {run.reason}")


def broken(job: Job) -> Message:
    text = f"⛔ {title(job)} is broken: {sentence(job.reason)} {way_back(job)}"
    return to_owner(job, text, cause=f"broken: {job.reason}")


def way_back(job: Job) -> str:
    if job.standby:
        return "It comes back by itself once `operators` or `guests` in the config is mended."
    return f"When it is fixed: `enable {job.name}`"


def mended(job: Job) -> Message:
    text = f"✅ {title(job)} is {job.state} again, as the config lists its owner."
    return to_owner(job, text, cause=f"mended, {job.state}", recovery=True)


def failed(job: Job, run: Run, result: RunResult) -> Message:
    so_far, cut = body(result)
    text = f"❌ {title(job)} failed: {sentence(run.reason)} More: `why {job.name}`"
    if result.excerpt and not so_far:
        so_far = f"\n\n{sentence(result.summary)}"
    return to_owner(job, text + so_far, run_id=run.id, has_more=cut)


def retry_dropped(job: Job, retry: Run) -> Message:
    cause = retry.carry.continuation.text if retry.carry.continuation else ""
    text = (
        f"❌ {title(job)} failed: {sentence(cause)} It is {job.state} now, so it is not tried again. "
        f"More: `why {job.name}`"
    )
    return to_owner(job, text, cause=f"not retried, {job.state}: {cause}")


def failing(job: Job, run: Run, result: RunResult) -> Message:
    traits = run.kind.traits
    verb = (run.trigger is Trigger.SCHEDULE and traits.failed_when_due) or traits.failed
    stays = f"To try again: `run {job.name}`" if job.once else "It stays on, and I will say when it recovers."
    text = f"❌ {title(job)} {verb}: {sentence(run.reason)} {stays}"
    return _of_monitor(job, run, result, text, cause="failing")


def still_failing(job: Job, run: Run, result: RunResult) -> Message:
    text = f"❌ {title(job)} is still failing: {sentence(run.reason)} To silence it: `pause {job.name}`"
    return _of_monitor(job, run, result, text, cause="still failing")


def _of_monitor(job: Job, run: Run, result: RunResult, text: str, *, cause: str) -> Message:
    if result.source_down and result.excerpt and not result.silent:
        report, cut = head(result.excerpt)
        # It has no cause: another job's alert could not speak for this report.
        return to_owner(job, f"{text}\n\n{report}", run_id=run.id, has_more=cut)
    return to_owner(job, text, run_id=run.id, cause=f"{cause}: {run.reason}")


def recovered(job: Job, run: Run) -> Message:
    if run.unconfirmed:
        text = f"⚠️ {title(job)} has recovered, but its report is not confirmed. More: `report {run.id}`"
        return to_owner(job, text, recovery=True)
    return to_owner(job, f"✅ {title(job)} has recovered.", cause="recovered", recovery=True)


def flapping(job: Job, run: Run, before: Job) -> Message:
    text = (
        f"⚠️ {title(job)} is flapping: it keeps failing and recovering. The last failure: "
        f"{sentence(run.reason or before.reason)} I will say when it has settled. More: `why {job.name}`"
    )
    return to_owner(job, text, run_id=run.id, cause=f"flapping: {run.reason}")


def settled(job: Job, run: Run, seconds: float) -> Message:
    if job.alerted_at is None:
        sign, doubt = ("⚠️", " Its report is not confirmed.") if run.unconfirmed else ("✅", "")
        text = f"{sign} {title(job)} has settled: it has worked for {duration(seconds)}.{doubt}"
        return to_owner(job, text, cause=f"settled{doubt}", recovery=True)
    text = (
        f"❌ {title(job)} has settled, and has failed for {duration(seconds)}: {sentence(job.reason)} "
        "It stays on, and I will say when it recovers."
    )
    return to_owner(job, text, run_id=run.id, cause=f"settled, failing: {job.reason}")


def interrupted(job: Job, run: Run, *, goes_on: bool) -> Message:
    if goes_on:
        step = "It goes on from where it was."
    elif run.kind.traits.if_interrupted == "give_up":
        step = f"It may be half done, so it is not repeated. To run it now: `run {job.name}`"
    else:
        step = f"That was once too often, so this fire is given up. To start afresh: `run {job.name}`"
    text = f"⚠️ {title(job)} was {run.status}: {sentence(run.reason)} {step}"
    return to_owner(job, text, run_id=run.id, cause=f"{run.status}, {run.kind}, {goes_on}: {run.reason}")


def deletion(job: Job, losses: str) -> str:
    return f"⚠️ {title(job)} deleted {losses}."


def deleted(job: Job, run: Run, losses: str) -> Message:
    text = f"{deletion(job, losses)} To see which: `report {run.id}`. To take the run back: `revert {run.id}`"
    return to_owner(job, text, run_id=run.id, **answering(run))


def missed(job: Job, run: Run, now: float) -> Message:
    fires = f"{plural(run.count, 'fire')}, the last" if run.count > 1 else "its fire"
    text = (
        f"⚠️ {title(job)} missed {fires} of {moment(run.due_at, job.tz, now)}: {sentence(run.reason)} "
        f"More: `why {job.name}`"
    )
    return to_owner(job, text, cause="missed")


def starved(job: Job, reason: str, *, skipped: bool) -> Message:
    what = "was skipped" if skipped else "has waited for over an hour"
    text = f"⚠️ {title(job)} {what}: {sentence(reason)} I say this once, until it runs again. More: `why {job.name}`"
    return to_owner(job, text, cause=f"{what}: {reason}")


def withdrawn(job: Job, run: Run, changes: str) -> Message:
    text = (
        f"⚠️ {title(job)}: its request is withdrawn, as its {changes} changed after it was made. "
        f"What it asked about was not done. To start afresh: `run {job.name}`"
    )
    return to_owner(job, text, **answering(run))


def asks_again(job: Job, calls: int) -> Message:
    text = f"✋ {title(job)} will ask again: the edit withdrew `always` from {plural(calls, 'call')}."
    return to_owner(job, text)


def waits_for_tokens(job: Job, run: Run) -> Message:
    text = (
        f"⏳ {title(job)} waits in the middle of its work: {sentence(run.reason)} "
        f"It goes on by itself when the cap allows. To end it: `stop {job.name}`"
    )
    return to_owner(job, text, run_id=run.id)


def question(job: Job, run: Run) -> Message:
    asked = run.question
    if asked and asked.kind == "approval":
        text = f"✋ {title(job)} needs your approval for:\n{block(asked.text)}\n"
        text += _how_to_approve(run)
        if asked.call:
            text += f"\nTo allow this exact call from now on: `approve {run.id} always`"
    else:
        text = f"✋ {title(job)} asks: {sentence(asked.text if asked else run.reason)}\n\n"
        text += f"Reply to this, or send `answer {run.id}: …`"
    return to_owner(job, text, Purpose.QUESTION, run_id=run.id, **answering(run))


def may_it_follow(job: Job, run: Run, leader: Job, result: RunResult) -> Message:
    """It shows the report, which the leader's `notify=` may have kept from the owner."""
    text = (
        f"✋ Shall {title(job)} run on an unconfirmed report of {title(leader)}? {brief_doubts(result.unverified)}\n"
        f"{block(_opening(result))}\n{_how_to_approve(run)}\n\nIn full: `report {run.carry.report_of}`"
    )
    return to_owner(job, text, Purpose.QUESTION, run_id=run.id)


def to_be_approved(leader: Job, result: RunResult) -> str:
    """The same question as plain text, for the run's record."""
    return f"Run on this report of {leader.name}? {doubts(result.unverified, str)}\n\n{_opening(result)}"


def _opening(result: RunResult) -> str:
    return result.excerpt[:REPORT_IN_QUESTION] + ("…" if len(result.excerpt) > REPORT_IN_QUESTION else "")


def _how_to_approve(run: Run) -> str:
    return f"React 👍 or 👎, or send `approve {run.id}` or `deny {run.id}`"
