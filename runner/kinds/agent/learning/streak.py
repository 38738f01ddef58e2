"""How one fire changes what its job has learnt. Pure."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from runner.learnt import FIRES_TO_LEARN, MISSES_TO_DROP, Cost, Learnt, Step


@dataclass(frozen=True, slots=True, kw_only=True)
class Fire:
    good: bool  # a plain `ok`
    unchanged: bool
    taken: tuple[Step, ...]  # by the model itself
    repeated: Collection[tuple[str, str]]  # the keys of the steps that were taken for it
    calls: int  # the model's own, and the reads that were repeated
    cost: Cost


def dropped(learnt: Learnt) -> Learnt:
    return Learnt(saved=learnt.saved, unchanged=learnt.unchanged)


def after(learnt: Learnt, fire: Fire) -> Learnt:
    if fire.good and (fire.repeated or fire.unchanged):
        usual, saved = learnt.cost, learnt.saved
        saved = Cost(
            saved.requests + max(0, usual.requests - fire.cost.requests),
            saved.tokens + max(0, usual.tokens - fire.cost.tokens),
        )
        learnt = replace(learnt, saved=saved, unchanged=learnt.unchanged + fire.unchanged)
    if learnt.in_force:
        return _followed(learnt, fire)
    if not fire.good or (fire.unchanged and not fire.taken):
        return learnt
    return _learning(learnt, fire)


def _learning(learnt: Learnt, fire: Fire) -> Learnt:
    earlier = {step.key: step for step in learnt.steps}
    if not (again := tuple(_again(earlier[step.key], step) for step in fire.taken if step.key in earlier)):
        return replace(
            learnt, steps=fire.taken, fires=int(bool(fire.taken)), calls=fire.calls, cost=fire.cost
        )
    fires, old, new = min(learnt.fires + 1, FIRES_TO_LEARN), learnt.cost, fire.cost
    mean = Cost(
        round(old.requests + (new.requests - old.requests) / fires),
        round(old.tokens + (new.tokens - old.tokens) / fires),
    )
    calls = max(learnt.calls, fire.calls)
    return replace(learnt, steps=again, fires=fires, calls=calls, cost=old if fire.unchanged else mean)


def _followed(learnt: Learnt, fire: Fire) -> Learnt:
    taken = {step.key: step for step in fire.taken}
    held_back = {step.key for step in learnt.steps if step.key not in fire.repeated}
    missed = not fire.good or fire.calls > learnt.calls or bool(taken.keys() - held_back)
    if missed and learnt.misses + 1 >= MISSES_TO_DROP:
        return dropped(learnt)
    steps = tuple(_again(step, taken[step.key]) if step.key in taken else step for step in learnt.steps)
    return replace(learnt, steps=steps if fire.good else learnt.steps, misses=(learnt.misses + 1) * missed)


def _again(earlier: Step, step: Step) -> Step:
    """A number that has stayed while the day changed is not the day."""
    return replace(step, calendar=tuple(each for each in step.calendar if each in earlier.calendar))
