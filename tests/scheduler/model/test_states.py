from itertools import product

import pytest

from runner.kinds.traits import Kind
from scheduler.model.job import Job
from scheduler.model.run import Lane, Run, Trigger
from scheduler.model.states import IllegalMove, JobState, Status
from scheduler.schedules.schedule import At

JOB_MOVES = {
    "active": "active paused dead_letter broken expired done",
    "paused": "active paused dead_letter broken expired done",
    "dead_letter": "active dead_letter expired",
    "broken": "active broken expired",
    "expired": "active expired",
    "done": "active done",
}
RUN_MOVES = {
    "queued": "running needs_human cancelled skipped missed",
    "running": "queued ok error timeout needs_human cancelled killed lost skipped_drift",
}


@pytest.mark.parametrize(("old", "new"), list(product(JobState, repeat=2)))
def test_a_job_makes_only_the_listed_moves(old, new):
    fields = {"id": "j", "name": "a", "task": "", "tz": "UTC", "owner": "o", "created_at": 0, "trusted": True}
    job = Job(**fields, kind=Kind.AGENT, schedule=At(0), state=old)
    if new in JOB_MOVES[old].split():
        assert job.become(new).state is new
    else:
        with pytest.raises(IllegalMove):
            job.become(new)


@pytest.mark.parametrize("old", Status)
def test_a_run_makes_only_the_listed_moves(old):
    fields = {
        "id": "r",
        "job_id": "j",
        "fire": "r",
        "version": 1,
        "priority": 1,
        "due_at": 0,
        "created_at": 0,
    }
    run = Run(**fields, kind=Kind.AGENT, trigger=Trigger.MANUAL, lane=Lane.API, status=old)
    for new in Status:
        if new in RUN_MOVES.get(old, "").split():
            assert run.become(new).status is new
        else:
            with pytest.raises(IllegalMove):
                run.become(new)
