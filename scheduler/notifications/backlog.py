"""Which of a room's waiting messages go first, and which go as one. Each job's keep their order. Pure."""

from collections.abc import Sequence

from scheduler.model.message import Message, Purpose

# So many messages that have waited so long are a backlog.
BACKLOG_MESSAGES, BACKLOG_SECONDS = 5, 60
_REPLY, _PRESSING, _NEWS = range(3)


def in_sending_order(messages: Sequence[Message]) -> list[Message]:
    """`messages` are oldest first. One that goes ahead takes its job's earlier ones along."""
    ranks, of_job = {}, dict[str, int]()
    for message in reversed(messages):
        rank = ranks[message.id] = min([_rank(message), *(of_job.get(job, _NEWS) for job in message.job_ids)])
        of_job |= dict.fromkeys(message.job_ids, rank)
    return sorted(messages, key=lambda message: ranks[message.id])


def to_bundle(messages: Sequence[Message], now: float) -> list[list[Message]]:
    """Groups, each of which can be sent as one in the place of its first."""
    if (
        sum(_may_join(each) and now - each.created_at >= BACKLOG_SECONDS for each in messages)
        < BACKLOG_MESSAGES
    ):
        return []
    last_pressing = {
        job: at for at, each in enumerate(messages) if _rank(each) < _NEWS for job in each.job_ids
    }
    groups: dict[int, list[Message]] = {}  # by the place of the first
    open_at: dict[object, int] = {}
    reached: dict[str, int] = {}  # the place of each job's last message so far
    for at, message in enumerate(messages):
        place = at
        if _may_join(message) and (job := message.job_id):
            # What has to go ahead must not take the other jobs' reports along.
            key = message.user, message.room, message.named_room, last_pressing.get(job, -1) > at and job
            if open_at.get(key, -1) < reached.get(job, 0):
                open_at[key] = at
            place = open_at[key]
            groups.setdefault(place, []).append(message)
        reached |= dict.fromkeys(message.job_ids, place)
    return [group for group in groups.values() if len(group) > 1]


def _rank(message: Message) -> int:
    if message.purpose is Purpose.REPLY:
        return _REPLY
    return _PRESSING if message.purpose in (Purpose.QUESTION, Purpose.REMINDER) or message.reply_to else _NEWS


def _may_join(message: Message) -> bool:
    """One that was tried may be in the room already."""
    return (
        _rank(message) == _NEWS
        and bool(message.job_id)
        and message.tried_at is None
        and not (message.attachment or message.damaged)
    )
