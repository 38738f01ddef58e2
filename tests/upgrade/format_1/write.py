"""Wrote the files beside it, through the real bot of commit a541170, the last with database format 1.

In a checkout of that commit: PYTHONPATH=. .venv/bin/python PATH/TO/write.py
"""

import asyncio
import json
import tarfile
import tempfile
import time
from pathlib import Path

from tests.support.api import deliver
from tests.support.bot_process import BotProcess
from tests.support.scripted_model import ScriptedModel, call
from tests.support.waiting import until

HERE = Path(__file__).parent
SHOWN = ("list", "runs", "memory brief", "timezone", "quiet", "checkin", "governor", "export")


async def fill(bot, model, other):
    async def say(text):
        answer = await bot.say(text)
        assert "error" not in answer, answer
        return answer

    async def run(job, status="ok"):
        await say(f"run {job}")
        ended = await bot.finished_run(job)
        assert ended["status"] == status, ended
        return ended

    async def token(*arguments):
        return json.loads((await bot.cli("token", "new", *arguments, "--json")).stdout)["secret"]

    for text in ("timezone Europe/Berlin", "quiet 22:00-07:00", "checkin 18:00", "governor max_concurrent=3"):
        await say(text)
    await say("schedule brief every 30d workspace=app: Write the brief")
    model.script(call("remember", note='The café is at "C:\\new" 🦉'), "The ferry leaves at 14:35.")
    link = (await run("brief"))["url"]
    await say("schedule careful every 30d mode=strict: Keep a note")
    model.script(call("write_file", path="note.txt", content="approved"))
    await run("careful", "needs_human")
    await say('watch weather every 30d cmd="echo sunny"')
    await say("remind in 30d name=dentist before=1d: See the dentist")
    await say("recipe daily-digest")
    hook = (await say("script log on webhook: cat"))["webhook"]
    await deliver(hook, {"n": 1}, delivery="first")
    revoked = (await bot.finished_run("log"))["url"]
    await say("revoke log")
    await say("script gone every 30d: true")
    await say("remove gone")
    await say("schedule stalled every 30d model=other: Wait")
    await other.stop()
    await say("run stalled")

    async def waits():
        return (await say("runs stalled"))["runs"][0]["reason"] == "its model endpoint is down"

    await until(waits)
    return {
        "tokens": {"admin": await token("admin", "--all"), "app": await token("app", "--workspace", "app")},
        "hook": hook,
        "link": link,
        "revoked_link": revoked,
        "shown": {text: await say(text) for text in SHOWN},
        "at": time.time(),
    }


def anonymous(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return None if entry.name.endswith("/reserve") else entry  # a megabyte of noise


async def main(folder):
    bot = BotProcess(folder / "bot")
    (folder / "app").mkdir()
    async with ScriptedModel() as model, ScriptedModel() as other:
        bot.configure(
            models={"local": model.route(), "other": other.route()},
            workspaces={"app": folder / "app"},
            agent={"outage_waits": []},
        )
        await bot.start()
        try:
            known = await fill(bot, model, other)
            assert (await bot.cli("backup", HERE / "backup.tar.gz")).returncode == 0
        finally:
            await bot.stop()
    with tarfile.open(HERE / "data.tar.gz", "w:gz") as archive:
        archive.add(bot.data_dir, "data", filter=anonymous)
    (HERE / "known.json").write_text(json.dumps(known, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
