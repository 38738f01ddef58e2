"""Taking samples in turn, and printing them with their spread and Nightbell's ratio to the best of the others."""

import random
import time
from collections import Counter
from math import ceil
from statistics import median

OURS = "Nightbell"
FEWEST_SAMPLES = 3
RESAMPLES = 1000


async def in_turn(measures, rounds, seconds_each=float("inf")):
    """Samples by name, after one to warm up. A slow contender drops out once it has used its seconds."""
    samples, spent, names = {name: [] for name in measures}, Counter(), list(measures)
    for round_ in range(rounds + 1):
        for name in random.sample(names, len(names)):
            if spent[name] < seconds_each or len(samples[name]) < FEWEST_SAMPLES:
                began = time.monotonic()
                sample = await measures[name]()
                spent[name] += time.monotonic() - began
                samples[name] += [sample] if round_ else []
    return samples


def percentile(samples, share):
    return sorted(samples)[ceil(share * len(samples)) - 1]


def p99(samples):
    return percentile(samples, 0.99)


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def ratio(ours, theirs, statistic=median):
    """With the range that holds 90% of it when both sets of samples are drawn again."""
    text = f"{statistic(ours) / statistic(theirs):.3g}"
    if len(ours) == len(theirs) == 1:
        return text
    drawn = [
        statistic(random.choices(ours, k=len(ours))) / statistic(random.choices(theirs, k=len(theirs)))
        for _ in range(RESAMPLES)
    ]
    return f"{text} ({percentile(drawn, 0.05):.3g} to {percentile(drawn, 0.95):.3g})"


def show(title, samples, *, scale=1000, statistic=median, compared=True):
    print(f"\n{title}")
    for name, values in samples.items():
        line = f"  {name:34}{number(statistic(values) * scale):>10}"
        if len(values) > 1:
            low, high = (number(percentile(values, share) * scale) for share in (0.1, 0.9))
            line += f"   p10 {low}, p90 {high}, n={len(values)}"
        print(line)
    if compared:
        best = min(samples.keys() - {OURS}, key=lambda name: statistic(samples[name]))
        note(f"{OURS} / {best}", ratio(samples[OURS], samples[best], statistic))


def note(what, text):
    print(f"  {what}: {text}", flush=True)
