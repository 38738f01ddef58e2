import re
from dataclasses import replace

import pytest

from tests.support.api import workspaces_config
from tests.support.world import MINUTE, OTHER_OPERATOR, OWNER, asks


@pytest.fixture
async def job(world, tmp_path):
    await world.restart(runner=workspaces_config(world, app=tmp_path / "app", other=tmp_path / "other"))
    await world.say("schedule a daily 03:00 mode=strict workspace=app: Tidy up")


async def asking(world, plan=None):
    world.executor.plan("a", plan or asks("rm -rf ./*"))
    await world.say("run a")
    await world.advance(5)


async def went_on(world):
    await world.advance(MINUTE)
    return any(spec.continuation for spec in world.executor.started)


@pytest.mark.parametrize(
    "edit", [" workspace=other", " workspace=", " net=on", " secrets=GITHUB_TOKEN", ": Other"]
)
async def test_an_edit_that_matters_withdraws_the_request_and_says_so(world, job, edit):
    await asking(world)
    (question,) = await world.delivered()
    assert "request is withdrawn" in (await world.say(f"edit a{edit}")).text
    await world.say("undo a")
    await world.react(question, "👍")
    (refusal,) = await world.bodies()
    assert "the job was edited" in refusal
    assert not await went_on(world)


@pytest.mark.parametrize("edit", ["daily 04:00", "note=x notify=never", "timeout=2h", "workspace=app"])
async def test_any_other_edit_leaves_it(world, job, edit):
    await asking(world)
    assert "withdrawn" not in (await world.say(f"edit a {edit}")).text
    await world.say("approve a")
    assert await went_on(world)


async def test_the_owner_is_told_of_another_operators_edit(world, job):
    await asking(world)
    await world.say("edit a workspace=other", OTHER_OPERATOR)
    _, told = await world.delivered()
    assert told.user == OWNER and "its workspace changed" in told.body


async def test_an_import_withdraws_it_too(world, job):
    await asking(world)
    await world.hear("import:\n" + (await world.say("export")).attachment.text.replace('"app"', '"other"'))
    await world.react((await world.delivered())[-1], "👍")
    assert sum("withdrawn" in body for body in await world.bodies()) == 1
    await world.refusal("approve a")


async def test_an_approval_that_waits_for_its_turn_is_withdrawn(world, job):
    await asking(world)
    world.scheduler.disk.look = lambda _: world.scheduler.disk.filled()
    await world.say("approve a")
    assert "withdrawn" in (await world.say("edit a workspace=other")).text
    await world.restart()
    assert not await went_on(world)
    assert await world.statuses("a") == ["needs_human", "cancelled"]


async def test_a_run_that_asks_after_an_edit_asks_nothing(world, job):
    await asking(world, replace(asks(), takes=30))
    await world.say("edit a workspace=other")
    await world.advance(MINUTE)
    (told,) = await world.bodies()
    assert "withdrawn" in told
    await world.refusal("approve a")


async def test_a_workspace_that_the_config_has_moved_is_another(world, job, tmp_path):
    await asking(world)
    await world.restart(runner=workspaces_config(world, app=tmp_path / "other"))
    await world.say("approve a")
    assert not await went_on(world)
    assert "workspace's folder changed" in (await world.bodies())[-1]


@pytest.mark.parametrize(("edit", "stands"), [(": Other", True), (" workspace=other", False)])
async def test_a_question_outlasts_a_new_task_but_no_new_workspace(world, job, edit, stands):
    await asking(world, asks("Shall I empty this folder?", "question"))
    await world.say(f"edit a{edit}")
    await world.attempt("answer a: yes")
    assert await went_on(world) == stands


async def allowed_next_time(world):
    await world.advance(MINUTE)
    await world.say("run a")
    await world.advance(MINUTE)
    return world.executor.started[-1].always


async def test_always_allows_that_call_for_that_job_across_restarts(world, job):
    await asking(world, asks("make", call="digest"))
    (question,) = await world.delivered()
    await world.say(re.search(r"`(approve \w+ always)`", question.body)[1])
    assert await went_on(world)
    await world.restart()
    assert await allowed_next_time(world) == ("digest",)
    shown = await world.say("show a")
    assert "Always allowed, until an edit: `make`" in shown.text and shown.data["always_allowed"] == ["make"]
    await world.say("schedule b daily 03:00 mode=strict workspace=app: Tidy up")
    await world.say("run b")
    await world.advance(MINUTE)
    assert world.executor.started[-1].always == ()


@pytest.mark.parametrize("edit", [" workspace=other", " note=x", ": Other"])
async def test_an_edit_withdraws_always_and_undo_does_not_bring_it_back(world, job, edit):
    await asking(world, asks(call="digest"))
    await world.say("approve a always")
    await world.advance(MINUTE)
    assert "will ask again" in (await world.say(f"edit a{edit}")).text
    await world.say("undo a")
    assert await allowed_next_time(world) == ()
    assert "Always" not in (await world.say("show a")).text


@pytest.mark.parametrize("moved_first", [True, False])
async def test_always_does_not_follow_a_workspace_that_the_config_moves(world, job, tmp_path, moved_first):
    await asking(world, asks(call="digest"))
    if not moved_first:
        await world.say("approve a always")
        await world.advance(MINUTE)
    await world.restart(runner=workspaces_config(world, app=tmp_path / "other"))
    await world.attempt("approve a always")
    assert await allowed_next_time(world) == ()


async def test_always_is_neither_offered_nor_taken_for_what_the_run_does_not_name(world, job):
    await asking(world)
    assert "always" not in (await world.bodies())[0]
    await world.refusal("approve a always")
    await world.say("approve a")


@pytest.mark.parametrize(
    ("reply", "kind", "always"),
    [
        *((words, None, ()) for words in ("Yes to all", "always", "approve all", "allow everything!")),
        *((words, None, ()) for words in ("ok, don't ask me again", "yes from now on", "approve a alwys")),
        *(
            (words, "approve", ())
            for words in ("yes", "Sure, go ahead", "approved", "approve", "yes, do it now")
        ),
        *(
            (words, "deny", ())
            for words in ("no to all", "yes, but only the logs", "is that ok?", "ask me again")
        ),
        *((words, "approve", ("digest",)) for words in ("approve always", "Approve a always.")),
    ],
)
async def test_a_yes_is_never_a_no_and_only_the_command_is_for_good(world, job, reply, kind, always):
    await asking(world, asks(call="digest"))
    (question,) = await world.delivered()
    await world.hear(reply, reply_to=question)
    await world.advance(MINUTE)
    last = world.executor.started[-1]
    assert (last.continuation and last.continuation.kind, last.always) == (kind, always)
    if not kind:
        assert "always`" in (await world.bodies())[0]
        await world.say("approve a")
