import asyncio
import io
import os
import random
import tarfile

import pytest

from bot import lock
from bot.app import running
from bot.backup.archive import MARK
from bot.backup.restore import restore
from bot.backup.take import take_backup
from bot.config.schema import Config
from bot.problem import Problem
from commands.core.reply import Caller
from runner.workspace.paths import write_durably
from scheduler.settings import LOCAL_USER
from scheduler.store.database import DATABASE_FILE, Store
from scheduler.upkeep.disk import RESERVE_FILE


@pytest.fixture
def config_for(tmp_path, unused_tcp_port):
    http = {"listen": f"127.0.0.1:{unused_tcp_port}"}
    return lambda name: Config(data_dir=tmp_path / name, timezone="UTC", http=http)


@pytest.fixture
async def stored(config_for):
    folder = config_for("old").data_dir
    await (await Store.open(folder)).close()
    write_durably(folder / "reports/job/run.md", random.Random(1).randbytes(50_000))
    return folder


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "backup.tar.gz"


async def say(bot, text):
    return (await bot.core.say(text, Caller(user=LOCAL_USER))).data


def contents(folder):
    return {path.name for path in folder.iterdir()} - {lock.LOCK_FILE}


def craft(archive, *entries):
    with tarfile.open(archive, "w:gz") as tar:
        for name, kind, content in ((MARK, tarfile.REGTYPE, b""), *entries):
            entry = tarfile.TarInfo(name)
            entry.type = kind
            if isinstance(content, bytes):
                entry.size = len(content)
                tar.addfile(entry, io.BytesIO(content))
            else:
                entry.linkname = content
                tar.addfile(entry)


async def test_a_small_backup_does_not_read_as_empty(bot_process, archive):
    await (await Store.open(bot_process.data_dir)).close()
    assert "(0.1 MB)" in (await bot_process.cli("backup", archive)).stdout


async def test_a_backup_taken_amid_changes_comes_back_paused(config_for, archive):
    old, new = config_for("old"), config_for("new")
    async with running(old) as bot:
        await say(bot, "script held daily 08:00: true")
        await say(bot, "pause held")
        await say(bot, "script kept daily 08:00: true")
        taking = asyncio.create_task(asyncio.to_thread(take_backup, old.data_dir, archive))
        while not taking.done():
            await say(bot, f"edit kept note={random.random()}")
        assert await taking == []
    await restore(new, archive)
    async with running(new) as bot:
        assert [job["state"] for job in (await say(bot, "list"))["jobs"]] == ["paused", "paused"]
        await say(bot, "resume all")
        states = {job["name"]: job["state"] for job in (await say(bot, "list"))["jobs"]}
    assert states == {"held": "paused", "kept": "active"}


async def test_a_restore_names_the_one_shots_that_wait(world, bot_process, archive):
    world.clock.offset = 1_000_000_000
    await world.say("script pay-rent in 1h: true")
    take_backup(world.settings.runner.data_dir, archive)
    assert "leaves them: pay-rent." in (await bot_process.cli("restore", archive)).stdout


async def revoke_after_a_backup(config, archive):
    """Returns the secret that the job then has."""
    async with running(config) as bot:
        for name in ("hook", "clock"):
            await say(bot, f"script {name} on webhook: true")
        await bot.actions["token"]('["new", "leaked", null]')
        await asyncio.to_thread(take_backup, config.data_dir, archive)
        await bot.actions["token"]('["revoke", "leaked", null]')
        await bot.actions["token"]('["new", "fresh", null]')
        for command in (
            "script late on webhook: true",
            "revoke late",
            "revoke hook",
            "edit clock daily 08:00",
        ):
            await say(bot, command)
        return (await say(bot, "rekey hook"))["webhook"]["secret"]


async def access(config):
    store = await Store.open(config.data_dir)
    try:
        db = store.read
        jobs = await db.jobs.listed()
        return (
            [token.name for token in (await db.tokens.all()).values()],
            {job.name: await db.webhook_secrets.get(job.id) for job in jobs},
            [job.name for job in jobs if await db.revoked_links.latest([job.id])],
        )
    finally:
        await store.close()


async def test_what_was_revoked_since_stays_so_if_the_old_folder_was_moved_aside(
    config_for, archive, tmp_path
):
    config = config_for("data")
    secret = await revoke_after_a_backup(config, archive)
    aside = config.data_dir.rename(tmp_path / "data.old")
    async with running(config_for("another bot")):
        pass
    assert (await restore(config, archive)).access_from == aside
    assert await access(config) == (["fresh"], {"clock": "", "hook": secret}, ["hook"])


@pytest.mark.parametrize("old", ["gone", "damaged", "older than the backup"])
async def test_a_restore_that_cannot_know_what_was_revoked_says_so(config_for, bot_process, archive, old):
    config = config_for(bot_process.data_dir)
    await revoke_after_a_backup(config, archive)
    database = config.data_dir.rename(f"{config.data_dir}.old") / DATABASE_FILE
    if old == "gone":
        database.unlink()
    elif old == "damaged":
        database.write_bytes(b"no database" * 1000)
    else:
        os.utime(database, (1, 1))
    assert "revoked since the backup works again" in (await bot_process.cli("restore", archive)).stdout
    assert (await access(config))[0] == ["leaked"]


def test_snapshots_are_left_out(stored, archive):
    for name in ("snapshots/.copies/a", "workers/gpu-1/snapshots/.copies/b", "workspaces/job/snapshots/c"):
        write_durably(stored / name, b"x")
    take_backup(stored, archive)
    with tarfile.open(archive) as packed:
        assert [name for name in packed.getnames() if "snapshots/" in name] == ["workspaces/job/snapshots/c"]


async def test_every_file_comes_back_private_and_links_stay_links(stored, config_for, archive, tmp_path):
    workspace = stored / "workspaces/job"
    names = ["journals/job/fire.jsonl", "matrix/identity.json", "workspaces/job/größe", "workspaces/job/tool"]
    for name in [*names, "processes/job.jsonl"]:
        write_durably(stored / name, name.encode())
    (workspace / "tool").chmod(0o4755)
    (workspace / "outside").symlink_to(tmp_path)
    os.mkfifo(workspace / "pipe")
    take_backup(stored, archive)
    new = config_for("new")
    await restore(new, archive)
    assert [(new.data_dir / name).read_text() for name in names] == names
    assert contents(new.data_dir) == {DATABASE_FILE, "journals", "matrix", "reports", "workspaces"}
    assert (new.data_dir / "workspaces/job/outside").readlink() == tmp_path
    paths = (archive, new.data_dir, new.data_dir / names[1], new.data_dir / names[3])
    assert [path.stat().st_mode & 0o7777 for path in paths] == [0o600, 0o700, 0o600, 0o700]


def test_a_link_that_cannot_be_restored_is_named(stored, archive, tmp_path):
    (stored / "journals").symlink_to(tmp_path)
    assert take_backup(stored, archive) == ["journals"]


def test_the_disks_reserve_does_not_pad_a_backup(stored, archive):
    (stored / RESERVE_FILE).write_bytes(b"filler")
    take_backup(stored, archive)
    with tarfile.open(archive) as tar:
        assert RESERVE_FILE not in tar.getnames()


def test_only_an_earlier_backup_is_replaced(stored, archive):
    archive.write_text("my notes")
    with pytest.raises(Problem, match="not an earlier backup"):
        take_backup(stored, archive)
    assert archive.read_text() == "my notes"
    archive.unlink()
    take_backup(stored, archive)
    first = archive.stat().st_size
    (stored / "reports/job/run.md").unlink()
    take_backup(stored, archive)
    assert archive.stat().st_size < first


def test_a_damaged_database_does_not_replace_a_good_backup(stored, archive):
    take_backup(stored, archive)
    good = archive.read_bytes()
    with (stored / DATABASE_FILE).open("r+b") as database:
        database.seek(8192)
        database.write(b"\xff" * 8192)
    with pytest.raises(Problem, match="No backup was written"):
        take_backup(stored, archive)
    assert archive.read_bytes() == good
    assert contents(archive.parent) == {"old", archive.name}


def test_a_backup_needs_data_and_a_place_outside_it(stored, tmp_path, archive):
    for folder, file, cause in (
        (tmp_path / "none", archive, "Nothing is stored"),
        (stored, stored / "backup", "inside the data folder"),
        (stored, tmp_path / "no/such/folder", "No such file"),
    ):
        with pytest.raises(Problem, match=cause):
            take_backup(folder, file)


async def test_restore_refuses_a_running_bot_and_a_folder_with_data(stored, config_for, archive):
    take_backup(stored, archive)
    with lock.hold(config_for("new").data_dir), pytest.raises(lock.AlreadyRunning):
        await restore(config_for("new"), archive)
    with pytest.raises(Problem, match="not empty"):
        await restore(config_for("old"), archive)
    assert contents(stored) == {DATABASE_FILE, "reports"}


async def test_any_cut_or_flipped_byte_is_refused_and_leaves_nothing(stored, config_for, archive):
    take_backup(stored, archive)
    whole, new = archive.read_bytes(), config_for("new")
    places = [0, 40, len(whole) - 6, len(whole) - 1, *random.Random(2).sample(range(40, len(whole)), 20)]
    for place in places:
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]):
            archive.write_bytes(damaged)
            with pytest.raises(Problem):
                await restore(new, archive)
            assert contents(new.data_dir) == set()


FOLDERS = [("workspaces", tarfile.DIRTYPE, ""), ("workspaces/job", tarfile.DIRTYPE, "")]


@pytest.mark.parametrize(
    "entries",
    [
        [("../../outside/new", tarfile.REGTYPE, b"x")],
        [("{outside}/new", tarfile.REGTYPE, b"x")],
        [("..", tarfile.DIRTYPE, "")],
        [
            *FOLDERS,
            ("workspaces/job/a", tarfile.SYMTYPE, "{outside}"),
            ("workspaces/job/a/new", tarfile.REGTYPE, b"x"),
        ],
        [
            *FOLDERS,
            ("workspaces/job/a", tarfile.SYMTYPE, "{outside}/new"),
            ("workspaces/job/a", tarfile.REGTYPE, b"x"),
        ],
        [FOLDERS[0], ("workspaces/job", tarfile.SYMTYPE, "{outside}")],
        [(f"{DATABASE_FILE}-wal", tarfile.SYMTYPE, "{outside}/new")],
        [("a", tarfile.LNKTYPE, DATABASE_FILE)],
        [("a", tarfile.FIFOTYPE, "")],
        [(lock.LOCK_FILE, tarfile.REGTYPE, b"")],
        [(".restoring", tarfile.REGTYPE, b"")],
    ],
)
async def test_an_archive_that_no_backup_would_be_writes_nothing(
    stored, config_for, archive, tmp_path, entries
):
    outside, new = tmp_path / "outside", config_for("new")
    outside.mkdir()
    placed = [
        [part.format(outside=outside) if isinstance(part, str) else part for part in each] for each in entries
    ]
    craft(archive, (DATABASE_FILE, tarfile.REGTYPE, (stored / DATABASE_FILE).read_bytes()), *placed)
    with pytest.raises(Problem):
        await restore(new, archive)
    assert contents(new.data_dir) == contents(outside) == set()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda database: b"not a database" * 100, "Its database is damaged"),
        (lambda database: database[:60] + (999).to_bytes(4) + database[64:], "newer Nightbell"),
        (lambda database: b"", "no database"),
    ],
)
async def test_an_unusable_database_is_refused(stored, config_for, archive, change, cause):
    craft(archive, (DATABASE_FILE, tarfile.REGTYPE, change((stored / DATABASE_FILE).read_bytes())))
    with pytest.raises(Problem, match=cause):
        await restore(config_for("new"), archive)
    assert contents(config_for("new").data_dir) == set()


def test_a_first_backup_makes_its_folder(stored, tmp_path):
    take_backup(stored, tmp_path / "backups" / "first.tar.gz")
    assert (tmp_path / "backups").stat().st_mode & 0o777 == 0o700
    assert (tmp_path / "backups" / "first.tar.gz").is_file()
