"""Files in the chat, in both directions."""

import asyncio
import io
import mimetypes
import re
from contextlib import suppress
from pathlib import PurePath

from nio import EncryptionError
from nio.crypto.attachments import decrypt_attachment, encrypt_attachment

from bot.matrix.client.api import Api, Json
from bot.matrix.errors import Away, Refused
from scheduler.model.message import Attachment

MAX_FILE = 20_000_000  # of one that someone sends
_TYPE = "text/plain"  # phones open it, as they may not text/markdown or application/toml
_PICTURES = ("PNG", "JPEG", "GIF", "WEBP")  # those that every app shows
_ADDRESS = re.compile(r"mxc://([\w\[][\w.:\[\]-]*/[\w-]+)", re.ASCII)


class Unreadable(Exception):
    """Its text says why, to the file's sender."""


async def upload(api: Api, attachment: Attachment, *, encrypted: bool) -> Json:
    """The content of the event that shows the file."""
    return await _upload(api, attachment.name, attachment.text.encode(), {"mimetype": _TYPE}, encrypted)


async def upload_file(api: Api, name: str, data: bytes, *, encrypted: bool) -> Json:
    return await _upload(api, name, data, await asyncio.to_thread(_info, name, data), encrypted)


async def upload_limit(api: Api) -> int | None:
    """In bytes, if the homeserver says."""
    try:
        limit = (await api.get("/_matrix/client/v1/media/config")).get("m.upload.size")
    except (Refused, Away):  # a proxy may not pass that path on
        return None
    return limit if isinstance(limit, int) else None


async def _upload(api: Api, name: str, data: bytes, info: Json, encrypted: bool) -> Json:
    content: Json = {"msgtype": "m.image" if "w" in info else "m.file", "body": name, "filename": name}
    content["info"] = info | {"size": len(data)}
    if not encrypted:
        charset = "; charset=utf-8" * info["mimetype"].startswith("text/")
        return content | {"url": await api.upload(data, info["mimetype"] + charset)}
    data, keys = await asyncio.to_thread(encrypt_attachment, data)
    return content | {"file": keys | {"url": await api.upload(data, "application/octet-stream")}}


def _info(name: str, data: bytes) -> Json:
    """A picture is known by its content. Only its header is read."""
    from PIL import Image

    # A damaged one can make Pillow raise anything.
    with suppress(Exception), Image.open(io.BytesIO(data), formats=_PICTURES) as picture:
        form = "JPEG" if picture.format == "MPO" else picture.format  # as cameras write it
        return {"mimetype": f"image/{form}".lower(), "w": picture.width, "h": picture.height}
    kind, packed = mimetypes.guess_type(f"file{PurePath(name).suffix}")
    if packed or kind in (None, "text/markdown"):
        kind = "application/octet-stream" if packed or b"\0" in data[:4096] else _TYPE
    return {"mimetype": kind}


async def download(api: Api, content: Json) -> bytes:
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
        return data
    except (KeyError, TypeError, ValueError, EncryptionError, Refused):
        raise Unreadable("I could not open that file. Send it again.") from None
