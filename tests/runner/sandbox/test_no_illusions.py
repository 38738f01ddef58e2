"""A command neither loses its output in the sandbox, nor takes the sandbox for the machine."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

from runner.kinds.script import run_script
from runner.kinds.traits import Kind
from runner.spec import Outcome
from runner.tools.shell import shell
from tests.runner.runs import make_config, make_run
from tests.support.programs import require


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    require("bwrap")
    (home := tmp_path / "home").mkdir()
    (home / "docs").mkdir()
    (home / "docs/diary").write_text("dear diary")
    monkeypatch.setenv("HOME", str(home))
    return home


@pytest.fixture
def script(tmp_path):
    def run(command, settings=None, **given):
        return run_script(make_run(make_config(tmp_path, settings), task=command, kind=Kind.SCRIPT, **given))

    return run


def outside(command):
    return subprocess.check_output(command, shell=True, text=True).strip()


@pytest.mark.parametrize(
    ("command", "place"),
    [
        ("mkdir -p ~/backups/monday && echo 1 > ~/backups/monday/db", "backups"),
        ("mkdir -p ~/backups && touch ~/backups/.env", "backups"),
        ("mkdir -p ~/docs && date >> $HOME/docs/log", "docs"),
        ("cd; date > stamp", "stamp"),
    ],
)
async def test_output_that_is_thrown_away_fails_and_the_advice_cures_it(script, home, command, place):
    ending = await script(command)
    assert (ending.outcome, ending.retryable) == (Outcome.ERROR, False)
    assert f'thrown away with the sandbox. To allow it, add write = ["{home / place}"]' in ending.reason
    if ending.reason.endswith("create that file"):
        (home / place).touch()
    elif ending.reason.endswith("create that folder"):
        (home / place).mkdir()
    assert (await script(command, {"write": [home / place]})).outcome is Outcome.OK


async def test_caches_dot_files_and_what_is_cleared_away_are_harmless(script, home):
    (app := home / "src/app").mkdir(parents=True)
    (home / "link").symlink_to(home / "docs")
    settings = {"path": app, "read": [home / "link", home / "docs/diary"]}
    command = (
        "mkdir -p ~/.cache/pip ~/go/pkg/mod ~/Downloads && touch ~/.cache/pip/a ~/go/pkg/mod/b ~/.lesshst "
        "/tmp/c made ~/brief && rm ~/brief"
    )
    assert (await script(command, settings)).outcome is Outcome.OK
    assert f"It wrote {home}/src/beside" in (await script("touch ../beside", settings)).reason


async def test_a_model_is_told_that_its_output_was_thrown_away(tmp_path):
    assert "thrown away" in await shell(make_run(make_config(tmp_path)), "echo 1 > ~/result")


@pytest.mark.parametrize(
    "command",
    [
        "df --output=source,size,target /",
        "PATH=/nowhere; /bin/df --output=source,size / /tmp",
        "df -h --output=target,size",
        "df --output=size / | cat - <(df --output=size /tmp)",
        "mountpoint . || true",
        "hostname; uname -n; nproc; grep MemTotal /proc/meminfo",
    ],
)
async def test_what_a_script_says_of_the_machine_is_true(script, tmp_path, command):
    ending = await script(command)
    truth = subprocess.check_output(["bash", "-c", command], text=True, cwd=tmp_path / "app")
    assert (ending.outcome, ending.report) == (Outcome.OK, f"```\n{truth}```")


async def test_a_failure_of_df_is_its_own(script):
    assert "exit 1: df: /no/such" in (await script("df /no/such")).reason


@pytest.mark.parametrize(
    "command",
    [
        "ps aux | wc -l",
        "pgrep nginx >/dev/null 2>&1 || echo down",
        f"ps -p {os.getpid() + 10_000} || echo down",
        "echo 'ps ax' > look; sh look; true",
        "ls -d /proc/[0-9]* | wc -l",
        "wc -l /proc/mounts",
        "python3 -c 'import shutil; print(shutil.disk_usage(\"/\"))'",
    ],
)
async def test_what_cannot_be_true_fails_and_says_why(script, command):
    require("ps")
    ending = await script(command)
    assert ending.outcome is Outcome.ERROR
    assert "from the sandbox. To allow it, add scripts_unconfined = true to workspace app" in ending.reason


async def test_a_script_may_ask_about_its_own_processes(script):
    require("ps")
    assert (await script("sleep 9 & ps -o pid= -p $! | wc -l; pkill -P $$")).report == "```\n1\n```"


async def test_the_machines_addresses_need_the_network(script):
    assert "edit nightly net=on" in (await script("hostname -I")).reason
    assert socket.gethostname() in (await script("hostname -I; hostname", net=True)).report


@pytest.mark.parametrize(
    "command",
    [
        "du -sh ~",
        'echo "size:" $(du -sh "$HOME/docs" 2>/dev/null)',
        "if [ -f ~/docs/diary ]; then echo there; fi",
        "rm -f ~/docs/*",
        "find /var -name core | wc -l",
        "timeout 5 ionice -c3 du -s /var | wc -l",
        'LOGS=/var/log; du -s "$LOGS" || echo 0',
        "for each in /usr ~/docs; do du -s ${each}/ | wc -l; done",
        "for file in ~/docs/*; do echo $file; done",
        "sh <<END\nls /var\nEND",
        "cat <<END | wc -l\nwords\nEND\nls /var || true",
    ],
)
async def test_a_folder_that_is_out_of_sight_is_not_taken_for_empty(script, command):
    assert (await script(command)).reason.startswith("The sandbox does not show /")


async def test_naming_a_path_is_not_looking_at_it(script, home):
    command = "echo 'du /var' /var; ls /usr /tmp >/dev/null; [ -f ~/.profile ] || [ a = / ] || du -s ~/docs"
    assert (await script(command, {"read": [home / "docs"]})).outcome is Outcome.OK


@pytest.mark.parametrize(
    "command",
    [
        "for disk in / /var; do df -h $disk; done",
        'for page in / /home /about; do echo "https://example.org$page"; done',
        "cat <<'END'\nfind /var too large? Tidy it.\nEND",
        "place=/var; place=$(pwd); ls $place",
    ],
)
async def test_a_word_that_only_looks_like_a_hidden_path_is_harmless(script, command):
    assert (await script(command)).outcome is Outcome.OK


async def test_a_model_gets_the_true_disks_but_learns_of_no_hidden_path(tmp_path):
    run = make_run(make_config(tmp_path))
    assert (await shell(run, "df --output=size /")).strip() == outside("df --output=size /")
    assert Path("/var/log").exists()
    for path in ("/var/log", "/var/none", "~/docs/diary", "~/docs/none"):
        assert "cannot see the machine's disks" in await shell(run, f"df {path}")
