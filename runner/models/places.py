"""Whether a request stays on this machine or a private network, as far as names show."""

from ipaddress import ip_address
from urllib.parse import urlsplit

# Names that only a private network resolves.
_NEARBY = (".localhost", ".local", ".lan", ".home", ".internal", ".home.arpa", ".localdomain", ".ts.net")


def is_nearby(url: str) -> bool:
    try:
        host = (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return False
    try:
        return not ip_address(host).is_global
    except ValueError:
        return bool(host) and ("." not in host or host.endswith(_NEARBY))


def is_cloud_model(name: str) -> bool:
    """Ollama passes a request for one of these on."""
    return name.casefold().endswith((":cloud", "-cloud"))
