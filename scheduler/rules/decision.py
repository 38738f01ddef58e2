"""What every rule returns, and the engine writes."""

from dataclasses import dataclass, field, replace

from scheduler.model.job import Job
from scheduler.model.message import Message
from scheduler.model.run import Run


@dataclass(slots=True)
class Decision:
    """What a pure rule wants written about one job."""

    job: Job
    changed: list[Run] = field(default_factory=list)
    added: list[Run] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)

    def update(self, **changes: object) -> None:
        self.job = replace(self.job, **changes)  # type: ignore[arg-type]
