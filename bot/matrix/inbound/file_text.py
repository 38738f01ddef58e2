"""The text of a file that someone sent."""

import codecs

from bot.matrix.client.media import Unreadable
from runner.local.apart import run_apart
from scheduler.model.message import Attachment


async def as_text(name: str, data: bytes) -> Attachment:
    """Goes by the content, since apps often give no type."""
    if data[:1024].lstrip().startswith(b"%PDF-"):
        return Attachment(name, await _pdf_text(data), converted=True)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    if b"\0" in data[:8192]:
        raise Unreadable(
            "I can read text, CSV and PDF files, and that is none. Save it as one, and send it again."
        )
    try:
        return Attachment(name, data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        text = data.decode("utf-8-sig", errors="replace")
    # A log may have a few stray bytes. A spreadsheet program's CSV has no UTF-8 at all.
    has_utf8 = not text.replace("\ufffd", "").isascii()
    return Attachment(name, text if has_utf8 else data.decode("cp1252", errors="replace"), converted=True)


async def _pdf_text(data: bytes) -> str:
    process = await run_apart("bot.matrix.inbound.pdf_process", given=data)
    text = process.stdout.decode(errors="replace")
    if process.returncode:
        why = text.strip() if process.returncode == 1 else ""
        raise Unreadable(why or "That PDF takes too long to read. Send only the pages that matter.")
    return text
