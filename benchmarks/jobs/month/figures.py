"""Fires as tables."""

from runner.learnt import FIRES_TO_LEARN


def _table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(
        f"| {' | '.join(f'{c:,}' if isinstance(c, int) else c for c in line)} |" for line in lines
    )


def _sum(fires, name):
    return sum(getattr(fire, name) for fire in fires)


def _later(fires, job=None):
    return [fire for fire in fires if fire.number > FIRES_TO_LEARN and job in (None, fire.job)]


def _ratio(on, off, name):
    return f"{_sum(on, name) / _sum(off, name):.2f}" if _sum(off, name) else ""


def totals(runs):
    """`runs` are fires by the name of what ran them."""
    heads = [
        "",
        "Fires",
        "Requests",
        "Tokens",
        "For plans, besides",
        "Unchanged",
        "Right",
        "Missed",
        "Repeated",
    ]
    names = ("requests", "tokens", "planning_tokens", "unchanged", "right", "missed", "repeated")
    return _table(
        heads, [[key, len(fires), *(_sum(fires, name) for name in names)] for key, fires in runs.items()]
    )


def by_job(on, off, *, timed):
    """From the fourth fire on."""
    jobs = dict.fromkeys(fire.job for fire in on)
    groups = {job: (_later(on, job), _later(off, job)) for job in jobs}
    groups["Reads not named"] = tuple([f for f in _later(each) if not f.names_reads] for each in (on, off))
    groups["All"] = _later(on), _later(off)
    rows = [
        [
            name,
            *(f"{_sum(each, 'requests') / len(each):.1f}" for each in (theirs, ours)),
            f"{sum(fire.requests <= 1 for fire in ours)} of {len(ours)}",
            _ratio(ours, theirs, "tokens"),
            *[_ratio(ours, theirs, "seconds")] * timed,
        ]
        for name, (ours, theirs) in groups.items()
        if ours
    ]
    heads = [
        "From the fourth fire",
        "Requests, `learn=off`",
        "Requests",
        "Fires with at most one",
        "Token ratio",
    ]
    return _table([*heads, *["Time ratio"] * timed], rows)


def scaled(fires, jobs, days):
    """The tokens of that many days, from each job's mean."""
    own = {
        job: [fire for fire in fires if fire.job == job] for job in dict.fromkeys(fire.job for fire in fires)
    }
    return round(
        sum(_sum(own[job.name], "tokens") / len(own[job.name]) * len(job.hours) * days for job in jobs)
    )
