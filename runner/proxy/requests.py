"""What a program asks of an HTTP proxy. Pure."""

import re

from yarl import URL

from runner.run import Failure
from runner.web.addresses import parse_url

_LINE = re.compile(
    rb"CONNECT ([^\s/@?#]+:\d+) HTTP/1\.[01]|([A-Z-]+) http://([^\s/?#]+)(\S*) (HTTP/1\.[01])", re.I
)
_FOR_THE_PROXY = (b"proxy-", b"connection:", b"keep-alive:")


def read_request(head: bytes) -> tuple[URL, bytes | None]:
    """Where it leads, and what to send there first: None for a tunnel. Raises `Failure`."""
    line, *headers = head.removesuffix(b"\r\n\r\n").split(b"\r\n")
    if not (found := _LINE.fullmatch(line)):
        raise Failure("The sandbox's proxy takes only CONNECT, and requests for http:// addresses.")
    tunnel, method, authority, path, version = found.groups()
    url = parse_url(f"http://{(tunnel or authority).decode(errors='replace')}")
    if tunnel:
        return url, None
    kept = [header for header in headers if not header.lower().startswith(_FOR_THE_PROXY)]
    first = b" ".join([method, path if path.startswith(b"/") else b"/" + path, version])
    # The program's next request may be for another host, so it must come on a new connection.
    return url, b"\r\n".join([first, *kept, b"Connection: close", b"", b""])
