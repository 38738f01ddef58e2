"""From the names in a spec to this machine's config."""

from collections.abc import Mapping
from typing import TypeVar

from runner.config import CalendarAccount, Mailbox
from runner.run import Failure, Run

T = TypeVar("T")


def calendar_of(run: Run, name: str) -> CalendarAccount:
    return _granted(run, name, run.config.calendars, "calendars")


def mailbox_of(run: Run, name: str) -> Mailbox:
    return _granted(run, name, run.config.mailboxes, "mailboxes")


def configured(name: str, accounts: Mapping[str, T], table: str) -> T:
    if name not in accounts:
        raise Failure(f"The config has no [{table}.{name}] table. Add it, or edit the job.")
    return accounts[name]


def _granted(run: Run, name: str, accounts: Mapping[str, T], table: str) -> T:
    if not run.spec.operator:
        raise Failure(f"Only an operator's job can read {table}.")
    return configured(name, accounts, table)
