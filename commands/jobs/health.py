"""Whether a job needs its owner. `list`, the verdict and the pages all ask here."""

from enum import Enum, auto

from scheduler.model.job import Job
from scheduler.model.states import DISABLED, JobState
from scheduler.store.queries.bulk import Glance


class Trouble(Enum):
    ASKING = auto()
    DISABLED = auto()
    MODEL_CHANGED = auto()
    FAILING = auto()
    STARVED = auto()


def health(job: Job | Glance, *, asking: bool = False) -> list[Trouble]:
    """What is wrong, the most pressing first. `Overview.troubled` finds these jobs without reading them all."""
    troubles = [Trouble.ASKING] if asking else []
    if job.state in DISABLED:
        troubles.append(Trouble.DISABLED)
    elif job.state == JobState.ACTIVE:
        if job.drift:
            troubles.append(Trouble.MODEL_CHANGED)
        if job.failures or job.alerted_at is not None:
            troubles.append(Trouble.FAILING)
        if job.starved:
            troubles.append(Trouble.STARVED)
    return troubles
