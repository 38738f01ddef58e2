"""Living with the bot from a phone, in an encrypted DM."""

import pytest

from tests.support.scripted_model import ScriptedModel

pytestmark = pytest.mark.slow


async def test_snooze_chains_follow_ups_commands_as_replies_undo_and_a_holiday(home):
    async with ScriptedModel("Three stories.", "One matters.", "In the room.", "In the thread.") as model:
        await home.start(models={"local": model.route()})
        reminder = await home.send("remind in 1s: Bread", "🔔 Bread")
        await home.send("snooze 1s", "🔔 Bread", reply_to=reminder.event)

        await home.send("schedule news yearly 06-15 03:00: The news", "news is set")
        await home.send("schedule picks after news: Which matter?", "picks is set")
        report = await home.send("run news", "Three stories.")
        await home.phone.expect("One matters.")
        assert "Three stories." in model.requests[1].text

        answer = await home.send("Who wrote them?", "In the room.", reply_to=report.event)
        assert answer.thread is None
        assert "Three stories." in model.requests[2].text
        answer = await home.send("And when?", "In the thread.", thread=report.event)
        assert answer.thread == report.event

        await home.send("edit: Only sport", "news is changed", reply_to=report.event)
        assert (await home.bot.say("show news"))["job"]["task"] == "Only sport"
        await home.phone.ask(home.room, "undo news")
        assert (await home.bot.say("show news"))["job"]["task"] == "The news"
        await home.send("pause all for 2w", "2 jobs paused until")
    assert all(message.encrypted for message in home.phone.seen)
