"""The owner hears of each deletion, and takes it back from the chat."""

import pytest

from runner.spec import Outcome, RunResult
from runner.workspace import snapshot
from scheduler.upkeep import retention
from tests.runner.runs import make_run
from tests.support.world import DAY, GUEST, asks, error, hangs, ok


def deleting(world, name):
    def plan(spec):
        run = make_run(world.settings.runner, job_id=spec.job_id, fire_id=spec.fire_id, run_id=spec.run_id)
        snapshot.take(run)
        (run.workspace / name).unlink()
        listing, deleted, _ = snapshot.finish(spec, run.config.data_dir)
        return ok(f"Tidied.\n\n{listing}", deleted=deleted)

    return plan


async def fired(world, plan, options=""):
    await world.say(f"schedule tidy daily 09:00 workspace=app {options}: Tidy up")
    world.executor.plan("tidy", plan)
    await world.advance_to("2027-01-04T09:00:05Z")
    return (await world.runs("tidy"))[0]


@pytest.mark.parametrize(
    ("plan", "options", "messages"),
    [
        (ok("", deleted=3), "", 1),
        (ok(deleted=3), "notify=never", 1),
        (ok("Long. " * 900, deleted=3), "", 1),
        (ok(deleted=3), "to=!team:test", 2),
        (error(deleted=3), "", 1),
        (error(deleted=3, retryable=False), "", 1),
    ],
)
async def test_a_run_that_deleted_files_is_never_silent(world, plan, options, messages):
    run = await fired(world, plan, options)
    told = await world.delivered()
    assert (len(told), run.silent, told[-1].named_room) == (messages, False, False)
    assert "deleted 3 files" in told[-1].body
    assert f"`revert {run.id}`" in told[-1].body


@pytest.mark.parametrize("outcome", [Outcome.HELD, Outcome.DRIFT])
async def test_nor_is_one_that_goes_back_to_the_queue(world, outcome):
    run = world.executor.run

    async def stops_midway(spec):
        world.executor.run = run
        return RunResult(outcome=outcome, served=spec.pin, deleted=3)

    world.executor.run = stops_midway
    await fired(world, ok(""))
    await world.advance(600)
    assert await world.statuses("tidy") == ["ok"]
    assert sum("deleted 3 files" in body for body in await world.bodies()) == 1


@pytest.mark.parametrize("listed", [True, False])
async def test_a_deletion_is_told_in_a_bundle_that_is_cut_to_titles(world, tmp_path, listed):
    (tmp_path / "notes").write_text("mine")
    await world.say("quiet 07:00-10:00")
    world.executor.plan("wordy", *[ok(f"Number {number}\n\n{'word ' * 80}") for number in range(30)])
    await world.say("script wordy every 1m expires=30m: x")
    await fired(world, deleting(world, "notes") if listed else ok("Tidied.", deleted=1))
    await world.advance_to("2027-01-04T10:00:05Z")
    (bundle,) = await world.bodies()
    assert "word word" not in bundle
    assert "**tidy** deleted 1 file." in bundle


async def test_a_reply_to_the_report_brings_the_file_back(world, tmp_path):
    (tmp_path / "notes").write_text("mine")
    run = await fired(world, deleting(world, "notes"))
    (report,) = await world.delivered()
    assert (report.body.count("revert"), "deleted notes" in report.body) == (1, True)
    await world.hear("revert", reply_to=report)
    assert await world.bodies() == [f"✅ **tidy**: run `{run.id}` is reverted: 1 file brought back."]
    assert (tmp_path / "notes").read_text() == "mine"
    (tmp_path / "notes").write_text("later work")
    assert "not reverted.\nLeft alone" in (await world.say(f"revert {run.id}")).text
    assert (tmp_path / "notes").read_text() == "later work"


async def test_later_runs_get_the_report_without_its_list_of_changes(world, tmp_path):
    (tmp_path / "notes").write_text("mine")
    await world.say("schedule tidy daily 09:00 workspace=app: Tidy up")
    await world.say("script post after tidy: jq .")
    world.executor.plan("tidy", deleting(world, "notes"), ok())
    await world.advance_to("2027-01-04T09:00:15Z")
    assert [data.text for data in world.executor.specs("post")[0].data] == ["Tidied."]
    await world.advance_to("2027-01-05T09:00:15Z")
    (remembered,) = world.executor.specs("tidy")[1].memory.recent
    assert remembered.endswith(": Tidied.")


async def test_what_cannot_be_reverted_is_refused_with_the_cause(world):
    run = await fired(world, asks())
    assert "Nothing is kept" in await world.refusal(f"revert {run.id}")
    assert "for operators" in await world.refusal(f"revert {run.id}", GUEST)
    assert "`runs tidy`" in await world.refusal("revert tidy")
    assert "no run" in await world.refusal("revert abcd")
    world.executor.plan("tidy", hangs())
    await world.say(f"approve {run.id}")
    assert "still at work" in await world.refusal(f"revert {run.id}")


async def test_a_run_that_destroyed_history_is_never_silent(world):
    await fired(world, ok("", dropped=2), "notify=never")
    (told,) = await world.bodies()
    assert "deleted 2 commits" in told


@pytest.mark.parametrize("when", ["in 1m", "every 1d"])
async def test_a_short_history_still_leaves_a_week_to_revert(world, tmp_path, monkeypatch, when):
    monkeypatch.setattr(retention, "RUNS_ALWAYS_KEPT", 1)
    monkeypatch.setattr(retention.Copies, "sweep", lambda *_: None)  # it goes by the files' real times
    await world.restart(history_days=1)
    (tmp_path / "notes").write_text("mine")
    await world.say(f"schedule tidy {when} workspace=app: Tidy up")
    await world.say("script other in 1m: true")
    world.executor.plan("tidy", deleting(world, "notes"), ok())
    await world.advance(6.9 * DAY)
    run = (await world.runs("tidy"))[0]
    await retention.tidy(world.scheduler)
    assert [job.name for job in await world.db.jobs.listed()] == ["tidy"]
    assert "1 file brought back" in (await world.say(f"revert {run.id}")).text
    await world.advance(2 * DAY)
    await retention.tidy(world.scheduler)
    assert not await world.db.runs.get(run.id)
