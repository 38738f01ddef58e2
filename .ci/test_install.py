"""Installs the last commit as a stranger would: outside the checkout, and not as root."""

import json
import os
import pwd
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path
from urllib.request import urlopen

import pytest

import dev
from bot.demo.stage import FIRST_JOB
from bot.demo.user import UserClient
from tests.support.bot_process import free_port
from tests.support.homeserver import new_account
from tests.support.programs import require
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(1200)

PACKAGES = ("bot", "commands", "scheduler", "runner")
# How this machine reaches its package indexes and the model hub.
PASSED_ON = (
    "PIP_",
    "UV_",
    "HF_HUB_",
    "HF_ENDPOINT",
    "SSL_",
    "REQUESTS_CA_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
)


class Stranger:
    def __init__(self, home):
        self.home = home
        self.account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self.environment = {
            name: value for name, value in os.environ.items() if name.upper().startswith(PASSED_ON)
        }
        self.environment |= {"HOME": str(home), "PATH": f"{home}/.local/bin:{os.defpath}", "LANG": "C.UTF-8"}

    def start(self, *command, **options):
        if os.geteuid() == 0:
            options |= {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []}
        return subprocess.Popen(command, cwd=self.home, env=self.environment, text=True, **options)

    def run(self, *command, input="", check=True):
        process = self.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        output, _ = process.communicate(input)
        assert process.returncode == 0 or not check, output
        return output


@pytest.fixture(scope="module")
def stranger():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        stranger, uv = Stranger(home), shutil.copy(dev.private_uv(), home)
        for command in (
            ["git", "clone", "--quiet", "--no-hardlinks", dev.ROOT, home / "source"],
            [uv, "build", "--quiet", "--out-dir", home / "dist", home / "source"],
            ["chown", "-R", str(stranger.account.pw_uid), home],
        ):
            subprocess.run(command, check=True)
        yield stranger


def python(stranger, version):
    """One of our own, since the machine's may be in a home that a stranger cannot enter."""
    prefix = stranger.home / f"python-{version}"
    if not prefix.exists():
        create = [
            require("micromamba"),
            "create",
            "--quiet",
            "--yes",
            "--prefix",
            prefix,
            "-c",
            "conda-forge",
        ]
        subprocess.run([*create, f"python={version}"], check=True)
    return prefix / "bin" / "python"


def test_the_wheel_holds_every_file_of_the_packages(stranger):
    [wheel] = stranger.home.glob("dist/*.whl")
    committed = stranger.run("git", "-C", "source", "ls-files", *PACKAGES).splitlines()
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if name.startswith(PACKAGES)} == set(committed)


@pytest.mark.parametrize(
    ("tool", "version", "source", "extra"),
    [
        ("uv", "3.11", "wheel", ""),
        ("uv", "3.13", "git", "[demo]"),
        ("pipx", "3.13", "wheel", ""),
        ("pipx", "3.11", "git", "[demo]"),
    ],
)
@pytest.mark.timeout(1200)  # the demo downloads and converts its model
async def test_an_installation_works(
    stranger, homeserver, real_model, tmp_path, tool, version, source, extra
):
    home = stranger.home
    for earlier in (".local", ".config"):
        shutil.rmtree(home / earlier, ignore_errors=True)
    interpreter = python(stranger, version)
    url = next(home.glob("dist/*.whl")).as_uri() if source == "wheel" else f"git+{(home / 'source').as_uri()}"
    installer = ["./uv", "tool"] + (["run", "--python", interpreter, "pipx"] if tool == "pipx" else [])
    stranger.run(*installer, "install", "--python", interpreter, f"nightbell{extra} @ {url}")
    assert stranger.run("nightbell", "--version").startswith("nightbell ")

    bot, owner = await new_account(homeserver, "bot"), await new_account(homeserver, "owner")
    async with UserClient(owner.url, owner.user, owner.password, tmp_path):
        pass  # leaves the owner with a device for which the greeting can be encrypted
    options = ["--homeserver", homeserver.url, "--listen", f"127.0.0.1:{free_port()}"]
    answers = "\n".join([bot.user, owner.user, bot.password, real_model.url, ""])
    assert "Greeted" in stranger.run("nightbell", "init", *options, input=answers)
    assert "⛔" not in stranger.run("nightbell", "doctor")

    def say(text):
        return json.loads(stranger.run("nightbell", "say", "--json", text, check=False))

    with stranger.start("nightbell", "serve") as serving:
        try:
            await until(lambda: "jobs" in say("list"))
            say("script sum in 1s: echo $((6 * 7))")
            run = await until(lambda: next(iter(say("runs status=ok")["runs"]), None))
            assert "42" in say(f"report {run['id']}")["report"]
            assert "42" in urlopen(run["url"]).read().decode()
            assert say("recipes").get("error") is None
        finally:
            serving.terminate()
    assert serving.returncode == 0
    if extra:
        assert re.search("14 March|March 14", stranger.run("nightbell", "demo", input=FIRST_JOB))
