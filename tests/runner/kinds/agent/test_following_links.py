"""Reading a page that a source links to."""

import pytest

from runner.spec import Outcome, Plan
from tests.support.scripted_model import call, in_form

FRONT = "- [Otters are back]({story})\n- [Unsubscribe]({leave})\n- [Elsewhere](https://other.example/a)"


@pytest.fixture
def front(model, site):
    model.enforces_schema = True
    site.pages["/front"] = FRONT.format(story=site.url("/story"), leave=site.url("/unsubscribe"))
    site.pages["/story"] = "Twelve otters live by the weir."
    plan = Plan(guided=True, open=False, tells=True, sources=(site.url("/front"),))
    return {"task": f"Sum up the top story of {site.url('/front')}", "plan": plan}


async def test_the_model_chooses_a_link_and_needs_no_tools(job, model, site, front):
    model.script("NOT ENOUGH", in_form(link="Otters are back"), "Twelve otters live there.")
    ending = await job.run(**front)
    assert (ending.outcome, ending.report, ending.unverified) == (Outcome.OK, "Twelve otters live there.", ())
    assert ending.sources == (site.url("/front"), site.url("/story"))
    assert (job.last.tools, "by the weir" in job.last.text) == ([], True)


async def test_no_link_is_offered_that_may_act_or_needs_approval(job, model, front):
    model.script("NOT ENOUGH", in_form(link="Otters are back"), "Twelve otters live there.")
    await job.run(**front, private=True)
    offered = model.requests[1].schema["properties"]["link"]["enum"]
    assert offered == ["Otters are back", "none of them", "more than one"]


@pytest.mark.parametrize("answer", ["none of them", "more than one"])
async def test_where_one_link_will_not_do_the_model_gets_its_tools(job, model, site, front, answer):
    model.script("NOT ENOUGH", in_form(link=answer), call("fetch", url=site.url("/story")), "Twelve otters.")
    ending = await job.run(**front)
    assert (ending.report, ending.unverified, site.visits) == ("Twelve otters.", (), ["/front", "/story"])


async def test_an_answer_without_the_page_that_it_needed_is_flagged(job, model, site, front):
    del site.pages["/story"]
    model.script("NOT ENOUGH", in_form(link="Otters are back"), "They are doing well.")
    assert (await job.run(**front)).unverified


async def test_so_is_one_for_which_that_page_was_too_little(job, model, front):
    model.script("NOT ENOUGH", in_form(link="Otters are back"), "NOT ENOUGH", "They are doing well.")
    assert (await job.run(**front)).unverified == ("What it read may not answer this.",)
