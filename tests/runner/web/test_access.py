"""Pure decisions about strings: nothing here opens a socket or resolves a name."""

from ipaddress import ip_address, ip_network

import pytest
from yarl import URL

from runner.config import Fetch
from runner.run import Failure
from runner.spec import Data, RunOptions
from runner.tools.catalogue import holds_private
from runner.web.access import Access
from runner.web.addresses import is_public, own_networks, parse_url
from tests.runner.web.website import spec_of


def access(*args, allow=(), **kwargs):
    return Access.of(spec_of(*args, **kwargs), Fetch(allow_private=allow))


PRIVATE = """
    127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 192.0.0.192
    168.63.129.16 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff0e::1 ::127.0.0.1
    ::ffff:127.0.0.1 ::ffff:100.64.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_an_internal_address_is_not_public_however_it_is_spelled(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220::1", "64:ff9b::93.184.216.34"])
def test_an_ordinary_address_is_public(address):
    assert is_public(ip_address(address))


def test_this_machine_and_its_ipv6_neighbours_are_private_even_with_global_addresses():
    own = [ip_network("93.184.216.34"), ip_network("2606:2800:220::/64")]
    assert not is_public(ip_address("93.184.216.34"), own)
    assert not is_public(ip_address("2606:2800:220::99"), own)
    assert ip_network("127.0.0.1") in own_networks()


@pytest.mark.parametrize(
    "url",
    "file:///etc/passwd ftp://a.test/ shop.test http:// http://2130706433/ http://127.1/ http://0177.0.0.1/ "  # noqa: SIM905
    "http://127.0.0.1./ http://a.test:0/ http://a.test:99999/ http://[::1 http://a..test/ http://a%00b/".split(),
)
def test_what_is_no_plain_web_address_is_refused(url):
    with pytest.raises(Failure, match="not a web address"):
        parse_url(url)


def test_what_counts_as_holding_private_things():
    for options in (
        {"workspace": "app"},
        {"secrets": ("k",)},
        {"tools": ("+mail.read",)},
        {"tools": ("+mail",)},
    ):
        assert holds_private(RunOptions(**options))
    assert not holds_private(RunOptions(tools=("fetch", "+web_search")))


@pytest.mark.parametrize(
    ("task", "url", "asks"),
    [
        ("Read https://News.Example/a.", "https://news.example/b", False),
        ("Read news.example, then stop", "https://www.news.example/", False),
        ("See [this](https://a.example/x),[that](https://b.example)", "https://b.example/", False),
        ("Read bücher.example.", "https://bücher.example/", False),
        ("Read https://docs.rs.", "https://docs.rs/", False),
        ("Read news.example", "https://evil.news.example/", True),
        ("Read news.example", "https://news.example.evil.example/", True),
        ("Read news.example", "https://news.example@evil.example/", True),
        ("Read https://a.example/?next=evil.example", "https://evil.example/", True),
        ("Read README.md and setup.py", "https://readme.md/", True),
        ("Read src/app.example", "https://app.example/", True),
        ("Mail ann.example@mail.example", "https://mail.example/", True),
        ("Mail ann.example@mail.example", "https://ann.example/", True),
    ],
)
def test_a_private_job_asks_for_hosts_that_its_task_does_not_name(task, url, asks):
    assert access(task, workspace="app").must_ask(URL(url)) is asks


def test_hosts_name_more_and_data_names_nothing():
    url = URL("https://api.news.example/")
    assert not access().must_ask(url)
    for host in ("*", "*.news.example", "API.news.example", "https://api.news.example/v1"):
        assert not access(workspace="app", hosts=(host,)).must_ask(url)
    assert access(workspace="app", data=(Data("diff", str(url)),)).must_ask(url)


@pytest.mark.parametrize(
    ("job", "allowed"),
    [
        ({}, False),
        ({"hosts": ("*",)}, False),
        ({"hosts": ("nas.lan",)}, True),
        ({"hosts": ("nas.lan",), "operator": False}, False),
        ({"task": "Read http://nas.lan:8080/status"}, True),
        ({"task": "Read 192.168.1.5:8080"}, True),
        ({"task": "Read http://nas.lan/"}, False),
        ({"url": "http://nas.lan:8080/"}, True),
        ({"url": "http://nas.lan:9090/"}, False),
        ({"data": (Data("diff", "http://nas.lan:8080/"),)}, False),
        ({"allow": ("nas.lan",), "operator": False}, True),
        ({"allow": ("192.168.1.0/24",)}, True),
        ({"allow": ("192.168.2.0/24", "nas.lan:22")}, False),
    ],
)
def test_a_private_address_needs_the_config_or_an_operator(job, allowed):
    assert access(**job).may_connect("nas.lan", 8080, ip_address("192.168.1.5")) is allowed


def test_a_name_never_leads_to_a_link_local_address():
    address = ip_address("169.254.1.1")
    assert not access("Read shop.example").may_connect("shop.example", 80, address)
    assert access("Read http://169.254.1.1/").may_connect("169.254.1.1", 80, address)
