"""Which of the caller's jobs a sentence speaks of."""

import re
from dataclasses import dataclass

from commands.chat.drafting.texts import SMALL_WORDS, telling_words, words_in
from commands.core.context import Context
from commands.grammar import fold
from scheduler.model.job import Job

JOBS_COMPARED = 200
_TASK_COMPARED = 300


@dataclass(frozen=True, slots=True)
class Jobs:
    meant: list[Job]  # those that the words fit best, or else the one that they reply to
    by_name: bool  # rather than by a word of their tasks
    known: list[Job]  # the best fits first, and then the newest

    @property
    def one(self) -> Job | None:
        return self.meant[0] if len(self.meant) == 1 else None


async def jobs_meant(context: Context, text: str) -> Jobs:
    names = {word.strip(".-_") for word in re.findall(r"[\w.-]+", fold(text))} - SMALL_WORDS
    newest = await context.db.bulk.newest_unfinished(context.caller.user, JOBS_COMPARED)
    about = context.about.job_id if context.about else None
    found = await context.db.jobs.by_ids([*newest, *filter(None, [about])])
    found |= {job.id: job for job in await context.db.jobs.named_any(names)}
    jobs = [job for job in found.values() if context.may_see(job) and not (job.removed_at or job.unlisted)]
    said, telling = stems(words_in(text)) - stems(SMALL_WORDS), stems(telling_words(text))
    fits = {
        job.id: (job.name in names, len(said & stems(words_in(job.name))), len(telling & stems_of(job)))
        for job in jobs
    }
    jobs.sort(key=lambda job: (fits[job.id], job.created_at), reverse=True)
    best = fits[jobs[0].id] if jobs else (False, 0, 0)
    by_name = bool(best[0] or best[1])
    if not by_name and (replied_to := [job for job in jobs if job.id == about]):
        return Jobs(replied_to, by_name=True, known=jobs)
    meant = [job for job in jobs if any(best) and fits[job.id] == best]
    return Jobs([job for job in meant if job.owner == context.caller.user] or meant, by_name, jobs)


def stems(words: list[str] | frozenset[str]) -> set[str]:
    return {word.removesuffix("s") if len(word) > 2 else word for word in words}


def stems_of(job: Job) -> set[str]:
    """All that it may be called by."""
    address = re.findall("[a-z]{3,}", (job.options.url or "").partition("//")[2].lower())
    return stems([*words_in(f"{job.name} {job.task[:_TASK_COMPARED]} {job.options.note or ''}"), *address])
