"""Which commits the model is shown, on a scripted server that enforces schemas."""

import pytest

from runner.spec import Plan
from tests.runner.kinds.agent.test_guide import home, planned
from tests.support.programs import require
from tests.support.scripted_model import call, in_form

__all__ = ["home"]
pytestmark = pytest.mark.usefixtures("at_night")


@pytest.fixture(autouse=True)
def enforcing(model):
    model.enforces_schema = True


@pytest.mark.parametrize(("which", "count"), [("last 2 commits", 2), ("all", 3)])
async def test_authors_are_ranked_over_the_commits_that_are_shown(job, model, home, which, count):
    require("bwrap")
    commit = "git commit -q --allow-empty -m x --author 'Ann Lee <a@example.org>'"
    model.script(call("shell", command=f"git init -q . && for n in 1 2 3; do {commit}; done"))
    await job.run(plan=Plan())
    model.script(in_form(look_at="git commits"), in_form(commits=which), "Ann Lee.")
    await job.run(task="Who did most?", fire_id="fire2", plan=planned(needs="facts", counts=True))
    assert f"The most active is Ann Lee with {count}" in job.last.text


@pytest.mark.parametrize(
    ("name", "after"),
    [
        *[
            ("1.0", 3),
            ("tag v1.0", 3),
            ("the latest tag", 1),
            ("it's Two", 2),
            ("Monday", 4),
            ("2020-02-02", 4),
        ],
        *[("Two", None), ("--all", None), ("$(touch x)", None), ("the flood", None)],
    ],
)
async def test_the_commits_after_a_tag_a_day_or_a_named_commit_are_found(job, model, home, name, after):
    require("bwrap")
    commit = "git commit -q --allow-empty -m"
    made = f'{commit} one; git tag v1.0; {commit} "It\'s two"; {commit} three; git tag v1.1; {commit} four'
    model.script(call("shell", command=f"git init -q .; {made}"))
    await job.run(plan=Plan())
    model.script(in_form(look_at="git commits"), in_form(commits=f"after {name}"), "Some.")
    await job.run(task="What is new since then?", fire_id="fire2", plan=planned(needs="facts"))
    if after:
        assert f"{after} commits\n- four" in job.last.text and job.last.text.count("\n- ") == after
    else:
        assert job.last.tools and "- four" not in job.last.text and not (home / "x").exists()


@pytest.mark.parametrize(
    ("which", "count"),
    [
        *[(f"last {span}", 2) for span in ("100 years", "999 months", "9999 weeks", "0 weeks", "0 hours")],
        *[(f"after {day}", None) for day in ("2020-13-45", "2999-01-01")],
        ("after 1960-01-01", 2),
        *[(f"after {name}", 1) for name in ("the v2 tag", "Version 2", "the docs branch")],
        *[(f"after {name}", None) for name in ("Tidy the docs", "Raise the limit to 2", "a\0b")],
    ],
)
async def test_git_is_given_nothing_that_it_would_misread(job, model, home, which, count):
    require("bwrap")
    commit = "git commit -q --allow-empty -m"
    made = f"{commit} one; git tag v2; git branch docs; {commit} two; touch HEAD"
    model.script(call("shell", command=f"git init -q .; {made}"))
    await job.run(plan=Plan())
    model.script(in_form(look_at="git commits"), in_form(commits=which), "Some.")
    asked = len(model.requests) + 2
    await job.run(task="What is new since then?", fire_id="fire2", plan=planned(needs="facts"))
    then = model.requests[asked]
    assert f"{count} commits\n- two" in then.text if count else then.tools


async def test_a_repository_without_commits_is_left_to_the_model(job, model, home):
    require("bwrap")
    model.script(call("shell", command="git init -q ."))
    await job.run(plan=Plan())
    model.script(in_form(look_at="git commits"), in_form(commits="all"), "There are none.")
    await job.run(task="What is new?", fire_id="fire2", plan=planned(needs="facts"))
    assert job.last.tools
