"""A data folder and a backup that the first release wrote open whole, in the real bot with real runs."""

import json
import sqlite3
import tarfile
import time
from contextlib import asynccontextmanager, closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from bot.app import running
from bot.backup.restore import restore
from bot.backup.take import take_backup
from bot.config.schema import Config
from commands.core.reply import Caller
from scheduler.engine.clock import Clock
from scheduler.model.job_records import Pause, Switch
from scheduler.model.message import Delivery, Purpose
from scheduler.model.reasons import Why
from scheduler.settings import LOCAL_USER
from scheduler.store.database import DATABASE_FILE, Store
from scheduler.store.schema import COPIES_FOLDER, StoreError, migrate
from tests.support.api import deliver, send
from tests.support.bot_process import free_port
from tests.support.scripted_model import ScriptedModel

FILES = Path(__file__).with_name("format_1")
KNOWN = json.loads((FILES / "known.json").read_text(encoding="utf-8"))
IDS = {job["name"]: job["id"] for job in KNOWN["shown"]["list"]["jobs"]}


class MinuteLater(Clock):
    def __init__(self):
        self._began = time.monotonic()

    def now(self):
        return KNOWN["at"] + 60 + time.monotonic() - self._began


class Upgraded:
    def __init__(self, bot, config, model):
        self.bot, self.config, self.model = bot, config, model

    async def say(self, text):
        reply = await self.bot.core.say(text, Caller(user=LOCAL_USER, reads_data=True))
        assert not reply.refused, reply.text
        return json.loads(json.dumps(reply.data))

    async def ended(self, run_id):
        run = await self.bot.scheduler.until_ended(run_id, 120)
        assert run.status == "ok", run.reason
        return run

    async def run(self, text):
        return await self.ended((await self.say(text))["run"]["id"])

    def here(self, url):
        return self.config.http.url + urlsplit(url).path


def unpack(folder):
    with tarfile.open(FILES / "data.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "data"


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone(), list(connection.iterdump())


@asynccontextmanager
async def upgraded(folder, source):
    (folder / "app").mkdir()
    async with ScriptedModel() as model:
        config = Config(
            data_dir=folder / "data",
            timezone="UTC",
            http={"listen": f"127.0.0.1:{free_port()}"},
            models={"local": model.route(), "other": model.route()},
            workspaces={"app": folder / "app"},
            limits={"probe_interval": "10m"},
        )
        if source == "backup":
            await restore(config, FILES / "backup.tar.gz")
        else:
            unpack(folder)
        async with running(config, MinuteLater()) as bot:
            yield Upgraded(bot, config, model)


def as_released(now, then):
    """`now`, less the fields that were added since. A link is signed anew each time that it is shown."""
    if isinstance(then, dict):
        return {key: then[key] if key == "url" else as_released(now[key], then[key]) for key in then}
    if isinstance(then, list):
        return [as_released(*pair) for pair in zip(now, then, strict=True)]
    # In days, an interval now keeps its time of day. One that was stored counts hours, as it did.
    return now.replace("every 720h", "every 30d") if isinstance(now, str) else now


async def test_commands_show_what_they_showed(tmp_path):
    async with upgraded(tmp_path, "folder") as new:
        for text, then in KNOWN["shown"].items():
            assert as_released(await new.say(text), then) == then, text
        assert list((await new.say("status"))["status"]["outages"]) == ["other"]


@pytest.mark.parametrize("source", ["folder", "backup"])
async def test_tokens_links_secrets_and_what_jobs_kept_go_on_working(tmp_path, source):
    async with upgraded(tmp_path, source) as new:
        await new.say("resume all")
        for token, sees in (("admin", set(IDS)), ("app", {"brief"})):
            bearer = {"Authorization": f"Bearer {KNOWN['tokens'][token]}"}
            answer = await send("GET", new.here("/api/jobs"), headers=bearer)
            assert {job["name"] for job in answer["jobs"]} == sees
        assert "The ferry leaves at 14:35." in (await send("GET", new.here(KNOWN["link"]))).text
        assert (await send("GET", new.here(KNOWN["revoked_link"]))).status == 404

        hook = KNOWN["hook"] | {"url": new.here(KNOWN["hook"]["url"])}
        assert (await deliver(hook, {"n": 1}, delivery="first"))["outcome"] == "duplicate"
        assert (await new.ended((await deliver(hook, {"n": 2}))["run"])).summary == '{"n": 2}'

        assert (await new.run("run weather")).silent
        assert await new.say("memory brief") == KNOWN["shown"]["memory brief"]
        assert await new.bot.scheduler.store.read.private_jobs.has(IDS["brief"])
        enabled = {recipe["id"]: recipe["enabled"] for recipe in (await new.say("recipes"))["recipes"]}
        assert enabled["daily-digest"] == 1
        assert (await new.say("undo gone"))["job"]["state"] == "active"


async def test_a_waiting_approval_goes_on_from_its_journal(tmp_path):
    async with upgraded(tmp_path, "folder") as new:
        await new.say("repin careful")  # its model listens on another port by now
        await new.run("approve careful")
        assert (tmp_path / "data/workspaces" / IDS["careful"] / "note.txt").read_text() == "approved"
        assert "Keep a note" in new.model.requests[0].text


def test_a_private_copy_is_kept_first_and_is_no_part_of_a_backup(tmp_path):
    data = unpack(tmp_path)
    before, copy = dump(data / DATABASE_FILE), data / COPIES_FOLDER / "format-1.db"
    migrate(data / DATABASE_FILE)
    migrate(data / DATABASE_FILE)
    assert list(copy.parent.iterdir()) == [copy]
    assert (dump(copy), copy.stat().st_mode & 0o777) == (before, 0o600)
    take_backup(data, tmp_path / "backup")
    with tarfile.open(tmp_path / "backup") as archive:
        assert COPIES_FOLDER not in archive.getnames()


async def test_a_backup_with_the_snapshots_of_that_release_is_restored(tmp_path):
    kept = tmp_path / "snapshots" / IDS["brief"] / "fire"
    kept.mkdir(parents=True)
    (kept / "notes.md").write_text("as it was")
    (kept / "latest").symlink_to("notes.md")
    with tarfile.open(FILES / "backup.tar.gz") as plain, tarfile.open(tmp_path / "backup", "w:gz") as fuller:
        for entry in plain:
            fuller.addfile(entry, plain.extractfile(entry))
        fuller.add(tmp_path / "snapshots", "snapshots")
    await restore(Config(data_dir=tmp_path / "data"), tmp_path / "backup")
    assert (tmp_path / "data" / kept.relative_to(tmp_path) / "latest").read_text() == "as it was"


def test_nothing_is_migrated_without_a_copy(tmp_path):
    data = unpack(tmp_path)
    before = dump(data / DATABASE_FILE)
    (data / COPIES_FOLDER).touch()
    with pytest.raises(StoreError, match="was not upgraded"):
        migrate(data / DATABASE_FILE)
    assert dump(data / DATABASE_FILE) == before


def test_a_new_database_needs_no_copy(tmp_path):
    migrate(tmp_path / DATABASE_FILE)
    assert not (tmp_path / COPIES_FOLDER).exists()


async def test_a_waiting_run_gets_its_code_and_a_held_recovery_its_mark(tmp_path):
    data = unpack(tmp_path)
    with closing(sqlite3.connect(data / DATABASE_FILE)) as connection, connection:
        connection.execute("UPDATE messages SET state = 'held', hold_until = 0")
        connection.execute("UPDATE messages SET body = '✅ It is back.' WHERE purpose = 'alert'")
    store = await Store.open(data)
    try:
        assert [ticket.why for ticket in await store.read.runs.tickets()] == [Why.OUTAGE]
        held = await store.read.messages.in_state(Delivery.HELD)
        assert {message.purpose for message in held if message.recovery} == {Purpose.ALERT}
    finally:
        await store.close()


async def test_odd_and_damaged_facts_neither_stop_the_upgrade_nor_open_anything(tmp_path):
    data, job = unpack(tmp_path), IDS["careful"]
    pause = {"version": 1, "edited": False, "before": None, "after": {"until": 5.5, "by_all": False}}
    facts = [
        (job, "imported_pause", json.dumps(pause)),
        (job, "memory", json.dumps({"notes": "a\0b \\u0000", "recent": []})),
        ("nojob", "memory", json.dumps({"notes": "", "recent": []})),
        ("lame", "api_token", json.dumps({"name": "lame", "made_at": 0, "writes": False})),
        *((job, name, "{") for name in ("private", "seen", "webhook_secret", "person", "outage", "other")),
    ]
    with closing(sqlite3.connect(data / DATABASE_FILE)) as connection, connection:
        connection.executemany("REPLACE INTO facts VALUES (?, ?, ?)", facts)
    store = await Store.open(data)
    try:
        db = store.read
        assert await db.switches.get(job) == Switch(1, False, None, Pause(until=5.5))
        assert (await db.memories.get(job)).notes == "ab \\u0000"
        assert "nojob" not in await db.memories.ids()
        assert await db.private_jobs.has(job)
        assert not await db.webhook_secrets.get(job)
        assert {token.name for token in (await db.tokens.all()).values()} == {"admin", "app"}
    finally:
        await store.close()
