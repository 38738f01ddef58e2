"""Files and drafts through a real homeserver, encrypted."""

import pytest

from tests.bot.matrix.conftest import bot, dm, owner, phone  # noqa: F401 (fixtures)
from tests.commands.transfer.test_transfer import SAMPLES

pytestmark = pytest.mark.slow


async def test_an_exported_file_sent_back_restores_a_job_on_a_thumb(bot, phone, dm):  # noqa: F811
    await phone.ask(dm, "remind daily 09:00 name=müll: Put the bins out")
    await phone.send(dm, "export")
    text = await phone.download(await phone.expect("nightbell-jobs-2027-01-04.toml"))
    await phone.send(dm, "remove müll")
    await phone.upload(dm, "jobs.toml", text)
    offer = await phone.expect("Import from Nightbell? 1 new")
    assert await bot.tasks() == []
    await phone.react(dm, offer.event, "👍")
    assert (await phone.expect("Imported from Nightbell")).encrypted
    assert await bot.tasks() == ["Put the bins out"]

    await phone.upload(dm, "jobs.json", (SAMPLES / "nanobot.json").read_text())
    await phone.send(dm, "yes", reply_to=(await phone.expect("Import from nanobot? 4 new")).event)
    await phone.expect("Imported from nanobot")
    assert len(await bot.tasks()) == 5


async def test_plain_words_become_a_job_on_a_thumb(bot, phone, dm):  # noqa: F811
    bot.world.executor.drafts.append('{"do":"remind"}')
    draft = await phone.ask(dm, "ping me tomorrow at 9 to call Mum")
    assert "Next: tomorrow 09:00" in draft.body
    assert await bot.tasks() == []
    await phone.react(dm, draft.event, "👍")
    await phone.expect("is set")
    assert await bot.tasks() == ["Call Mum"]
