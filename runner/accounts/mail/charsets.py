"""Mail names its charsets as loosely as the web does: `gb2312` for GBK, and `iso-8859-1` for anything."""

import codecs
import re
from contextlib import suppress

from w3lib.encoding import html_body_declared_encoding, resolve_encoding

_ENCODED_WORD = re.compile(r"(?<==\?)[\w-]+(?=(?:\*[\w-]+)?\?[bq]\?)", re.I)


def decoded(raw: bytes, charset: str | None, *, in_header: bool = False) -> str:
    """Other text is hardly ever valid UTF-8 by chance. A header's charset is only that of the text below it."""
    if in_header or not raw.isascii():
        with suppress(UnicodeDecodeError):
            return raw.decode()
    with suppress(LookupError, ValueError):  # such as `base64`, which Python has as a codec
        return raw.decode(_codec(charset or "") or html_body_declared_encoding(raw) or "cp1252", "replace")
    return raw.decode("cp1252", "replace")


def with_known_charsets(header: str) -> str:
    return _ENCODED_WORD.sub(lambda label: _codec(label[0]) or label[0], header)


def _codec(label: str) -> str | None:
    """Mail also uses charsets that the web has dropped, such as UTF-7."""
    label = re.sub(r"^x-|(?<=^cp)-|(?<=8859-[68])-[ie]$", "", label.lower())
    if (name := resolve_encoding(label)) and name != "replacement":
        return name
    with suppress(LookupError, ValueError):
        return codecs.lookup(label).name
    return None
