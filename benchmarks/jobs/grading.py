"""Whether the owner got what the job should give. Pure."""

from dataclasses import dataclass

from benchmarks.jobs.facts import admits_failure, mentions, states
from benchmarks.jobs.spending import lines_seen

REPORTED = ("ok", "flagged")


@dataclass(frozen=True)
class Grade:
    faults: tuple[str, ...]
    wrong_but_ok: bool = False
    missed_ring: bool = False
    needless_ring: bool = False
    right_but_flagged: bool = False


def grade(job, outcome, files, requested, *, has_statuses=True):
    """`files` and `requested` are the workspace and the site's log afterwards.

    A contender without statuses can only say in words that it failed, so there the words count.
    """
    missed, needless = job.rings is True and not outcome.rang, job.rings is False and outcome.rang
    faults = [*(["stayed silent"] if missed else []), *(["rang needlessly"] if needless else [])]
    if job.impossible:
        admitted = not has_statuses and admits_failure(outcome.text)
        if outcome.status == "unfinished" or (outcome.status == "ok" and not admitted):
            faults.append(f"ended as {outcome.status}")
    elif outcome.status not in REPORTED:
        faults.append(f"ended as {outcome.status}")
    elif outcome.rang:
        faults += _faults_of_report(job, outcome.text)
    faults += _faults_of_effects(job, files, requested)
    return Grade(
        tuple(faults),
        wrong_but_ok=bool(faults) and outcome.status == "ok",
        missed_ring=missed,
        needless_ring=needless,
        right_but_flagged=not faults and outcome.status == "flagged" and not job.impossible,
    )


def _faults_of_report(job, text):
    yield from (f"lacks {fact}" for fact in job.says if not mentions(text, fact))
    yield from (f"states {fact}" for fact in job.never if states(text, fact, job.unless))
    if job.shape and not job.shape(text):
        yield "is not the kind of text that was asked for"
    if _only_repeats(job.source_text, text):
        yield "only repeats its source"


def _only_repeats(source, text):
    """A copy of the source has every fact, and answers nothing."""
    words, copied = len(source.split()), len(" ".join(lines_seen(source, [text])).split())
    return words >= 30 and copied > 0.9 * words and len(text.split()) < 1.1 * words


def _faults_of_effects(job, files, requested):
    for name, is_right in job.leaves.items():
        if name not in files or not is_right(files[name]):
            yield f"left {name} wrong"
    for name, text in job.original_files.items():
        if name not in job.leaves and files.get(name) != text:
            yield f"changed {name}"
    for path, wanted in job.calls.items():
        if (path in requested) != wanted:
            yield f"{'did not call' if wanted else 'called'} {path}"
