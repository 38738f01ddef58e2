"""A message as text. Anyone can send one, so whatever it holds gives a `Message`, and never an error."""

import hashlib
import re
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry
from email.message import Message as Part
from email.parser import BytesHeaderParser
from typing import cast

from runner.accounts.mail.charsets import decoded, with_known_charsets
from runner.run import Failure
from runner.web.page import Page, text_of
from runner.words import one_line, paragraphs

HEADER_CHARS = 200
MOST_LINKS = 30
IDENTIFYING = ("Message-ID", "Date", "From", "Subject")
# The parsers of structured headers raise on many a real message.
_POLICY = policy.default.clone(header_factory=HeaderRegistry(use_default_map=False))
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\xad\u034f\u200b\u2060\ufeff\ud800-\udfff]|(?<=\\s)\u200c"
)
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    content_type: str  # with its charset
    body: bytes


@dataclass(slots=True)
class Message:
    id: str  # by which it can be opened
    arrived: float
    sender: str = ""
    to: str = ""
    subject: str = ""
    text: str = ""
    links: list[str] = field(default_factory=list)  # of its HTML
    attachments: list[Attachment] = field(default_factory=list)
    cut: bool = False  # only its start was fetched

    @property
    def sender_name(self) -> str:
        return self.sender.rpartition("<")[0].strip(" \"'") or self.sender.strip("<>")


def parsed(raw: bytes, id: str, arrived: float, *, cut: bool = False) -> Message:
    head = _head(raw)
    message = Message(id, arrived, cut=cut)
    message.sender = _header(head, "From") or "(no sender)"
    message.to = _header(head, "To")
    message.subject = _header(head, "Subject") or "(no subject)"
    try:
        text = _read(message_from_bytes(raw, policy=_POLICY), message)
    except Exception:  # such as parts that nest without end
        text = "(Its text is too damaged to read.)"
    lines = (line.rstrip() for line in _INVISIBLE.sub("", text).splitlines())
    message.text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    return message


def mark_of(raw: bytes, arrived: float) -> str:
    """What a message is known by under any UID. Devices may send the same headers each time."""
    head = _head(raw)
    values = [_header(head, name) for name in IDENTIFYING]
    return hashlib.sha256(repr((values, all(values[:2]) or arrived)).encode()).hexdigest()[:12]


def _head(raw: bytes) -> Part:
    with suppress(Exception):
        return BytesHeaderParser(policy=_POLICY).parsebytes(re.split(rb"\n\r?\n", raw, maxsplit=1)[0] + b"\n")
    return Part()


def _header(part: Part, name: str) -> str:
    for key, value in part.raw_items():
        if key.lower() == name.lower():
            text = str(value)[: 10 * HEADER_CHARS]
            with suppress(Exception):
                text = decoded(
                    text.encode(errors="surrogateescape"), part.get_content_charset(), in_header=True
                )
                text = str(_POLICY.header_fetch_parse(name, with_known_charsets(text)))
            return one_line(_INVISIBLE.sub("", text), HEADER_CHARS)
    return ""


def _read(part: Part, message: Message) -> str:
    """The part's text. Its attachments and links are added to `message`."""
    kind = part.get_content_type()
    if (inner := _forwarded(part)) is not None:
        said = [f"{name}: {_header(inner, name)}" for name in ("From", "Date", "Subject")]
        return "\n".join(["Forwarded message", *said, "", _read(inner, message)])
    if part.is_multipart():
        parts = cast(list[Part], part.get_payload())
        texts = [_read(each, message) for each in parts]
        return _best(texts) if kind == "multipart/alternative" else paragraphs(*texts)
    body, name = cast(bytes, part.get_payload(decode=True) or b""), part.get_filename()
    readable = kind in ("text/plain", "text/html") or kind.startswith("multipart/")  # one that has no parts
    disposition = part.get_content_disposition() or ("attachment" if name else "inline")
    is_all = "From" in part or "Subject" in part  # mutt and some daemons give a message's one part a name
    if readable and disposition != "attachment" and (is_all or not name):
        text = decoded(body, part.get_content_charset())
        return _shown(text, message) if kind == "text/html" else text
    # A logo is no attachment.
    embedded = (
        kind.startswith("image/") and "Content-ID" in part and part.get_content_disposition() != "attachment"
    )
    if not embedded and kind not in _SIGNATURES:
        name = one_line(_INVISIBLE.sub("", name or ""), HEADER_CHARS) or kind.replace("/", ".")
        charset = part.get_content_charset()
        message.attachments.append(Attachment(name, f"{kind}; charset={charset}" if charset else kind, body))
    return ""


def _forwarded(part: Part) -> Part | None:
    if part.get_content_type() == "message/rfc822" and part.is_multipart():
        inner = cast(Part, part.get_payload(0))
        # That is not allowed, so the parser has taken the encoded lines for the message.
        if _header(part, "Content-Transfer-Encoding").lower() == "base64" and not inner.keys():
            return message_from_bytes(b64decode(str(inner.get_payload())), policy=_POLICY)
        return inner
    if (part.get_filename() or "").lower().endswith(".eml") and not part.is_multipart():
        return message_from_bytes(cast(bytes, part.get_payload(decode=True)), policy=_POLICY)
    return None


def _best(texts: list[str]) -> str:
    """The plain one comes first, and may only say to look at the other."""
    fullest = max(texts, key=len, default="")
    return next((text for text in texts if 4 * len(text.strip()) > len(fullest)), fullest)


def _shown(html: str, message: Message) -> str:
    try:
        root = Page(_INVISIBLE.sub("", html)).root
    except Failure:
        return "(Its HTML nests too deeply to be read.)"
    for link in root.iter("a"):
        label, href = one_line(link.xpath("string()"), 60), "".join(link.get("href", "").split())
        if label and href.startswith(("http://", "https://")) and len(message.links) < MOST_LINKS:
            message.links.append(f"{label}: {href}")
    return text_of(root)
