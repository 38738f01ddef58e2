"""What counts as a web address, and which IP addresses are public. Nothing here touches the network."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from yarl import URL

from runner.run import Failure

MAX_URL_CHARS = 8_000

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Clouds serve their own machines from these, and some Python versions call them global.
_CLOUD_INTERNAL = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16"))


def parse_url(text: str) -> URL:
    if len(text) > MAX_URL_CHARS:
        raise Failure(f"The URL is longer than {MAX_URL_CHARS:,} characters.")
    with suppress(ValueError):
        url = URL(text.strip())
        if url.scheme in ("http", "https") and url.raw_host and url.port and _is_host(url.raw_host):
            return url
    raise Failure(f"{text[:200]!r} is not a web address. Write one like https://example.org/page")


def same_address(one: str, other: str, *, query: bool = True) -> bool:
    """Whatever the scheme, a leading www. or a closing slash."""

    def bare(text: str) -> tuple[str, str, str]:
        parts = urlsplit(text.strip() if "://" in text else f"//{text.strip()}")
        return parts.netloc.lower().removeprefix("www."), parts.path.rstrip("/"), parts.query * query

    try:
        return bare(one) == bare(other)
    except ValueError:
        return False


def _is_host(host: str) -> bool:
    # aiohttp connects to a host of this shape without asking the resolver, so it must be one we can judge.
    if ":" in host or host.replace(".", "").isdigit():
        return literal(host) is not None
    return all(
        len(label) < 64 and label.replace("-", "a").replace("_", "a").isalnum()
        for label in host.removesuffix(".").split(".")
    )


def literal(host: str) -> Address | None:
    """The address that `host` spells out, or None for a name."""
    try:
        return ip_address(host)
    except ValueError:
        return None


def unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def is_public(address: Address, own: Iterable[Network] = ()) -> bool:
    address = unwrapped(address)
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    internal = any(address in network for network in (*_CLOUD_INTERNAL, *own))
    return address.is_global and not address.is_multicast and not internal


def own_networks() -> tuple[Network, ...]:
    """This machine's addresses, which may be global. In IPv6 so are those of its whole home network."""
    import psutil

    prefix = {socket.AF_INET: 32, socket.AF_INET6: 64}
    return tuple(
        ip_network((link.address.partition("%")[0], prefix[link.family]), strict=False)
        for links in psutil.net_if_addrs().values()
        for link in links
        if link.family in prefix
    )
