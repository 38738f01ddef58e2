import shutil

import pytest

from tests.support.homeserver import new_account
from tests.support.matrix_client import Phone

pytestmark = pytest.mark.slow


async def test_a_restored_bot_reads_and_is_read_although_its_keys_are_behind(
    bot_process, homeserver, tmp_path
):
    bot, owner = await new_account(homeserver, "bot"), await new_account(homeserver, "owner")
    bot_process.configure(
        matrix={"homeserver": bot.url, "user": bot.user, "password": bot.password, "operators": [owner.user]}
    )
    async with Phone(owner) as phone:
        await bot_process.start()
        room = await phone.accept_invite()
        await phone.expect("Nightbell is ready")
        await bot_process.say("script early daily 08:00: true")
        assert (await bot_process.cli("backup", tmp_path / "backup")).returncode == 0

        # The phone makes its room key only now, so the backup does not have it.
        assert "late" in (await phone.ask(room, "script late daily 09:00: true")).body
        await bot_process.stop()
        await bot_process.start()  # opens channels that the backup knows nothing of
        await phone.ask(room, "list")
        assert "already running" in (await bot_process.cli("restore", tmp_path / "backup")).stderr
        await bot_process.stop()
        await phone.send(room, "script meanwhile daily 10:00: true")

        shutil.rmtree(bot_process.data_dir)
        assert (await bot_process.cli("restore", tmp_path / "backup")).returncode == 0
        await bot_process.start()
        assert (await phone.expect("Restored from a backup", room)).encrypted
        assert [(job["name"], job["state"]) for job in (await bot_process.say("list"))["jobs"]] == [
            ("early", "paused")
        ]
        await phone.ask(room, "resume all")
        assert [(job["name"], job["state"]) for job in (await bot_process.say("list"))["jobs"]] == [
            ("early", "active")
        ]
        assert all(message.readable for message in phone.seen)
        assert sum("Nightbell is ready" in message.body for message in phone.seen) == 1
