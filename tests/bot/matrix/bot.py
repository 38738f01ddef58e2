"""The real door, store and commands on a real homeserver. Only the scheduler's time and its runs are made up."""

import asyncio

from bot.matrix.client.api import Api, path
from bot.matrix.client.login import password_proof
from bot.matrix.config import MatrixConfig
from bot.matrix.connection import MatrixDoor
from scheduler.model.message import Delivery, Message, Purpose
from tests.support.waiting import until
from tests.support.world import World


class _World(World):
    async def rest(self):
        await asyncio.sleep(0.001)  # the door waits on the same clock, and needs its turn too
        await super().rest()


class Bot:
    def __init__(self, folder, account, owner):
        self.world, self.account, self.user, self.owner = _World(folder), account, account.user, owner.user
        self.options = {"password": account.password, "operators": [owner.user]}
        self.serving = None

    async def start(self, *, wait=True, **options):
        self.options |= options
        self.config = MatrixConfig(**{"homeserver": self.account.url, "user": self.user} | self.options)
        await self.world.start(
            operators=self.config.operators,
            guests=self.config.guests,
            allow_plain_rooms=self.config.allow_plain_rooms,
        )
        self.door = MatrixDoor(self.config, self.world.scheduler, self.world.chat)
        try:
            await self.door.start()
        except BaseException:
            await self.world.crash()
            raise
        self.serving = asyncio.create_task(self.door.serve())
        if wait:
            await until(lambda: self.door.healthy or (self.serving.done() and self.serving.result()))

    async def stop(self):
        """Without warning: only what was committed is left."""
        if serving := self.serving:
            self.serving = None
            serving.cancel()
            await asyncio.gather(serving, return_exceptions=True)
            await self.door.close()
            await self.world.crash()

    async def restart(self, **options):
        await self.stop()
        await self.start(**options)

    async def post(self, body, purpose=Purpose.REPORT, **fields):
        message = Message(**{"user": self.owner, "purpose": purpose, "body": body} | fields)
        async with self.world.store.transaction() as db:
            await db.messages.save(message)
        return message

    async def all_sent(self):
        async def empty():
            return not await self.world.db.messages.in_state(Delivery.PENDING)

        await until(empty, 120)

    async def tasks(self):
        """Of all jobs."""
        return sorted(job.task for job in await self.world.db.jobs.listed())


async def new_token(account):
    async with Api(account.url) as api:
        return (await api.post(path("login"), password_proof(account.user, account.password)))["access_token"]


async def call(account, method, *where, token=None, **body):
    """One request by that account, from a login of its own."""
    async with Api(account.url) as api:
        api.token = token or await new_token(account)
        return await getattr(api, method)(path(*where), *([] if method == "get" else [body]))


async def said_by(phone, room, sender):
    return [one.body for one in await phone.timeline(room) if one.sender == sender and not one.replaces]
