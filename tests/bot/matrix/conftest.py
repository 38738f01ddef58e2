import pytest

from tests.bot.matrix.bot import Bot
from tests.support.homeserver import new_account
from tests.support.matrix_client import Phone


@pytest.fixture
async def owner(homeserver):
    return await new_account(homeserver, "owner")


@pytest.fixture
async def stranger(homeserver):
    return await new_account(homeserver, "stranger")


@pytest.fixture
async def phone(owner):
    async with Phone(owner) as phone:
        yield phone


@pytest.fixture
async def bot(homeserver, owner, tmp_path):
    """Not started yet."""
    bot = Bot(tmp_path, await new_account(homeserver, "bot"), owner)
    yield bot
    await bot.stop()


@pytest.fixture
async def dm(phone, bot):
    """The DM in which the running bot has greeted its owner."""
    await bot.start()
    room = await phone.accept_invite()
    await phone.expect("Nightbell is ready")
    return room
