"""An answer that takes judgement is worked out twice."""

import pytest

from runner.spec import Outcome
from tests.runner.kinds.agent.test_guide import planned
from tests.support.scripted_model import in_form

FIRST, SECOND, THIRD = "The ash is the tallest.", "The oak.", "The oak is the tallest."
SAME, DIFFERENT = in_form(answers="same"), in_form(answers="different")


def reasoned(**answer):
    return in_form(thinking="Let me see.", **answer)


@pytest.fixture
def trees(model, site):
    model.enforces_schema = True
    site.pages["/trees"] = "The oak stands taller than the ash."

    def about(**traits):
        return {
            "task": f"Which is tallest? {site.url('/trees')}",
            "plan": planned(sources=(site.url("/trees"),), **traits),
        }

    return about


async def test_a_report_that_is_borne_out_goes_as_it_is(job, model, trees):
    model.script(THIRD, reasoned(answer=SECOND), SAME)
    ending = await job.run(**trees(ranks=True))
    assert (ending.report, ending.unverified) == (THIRD, ())
    assert THIRD not in model.requests[1].text


async def test_two_reasoned_answers_outweigh_the_first(job, model, trees):
    model.script(FIRST, reasoned(answer=SECOND), DIFFERENT, reasoned(message=THIRD), SAME)
    ending = await job.run(**trees(ranks=True))
    assert (ending.report, ending.unverified) == (THIRD, ())


@pytest.mark.parametrize(
    ("rest", "sent", "other"),
    [
        ((reasoned(message="The elm."), DIFFERENT, DIFFERENT), SECOND, FIRST),
        ((reasoned(message="The ash."), DIFFERENT, SAME), FIRST, SECOND),
        (("Out of form.",), SECOND, FIRST),
    ],
)
async def test_answers_that_stay_apart_are_both_told_under_a_warning(job, model, trees, rest, sent, other):
    model.script(FIRST, reasoned(answer=SECOND), DIFFERENT, *rest)
    ending = await job.run(**trees(ranks=True))
    assert (ending.report, ending.unverified) == (sent, (f"It also answered: {other}",))


@pytest.mark.parametrize("second", ["Out of form.", reasoned(answer="NOT ENOUGH"), reasoned(answer=" ")])
async def test_no_second_answer_does_not_cost_the_first(job, model, trees, second):
    model.script(THIRD, second)
    ending = await job.run(**trees(ranks=True))
    assert (ending.outcome, ending.report, ending.unverified) == (Outcome.OK, THIRD, ())


async def test_an_entry_that_was_left_out_is_a_difference(job, model, site, trees):
    site.pages["/trees"] = "- Oak planted\n- Birch felled\n- Willow pruned"
    both = "An oak was planted, and a birch felled."
    model.script("An oak was planted.", reasoned(answer=both), reasoned(message=both), SAME)
    assert (await job.run(**trees(ranks=True))).report == both


@pytest.mark.parametrize(("traits", "report"), [({}, THIRD), ({"ranks": True}, f"{THIRD} " * 30)])
async def test_a_plain_question_and_a_summary_take_one_request(job, model, trees, traits, report):
    model.script(report)
    await job.run(**trees(**traits))
    assert len(model.requests) == 1
