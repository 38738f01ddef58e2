import asyncio
import itertools
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from runner.kinds.traits import Kind
from runner.run import Failure, NeedsApproval
from runner.sandbox import bubblewrap, check, limits, repositories, run_command
from runner.tools.files import read_file, write_file
from runner.tools.shell import shell
from tests.runner.runs import Sleepers, make_config, make_run
from tests.support.programs import bubblewrap_without, require
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    require("bwrap")
    home = tmp_path / "home"
    home.mkdir()
    (home / "diary").write_text("dear diary")
    monkeypatch.setenv("HOME", str(home))
    return home


@pytest.fixture
def config(tmp_path):
    return make_config(tmp_path, secrets={"TOKEN": "token-value", "OTHER": "other-value"})


@pytest.fixture
def app(config):
    return config.workspaces["app"].path


async def sh(config, command, *, typed=False, **given):
    return await run_command(make_run(config, **given), command, typed_by_operator=typed)


def git(folder, *arguments):
    return subprocess.check_output([require("git"), "-C", folder, *arguments], text=True).strip()


def test_check_finds_nothing_wrong_with_a_working_sandbox():
    assert check() is None


async def test_only_the_workspace_is_writable(config, app, tmp_path, home):
    assert (await sh(config, "echo 1 > made; echo 2 > /tmp/x; echo 3 > ~/.xrc; echo 4 > ../beside")).ok
    assert (app / "made").read_text() == "1\n"
    assert not (home / ".xrc").exists()
    assert not (tmp_path / "beside").exists()
    done = await sh(
        config, "for p in / /usr /etc /dev /proc/sys/kernel/hostname; do test -w $p && echo $p; done"
    )
    assert done.stdout == ""


async def test_a_command_has_no_capabilities_and_sees_no_other_process(config):
    done = await sh(config, "grep CapEff /proc/self/status; echo /proc/[0-9]*")
    assert done.stdout == "CapEff:\t0000000000000000\n/proc/1 /proc/2\n"


async def test_the_home_folder_is_out_of_sight_and_the_failure_says_how_to_allow_it(config, home, tmp_path):
    done = await sh(config, "cat ~/diary")
    assert not done.ok
    assert f'add read = ["{home}/diary"] to workspace app' in done.hint
    assert (await sh(make_config(tmp_path, {"read": [home]}), "cat ~/diary")).stdout == "dear diary"


async def test_the_config_can_add_a_folder_to_write(tmp_path):
    (nas := tmp_path / "nas").mkdir()
    done = await sh(make_config(tmp_path, {"read": [nas]}), f"touch {nas}/backup")
    assert f'add write = ["{nas}"]' in done.hint
    assert (await sh(make_config(tmp_path, {"write": [nas]}), f"touch {nas}/backup")).ok
    assert (nas / "backup").exists()


async def test_a_folder_named_by_a_link_is_found_under_that_name(tmp_path, home):
    (link := tmp_path / "link").symlink_to(home)
    assert (await sh(make_config(tmp_path, {"read": [link]}), f"cat {link}/diary")).stdout == "dear diary"


async def test_the_bots_files_are_out_of_sight_inside_the_workspace(tmp_path):
    config = make_config(tmp_path, {"path": tmp_path})
    config.data_dir.mkdir()
    (config.data_dir / "db").write_text("private")
    (settings := tmp_path / "etc/bot/bot.toml").parent.mkdir(parents=True)
    settings.write_text("private")
    attempts = (
        "cat data/db etc/bot/bot.toml home/diary; echo > data/db; rm etc/bot/bot.toml; ln etc/bot/bot.toml l"
    )
    done = await sh(config, f"{attempts}; mv etc/bot etc/b; mv etc e; mv data d; ls", hidden=[settings])
    assert done.stdout.split() == ["app", "data", "etc", "home"]
    assert settings.read_text() == (config.data_dir / "db").read_text() == "private"


async def test_a_private_workspace_shows_nothing_else_of_the_data_folder(config):
    await sh(config, "touch theirs", workspace=None, job_id="other")
    done = await sh(config, "touch mine; cd ../..; find . -type f", workspace=None)
    assert done.stdout == "./workspaces/j1/mine\n"


async def test_the_bots_own_code_is_read_only(tmp_path, monkeypatch):
    config = make_config(tmp_path)
    (venv := tmp_path / "app/.venv").mkdir()
    monkeypatch.setattr(sys, "prefix", str(venv))
    await sh(config, "touch .venv/start.pth; mv .venv old")
    assert list(venv.iterdir()) == []


@pytest.mark.parametrize("place", [".", "nested/repository"])
async def test_git_can_commit_but_its_hooks_and_config_stay(config, app, place):
    (repository := app / place).mkdir(parents=True, exist_ok=True)
    git(repository, "init", "-q")
    shutil.rmtree(repository / ".git/hooks", ignore_errors=True)
    before = (repository / ".git/config").read_text()
    commit = "git -c user.name=n -c user.email=n@example.org commit -q --allow-empty -m one"
    attempts = "echo x > .git/hooks/pre-commit; echo x >> .git/config; mv .git old; echo .. > .git/commondir"
    done = await sh(config, f"cd {place}; {commit}; {attempts}; false")
    assert "hooks and config are read-only" in done.hint
    assert git(repository, "log", "--format=%s") == "one"
    assert (repository / ".git/config").read_text() == before
    assert not (repository / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize("kind", [Kind.AGENT, Kind.SCRIPT])
async def test_git_has_an_identity_that_yields_to_the_repositorys_own(config, app, home, kind):
    (home / ".gitconfig").write_text("[user]\nname = At Home\nemail = home@example.org\n")
    git(app, "init", "-q")

    async def committed_by():
        command = "git commit -q --allow-empty -m one && ! test -e ~/.gitconfig"
        done = await sh(config, command, kind=kind, typed=kind is Kind.SCRIPT)
        assert done.ok, done.problem
        return set(git(app, "log", "-1", "--format=%an <%ae>%n%cn <%ce>").splitlines())

    assert await committed_by() == {"Nightbell <nightbell@localhost>"}
    git(app, "config", "user.name", "Kim")
    git(app, "config", "user.email", "kim@example.org")
    assert await committed_by() == {"Kim <kim@example.org>"}


async def test_a_link_planted_as_git_hooks_shows_nothing(config, app, home):
    await sh(
        config, f"mkdir -p a/.git b; touch a/.git/config; ln -s {home} a/.git/hooks; ln -s {home} b/.git"
    )
    assert (await sh(config, f"cat a/.git/hooks/diary b/.git/diary {home}/diary")).stdout == ""


async def test_too_many_repositories_are_refused(config, app, monkeypatch):
    monkeypatch.setattr(repositories, "MAX_REPOSITORIES", 1)
    for name in "ab":
        (app / name / ".git").mkdir(parents=True)
    with pytest.raises(Failure, match="over 1 git repositories"):
        await sh(config, "true")


async def test_a_rehearsal_cannot_write_even_where_scripts_are_unconfined(tmp_path):
    config = make_config(tmp_path, {"scripts_unconfined": True})
    done = await sh(config, "touch made", typed=True, rehearsal=True)
    assert done.hint == "A rehearsal cannot write"
    assert not (tmp_path / "app/made").exists()


async def test_only_what_an_operator_typed_runs_unconfined(tmp_path, monkeypatch):
    monkeypatch.setenv("MATRIX_PASSWORD", "pw")
    config = make_config(tmp_path, {"scripts_unconfined": True})
    assert (await sh(config, "cat ~/diary; echo $MATRIX_PASSWORD", typed=True)).stdout == "dear diary\n"
    assert not (await sh(config, "cat ~/diary")).ok
    assert not (await run_command(make_run(config), "cat ~/diary", typed_by_operator=True, confined=True)).ok


async def test_the_environment_holds_only_what_is_named(tmp_path, monkeypatch):
    for name in ("MATRIX_PASSWORD", "MODEL_KEY", "RESTIC_REPOSITORY"):
        monkeypatch.setenv(name, f"{name.lower()}-value")
    config = make_config(
        tmp_path,
        {"env": ["RESTIC_REPOSITORY", "MODEL_KEY"]},
        secrets={"TOKEN": "token-value", "OTHER": "other-value"},
        models={"local": {"base_url": "http://127.0.0.1:1/v1", "api_key_env": "MODEL_KEY"}},
    )
    done = await sh(
        config, r"(env; tr '\0' '\n' < /proc/1/environ) | grep -e -value | sort -u", secrets=("TOKEN",)
    )
    assert done.stdout.split() == ["RESTIC_REPOSITORY=restic_repository-value", "TOKEN=token-value"]


async def test_a_missing_variable_or_secret_says_how_to_allow_it(config, monkeypatch):
    monkeypatch.setenv("RESTIC_REPOSITORY", "/mnt")
    assert 'add env = ["RESTIC_REPOSITORY"]' in (await sh(config, "test $RESTIC_REPOSITORY")).hint
    assert "edit nightly secrets=TOKEN,OTHER" in (await sh(config, "test $OTHER", secrets=("TOKEN",))).hint


async def test_a_program_outside_the_system_says_how_to_allow_it(config, home, monkeypatch):
    (home / "bin").mkdir()
    (home / "bin/mytool").touch(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin:/usr/bin:/bin")
    assert f'add read = ["{home}/bin"]' in (await sh(config, "mytool")).hint


@pytest.mark.parametrize(
    "command", ["false", "cat /no/such/file", "ls /usr/nope", "cat ~/nope", "echo 1/2; false"]
)
async def test_an_ordinary_failure_gets_no_hint(config, command):
    done = await sh(config, command)
    assert (done.ok, done.hint) == (False, "")


async def test_there_is_no_network_without_net_on(config):
    async with await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1", 0) as server:
        connect = f"echo > /dev/tcp/127.0.0.1/{server.sockets[0].getsockname()[1]}"
        assert "edit nightly net=on" in (await sh(config, connect)).problem
        assert (await sh(config, connect, net=True)).ok


async def test_a_rehearsed_script_has_no_network_but_an_agents_cmd_keeps_it(config):
    async with await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1", 0) as server:
        connect = f"echo > /dev/tcp/127.0.0.1/{server.sockets[0].getsockname()[1]}"
        rehearsal = {"typed": True, "net": True, "rehearsal": True}
        assert "for real: run nightly" in (await sh(config, connect, kind=Kind.SCRIPT, **rehearsal)).problem
        assert (await sh(config, connect, kind=Kind.AGENT, **rehearsal)).ok


async def test_endless_output_is_stopped(config):
    done = await sh(config, "yes")
    assert (done.ok, len(done.stdout)) == (False, limits.MAX_OUTPUT_BYTES)
    assert "printed more than 16 MB" in done.problem


async def test_too_many_processes_are_stopped(tmp_path):
    sleepers = Sleepers()
    config = make_config(tmp_path, sandbox={"max_processes": 8})
    done = await sh(config, f"for n in $(seq 12); do {sleepers.command} & done; wait")
    assert "over 8 processes" in done.problem
    await until(lambda: not sleepers.count())


async def test_too_much_memory_is_stopped(tmp_path):
    config = make_config(tmp_path, sandbox={"max_memory_mb": 64})
    done = await sh(config, "dd if=/dev/zero bs=100M count=1 | sleep 100")
    assert "over 64 MB of memory" in done.problem
    assert "No space left" in (await sh(config, "head -c 20M /dev/zero > /tmp/large")).problem


async def test_colours_and_bad_bytes_become_plain_text(config):
    assert (await sh(config, r"printf '\e[31mred\e[0m \xff\0'")).stdout == "red \ufffd"


@pytest.mark.parametrize("command", ["echo \0", "#" * 200_000])
async def test_a_command_that_cannot_be_passed_on_is_refused(config, command):
    with pytest.raises(Failure, match="a command is at most"):
        await sh(config, command)


async def test_without_bubblewrap_a_models_command_needs_approval(config, tmp_path, monkeypatch):
    monkeypatch.setattr(bubblewrap, "program", lambda: None)
    assert "not installed" in check()
    with pytest.raises(NeedsApproval, match=r"^echo hi$"):
        await sh(config, "echo hi")
    assert (await sh(config, "true", approved=True)).ok
    assert (await sh(config, "true", typed=True)).ok
    assert (await sh(make_config(tmp_path, sandbox={"kind": "container"}), "true")).ok
    with pytest.raises(Failure, match="rehearsal"):
        await sh(config, "true", typed=True, rehearsal=True)


async def test_a_broken_bubblewrap_runs_nothing_and_says_why(config, app, tmp_path, monkeypatch):
    broken = Path(tmp_path / "bwrap")
    broken.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    broken.chmod(0o755)
    monkeypatch.setattr(bubblewrap, "program", lambda: str(broken))
    with pytest.raises(Failure, match=r"cannot start \(bwrap: setting up uid map"):
        await sh(config, "touch made", typed=True)
    assert not (app / "made").exists()


async def test_a_bubblewrap_that_cannot_limit_sizes_still_confines(config, home, tmp_path, monkeypatch):
    monkeypatch.setattr(bubblewrap, "program", partial(str, bubblewrap_without("--size", tmp_path)))
    assert check() is None
    assert (await sh(config, f"touch made /tmp/made && ! test -e {home}/diary")).exit_code == 0


async def test_the_shell_tool_gives_the_exit_code_and_asks_in_strict_mode(config, app):
    assert await shell(make_run(config), "echo out; echo err >&2; exit 3") == "[exit 3]\nout\nerr\n"
    with pytest.raises(NeedsApproval, match=r"^touch made$"):
        await shell(make_run(config, mode="strict"), "touch made")
    assert not (app / "made").exists()
    assert await shell(make_run(config, mode="strict", approved=True), "touch made") == "(no output)"
    assert (app / "made").exists()


@pytest.mark.parametrize("layout", ["plain", "linked skill", "not made yet"])
async def test_a_job_cannot_rewrite_the_skills_in_its_workspace(tmp_path, layout):
    config = make_config(tmp_path, agent={"skills_dir": tmp_path / "app/ai/skills"})
    skill = config.agent.skills_dir / "review"
    if layout != "not made yet":
        kept = tmp_path / "app/elsewhere" if layout == "linked skill" else skill
        kept.mkdir(parents=True)
        (kept / "SKILL.md").write_text("Review.")
        if kept != skill:
            skill.parent.mkdir(parents=True)
            skill.symlink_to(kept)
    for command in (
        "mkdir -p ai/skills/new",
        "echo x > ai/skills/review/SKILL.md",
        "mv ai/skills ai/old",
        "mv ai old",
        "mv ai/skills/review old",
    ):
        assert not (await sh(config, command)).ok, command
    for path in ("ai/skills/review/SKILL.md", "ai/skills/new/SKILL.md"):
        with pytest.raises(Failure, match="read-only"):
            await write_file(make_run(config), path, "x")
    assert [path.read_text() for path in skill.parent.glob("*/*")] == ["Review."] * (layout != "not made yet")
    assert (await sh(config, "echo x > ai/notes")).ok


async def test_a_model_that_is_given_the_home_folder_gets_no_keys_unless_they_are_named(tmp_path, home):
    (home / ".ssh").mkdir()
    for name in (".ssh/id", ".netrc"):
        (home / name).write_text("key")
    whole, command = make_config(tmp_path, {"read": [home]}), "cat ~/diary ~/.ssh/id ~/.netrc"
    assert (await sh(whole, command)).stdout == "dear diary"
    with pytest.raises(Failure, match="outside the workspace"):
        await read_file(make_run(whole), f"{home}/.ssh/id")
    assert (await sh(whole, command, typed=True, kind=Kind.SCRIPT)).stdout == "dear diarykeykey"
    named = make_config(tmp_path, {"read": [home, home / ".ssh"]})
    assert (await sh(named, command)).stdout == "dear diarykey"


@pytest.mark.parametrize("own", [True, False])
async def test_a_model_is_stopped_before_it_fills_the_disk_but_not_for_anothers_files(
    config, app, monkeypatch, own
):
    looks = itertools.count()

    def free(_):
        """A disk with 10 MB left, which the command's file takes, or else someone's."""
        taken = sum(file.stat().st_size for file in app.iterdir()) if own else 9e6 * bool(next(looks))
        return 1e7 - taken

    monkeypatch.setattr("runner.sandbox.limits._free", free)
    done = await sh(config, "head -c 9000000 /dev/zero > big; sleep 60" if own else "sleep 0.5")
    assert ("about to fill" in done.hint, done.ok) == (own, not own)
