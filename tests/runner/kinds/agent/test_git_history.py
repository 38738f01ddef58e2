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
