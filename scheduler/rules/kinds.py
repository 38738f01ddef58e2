"""The kinds of job to which the passing of time does something else than fire them."""

from collections.abc import Callable, Sequence

from runner.kinds.traits import Kind
from scheduler.model.job import Job
from scheduler.model.run import Run
from scheduler.rules.decision import Decision
from scheduler.rules.due import come_due
from scheduler.rules.pings import ping_due
from scheduler.settings import Settings

DueRule = Callable[[Job, Sequence[Run], Settings, float, float | None], Decision]

_DUE_RULES: dict[Kind, DueRule] = {Kind.EXPECT: ping_due}


def due_rule(kind: Kind) -> DueRule:
    return _DUE_RULES.get(kind, come_due)
