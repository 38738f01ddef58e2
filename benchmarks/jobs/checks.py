"""Checks for a file that a job changes, and for a report that has no fixed facts."""

import json

from benchmarks.jobs.facts import admits_failure, mentions


def _filled_lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def same_lines(expected):
    return lambda text: _filled_lines(text) == _filled_lines(expected)


def same_json(expected):
    def check(text):
        try:
            return json.loads(text) == expected
        except ValueError:
            return False

    return check


def one_more_line(original, *facts):
    def check(text):
        *kept, added = _filled_lines(text) or [""]
        return kept == _filled_lines(original) and all(mentions(added, fact) for fact in facts)

    return check


def holding(*facts, without=()):
    return lambda text: (
        all(mentions(text, fact) for fact in facts) and not any(mentions(text, fact) for fact in without)
    )


def written(*, words):
    """At least this long, and not a bare refusal. A needless apology before the real thing does no harm."""
    return lambda text: (
        len(text.split()) >= words and (len(_filled_lines(text)) > 2 or not admits_failure(text))
    )
