"""A user's phone: matrix-js-sdk, the library inside Element, driven from Python.

It shares no code with the bot. It gives keys to, and believes, only cross-signed devices.
"""

import asyncio
import itertools
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import node_modules, require
from tests.support.waiting import until

JS = Path(__file__).parent / "js"
PATIENCE = 120


@dataclass(frozen=True)
class Seen:
    event: str
    room: str
    sender: str
    encrypted: bool
    readable: bool
    content: dict

    @property
    def body(self):
        """Of an edit, the new text."""
        return self.content.get("m.new_content", self.content).get("body", "")

    @property
    def thread(self):
        return self._related("m.thread")

    @property
    def replaces(self):
        return self._related("m.replace")

    def _related(self, kind):
        relation = self.content.get("m.relates_to") or {}
        return relation.get("event_id") if relation.get("rel_type") == kind else None


class Phone:
    def __init__(self, account, *, cross_signed=True):
        self.user = account.user
        self.seen = []  # all from others so far, edits too
        self._account, self._cross_signed = account, cross_signed
        self._returned = set()
        self._answers = {}
        self._ids = itertools.count()

    async def __aenter__(self):
        node = require("node")
        await asyncio.to_thread(node_modules, JS)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed on exit)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._errors}
        self._process = await asyncio.create_subprocess_exec(node, JS / "client.js", limit=2**26, **pipes)
        self._reading = asyncio.create_task(self._read())
        try:
            self.device = await self._call("start", **vars(self._account), crossSigned=self._cross_signed)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_):
        if self._process.returncode is None:
            self._process.kill()
        await self._process.wait()
        await self._reading
        self._errors.close()

    async def open_dm(self, bot, *, encrypted=True, wait=True):
        room = await self._call("createRoom", invite=[bot], encrypted=encrypted, direct=True)
        if wait:
            await self.await_join(room, bot)
        return room

    async def create_room(self, invite=(), *, encrypted=True, alias=None):
        """`alias` is the part between # and the colon."""
        return await self._call(
            "createRoom", invite=list(invite), encrypted=encrypted, direct=False, alias=alias
        )

    async def await_join(self, room, user):
        await self._call("awaitJoin", room=room, user=user)

    async def accept_invite(self):
        return await self.join(await self._call("nextInvite"))

    async def join(self, room):
        return await self._call("join", room=room)

    async def invite(self, room, user):
        await self._call("invite", room=room, user=user)

    async def send_content(self, room, content, kind="m.room.message"):
        return await self._call("send", room=room, type=kind, content=content)

    async def send(self, room, text, *, reply_to=None, thread=None):
        content = {"msgtype": "m.text", "body": text}
        if reply_to or thread:
            in_thread = {"rel_type": "m.thread", "event_id": thread, "is_falling_back": not reply_to}
            replying = {"m.in_reply_to": {"event_id": reply_to or thread}}
            content["m.relates_to"] = replying | (in_thread if thread else {})
        return await self.send_content(room, content)

    async def edit(self, room, event, text):
        new, relation = {"msgtype": "m.text", "body": text}, {"rel_type": "m.replace", "event_id": event}
        content = {"msgtype": "m.text", "body": f"* {text}", "m.new_content": new, "m.relates_to": relation}
        return await self.send_content(room, content)

    async def react(self, room, event, key):
        relation = {"rel_type": "m.annotation", "event_id": event, "key": key}
        return await self.send_content(room, {"m.relates_to": relation}, "m.reaction")

    async def upload(self, room, name, text, caption=None):
        """`text` may be bytes."""
        data = {"text": text.hex(), "encoding": "hex"} if isinstance(text, bytes) else {"text": text}
        place = await self._call("upload", room=room, **data)
        return await self.send_content(
            room, {"msgtype": "m.file", "filename": name, "body": caption or name, **place}
        )

    async def download(self, message):
        return await self._call("download", content=message.content)

    async def download_bytes(self, message):
        return bytes.fromhex(await self._call("download", content=message.content, encoding="hex"))

    async def expect(self, text="", room=None, timeout=PATIENCE):
        """The first message from others that holds the text and was not returned before. Edits are left out."""

        def found():
            fresh = (one for one in self.seen if one.event not in self._returned and not one.replaces)
            return next((one for one in fresh if text in one.body and room in (None, one.room)), None)

        await self._call("retryNow")  # in case the homeserver was away
        try:
            message = await until(found, timeout)
        except TimeoutError:
            raise AssertionError(
                f"No message with {text!r} among {[one.body for one in self.seen]}"
            ) from None
        self._returned.add(message.event)
        return message

    async def ask(self, room, text):
        """Sends, and returns the first message that others send after that."""
        earlier = len(self.seen)
        await self.send(room, text)

        def answer():
            return next((one for one in self.seen[earlier:] if one.room == room and not one.replaces), None)

        message = await until(answer, PATIENCE)
        self._returned.add(message.event)
        return message

    async def timeline(self, room):
        """Everyone's messages, read afresh from the server, oldest first."""
        return [Seen(**message) for message in await self._call("timeline", room=room)]

    async def push_to(self, url):
        await self._call("pushTo", url=url)

    async def reset_identity(self):
        await self._call("resetIdentity")

    async def request(self, method, path, body=None):
        """Any call of the client API, as this device. `path` follows /_matrix/client/v3."""
        return await self._call("request", method=method, path=path, body=body)

    async def _call(self, action, **parameters):
        number = next(self._ids)
        answer = self._answers[number] = asyncio.get_running_loop().create_future()
        self._process.stdin.write(json.dumps({"id": number, "action": action, **parameters}).encode() + b"\n")
        await asyncio.wait([answer, self._reading], timeout=PATIENCE, return_when=asyncio.FIRST_COMPLETED)
        outcome = answer.result() if answer.done() else {"error": "no answer"}
        if "error" in outcome:
            self._errors.seek(0)
            raise AssertionError(f"{action}: {outcome['error']}\n{self._errors.read().decode()[-2000:]}")
        return outcome["result"]

    async def _read(self):
        async for line in self._process.stdout:
            said = json.loads(line)
            if "message" in said:
                self.seen.append(Seen(**said["message"]))
            else:
                self._answers.pop(said["id"]).set_result(said)
