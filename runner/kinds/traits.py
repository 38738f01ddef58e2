"""What sets each kind of job apart. Other code asks for a trait, and not which kind it has."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


class Kind(StrEnum):
    AGENT = "agent"
    SCRIPT = "script"
    WATCH = "watch"
    REMINDER = "reminder"
    EXPECT = "expect"

    @property
    def traits(self) -> "Traits":
        return TRAITS[self]


DEFAULT_KIND = Kind.AGENT  # where a file, a request or a damaged row names none


@dataclass(frozen=True, slots=True, kw_only=True)
class Traits:
    plural: str
    symbol: str  # at the head of its report
    failed: str = "failed"  # after its name, when a monitor fails
    failed_when_due: str = ""  # in place of that, when the clock began the run
    needs_task: bool = True
    # Without a process its task is its whole report: it takes no slot, no disk and no workspace.
    has_process: bool = True
    # Its runs have a route, a pin, a journal and memory, and what they write is not trusted.
    uses_model: bool = False
    task_is_command: bool = False
    # It looks at a source and keeps what it saw. Its task is optional, and runs as this kind on a change.
    on_change: Kind | None = None
    # It rings through quiet hours, gives notices, can be snoozed, and has a cap of its own.
    rings: bool = False
    # Its schedule is when someone else's job is due to ping it, and each ping is a run.
    awaits_pings: bool = False
    # A job that is not retried is a monitor, and is never disabled either.
    retries: Literal["by_default", "if_asked", "never"] = "by_default"
    # After a crash: the fire goes on, or is not safe to repeat, or the next fire makes up for it.
    if_interrupted: Literal["go_on", "give_up", "await_next"] = "go_on"
    # How a webhook's payload reaches it.
    payload: Literal["fields_as_data", "fields_in_text", "whole", "unused"]

    @property
    def watches(self) -> bool:
        return self.on_change is not None

    @property
    def safe_to_repeat(self) -> bool:
        """Whether a run may be tried again when nobody knows how far it got."""
        return self.if_interrupted != "give_up"

    @property
    def task_is_template(self) -> bool:
        return self.payload in ("fields_as_data", "fields_in_text")

    @property
    def task_uses_model(self) -> bool:
        return (self.on_change.traits if self.on_change else self).uses_model


TRAITS: dict[str, Traits] = {
    Kind.AGENT: Traits(plural="agent jobs", symbol="✅", uses_model=True, payload="fields_as_data"),
    Kind.SCRIPT: Traits(
        plural="scripts",
        symbol="✅",
        task_is_command=True,
        retries="if_asked",
        if_interrupted="give_up",
        payload="whole",
    ),
    Kind.WATCH: Traits(
        plural="watches",
        symbol="👀",
        failed="cannot see its source",
        needs_task=False,
        on_change=Kind.AGENT,
        retries="never",
        if_interrupted="await_next",
        payload="unused",
    ),
    Kind.REMINDER: Traits(
        plural="reminders", symbol="🔔", has_process=False, rings=True, payload="fields_in_text"
    ),
    Kind.EXPECT: Traits(
        plural="expectations",
        symbol="✅",
        failed_when_due="is late",
        needs_task=False,
        has_process=False,
        awaits_pings=True,
        retries="never",
        payload="unused",
    ),
}


def kinds_with(trait: Callable[[Traits], bool]) -> frozenset[Kind]:
    return frozenset(kind for kind in Kind if trait(kind.traits))
