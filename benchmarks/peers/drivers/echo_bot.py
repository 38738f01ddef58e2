"""The least that an encrypted matrix-nio bot can do. `echo_bot.py HOMESERVER USER PASSWORD`"""

import asyncio
import sys

import nio


async def main(homeserver, user, password):
    client = nio.AsyncClient(homeserver, user, store_path=".")

    async def join(room, _):
        await client.join(room.room_id)

    async def echo(room, event):
        if event.sender != user:
            content = {"msgtype": "m.text", "body": event.body}
            await client.room_send(room.room_id, "m.room.message", content, ignore_unverified_devices=True)

    client.add_event_callback(join, nio.InviteMemberEvent)
    client.add_event_callback(echo, nio.RoomMessageText)
    await client.login(password)
    await client.sync_forever(timeout=30_000)


asyncio.run(main(*sys.argv[1:]))
