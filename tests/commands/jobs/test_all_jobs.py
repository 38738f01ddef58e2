from tests.support.world import GUEST, HOUR, MINUTE, error


async def test_enable_all_revives_the_disabled_and_leaves_the_paused(world):
    world.executor.default = error()
    for name in "abc":
        await world.say(f"schedule {name} every 1h retries=0: x")
    await world.say("schedule theirs every 1h retries=0: x", GUEST)
    await world.say("pause c")
    await world.advance(HOUR + MINUTE)
    assert "1 job enabled: theirs" in (await world.say("enable all", GUEST)).text
    assert "2 jobs enabled: a, b" in (await world.say("enable all")).text
    assert [job.state for job in await world.db.jobs.listed()] == ["active", "active", "paused", "active"]
    assert (await world.say("enable all")).text == "No job is disabled."


async def test_enable_all_names_a_job_that_is_still_broken(world):
    world.executor.default = error()
    await world.say("schedule a every 1h retries=0: x")
    await world.say("schedule b every 1h retries=0 workspace=app: x")
    await world.advance(HOUR + MINUTE)
    await world.restart(runner=world.settings.runner.model_copy(update={"workspaces": {}}))
    text = (await world.say("enable all")).text
    assert "1 job enabled: a" in text
    assert "`b`: The config's `[workspaces]` has no `app`" in text


async def test_edit_all_gives_each_own_job_the_options_that_fit_it(world):
    await world.say("schedule news daily 09:00: x")
    await world.say("remind daily 09:00: Tea")
    await world.say("remind daily 09:00: Theirs", GUEST)
    before = (await world.job("tea")).next_fire
    assert "2 jobs changed" in (await world.say("edit all tz=Azores model=cloud")).text
    news, tea, theirs = await world.db.jobs.listed()
    assert (news.pin.route, tea.options.model, theirs.tz) == ("cloud", None, "UTC")
    assert news.next_fire == tea.next_fire == before + HOUR
    assert "Nothing was changed" in (await world.say("edit all tz=Azores")).text
    await world.say("undo tea")
    assert (await world.job("tea")).next_fire == before


async def test_edit_all_changes_none_if_one_refuses(world):
    await world.say("remind daily 09:00: A")
    await world.say("remind at 09:00: Tea")
    assert "`tea`: In Asia/Tokyo its time has passed" in await world.refusal("edit all tz=Tokyo")
    for change in ("daily 08:00", "name=b", ": task"):
        assert "only sets options" in await world.refusal(f"edit all {change}")
    assert "for operators" in await world.refusal("edit all net=on", GUEST)
    assert {job.version for job in await world.db.jobs.listed()} == {1}
