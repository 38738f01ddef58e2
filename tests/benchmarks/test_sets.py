"""No job of the scoreboard can be passed by doing nothing."""

from benchmarks.jobs.grading import grade
from benchmarks.jobs.job import Outcome
from benchmarks.jobs.sets import FOR_PEERS, SETS


def test_names_are_unique():
    names = [job.name for jobs in SETS.values() for job in jobs]
    assert len(names) == len(set(names))


def test_saying_done_or_repeating_the_task_is_never_right():
    passed = [
        (name, position)
        for name, jobs in FOR_PEERS.items()
        for position, job in enumerate(jobs, 1)
        for text in ("Done.", *([] if job.shape else [job.task]))
        if not grade(job, Outcome("ok", True, text), job.original_files, ()).faults
    ]
    assert passed == []


def test_each_set_has_every_kind_and_conditions_that_go_both_ways():
    kinds = {job.kind for job in SETS["tuning"]}
    for jobs in FOR_PEERS.values():
        assert {job.kind for job in jobs} == kinds
        assert len({job.kind for job in jobs[:12]}) >= 10
        assert {job.rings for job in jobs[:12] if job.kind == "only if"} == {True, False}
        assert sum(job.rings is False for job in jobs) >= 3
