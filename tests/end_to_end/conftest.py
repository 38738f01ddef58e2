from dataclasses import dataclass

import pytest

from tests.support.bot_process import BotProcess
from tests.support.homeserver import new_account
from tests.support.matrix_client import Phone


@dataclass
class Household:
    """The real bot, and its owner's phone, with an encrypted DM between them once it is started."""

    bot: BotProcess
    phone: Phone
    room: str = ""

    async def start(self, **config):
        self.bot.configure(**config)
        await self.bot.start()
        self.room = await self.phone.accept_invite()
        await self.phone.expect("Nightbell is ready")

    async def send(self, text, expecting, **relation):
        await self.phone.send(self.room, text, **relation)
        return await self.phone.expect(expecting)

    async def count(self, text):
        """How many of the bot's messages hold this text, as the server has them. Edits are left out."""
        timeline = await self.phone.timeline(self.room)
        return sum(text in one.body and not one.replaces for one in timeline if one.sender != self.phone.user)


@pytest.fixture
async def home(bot_process, homeserver):
    bot, owner = await new_account(homeserver, "bot"), await new_account(homeserver, "owner")
    bot_process.configure(
        matrix={"homeserver": bot.url, "user": bot.user, "password": bot.password, "operators": [owner.user]},
        limits={"min_interval": "1s", "retry_backoff": ["1s"]},
        agent={"outage_waits": [0, 0, 0]},
    )
    async with Phone(owner) as phone:
        yield Household(bot_process, phone)
