import asyncio
import os
import random
import shutil
import subprocess
import time
from dataclasses import replace

import pytest

from runner.kinds.traits import Kind
from runner.run import Failure, NeedsApproval
from runner.sandbox.reading.deleting import cannot_delete
from runner.tools.files import write_file
from runner.tools.shell import shell
from runner.workspace import copies, snapshot
from runner.workspace.copies import Copies
from runner.workspace.revert import revert
from tests.runner.runs import make_config, make_run
from tests.support.programs import require

DAY = 86_400
COMMIT = "git -c user.name=a -c user.email=a@test commit -qam"


@pytest.fixture
def config(tmp_path):
    config = make_config(tmp_path)
    (tmp_path / "app/a").write_text("one")
    return config


@pytest.fixture
def run(config):
    return make_run(config)


def sh(run, command):
    return subprocess.run(command, shell=True, cwd=run.workspace, check=True, capture_output=True).stdout


def finish(run):
    return snapshot.finish(run.spec, run.config.data_dir)


def fire(run, command):
    assert snapshot.take(run) is None
    sh(run, command)
    return finish(run)


def undo(run):
    return revert(run.files, run.spec.fire_id)


def state(folder):
    def of(path):
        return path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()

    return {path: (path.lstat().st_mode, of(path)) for path in folder.rglob("*")}


def stored(run):
    return {path: path.stat().st_ino for path in (run.config.data_dir / "snapshots/.copies").iterdir()}


async def test_a_repository_that_a_model_deletes_comes_back_by_default(run):
    require("bwrap")
    sh(run, f"git init -q; git add a; {COMMIT} first; mkdir -p src/empty; echo 1 > src/b; ln -s a link")
    before = state(run.workspace)
    await shell(run, "rm -rf ./* .git")
    listing, deleted, _ = finish(run)
    assert "deleted a\ndeleted link\ndeleted src/ (1 file)\n" in listing
    assert deleted > 3
    assert not undo(run).left
    assert state(run.workspace) == before
    assert sh(run, "git fsck && git log --format=%s") == b"first\n"


@pytest.mark.parametrize("seed", range(25))
def test_any_series_of_changes_is_taken_back(run, seed):
    chance = random.Random(seed)

    def commands(count):
        forms = [
            "mkdir -p {0}",
            "echo {2} > {0}",
            "rm -rf {0}",
            "mv {0} {1}",
            "ln -s {1} {0}",
            "chmod 750 {0}",
        ]
        names = ["a", "b", "c", "a/b", "b/a", "b/a/c", "c/'x y'", "b/$(printf '\\377')"]
        steps = (
            chance.choice(forms).format(*chance.sample(names, 2), chance.randrange(9)) for _ in range(count)
        )
        return "; ".join([*steps, "true"])

    sh(run, commands(20))
    before = state(run.workspace)
    fire(run, commands(8))
    fire(run, commands(8))  # the fire's next run
    done = undo(run)
    assert state(run.workspace) == before
    assert not done or (done.left, done.failed) == (0, 0)


def test_later_work_is_left_alone_and_named(run):
    sh(run, "echo 2 > b; echo 3 > c")
    fire(run, "rm a c; echo ruined > b; mkdir new; touch new/x new/y")
    sh(run, "echo mine | tee a b new/x new/z")
    done = undo(run)
    assert (done.restored, done.removed, done.left_names) == (1, 1, ("a", "b", "new/x"))
    assert sh(run, "cat a b c new/*") == b"mine\nmine\n3\nmine\nmine\n"
    sh(run, "mv b b.mine")
    assert (undo(run).restored, sh(run, "cat b")) == (1, b"2\n")


def test_a_repository_with_a_later_commit_is_left_whole(run):
    sh(run, f"git init -q; git add a; {COMMIT} first")
    assert "changed .git/ (" in fire(run, f"echo 2 > a; {COMMIT} second").listing
    sh(run, f"echo 3 > a; {COMMIT} third")
    assert undo(run).left_names == (".git", "a")
    assert sh(run, "git fsck && git log --format=%s") == b"third\nsecond\nfirst\n"


@pytest.mark.parametrize(
    ("command", "is_loss"),
    [("git gc -q", False), ("git branch -D old", True), ("rm -rf .git; git init -q", True)],
)
def test_gits_housekeeping_is_no_deletion(run, command, is_loss):
    sh(run, f"git init -q; git add a; {COMMIT} first; git branch old")
    assert bool(fire(run, command).deleted) is is_loss


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("command", "commits", "line"),
    [
        ("git reset -q --hard HEAD~2", 2, "2 commits of main"),
        (
            "git reset -q --hard HEAD~2; git reflog expire --expire=now --all; git gc -q --prune=now",
            2,
            "of main",
        ),
        (f"git checkout -q --orphan new; {COMMIT} all; git branch -M main", 2, "2 commits of main"),
        ("git branch -D side", 1, "1 commit of side"),
        (f"rm -rf .git; git init -q; git add a; {COMMIT} anew; git gc -q", 4, "of main"),
        (f"echo 4 > a; {COMMIT} fourth; git gc -q", 0, ""),
        (f"echo 4 > a; {COMMIT} third --amend", 0, ""),
        ("git branch -m other; git checkout -q side", 0, ""),
    ],
)
def test_history_that_is_destroyed_is_told_as_a_deletion_and_comes_back(run, packed, command, commits, line):
    sh(
        run,
        f"git init -qb main; git add a; {COMMIT} first; git checkout -qb side; echo s > a; {COMMIT} aside",
    )
    sh(run, f"git checkout -q main; echo 2 > a; {COMMIT} second; echo 3 > a; {COMMIT} third")
    history = sh(run, f"{'git gc -q;' * packed} git log --all --format=%H%d")
    done = fire(run, command)
    assert (done.dropped, f"{line} in .git/" in done.listing) == (commits, bool(commits))
    assert fire(run, "true").dropped == 0, "the fire's next run does not tell of it again"
    undo(run)
    assert sh(run, "git fsck >&2 && git log --all --format=%H%d") == history


async def test_what_someone_else_does_between_commands_is_not_the_runs(run):
    require("bwrap")
    sh(run, "touch b c d")
    await shell(run, "echo two > a; rm d")
    sh(run, "rm b; echo mine > c; echo mine > e")
    await write_file(run, "f", "new")
    sh(run, "echo mine > f")
    await shell(run, "touch a; rm e")
    listing, deleted, _ = finish(run)
    assert ("```\ndeleted d\ndeleted e\nchanged a\nadded   f\n```" in listing, deleted) == (True, 2)
    assert undo(run).left_names == ("f",)
    assert sh(run, "ls; cat a c e f") == b"a\nc\nd\ne\nf\nonemine\nmine\nmine\n"


async def test_nor_is_what_goes_during_a_command_that_cannot_delete(run, monkeypatch):
    require("bwrap")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    os.mkfifo(gate := run.workspace / "gate")
    command = asyncio.create_task(shell(run, "cat gate > b"))
    await asyncio.to_thread(sh, run, f"exec 3>{gate}; rm a")
    await command
    listing, deleted, _ = finish(run)
    assert ("```\nadded   b\n```" in listing, deleted) == (True, 0)


@pytest.mark.parametrize(
    "command",
    [
        "cat a; rm a",
        "until rm a; do true; done",
        "cat\r/../rm",
        "echo $(rm a)",
        'echo "`rm a`"',
        "cat <(rm a)",
        "PATH=. cat",
        "./cat",
        ">b rm a",
        "ls | xargs rm",
    ],
)
def test_a_command_that_may_delete_is_never_taken_for_one_that_cannot(command):
    assert not cannot_delete(command, {"PATH": "/bin"}, lambda _: False)
    assert not cannot_delete("cat a", {"PATH": "/bin"}, lambda _: True)


async def test_what_a_run_makes_and_clears_away_is_no_deletion_and_needs_no_room(run, monkeypatch):
    require("bwrap")
    monkeypatch.setattr(snapshot, "MAX_BYTES", 10)
    for command in ("seq 100 > build; echo two > a", "rm build; printf one > a"):
        await shell(run, command)
    assert (finish(run), len(stored(run))) == (("", 0, 0), 1)


def test_what_the_owner_does_between_two_runs_of_a_fire_is_not_the_fires(run):
    fire(run, "echo two > a")
    sh(run, "echo mine > b")
    assert "```\nchanged a\nadded   c\n```" in fire(run, "echo three > a; touch c").listing
    undo(run)
    assert sh(run, "cat *") == b"onemine\n"


def test_what_a_revert_replaces_is_set_aside(run):
    fire(run, "echo two > a; echo new > b")
    undo(run)
    aside = run.files.kept(run.spec.fire_id).glob(f"replaced-*{run.workspace}/*")
    assert sorted(path.read_text() for path in aside) == ["new\n", "two\n"]


def test_a_revert_follows_no_link_out(run, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    sh(run, "mkdir d; echo 1 > d/x")
    fire(run, "rm d/x")
    sh(run, f"rmdir d; ln -s {outside} d")
    assert (undo(run).failed, list(outside.iterdir())) == (1, [])


def test_a_change_that_keeps_the_size_and_the_time_is_seen(run):
    assert "changed a" in fire(run, "cp -p a ../t; printf two > a; touch -r ../t a").listing


def test_a_fire_that_changes_nothing_keeps_nothing_and_copies_nothing_again(config, run):
    sh(run, f"git init -q; git add a; {COMMIT} first")
    assert fire(run, "true") == ("", 0, 0)
    first = stored(run)
    again = make_run(config)
    assert fire(again, "touch a; git status; mkdir __pycache__; touch __pycache__/x") == ("", 0, 0)
    assert (stored(run), list(run.files.snapshots.iterdir()), undo(again)) == (first, [], None)


async def test_a_file_tool_needs_a_copy_of_its_file_alone(run, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_FILES", 1)
    await write_file(run, "a", "two")
    await write_file(run, "deep/er/b", "new")
    monkeypatch.undo()
    assert "changed a\nadded   deep/ (1 file)" in fire(run, "echo three > a").listing
    undo(run)
    assert sh(run, "ls; cat a") == b"a\none"


def test_write_paths_are_covered_and_the_bots_data_is_not(tmp_path):
    (nas := tmp_path / "app/nas").mkdir(parents=True)
    (nas / "photo").touch()
    (work := tmp_path / "work").mkdir()
    run = make_run(make_config(tmp_path, {"path": work, "write": [tmp_path]}))
    listing, deleted, _ = fire(run, f"rm {nas}/photo; touch {run.config.data_dir}/db")
    assert (f"```\ndeleted {nas}/photo\n```" in listing, deleted) == (True, 1)


@pytest.mark.parametrize("obstacle", ["too large", "no room"])
async def test_where_none_can_be_taken_writes_ask_first(run, tmp_path, monkeypatch, obstacle):
    require("bwrap")
    if obstacle == "too large":
        monkeypatch.setattr(snapshot, "MAX_BYTES", 0)
    else:
        monkeypatch.setattr(copies, "SPARE_BYTES", 2**60)
        monkeypatch.setattr(copies, "SPARE_SHARE", 1)
    for write in (shell(run, "rm a"), write_file(run, "a", "two")):
        with pytest.raises(NeedsApproval, match=f"could not be reverted: .*{obstacle}"):
            await write
    assert sh(run, "cat a") == b"one"
    await shell(replace(run, approved=True), "rm a")
    await shell(make_run(make_config(tmp_path, {"snapshot": False})), "touch b")
    assert sh(run, "ls") == b"b\n"


def test_packages_are_left_out_only_if_they_make_it_too_large(config, run, monkeypatch):
    sh(run, "mkdir node_modules; cd node_modules; touch 1 2 3 4")
    assert fire(run, "rm node_modules/1").deleted == 1
    monkeypatch.setattr(snapshot, "MAX_FILES", 3)
    assert "```\ndeleted a\n```" in fire(make_run(config), "rm -r a node_modules").listing


def test_a_script_gets_one_only_if_the_config_asks(config, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_FILES", 0)
    snapshot.before_start(make_run(config, kind=Kind.SCRIPT))
    asking = make_config(tmp_path, {"snapshot": True})
    snapshot.before_start(make_run(asking, kind=Kind.SCRIPT, rehearsal=True))
    with pytest.raises(Failure, match="too large for a snapshot"):
        snapshot.before_start(make_run(asking, kind=Kind.SCRIPT))


def test_it_is_kept_for_a_week_however_many_fires_follow(config, run):
    fire(run, "rm a")
    for number in range(15):
        fire(make_run(config), f"echo {number} > b")
    Copies(config.data_dir).sweep(time.time() + 6.9 * DAY)
    assert undo(run).restored == 1
    Copies(config.data_dir).sweep(time.time() + 7.1 * DAY)
    assert (undo(run), len(stored(run))) == (None, 1)
    Copies(config.data_dir).sweep(time.time() + 41 * DAY)
    assert not stored(run)


def test_copies_of_what_only_the_owner_changed_do_not_pile_up(config, run):
    for number in range(5):
        sh(run, f"echo {number} > a")
        fire(make_run(config), "true")
    assert len(stored(run)) == 1


def test_deleted_files_come_back_though_the_run_was_never_finished(run):
    snapshot.take(run)
    shutil.rmtree(run.workspace)
    assert (undo(run).restored, sh(run, "cat a")) == (1, b"one")


def test_a_long_list_is_cut_with_the_deletions_first(run):
    listing = fire(run, "rm a; touch $(seq 100)").listing
    assert "```\ndeleted a\nadded   1\n" in listing
    assert "and 81 more added\n```" in listing
