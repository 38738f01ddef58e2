"""A command neither loses its output in the sandbox, nor takes the sandbox for the machine."""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

import hypothesis
import pytest
from hypothesis import strategies as st

from runner.kinds.script import run_script
from runner.kinds.traits import Kind
from runner.sandbox.reading.steps import Reading
from runner.sandbox.reading.uses import uses, uses_in_code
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
        ("mkdir -p ~/.backups && cp /etc/passwd ~/.backups/", ".backups"),
        (
            'to="$HOME/.local/share/notes"; mkdir -p $to/$(date +%F); date > $to/$(date +%F)/a',
            ".local/share/notes",
        ),
        ("to=${XDG_DATA_HOME:-~/.local/share}/keep; mkdir -p $to; date > $to/a", ".local/share/keep"),
        ("mkdir -p ~/.config/backups; date > ~/.config/backups/a", ".config/backups"),
        ("date >> ~/.nightly.log", ".nightly.log"),
    ],
)
async def test_output_that_is_thrown_away_fails_and_the_advice_cures_it(script, home, command, place):
    ending = await script(command)
    assert (ending.outcome, ending.retryable) == (Outcome.ERROR, False)
    assert f'thrown away with the sandbox. To allow it, add write = ["{home / place}"]' in ending.reason
    (home / place).parent.mkdir(parents=True, exist_ok=True)
    if ending.reason.endswith("create that file"):
        (home / place).touch()
    elif ending.reason.endswith("create that folder"):
        (home / place).mkdir()
    assert (await script(command, {"write": [home / place]})).outcome is Outcome.OK


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("keep.sh", "mkdir ~/.saved; cp keep.sh ~/.saved", "sh keep.sh"),
        ("keep.py", "from pathlib import Path\n(Path.home() / '.saved').write_text('1')", "python3 keep.py"),
    ],
)
async def test_output_is_known_by_the_script_that_names_it(script, tmp_path, home, name, text, command):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / name).write_text(text)
    assert f"It wrote {home}/.saved" in (await script(command)).reason


async def test_output_in_shared_memory_fails_and_the_advice_cures_it(script):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        command = f"mkdir -p {folder} && date > {folder}/stamp"
        assert (
            f'thrown away with the sandbox. To allow it, add write = ["{folder}"]'
            in (await script(command)).reason
        )
        assert (await script(command, {"write": [folder]})).outcome is Outcome.OK
        assert Path(folder, "stamp").exists()


@pytest.mark.parametrize(
    "command",
    [
        "mkdir ~/.ssh; echo key > ~/.ssh/id; echo machine a > ~/.netrc; cat ~/.ssh/id",
        "git config --global user.name a",
        # As a program does, which alone knows the names of its files.
        "d=$(printf '\\56'); mkdir -p ~/${d}tool ~/${d}local/share/tool; touch ~/${d}tool/a ~/${d}local/share/tool/b",
        "date > /dev/shm/t; cat /dev/shm/t; rm /dev/shm/t; touch /dev/shm/job.lock",
        "date > /tmp/t; ls /tmp; wc -l /tmp/t",
        "cd /tmp; sh -c 'date > t'; ls",
        "rm -f /tmp/nightbell-none-*; t=$(mktemp -d); ls $t",
    ],
)
async def test_what_programs_keep_for_themselves_and_passing_files_are_harmless(script, command):
    ending = await script(command)
    assert (ending.outcome, ending.reason) == (Outcome.OK, "")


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
        "sleep 1 & pgrep nginx || echo down",
        "sleep 1 & pgrep -f nginx || echo down",
        "sleep 1 & ps aux | grep nginx || echo down",
        "sleep 0; pgrep sleep || echo down",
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


@pytest.mark.parametrize(
    "command",
    [
        "sleep 9 & until pgrep -x sleep >/dev/null; do :; done; echo 1",
        "nohup sleep 9 >/dev/null 2>&1 & until pkill '^sleep$'; do :; done; echo 1",
        "tail -f /dev/null & until pidof tail >/dev/null; do :; done; pgrep -fc '^tail -f'",
        "sleep 9 & ps ax | grep -q '[s]leep 9' && echo 1",
        "cat /dev/null & wait; pgrep cat || echo 1",
        "true & wait $!; ps -p $! >/dev/null || echo 1",
    ],
)
async def test_a_script_may_ask_for_its_own_child_by_name_and_after_its_end(script, command):
    require("ps")
    ending = await script(command)
    assert (ending.reason, ending.report) == ("", "```\n1\n```")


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
        "cat /var/log/*.log | wc -l",
        "grep -rs x /var/log",
        "grep -c -m 1 x /var/log/none/../* 2>/dev/null; true",
        'echo "Errors: $(grep -rs "x y" "/var/log" | wc -l)"',
        "wc -l < ~/docs/diary || echo 0",
        "cd /var/log; ls | wc -l",
        "cd; du -s docs 2>&1 | cut -f1",
        "sh -c 'cat ~/docs/diary' | wc -l",
        "sometool ~/docs 2>/dev/null | wc -l",
        "python3 -c 'import glob; print(len(glob.glob(\"/var/log/*\")))'",
        "ssh -V; ls /var/log | wc -l",
        "ls /tmp",
        "date; du -sh /tmp/* | sort -h",
        "find /tmp -mtime +7 -delete",
        "ls /dev/shm | wc -l",
        "cp /etc/passwd /var/log/; echo done",
        "cat $(echo ~/docs/diary) | wc -l",
        "sh <<END\nls /var\nEND",
        "cat <<END | wc -l\nwords\nEND\nls /var || true",
    ],
)
async def test_a_folder_that_is_out_of_sight_is_not_taken_for_empty(script, command):
    assert (await script(command)).reason.startswith("The sandbox does not show /")


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("count", "#!/bin/sh\nLOGS=/var/log\ngrep -rs x $LOGS | wc -l", "./count"),
        ("count.py", "import os\nLOGS = '/var/log'\nprint(len(list(os.walk(LOGS))))", "python3 count.py"),
    ],
)
async def test_nor_is_it_by_a_script_in_the_workspace_and_the_advice_cures_it(
    script, tmp_path, name, text, command
):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / name).write_text(text)
    (tmp_path / "app" / name).chmod(0o755)
    assert 'add read = ["/var/log"]' in (await script(command)).reason
    assert (await script(command, {"read": ["/var/log"]})).outcome is Outcome.OK


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("cat ~/docs/diary", 'read = ["{home}/docs/diary"]'),
        ("cp ~/docs/diary /usr/x", 'read = ["{home}/docs/diary"]'),
        ("tar czf /usr/x.tgz ~/docs", 'read = ["{home}/docs"]'),
        ("touch /usr/x; cat $(echo ~/docs/diary)", 'read = ["{home}/docs/diary"]'),
        ("cat $(echo ~/docs/diary) # on a read-only file system", 'read = ["{home}/docs/diary"]'),
        ("cp /usr/bin/env {shown}/", 'write = ["{shown}"]'),
        ("cd {shown}; mkdir new; echo done", 'write = ["{shown}"]'),
        ("date > /var/log/stamp", 'write = ["/var/log"]'),
        ("rm ~/docs/diary", 'write = ["{home}/docs/diary"]'),
        ("ls {shown} > /usr/x", "Only the workspace is writable"),
    ],
)
async def test_the_advice_is_to_read_what_it_read_and_to_write_what_it_wrote(script, home, command, advice):
    (shown := home / "shown").mkdir()
    ending = await script(command.format(shown=shown), {"read": [shown]})
    assert advice.format(home=home, shown=shown) in ending.reason


async def test_a_model_is_told_what_it_cannot_see_and_not_whether_it_is_there(tmp_path):
    run = make_run(make_config(tmp_path))
    for path in ("/var/log", "/var/none", "/tmp"):
        assert f"[exit 0. The sandbox does not show {path}." in await shell(run, f"grep -rs x {path} | wc -l")


@hypothesis.given(
    st.lists(
        st.sampled_from(
            [*"'\"`()$\\<>&|;#*[]{}~=/ \n", "cd ", "sh -c ", "<<E", "\nE\n", "a", "for a in ", "ps"]
        )
    )
)
def test_any_text_can_be_read(pieces):
    reading = Reading("".join(pieces), Path("/"), {"PATH": "/bin"}, lambda _: False)
    found = [*uses_in_code(reading), *(use for step in reading.steps for use in uses(step))]
    assert all(use.path.is_absolute() for use in found)


async def test_naming_a_path_is_not_looking_at_it(script, home):
    command = "echo 'du /var' /var; ls /usr >/dev/null; [ -f ~/.profile ] || [ a = / ] || du -s ~/docs"
    assert (await script(command, {"read": [home / "docs"]})).outcome is Outcome.OK


@pytest.mark.parametrize(
    "command",
    [
        "for disk in / /var; do df -h $disk; done",
        'for page in / /home /about; do echo "https://example.org$page"; done',
        "cat <<'END'\nfind /var too large? Tidy it.\nEND",
        "echo a | grep /var/log; echo a/b | cut -d / -f1 | tr / _ | awk -F / '{print}' | sed /var/d",
        "# ls /var/log\necho $((4 / 2)) '$(ls /var)' \\; ls",
        "[ -f /var/none/none ] || ls ~/none 2>/dev/null || true",
        "case $PWD in /*) echo whole;; /var/*|/srv/*) echo served;; esac",
        'd=""; read d <<< .; ls "$d"/ ~/"$(echo)"none 2>/dev/null; true',
        "ln -s /var/log logs",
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
