"""What Temporal and the network get to see, and whose orders a worker takes."""

import json
import secrets
import ssl
import subprocess
from dataclasses import fields, replace

import pytest

from runner.kinds.traits import Kind
from runner.learnt import Learnt
from runner.spec import NO_MODEL, Continuation, Data, Memory, Outcome, Pin, Plan
from runner.temporal import Unusable
from runner.temporal.cipher import Cipher
from runner.temporal.config import TemporalConfig
from runner.temporal.connection import Connection
from runner.temporal.messages import Order, Unreadable, pack, unpack
from tests.runner.runs import make_spec
from tests.support.programs import require
from tests.support.temporal import doorkeeper, relay
from tests.support.waiting import until

KEY = secrets.token_hex(32)


def test_a_payload_opens_only_with_its_key_and_in_its_place():
    cipher, other = (Cipher(TemporalConfig(payload_key=key)) for key in (KEY, secrets.token_hex(32)))
    sealed = cipher.seal("run1", b"task")
    assert cipher.open("run1", sealed) == b"task"
    for opener, place, data in [(other, "run1", sealed), (cipher, "run2", sealed), (cipher, "run1", b"")]:
        with pytest.raises(Unreadable, match="payload keys"):
            opener.open(place, data)


def test_an_order_keeps_odd_text_and_is_refused_with_an_option_of_another_version():
    order = Order(make_spec("half a pair \ud83d\nand a line"), 2, 30)
    assert unpack(pack(order, b"\n\n")) == (order, b"\n\n")
    newer = json.loads(pack(order))
    newer["message"]["spec"]["options"]["read_only"] = True
    with pytest.raises(Unreadable, match="different versions"):
        unpack(json.dumps(newer).encode())


def test_every_field_of_a_spec_reaches_the_worker():
    texts = ("workspace", "model", "cmd", "check", "url", "select", "json", "contains", "lacks", "seen")
    spec = make_spec(
        **{name: name for name in texts},
        **{name: (name,) for name in ("tools", "skill", "hosts", "secrets", "reminders", "ignore")},
        **dict.fromkeys(
            ("timeout", "idle", "steps", "budget", "above", "below", "priority", "allowance", "ran"), 7
        ),
        **dict.fromkeys(("net", "private", "has_command", "rehearsal", "stock", "render"), True),
        header="header",
        lessons="lessons",
        stays_near=True,
        cost_allowance=0.5,
        payload="digest",
        calendar=("work",),
        mail=("inbox",),
        doubted=("14:35",),
        takes_mail=False,
        always=("call",),
        learnt=Learnt(),
        kind=Kind.WATCH,
        mode="strict",
        memory=False,
        operator=False,
        pin=Pin("route", "address", "model", "resolved", "label", listed=False),
        continuation=Continuation("follow_up", "Why?", "fire"),
        data=(Data("label", "text"),),
        plan=Plan(guided=True, sources=("source",)),
    )
    spec = replace(spec, memory=Memory("notes", ("recent",)))
    for part in (spec, spec.options):
        assert [each.name for each in fields(part) if getattr(part, each.name) == each.default] == []
    assert unpack(pack(Order(spec, 0, 30)))[0].spec == spec


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"payload_key": None}, "openssl rand -hex 32"),
        ({"payload_key": "secret"}, "64 hex digits"),
        ({"tls_cert_file": "client.pem"}, "both tls_cert_file and tls_key_file"),
        ({"tls_ca_file": "/nowhere/ca.pem"}, "cannot read /nowhere/ca.pem"),
        ({"tls_ca_file": "ca.pem", "tls": False}, "tls = false"),
    ],
)
async def test_unsafe_or_incomplete_settings_are_refused(keys, advice):
    with pytest.raises(Unusable, match=advice):
        await Connection.open(TemporalConfig(**{"payload_key": KEY} | keys))


@pytest.mark.slow
async def test_temporal_holds_no_text_and_another_key_gets_nothing_run(pool, connect, machine, app):
    require("bwrap")
    await pool.add(**machine)
    stranger = await connect(pool, payload_key=KEY)
    refused = await stranger.run(make_spec("touch began", workspace="app"))
    assert refused.outcome is Outcome.OUTAGE and "different payload keys" in refused.reason
    assert await stranger.trouble(NO_MODEL, None) == refused.reason
    assert not (app / "began").exists()

    word = secrets.token_hex(8)
    spec = make_spec(f"echo {word}", job_name=word)
    assert (await (await connect(pool)).run(spec)).summary == word
    stored = b"".join(path.read_bytes() for path in pool.server.database.parent.glob("temporal.db*"))
    assert spec.run_id.encode() in stored and word.encode() not in stored


def certificate(folder, name, *options):
    pem, key = folder / f"{name}.pem", folder / f"{name}.key"
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        f"/CN={name}",
        "-out",
        pem,
        "-keyout",
        key,
    ]
    subprocess.run([require("openssl"), *request, *options], check=True, capture_output=True)
    return pem, key


@pytest.mark.slow
async def test_tls_checks_the_server_and_shows_our_certificate(pool, connect, machine, tmp_path):
    require("bwrap")
    ca, ca_key = certificate(tmp_path, "ca")
    signed = ["-CA", ca, "-CAkey", ca_key, "-addext", "basicConstraints=CA:false"]
    pem, key = certificate(tmp_path, "client", *signed)
    front = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=ca)
    front.load_cert_chain(*certificate(tmp_path, "server", *signed, "-addext", "subjectAltName=IP:127.0.0.1"))
    front.set_alpn_protocols(["h2"])
    front.verify_mode = ssl.CERT_REQUIRED
    async with relay(pool.server.port, front) as way:
        address = f"127.0.0.1:{way.port}"
        mutual = {"address": address, "tls_ca_file": ca, "tls_cert_file": pem, "tls_key_file": key}
        await pool.add(temporal=mutual, **machine)
        assert (await (await connect(pool, **mutual)).run(make_spec("echo private"))).summary == "private"
        assert "certificate" in await (await connect(pool, address=address, tls=True)).trouble(NO_MODEL, None)
        assert await (await connect(pool, address=address, tls_ca_file=ca)).trouble(NO_MODEL, None)


@pytest.mark.slow
async def test_an_api_key_is_sent_and_in_the_clear_only_on_request(pool, connect):
    async with relay(pool.server.port) as way:
        keys = {"address": f"127.0.0.1:{way.port}", "api_key": "key-of-the-team", "patience_seconds": 1}
        await (await connect(pool, **keys)).trouble(NO_MODEL, None)
        await until(lambda: way.greetings)
        assert all(each.startswith(b"\x16\x03") for each in way.greetings)  # a TLS handshake
    plain = await Connection.open(TemporalConfig(**pool.server.table(api_key="key-of-the-team", tls=False)))
    assert (plain.client.api_key, await plain.trouble()) == ("key-of-the-team", None)


@pytest.mark.parametrize(("ending", "status"), [("", 16), ("\n", 7)])  # unauthenticated, permission denied
async def test_the_server_gets_the_api_key_and_its_refusal_is_named(ending, status, tmp_path, monkeypatch):
    ca, ca_key = certificate(tmp_path, "ca")
    signed = ["-CA", ca, "-CAkey", ca_key, "-addext", "basicConstraints=CA:false"]
    front = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    front.load_cert_chain(*certificate(tmp_path, "server", *signed, "-addext", "subjectAltName=IP:127.0.0.1"))
    front.set_alpn_protocols(["h2"])
    monkeypatch.setenv("TEAM_KEY", f"key-of-the-team{ending}")
    async with doorkeeper(status, front) as door:
        config = TemporalConfig(address=door.address, payload_key=KEY, api_key_env="TEAM_KEY", tls_ca_file=ca)
        trouble = await (await Connection.open(config)).trouble()
    assert {headers.get("authorization") for headers in door.heard} == {"Bearer key-of-the-team"}
    assert "refuses our API key" in trouble


@pytest.mark.slow
async def test_a_mistake_about_tls_is_not_taken_for_a_server_that_is_away(pool, connect, tmp_path):
    assert "does not speak TLS" in await (await connect(pool, tls=True)).trouble(NO_MODEL, None)
    pem, _ = certificate(tmp_path, "client")
    swapped = await connect(pool, tls_cert_file=pem, tls_key_file=pem)
    assert "Check the tls keys" in await swapped.trouble(NO_MODEL, None)
