"""What the end of a run means for its fire and its job: retries, the dead letter, and who is told. Pure."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any

from runner.kinds.traits import Kind
from runner.spec import Continuation, Data, Outcome, RunResult
from scheduler.model.job import Job
from scheduler.model.message import Message, Purpose
from scheduler.model.reasons import Why
from scheduler.model.run import Run, Trigger
from scheduler.model.states import DISABLED, IN_SERVICE, JobState, Status
from scheduler.notifications.voice import alerts, reports
from scheduler.rules import nagging
from scheduler.rules.decision import Decision
from scheduler.rules.due import overdue
from scheduler.rules.fallback import outlasts_outage
from scheduler.rules.fires import done_if_spent, is_last_claim, next_attempt
from scheduler.rules.flapping import damped
from scheduler.settings import DAY, Settings

DEFAULT_RETRIES = 3
MAX_REVIVALS = 3
FAILED_EVENTS_TO_DISABLE = 3

_STATUSES = {Outcome.OUTAGE: Status.ERROR, Outcome.DRIFT: Status.SKIPPED_DRIFT}


def after_run(
    job: Job, run: Run, result: RunResult, settings: Settings, now: float, *, baseline: bool
) -> Decision:
    """`baseline` is true for a watch that had seen nothing before this run."""
    why, detail = Why.REPORTED if result.reason else Why.NONE, result.reason
    stopped = run.stop_requested or result.outcome is Outcome.HELD  # such a one ends only with its job
    if stopped and result.outcome not in (Outcome.OK, Outcome.NEEDS_HUMAN):
        result, why, detail = replace(result, outcome=Outcome.CANCELLED), Why.STOPPED, ""
    elif result.outcome is Outcome.CANCELLED:
        result, why, detail = replace(result, outcome=Outcome.KILLED), Why.SHUT_DOWN, ""
    elif result.outcome is Outcome.DRIFT:
        why = Why.MODEL_CHANGED
    elif result.outcome is Outcome.OK and result.unchanged:
        why = Why.UNCHANGED
    deleted = result.losses if run.kind.traits.uses_model else ""  # a script deletes what it was told to
    ended = run.end(
        _STATUSES.get(result.outcome) or Status(result.outcome),
        now,
        why,
        detail,
        **spending(run, result),
        sources=result.sources,
        unverified=result.unverified,
        files=result.files,
        silent=result.silent and not deleted,
        summary=result.summary or (f"deleted {deleted}" if deleted else ""),
        question=result.question,
        asking=result.outcome is Outcome.NEEDS_HUMAN and job.removed_at is None,
    )
    decision = Decision(job, changed=[ended])
    if job.removed_at is None:
        _Settlement(decision, ended, result, settings, now).decide(baseline)
        if not decision.added:
            finish_fire(decision, ended)
    if ended.files:
        _attach_files(decision, ended)
    if deleted:
        _tell_of_deletion(decision, ended, deleted)
    return decision


def _attach_files(decision: Decision, run: Run) -> None:
    """They go once: with the report, or with the alert of a fire that has failed for good."""
    failed = run.status is not Status.OK and not any(other.fire == run.fire for other in decision.added)
    for place, message in enumerate(decision.messages):
        if message.run_id == run.id and (
            message.purpose is Purpose.REPORT or (failed and message.purpose is Purpose.ALERT)
        ):
            decision.messages[place] = replace(message, files=run.files)
            return


def _tell_of_deletion(decision: Decision, run: Run, deleted: str) -> None:
    """Whatever the job's `notify`, and however the run ended: in the owner's message if there is one."""
    alert = alerts.deleted(decision.job, run, deleted)
    for place, message in enumerate(decision.messages):
        if (
            message.run_id == run.id
            and (message.user, message.room) == (alert.user, alert.room)
            and not message.cause
        ):
            listed = f"`revert {run.id}`" in message.body
            warning = alerts.deletion(decision.job, deleted) if listed else alert.body
            decision.messages[place] = replace(message, body=f"{message.body}\n\n{warning}")
            return
    decision.messages.append(alert)


def spending(run: Run, result: RunResult) -> dict[str, Any]:
    """A run that waited for its model may have spent tokens before."""
    return {
        "tokens_in": run.tokens_in + result.tokens_in,
        "tokens_out": run.tokens_out + result.tokens_out,
        "priced_tokens": run.priced_tokens + result.priced_tokens,
        "cost": run.cost + result.cost,
        "model": result.served.name if result.served else run.model,
    }


def finish_fire(decision: Decision, run: Run) -> None:
    if is_last_claim(decision.job, run):
        decision.job = done_if_spent(decision.job)


def allowed_retries(job: Job, kind: Kind) -> int | None:
    """None for a monitor, which is neither retried nor disabled."""
    if kind.traits.retries == "never" or (kind.traits.retries == "if_asked" and job.options.retries is None):
        return None
    return DEFAULT_RETRIES if job.options.retries is None else job.options.retries


@dataclass(frozen=True, slots=True)
class _Settlement:
    decision: Decision
    run: Run
    result: RunResult
    settings: Settings
    now: float
    health: list[Message] = field(default_factory=list)  # that it fails, or has recovered

    @property
    def job(self) -> Job:
        return self.decision.job

    def decide(self, baseline: bool) -> None:
        before = self.job
        match self.result.outcome:
            case Outcome.CANCELLED:
                pass
            case Outcome.NEEDS_HUMAN:
                self._tell(alerts.question(self.job, self.run))
            case Outcome.OUTAGE if outlasts_outage(self.job, self.run, self.settings):
                self._go_on(not_before=self.now + 1)  # on the fallback, or behind the readiness probe
            case _ if self.run.aside:
                self._tell(reports.aside(self.job, self.run, self.result))
            case Outcome.OK:
                self._succeeded(baseline)
            case Outcome.ERROR | Outcome.TIMEOUT:
                self._failed()
            case Outcome.KILLED | Outcome.LOST:
                self._interrupted()
        if self.result.outcome in (Outcome.OK, Outcome.ERROR, Outcome.TIMEOUT):
            self.decision.job, news = damped(before, self.job, self.run, self.health, self.now)
            self._tell_first(news)

    def _tell_first(self, news: list[Message]) -> None:
        """Where its owner gets the run's report, that tells of a recovery too, so that it rings once."""
        told = self.decision.messages
        recovers = self.result.outcome is Outcome.OK and news and news == self.health
        last = told[-1] if told and told[-1].purpose is Purpose.REPORT else None
        if recovers and last and last.user == self.job.owner and not last.named_room:
            told[-1] = reports.with_recovery(self.job, last)
        else:
            told[:0] = news

    def _tell(self, message: Message) -> None:
        self.decision.messages.append(message)

    def _go_on(self, **fields: Any) -> None:
        retry = Continuation("retry", self.run.reason)
        self.decision.added.append(next_attempt(self.job, self.run, retry, self.settings, self.now, **fields))

    def _succeeded(self, baseline: bool) -> None:
        job, run, result = self.job, self.run, self.result
        if self._has_recovered():
            self.health.append(alerts.recovered(job, run))
            self.decision.update(alerted_at=None, reason="")
        if (task_kind := run.kind.traits.on_change) and job.task and not baseline:
            if not result.silent:
                carry = replace(run.carry, data=(Data("What changed", result.excerpt),), seen=result.seen)
                task = next_attempt(job, run, None, self.settings, self.now, kind=task_kind, carry=carry)
                self.decision.added.append(task)
            return
        if self._worth_telling(baseline):
            self._tell(reports.report(job, run, result, self.now))
        if job.options.nag:
            self.decision.update(nag=nagging.after_ringing(job, run, result.excerpt, self.now))
        if job.state not in DISABLED:
            self.decision.update(failures=0, reason="", digest=self._digest())

    def _has_recovered(self) -> bool:
        job = self.job
        if job.alerted_at is None or job.follows_calendar:  # that one rings while its calendar is down
            return False
        if job.alerted_of_task and job.task and self.run.kind.traits.watches:
            # A good look says nothing about the task, unless that has had no change to fail on for a day.
            return self.result.silent and self.now - job.alerted_at >= DAY
        return True

    def _digest(self) -> str:
        """The same words are another report when other things in them are in doubt."""
        if not self.run.unconfirmed:
            return self.job.digest if self.result.silent else self.result.digest
        return hashlib.sha256(repr((self.result.digest, sorted(self.run.unverified))).encode()).hexdigest()

    def _worth_telling(self, baseline: bool) -> bool:
        notify = self.job.options.notify
        if notify == "always" or self.run.trigger is Trigger.FIRST_LOOK:
            return True
        if self.run.unchanged and not self.run.unconfirmed:
            return False
        if notify == "never" or (not self.run.unconfirmed and (self.result.silent or notify == "failures")):
            return False
        return notify != "changes" or baseline or self._digest() != self.job.digest

    def _failed(self) -> None:
        job, run = self.job, self.run
        retries = allowed_retries(job, run.kind)
        if retries is None or self.result.source_down:
            self._monitor_failed()
            return
        if self.result.over_limit:
            self._over_limit(retries)
            return
        # One bad event must not disable a webhook job, so there it is whole fires that count.
        by_fire = run.trigger is Trigger.WEBHOOK
        failures = (run.failures if by_fire else job.failures) + 1
        again = self.result.retryable and failures <= retries
        if not (by_fire and again):
            self.decision.update(failures=job.failures + 1, reason=run.reason)
        exhausted = self.job.failures >= FAILED_EVENTS_TO_DISABLE if by_fire else failures > retries
        if again:
            self._retry(failures)
        elif exhausted and job.state in IN_SERVICE:
            self._disable()
        else:
            self._tell(alerts.failed(job, run, self.result))

    def _over_limit(self, retries: int) -> None:
        """Nothing is wrong with the job, and a limit passes, so it is never disabled for one."""
        if self.run.failures < retries:
            self._retry(self.run.failures + 1)
        else:
            self._monitor_failed()

    def _retry(self, failures: int) -> None:
        backoff = self.settings.retry_backoff
        self._go_on(
            failures=self.run.failures + 1, not_before=self.now + backoff[min(failures, len(backoff)) - 1]
        )

    def _disable(self) -> None:
        if unclaimed := overdue(self.job, self.now, self.settings, self.now):
            self.decision.added.append(unclaimed.end(Status.SKIPPED, self.now, Why.JOB_DISABLED))
            self.decision.update(last_due=unclaimed.due_at)
        self.decision.job = self.job.become(JobState.DEAD_LETTER)
        self._tell(alerts.dead_letter(self.job, self.run))

    def _monitor_failed(self) -> None:
        job = self.job
        of_task = self.run.kind is not job.kind
        # Each fire of a one-shot was asked for by itself.
        if job.alerted_at is None or job.once or of_task != job.alerted_of_task:
            self.health.append(alerts.failing(job, self.run, self.result))
        elif not self.run.kind.traits.watches and self.now - job.alerted_at >= DAY:
            self.health.append(alerts.still_failing(job, self.run, self.result))
        else:
            self.decision.update(reason=self.run.reason)
            return
        self.decision.update(alerted_at=self.now, alerted_of_task=of_task, reason=self.run.reason)

    def _interrupted(self) -> None:
        run = self.run
        if run.kind.traits.if_interrupted == "await_next" and not self.job.once:
            return  # what it saw is not committed, so its next look finds the same change
        revivals = run.revivals + (run.why is not Why.SHUT_DOWN)
        goes_on = run.kind.traits.if_interrupted != "give_up" and revivals <= MAX_REVIVALS
        if goes_on:
            self._go_on(revivals=revivals)
        self._tell(alerts.interrupted(self.job, run, goes_on=goes_on))
