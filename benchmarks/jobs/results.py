"""Saving each job's result as it comes, and printing results."""

import json
from collections import defaultdict
from dataclasses import asdict
from statistics import mean
from textwrap import indent

# Whoever tunes the agent must not learn from their failures.
UNSEEN_SETS = ("unseen", "reserve", "spare", "sequel", "final", "ordinary")
_COUNTS = {
    "Wrong but plain `ok`": "wrong_but_ok",
    "Missed rings": "missed_ring",
    "Needless rings": "needless_ring",
    "Right but flagged": "right_but_flagged",
}
_MEANS = {"Tokens beyond the sources' own, a job": "beyond", "Seconds a job": "seconds"}


def save(path, result, exchanges):
    folder = path.with_name(f"{path.stem}-requests") / result["set"]
    folder.mkdir(parents=True, exist_ok=True)
    requests = json.dumps([asdict(each) for each in exchanges], indent=1, ensure_ascii=False)
    (folder / f"{result['contender']}-{result['name']}.json").write_text(requests)
    with path.open("a") as file:
        print(json.dumps(result, ensure_ascii=False), file=file)


def load(path):
    """Of a job that was run again, the last result."""
    results = [json.loads(line) for line in path.read_text().split("\n") if line]
    latest = {(each["contender"], each["set"], each["name"]): each for each in results}
    return [each | {"contender": f"{each['contender']} ({path.stem})"} for each in latest.values()]


def detail(result, *, show):
    if result["set"] in UNSEEN_SETS and not show:
        return f"{result['set']}: job {result['position']} is done"
    verdict = f"WRONG: {'; '.join(result['faults'])}" if result["faults"] else "right"
    line = (
        f"{result['name']:20} {result['status']:10} {'rang' if result['rang'] else 'silent':6} "
        f"{result['requests']:2} requests {result['beyond']:6} tokens {result['seconds']:4.0f} s  {verdict}"
    )
    return f"{line}\n{indent(result['text'], '    ')}" if show or result["faults"] else line


def table(results):
    groups = defaultdict(list)
    for result in results:
        groups[result["contender"], result["set"]].append(result)
    head = ["Contender", "Set", "Jobs", "Right", *_COUNTS, *_MEANS]
    rows = [
        [
            *names,
            len(group),
            sum(not each["faults"] for each in group),
            *(sum(each[key] for each in group) for key in _COUNTS.values()),
            *(f"{mean(each[key] for each in group):,.0f}" for key in _MEANS.values()),
        ]
        for names, group in groups.items()
    ]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (head, ["---"] * len(head), *rows))
