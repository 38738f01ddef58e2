from scheduler.model.reasons import Why, reason_for
from tests.support.world import HOUR, error


def test_each_code_has_words_of_its_own():
    sentences = [reason_for(why, why.name) for why in Why]
    assert len(set(sentences)) == len(Why)


def test_a_detail_is_shown_as_it_is():
    assert reason_for(Why.REPORTED, "exit 1: {0} {x") == "exit 1: {0} {x"


async def test_a_runner_that_says_the_words_of_a_code_does_not_get_that_code(world):
    world.executor.plan("job", error(reason_for(Why.DAMAGED)))
    await world.say("script job every 1h: false")
    await world.advance(HOUR + 5)
    (run,) = await world.runs("job")
    assert (run.why, run.reason) == (Why.REPORTED, reason_for(Why.DAMAGED))
