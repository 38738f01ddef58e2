"""Why a run waits, was skipped or ended: a code to decide by, and the one place that puts it into words."""

from enum import StrEnum, auto


class Why(StrEnum):
    """The values are stored."""

    NONE = ""
    # It waits.
    OWN_RUN = auto()
    JOB_OFF = auto()
    OUTAGE = auto()
    NO_WORKER = auto()
    DISK = auto()
    GAUGE = auto()
    ALL_SLOTS = auto()
    CLASS_SLOTS = auto()
    POOL_SLOTS = auto()
    WATCH_SLOTS = auto()
    HOUR_TOKENS = auto()
    DAY_TOKENS = auto()
    DAY_COST = auto()
    MONTH_COST = auto()
    NO_PRICE = auto()
    SERVER_BUSY = auto()
    # It never started.
    OVERTAKEN = auto()
    JOB_LAPSED = auto()
    JOB_DISABLED = auto()
    JOB_BROKEN = auto()
    JOB_INACTIVE = auto()
    EXPIRED_MEANWHILE = auto()
    TOO_LATE = auto()
    EVENT_OVER = auto()
    DAMAGED = auto()
    EVENTS_WAITING = auto()
    EVENTS_TOO_FAST = auto()
    EVENT_TOO_LARGE = auto()
    EVENT_REPEATED = auto()
    UNCONFIRMED = auto()
    DECLINED = auto()
    REPORT_GONE = auto()
    NOT_LISTENING = auto()
    # It ended.
    REPORTED = auto()
    UNCHANGED = auto()
    MODEL_CHANGED = auto()
    WITHDRAWN = auto()
    STOPPED = auto()
    SHUT_DOWN = auto()
    RESTORED = auto()


# `{}` stands for the detail.
_WORDS: dict[str, str] = {
    Why.NONE: "",
    Why.OWN_RUN: "its previous run is still going",
    Why.JOB_OFF: "the job is not active",
    Why.OUTAGE: "its model endpoint is down",
    Why.NO_WORKER: "its pool has no worker",
    Why.DISK: "the disk is full",
    Why.GAUGE: "the model server's queue is being read",
    Why.ALL_SLOTS: "all slots are taken by other runs",
    Why.CLASS_SLOTS: "other runs take all the slots of its class",
    Why.POOL_SLOTS: "other runs take all the slots of its pool",
    Why.WATCH_SLOTS: "other watches are being read",
    Why.HOUR_TOKENS: "the token budget for the hour is spent",
    Why.DAY_TOKENS: "the token budget for the day is spent",
    Why.DAY_COST: "the money for the day is spent",
    Why.MONTH_COST: "the money for the month is spent",
    Why.NO_PRICE: "a cap on money is set, and the config gives no price for its model",
    Why.SERVER_BUSY: "the model server is busy with other people's requests",
    Why.OVERTAKEN: "its next fire came first",
    Why.JOB_LAPSED: "the job was {} before its turn came",
    Why.JOB_DISABLED: "the job was disabled",
    Why.JOB_BROKEN: "{}",  # the job's own reason
    Why.JOB_INACTIVE: "the job is {}",
    Why.EXPIRED_MEANWHILE: "the job expired while the bot was away",
    Why.TOO_LATE: "it was more than {} late",
    Why.EVENT_OVER: "the event was over before it could ring",
    Why.DAMAGED: "the run cannot be read from the database",
    Why.EVENTS_WAITING: "{} events are waiting already",
    Why.EVENTS_TOO_FAST: "over {} events came in a minute",
    Why.EVENT_TOO_LARGE: "an event came with a body of over {} MB",
    Why.EVENT_REPEATED: "that event has fired it before",
    Why.UNCONFIRMED: "the report that it follows is not confirmed",
    Why.DECLINED: "you said no to the unconfirmed report",
    Why.REPORT_GONE: "the report that it follows is no longer kept",
    Why.NOT_LISTENING: "the bot was not listening while the ping was due",
    Why.REPORTED: "{}",  # the runner's line: an exit code, a server's error, a model's verdict
    Why.UNCHANGED: "nothing had changed since its last run",
    Why.MODEL_CHANGED: "{}",  # which model took the place of which
    Why.WITHDRAWN: "the job's {} changed after it had asked",
    Why.STOPPED: "it was stopped",
    Why.SHUT_DOWN: "the bot was shutting down",
    Why.RESTORED: "it was in flight when the backup was taken",
}


def reason_for(why: str, detail: str = "") -> str:
    return _WORDS.get(why, _WORDS[Why.DAMAGED]).format(detail)
