"""Files in the chat, in both directions."""

import asyncio
import re

from nio import EncryptionError
from nio.crypto.attachments import decrypt_attachment, encrypt_attachment

from bot.matrix.client.api import Api, Json
from bot.matrix.errors import Refused
from commands.transfer.reading import MAX_FILE
from scheduler.model.message import Attachment

_TYPE = "text/plain"  # phones open it, as they may not text/markdown or application/toml
_ADDRESS = re.compile(r"mxc://([\w\[][\w.:\[\]-]*/[\w-]+)", re.ASCII)


class Unreadable(Exception):
    """Its text says why, to the file's sender."""


async def upload(api: Api, attachment: Attachment, *, encrypted: bool) -> Json:
    """The content of the event that shows the file."""
    data = attachment.text.encode()
    content: Json = {"msgtype": "m.file", "body": attachment.name, "filename": attachment.name}
    content["info"] = {"mimetype": _TYPE, "size": len(data)}
    if not encrypted:
        return content | {"url": await api.upload(data, f"{_TYPE}; charset=utf-8")}
    data, keys = await asyncio.to_thread(encrypt_attachment, data)
    return content | {"file": keys | {"url": await api.upload(data, "application/octet-stream")}}


async def download(api: Api, name: str, content: Json) -> Attachment:
    try:
        file = content.get("file")
        if not (address := _ADDRESS.fullmatch((file or content)["url"])):
            raise ValueError
        data = await api.request("GET", f"/_matrix/client/v1/media/download/{address[1]}", limit=MAX_FILE)
        if len(data) > MAX_FILE:
            raise Unreadable(f"That file is larger than {MAX_FILE // 1_000_000} MB. Send it in parts.")
        if file:
            keys = file["key"]["k"], file["hashes"]["sha256"], file["iv"]
            data = await asyncio.to_thread(decrypt_attachment, data, *keys)
        return Attachment(name, data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Unreadable("That file is not UTF-8 text. Save it as such, and send it again.") from None
    except (KeyError, TypeError, ValueError, EncryptionError, Refused):
        raise Unreadable("I could not open that file. Send it again.") from None
