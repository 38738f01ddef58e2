"""What plain words ask for, before it is a command."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum


class Do(StrEnum):
    """The values are what the model answers with."""

    REMIND = "remind"
    SCHEDULE = "new task"
    WATCH = "watch page"
    MOVE = "reschedule"
    CHANGE = "change"
    PAUSE = "pause"
    RESUME = "resume"
    REMOVE = "delete"
    RUN = "run now"
    LIST = "list jobs"
    SHOW = "show job"
    WHY = "explain failure"
    REPORT = "last result"
    USAGE = "token usage"
    STATUS = "bot health"
    ANSWER = "answer"
    CHAT = "small talk"
    # Only code finds these.
    STOP = "stop"
    TYPED = "typed"  # its words are a command


MAKES = frozenset({Do.REMIND, Do.SCHEDULE, Do.WATCH})
LOOKS_AT_JOB = frozenset({Do.SHOW, Do.WHY, Do.REPORT})
NEEDS_JOB = LOOKS_AT_JOB | {Do.MOVE, Do.CHANGE, Do.PAUSE, Do.RESUME, Do.REMOVE, Do.RUN, Do.STOP}


@dataclass(frozen=True, slots=True)
class Wish:
    do: Do
    words: str = ""  # the user's own, less those that say when
    when: str = ""
    job: str = ""  # an id, or `all`
    options: str = ""  # as typed, of the question that it repeats

    def packed(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def unpacked(cls, packed: str) -> "Wish":
        parts = json.loads(packed)
        return cls(**parts | {"do": Do(parts["do"])})


class Missing(Exception):
    """The question to which a reply can give the missing part."""
