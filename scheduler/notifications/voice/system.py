"""Messages about the bot itself."""

from collections.abc import Sequence
from pathlib import Path

from scheduler.model.job import Job
from scheduler.model.message import Message, Purpose
from scheduler.model.states import Status
from scheduler.model.verdict import Verdict
from scheduler.notifications.voice.common import sentence, some_names
from scheduler.notifications.words import code, duration, escape, plural, series, tokens

REVIVED = (
    "Any link, API token or webhook secret that was revoked since the backup works again. "
    "To end those: `revoke all`, `nightbell token revoke NAME`, `rekey JOB`"
)


def disk(user: str, data_dir: Path, *, full: bool) -> Message:
    text = "✅ There is room on the disk again. The fires that waited go on."
    if full:
        text = (
            f"⛔ The disk is full, so fires wait. No job is lost. Free some space for {code(str(data_dir))}"
        )
    return Message(purpose=Purpose.ALERT, user=user, body=text, recovery=not full)


def stalled(user: str, cause: str, seconds: float) -> Message:
    text = f"⚠️ For {duration(seconds)} nothing could be stored: {cause}. That is over, and the fires that waited go on."
    return Message(purpose=Purpose.ALERT, user=user, body=text)


def damaged(user: str, message: Message) -> Message:
    step = f"Read it with: `report {message.run_id}`" if message.run_id else "See: `runs`"
    text = f"⚠️ A message for {code(message.user)} was set aside: {message.error}. {step}"
    return Message(purpose=Purpose.ALERT, user=user, body=text)


def backup(user: str, trouble: str) -> Message:
    text = "✅ The nightly backup works again."
    if trouble:
        text = (
            f"⚠️ The nightly backup failed: {sentence(trouble)} Mend that, or set another `folder` under "
            "`[backup]` in the config. I keep trying, and will say when it works."
        )
    return Message(purpose=Purpose.ALERT, user=user, body=text, recovery=not trouble)


def restored(user: str, in_doubt: Sequence[str], *, revives: bool) -> Message:
    text = "⚠️ Restored from a backup, with every job paused. Look at `list`, then: `resume all`"
    parts = [text, may_have_run(in_doubt), REVIVED * revives]
    return Message(purpose=Purpose.ALERT, user=user, body="\n\n".join(filter(None, parts)))


def may_have_run(names: Sequence[str]) -> str:
    if not names:
        return ""
    return (
        f"These one-shots may have run since the backup, so `resume all` leaves them: {', '.join(map(escape, names))}. "
        f"To run one now: `resume {names[0]}`. To drop it: `remove {names[0]}`"
    )


def clock_back(user: str, jobs: Sequence[Job], seconds: float) -> Message:
    text = (
        f"⚠️ The clock went back by about {duration(seconds)}. No fire is repeated, so these jobs wait until it has "
        f"caught up: {some_names([job.name for job in jobs])}. If it is right now, give each its schedule again: "
        f"`edit {jobs[0].name} WHEN`"
    )
    return Message(purpose=Purpose.ALERT, user=user, body=text)


def checkin(user: str, verdict: Verdict, tally: Sequence[tuple[Status, bool, bool, int, int]]) -> Message:
    runs = sum(count for *_, count, _ in tally)
    quiet = sum(
        count for status, silent, doubted, count, _ in tally if status is Status.OK and silent and not doubted
    )
    unconfirmed = sum(count for _, _, doubted, count, _ in tally if doubted)
    troubled = sum(count for status, *_, count, _ in tally if status not in (Status.OK, Status.CANCELLED))
    spent = sum(spent for *_, spent in tally)
    line = f"{plural(runs, 'run')} in 24 hours, {quiet:,} with nothing to say, {tokens(spent)} tokens."
    numbers = {"did not end ok": troubled, "could not be confirmed": unconfirmed}
    troubles = series([f"{number:,} {what}" for what, number in numbers.items() if number])
    line += troubles and f" {troubles}: `runs`"
    if verdict.level != "well":
        text = "\n".join([*verdict.lines, line])
    elif troubles:
        text = f"⚠️ {line}\nNow: {verdict.headline}"
    else:
        text = f"{verdict.lines[0].removesuffix('.')}: {line}"
    return Message(purpose=Purpose.REPORT, user=user, body=text)
