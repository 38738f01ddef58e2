"""The bot with all that surrounds it: Synapse, a model server, and its owner's phone."""

import os
import sys
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import psutil

from benchmarks.chaos import sabotage
from benchmarks.chaos.tap import Tap
from benchmarks.chaos.work import Commands, play_agent, recurring_tasks
from bot.demo.homeserver import Homeserver
from tests.support.bot_process import BotProcess
from tests.support.homeserver import new_account
from tests.support.matrix_client import Phone
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import until

PATIENCE = 240


class Victim(BotProcess):
    def __init__(self, folder, sabotaged):
        super().__init__(folder)
        if sabotaged:
            self.command = (sys.executable, "-I", sabotage.__file__, sabotaged)

    def launch(self):
        self._log_start = self._log_path.stat().st_size if self._log_path.exists() else 0
        super().launch()

    async def has_logged(self, text):
        """Waits until this life of the bot has."""

        def logged():
            assert self.running, f"The bot ended by itself:\n{self.log[-3000:]}"
            with self._log_path.open("rb") as log:
                log.seek(self._log_start)
                return text.encode() in log.read()

        await until(logged, PATIENCE)


@dataclass
class Stage:
    bot: Victim
    homeserver: Homeserver
    tap: Tap
    model: ScriptedModel
    phone: Phone
    room: str
    witness: Path  # the jobs' workspace

    async def make_recurring_jobs(self):
        """Each one's first fire, from which all others follow."""
        await self.bot.ask("governor max_concurrent=6 scheduled.max_concurrent=6")
        await self.bot.ask(Commands.FIRST)
        made = {task: (await self.bot.ask(task.command))["job"] for task in recurring_tasks()}
        return {task: datetime.fromisoformat(job["next_fire"]).timestamp() for task, job in made.items()}

    def processes(self):
        """Whatever this bot started, in any of its lives: it has the bot's environment, or works in its folder."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                config = process.environ().get("NIGHTBELL_CONFIG")
                if config == str(self.bot.config_path) or Path(process.cwd()) == self.witness:
                    found.append(process)
        return [process for process in found if process.pid != os.getpid()]

    async def clear(self):
        if self.bot.running:
            await self.bot.kill()
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()


@asynccontextmanager
async def staged(folder, sabotaged=None):
    async with AsyncExitStack() as stack:
        homeserver = await stack.enter_async_context(Homeserver(folder / "homeserver"))
        account, owner = await new_account(homeserver, "bot"), await new_account(homeserver, "owner")
        tap = await stack.enter_async_context(Tap(homeserver.url))
        model = await stack.enter_async_context(ScriptedModel(default=play_agent))
        phone = await stack.enter_async_context(Phone(owner))
        (witness := folder.resolve() / "witness").mkdir()
        bot = Victim(folder / "bot", sabotaged)
        bot.configure(
            matrix={
                "homeserver": tap.url,
                "user": account.user,
                "password": account.password,
                "operators": [owner.user],
            },
            models={"local": model.route()},
            workspaces={"witness": witness},
            limits={"min_interval": "1s", "probe_interval": "1s", "max_jobs": 10_000},
            agent={"outage_waits": [0.1, 0.1, 0.1]},
        )
        stage = Stage(bot, homeserver, tap, model, phone, await _open_dm(phone, account.user), witness)
        stack.push_async_callback(stage.clear)
        yield stage


async def _open_dm(phone, bot):
    """Its key changes with every second command, where once in a hundred is usual, so that kills meet new keys."""
    encryption = {"algorithm": "m.megolm.v1.aes-sha2", "rotation_period_msgs": 2}
    state = [{"type": "m.room.encryption", "state_key": "", "content": encryption}]
    request = {"preset": "private_chat", "is_direct": True, "invite": [bot], "initial_state": state}
    return await phone.join((await phone.request("POST", "/createRoom", request))["room_id"])
