"""Starting the jobs that follow a report."""

from runner.spec import Question, RunResult
from scheduler.engine import actions
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.reasons import Why
from scheduler.model.run import Carry, Run, Trigger
from scheduler.model.states import JobState, Status
from scheduler.notifications.voice import alerts
from scheduler.rules.decision import Decision
from scheduler.rules.fires import new_fire


async def start_followers(transaction: Transaction, leader: Job, run: Run, result: RunResult) -> None:
    for job in await transaction.db.jobs.following(leader.id):
        if job.state is not JobState.ACTIVE:
            continue
        # A model can be told what is in doubt. A typed command would act on it.
        if result.unverified and job.runs_commands and not job.kind.traits.uses_model:
            await _ask_first(transaction, job, leader, run, result)
        else:
            await actions.submit_event(transaction, job, Trigger.AFTER, Carry(report_of=run.id))


async def _ask_first(transaction: Transaction, job: Job, leader: Job, run: Run, result: RunResult) -> None:
    job = await actions.bring_up_to_now(transaction, job)
    waiting = len(await transaction.db.runs.asking(job.id))
    if await actions.turned_away(transaction, job, Trigger.AFTER, waiting):
        return
    question = Question("approval", alerts.to_be_approved(leader, result))
    held = new_fire(job, Trigger.AFTER, transaction.settings, transaction.now, carry=Carry(report_of=run.id))
    held = held.end(Status.NEEDS_HUMAN, transaction.now, Why.UNCONFIRMED, question=question, asking=True)
    message = alerts.may_it_follow(job, held, leader, result)
    await transaction.apply(Decision(job, added=[held], messages=[message]))
