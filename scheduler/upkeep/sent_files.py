"""Letting go of the files that runs have sent. They are large, and the chat has them, so they go before their runs."""

import asyncio
import shutil

from runner.workspace.paths import SENT
from scheduler.engine.tick import Scheduler
from scheduler.model.message import Delivery
from scheduler.settings import DAY

FILE_DAYS = 14


async def sweep_sent_files(scheduler: Scheduler) -> None:
    db, settings = scheduler.store.browse, scheduler.settings
    horizon = scheduler.clock.now() - min(FILE_DAYS, settings.history_days) * DAY
    old = []
    for folder in await asyncio.to_thread(list, (settings.runner.data_dir / SENT).glob("*/*")):
        if run := await db.runs.get(folder.name):
            run = await db.runs.last_of_fire(run)
        if not run or not (run.live or run.asking or (run.finished_at or 0) >= horizon):
            old.append(folder)
    # In this order, since a message moves from the first state to the second.
    unsent = [
        each
        for state in (Delivery.HELD, Delivery.PENDING)
        if old
        for each in await db.messages.in_state(state)
    ]
    waiting = {file.folder for message in unsent for file in message.files}
    for folder in old:
        if folder.name not in waiting:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
