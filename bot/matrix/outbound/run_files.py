"""A run's file as the content of an event: the file itself, or a line on why it cannot come."""

import asyncio
from collections import Counter
from pathlib import Path

from bot.matrix.client import media
from bot.matrix.client.api import Api, Json
from bot.matrix.errors import Away, Refused
from runner.sent_files import path_of
from runner.spec import SentFile
from scheduler.notifications.words import code, size

# A proxy may just hang up on a large file, every time. That must not hold up the room for good.
UPLOAD_TRIES = 3
_ELSEWHERE = "It is on the run's page."


class RunFiles:
    def __init__(self, api: Api, data_dir: Path) -> None:
        self._api, self._data_dir = api, data_dir
        self._tries: Counter[SentFile] = Counter()

    async def content_of(self, file: SentFile, *, encrypted: bool) -> Json | str:
        limit = await media.upload_limit(self._api)
        if limit is not None and file.size > limit:
            return _missing(
                file, f"it has {size(file.size)}, and the homeserver takes {size(limit)}. {_ELSEWHERE}"
            )
        try:
            data = await asyncio.to_thread(path_of(file, self._data_dir).read_bytes)
        except OSError:
            return _missing(file, "it is no longer on the bot's disk.")
        shown: Json | str
        try:
            shown = await media.upload_file(self._api, file.name, data, encrypted=encrypted)
        except (Refused, Away) as error:
            await self._api.get("/_matrix/client/versions")  # while the homeserver is away, no try counts
            self._tries[file] += 1
            if isinstance(error, Away) and self._tries[file] < UPLOAD_TRIES:
                raise
            shown = _missing(
                file, f"its upload of {size(file.size)} failed, {code(str(error))}. {_ELSEWHERE}"
            )
        del self._tries[file]
        return shown


def _missing(file: SentFile, why: str) -> str:
    return f"⚠️ {code(file.name)} was not sent: {why}"
