"""`net=HOSTS`, with real programs in the real sandbox."""

import asyncio
import ensurepip
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commands.grammar import OPTIONS
from runner.kinds.traits import Kind
from runner.proxy import gateway
from runner.proxy.requests import read_request
from runner.run import Failure
from runner.sandbox import run_command
from runner.sandbox.command import Needs
from scheduler.model.refusal import Refusal
from tests.runner.runs import make_run
from tests.support.github import pull
from tests.support.programs import require

FILES = "files.example.org"


async def test_curl_works_over_both_schemes_with_and_without_the_proxy(lab):
    (lab.root / "large").write_bytes(b"x" * 5_000_000)
    for how in ("", "--noproxy '*'"):
        for scheme in ("http", "https"):
            curl = f"curl -fsS {how} {scheme}://{FILES}"
            done = await lab.sh(f"{curl}/hello; {curl}/large | {curl} --data-binary @-", FILES)
            assert (done.ok, done.output) == (True, "hello\n5000000 bytes")


async def test_git_clones_over_https(lab, tmp_path):
    commands = (
        "git init -q source && cd source && echo 42 >answer && git add . && "
        "git -c user.name=a -c user.email=a@example.org commit -qm First && "
        f"git clone -q --bare . {lab.root}/app.git && git -C {lab.root}/app.git update-server-info"
    )
    require("git")
    subprocess.run(commands, shell=True, cwd=tmp_path, check=True)
    done = await lab.sh(f"git clone -q https://{FILES}/app.git && cat app/answer", FILES)
    assert done.output == "42\n"


async def test_gh_works_in_the_bundled_recipe_as_it_comes(lab, world):
    require("gh")
    lab.github.pulls = [pull(1, "Add tax", "ada")]
    await world.restart(runner=lab.config.model_copy(update={"models": world.settings.runner.models}))
    await world.say("recipe morning-pr-review repo=acme/app")
    options = (await world.job("morning-pr-review")).options
    done = await lab.sh(options.cmd, *options.net, secrets=options.secrets)
    assert (options.net, done.ok, done.stderr) == (("api.github.com",), True, "")
    assert "review is 1:\n- #1 Add tax" in done.stdout


@pytest.mark.slow
async def test_pip_installs_from_an_index(lab):
    wheel = "tiny-1.0-py3-none-any.whl"
    with zipfile.ZipFile(lab.root / wheel, "w") as archive:
        archive.writestr("tiny.py", "ANSWER = 42\n")
        archive.writestr("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        archive.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("tiny-1.0.dist-info/RECORD", "")
    (lab.root / "links.html").write_text(f'<a href="{wheel}">{wheel}</a>')
    places = (Path(ensurepip.__file__).with_name("_bundled"), Path("/usr/share/python-wheels"))
    pip = next(found for place in places for found in place.glob("pip-*.whl"))
    install = f"install -q --no-index --find-links https://{FILES}/links.html --target lib tiny"
    done = await run_command(
        make_run(lab.config, net=(FILES,)),
        f"{Path(sys.executable).resolve()} {pip}/pip {install} && cat lib/tiny.py",
        typed_by_operator=True,
        needs=Needs(read=[Path(sys.base_prefix)]),
    )
    assert done.stdout == "ANSWER = 42\n", done.output


@pytest.mark.parametrize(
    "command",
    [
        "curl -s https://other.example.org/hello",
        "curl -s http://other.example.org/hello",
        f"curl -sL 'https://{FILES}/?to=https://other.example.org/hello'",
        f"curl -s http://{FILES}/hello http://other.example.org/hello",
        "curl -sS --noproxy '*' https://other.example.org/hello",
    ],
)
async def test_a_refused_host_is_named_with_its_edit_and_is_not_even_looked_up(lab, command):
    done = await lab.sh(command, FILES)
    assert not done.ok
    assert done.problem.endswith(
        f"may not reach other.example.org. To allow it: edit nightly net={FILES},other.example.org"
    )
    assert not any("other" in each for each in lab.looked_up + lab.asked)
    assert (await lab.sh(command, FILES, "other.example.org")).ok


@pytest.mark.parametrize("curl", ["curl -s", "curl -sS --noproxy '*'"])
async def test_a_command_that_goes_on_without_a_host_has_failed(lab, curl):
    done = await lab.sh(f"{curl} https://other.example.org | wc -l", FILES)
    assert (done.ok, done.exit_code, done.stdout) == (False, 0, "0\n")
    assert done.problem.endswith(f"edit nightly net={FILES},other.example.org")


async def test_a_port_opens_that_port_alone(lab):
    for host in (FILES, "localhost", "127.0.0.1"):
        allowed = f"{host}:{lab.plain}"
        assert (await lab.sh(f"curl -sS http://{allowed}/hello", allowed)).output == "hello\n"
        done = await lab.sh(f"curl -sSk https://{host}:{lab.secure}/hello", allowed)
        assert done.problem.endswith(f"net={allowed},{host}:{lab.secure}")
        assert (await lab.sh(f"curl -sS http://{allowed}/hello", host)).output == "hello\n"


async def test_a_wildcard_covers_its_names_and_a_star_nothing_private(lab):
    assert (await lab.sh(f"curl -s https://{FILES}/hello", "*.example.org")).output == "hello\n"
    lab.asked.clear()
    done = await lab.sh(f"curl -s https://{FILES}/hello", "*")
    assert (done.ok, lab.asked) == (False, [])
    assert (
        f"{FILES} is on this machine or a private network. An operator can allow it with net=" in done.problem
    )


async def test_a_host_that_is_down_never_passes_for_up(lab):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        for command in (f": >/dev/tcp/{FILES}/{port} && echo up", f"curl -s http://{FILES}:{port}"):
            done = await lab.sh(command, f"{FILES}:{port}")
            assert not done.ok
            assert f"Cannot connect to {FILES}:{port}" in done.problem


@pytest.mark.parametrize("address", ["192.0.2.7", "2001:db8::7"])
async def test_an_address_works_without_the_proxy_and_last_words_arrive(lab, monkeypatch, address):
    heard, wanted = asyncio.Queue(), []

    async def listen(reader, writer):
        await heard.put(await reader.read())
        writer.close()

    async def connect_here(url, _):
        wanted.append((url.host, url.port))
        return await asyncio.open_connection(*server.sockets[0].getsockname())

    monkeypatch.setattr(gateway, "connect", connect_here)
    async with await asyncio.start_server(listen, "127.0.0.1") as server:
        host = f"[{address}]" if ":" in address else address
        done = await lab.sh(f"echo bye >/dev/tcp/{address}/2003", f"{host}:2003")
        assert done.ok, done.problem
        assert (await heard.get(), wanted) == (b"bye\n", [(address, 2003)])


async def test_a_rehearsed_script_reaches_nothing(lab):
    done = await lab.sh(f"curl -s https://{FILES}/hello", FILES, kind=Kind.SCRIPT, rehearsal=True)
    assert (done.ok, lab.asked) == (False, [])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("ON", True),
        ("no", False),
        ("Git.Example.org:22, *.a.org", ("git.example.org:22", "*.a.org")),
        ("nas,", ("nas",)),
    ],
)
def test_the_option_is_read_and_written_back(text, value):
    option = OPTIONS["net"]
    assert option.read(text) == value == option.read(option.type.write(value))


@pytest.mark.parametrize("text", ["of", "https://a.org", "a.org:99999", "a.org:x", "on,a.org", "a..org", ","])
def test_what_is_no_host_is_refused(text):
    with pytest.raises(Refusal):
        OPTIONS["net"].read(text)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([b"CONNECT ", b"GET http://", b""]), st.text("a.:[]1@/%\\é\0 ", max_size=12))
def test_any_request_is_a_place_or_a_failure(start, target):
    try:
        url, _ = read_request(start + target.encode() + b" HTTP/1.1\r\n\r\n")
    except Failure:
        return
    assert url.raw_host and url.port
