"""Every state of a job and of a run, and every move between them. No I/O.

The rules behind the tables:
- Only an active job is fired.
- A run that has ended never changes its status: what follows it is another run.
- A running run goes back to the queue only to wait for its pinned model, or if it never began.
- A run asks without having begun only whether it may follow an unconfirmed report.
"""

from enum import StrEnum


class JobState(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    DEAD_LETTER = "dead_letter"
    BROKEN = "broken"
    EXPIRED = "expired"
    DONE = "done"


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    OK = "ok"
    ERROR = "error"
    TIMEOUT = "timeout"
    NEEDS_HUMAN = "needs_human"
    CANCELLED = "cancelled"
    KILLED = "killed"
    LOST = "lost"
    SKIPPED = "skipped"
    SKIPPED_DRIFT = "skipped_drift"
    MISSED = "missed"


IN_SERVICE = frozenset({JobState.ACTIVE, JobState.PAUSED})
FINISHED = frozenset({JobState.EXPIRED, JobState.DONE})
DISABLED = frozenset({JobState.DEAD_LETTER, JobState.BROKEN})
LIVE = frozenset({Status.QUEUED, Status.RUNNING})
SKIPS = frozenset({Status.SKIPPED, Status.SKIPPED_DRIFT, Status.MISSED})

JOB_MOVES: dict[JobState, frozenset[JobState]] = {
    JobState.ACTIVE: DISABLED | FINISHED | {JobState.PAUSED},
    # A run that was in flight at the pause can still end the job.
    JobState.PAUSED: DISABLED | FINISHED | {JobState.ACTIVE},
    JobState.DEAD_LETTER: frozenset({JobState.ACTIVE, JobState.EXPIRED}),
    JobState.BROKEN: frozenset({JobState.ACTIVE, JobState.EXPIRED}),
    JobState.EXPIRED: frozenset({JobState.ACTIVE}),
    JobState.DONE: frozenset({JobState.ACTIVE}),
}

RUN_MOVES: dict[Status, frozenset[Status]] = {
    Status.QUEUED: frozenset(
        {Status.RUNNING, Status.NEEDS_HUMAN, Status.CANCELLED, Status.SKIPPED, Status.MISSED}
    ),
    Status.RUNNING: frozenset(Status) - {Status.RUNNING, Status.SKIPPED, Status.MISSED},
}


class IllegalMove(Exception):
    pass


def check_job_move(old: JobState, new: JobState) -> None:
    if new is not old and new not in JOB_MOVES[old]:
        raise IllegalMove(f"a job cannot go from {old} to {new}")


def check_run_move(old: Status, new: Status) -> None:
    if new not in RUN_MOVES.get(old, ()):
        raise IllegalMove(f"a run cannot go from {old} to {new}")
