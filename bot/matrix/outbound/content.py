"""A message as the contents of Matrix events. No I/O."""

import re

from bot.markdown import halves, to_html, to_plain
from bot.matrix.client.api import Json, compact
from scheduler.model.message import Message

# An event holds 65,536 bytes. Encryption adds a third, and the homeserver its own fields.
MAX_CONTENT_BYTES = 40_000
_TXN = re.compile(r"(\w+)\.(\d+)")


def txn_id(message: Message, part: int) -> str:
    return f"{message.id}.{part}"


def message_part(txn: str) -> tuple[str, int] | None:
    found = _TXN.fullmatch(txn)
    return (found[1], int(found[2])) if found else None


def text(markdown: str, msgtype: str = "m.text") -> Json:
    """With `m.mentions` there, even empty, no name in the text counts as a mention."""
    content: Json = {"msgtype": msgtype, "body": to_plain(markdown) or markdown, "m.mentions": {}}
    if (html := to_html(markdown)) and html != content["body"]:
        content |= {"format": "org.matrix.custom.html", "formatted_body": html}
    return content


def in_one_event(markdown: str, msgtype: str = "m.text") -> Json | None:
    if len(markdown) > MAX_CONTENT_BYTES:
        return None
    content = text(markdown, msgtype)
    return content if len(compact(content).encode()) <= MAX_CONTENT_BYTES else None


def texts(markdown: str, msgtype: str = "m.text") -> list[Json]:
    """As many as it takes. Those after the first are notices, which do not ring."""
    if content := in_one_event(markdown, msgtype):
        return [content]
    first, second = halves(markdown)
    return texts(first, msgtype) + texts(second, "m.notice")


def with_file(content: Json, shown: Json | str) -> Json:
    """The text as the caption of a file, or followed by the line that says why the file cannot come."""
    if not isinstance(shown, str):
        return shown | content | {"msgtype": shown["msgtype"]}
    endings = {"body": f"\n\n{to_plain(shown)}", "formatted_body": f"<p>{to_html(shown)}</p>"}
    return content | {key: content[key] + ending for key, ending in endings.items() if key in content}


def relation(reply_to: str | None, thread: str | None) -> Json:
    if thread:
        fallback = {"is_falling_back": True, "m.in_reply_to": {"event_id": reply_to or thread}}
        return {"m.relates_to": {"rel_type": "m.thread", "event_id": thread, **fallback}}
    return {"m.relates_to": {"m.in_reply_to": {"event_id": reply_to}}} if reply_to else {}


def edit(event: str, markdown: str) -> Json:
    new = text(markdown)
    return {
        "msgtype": "m.text",
        "body": f"* {new['body']}",
        "m.mentions": {},
        "m.new_content": new,
        "m.relates_to": {"rel_type": "m.replace", "event_id": event},
    }
