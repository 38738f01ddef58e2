"""One fire of a job that has a calendar on a real Radicale, and mail on a real Dovecot."""

from dataclasses import dataclass
from email import message_from_bytes, policy
from zoneinfo import ZoneInfo

from benchmarks.jobs import with_nightbell
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import NOW
from tests.support import dovecot, radicale

# Wherever it is seven in the morning.
ZONE = f"Etc/GMT{(NOW.hour - 7 + 12) % 24 - 12:+}"
MORNING = NOW.astimezone(ZoneInfo(ZONE))


@dataclass(frozen=True)
class WithAccounts(Job):
    """Its task is the whole command, and its name that of the job which this makes."""

    events: tuple[str, ...] = ()
    letters: tuple[bytes, ...] = ()
    old_letters: tuple[bytes, ...] = ()
    before: tuple[str, ...] = ()  # commands

    @property
    def source_text(self):
        bodies = (
            message_from_bytes(each, policy=policy.default).get_body().get_content() for each in self.letters
        )
        return "\n".join([super().source_text, *bodies])


async def fire(stage, job):
    with radicale.running_radicale() as calendars, dovecot.running_dovecot() as mail:
        diary, inbox = radicale.Account(calendars), dovecot.Account(mail)
        for number, event in enumerate(job.events):
            diary.put(str(number), event)
        inbox.deliver(*job.old_letters, hours_ago=72)
        inbox.deliver(*job.letters, hours_ago=2)
        tables = {"calendars": {"work": diary.table()}, "mailboxes": {"inbox": inbox.table()}}
        async with with_nightbell.started(stage, timezone=ZONE, **tables) as bot:
            for command in (*job.before, stage.site.fill_in(job.task)):
                await bot.say(command)
            return await with_nightbell.outcome_of(bot, [job.name], bot.say(f"run {job.name}"), stage.cap)
