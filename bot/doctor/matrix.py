"""The homeserver, the login and the encryption. It touches no key, so the bot may be running."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import urlsplit

from bot.config.schema import Config
from bot.doctor.finding import Finding
from bot.matrix.client.api import Api
from bot.matrix.client.login import log_in
from bot.matrix.config import MatrixConfig
from bot.matrix.crypto import files
from bot.matrix.crypto.cross_signing import awaited_approval
from bot.matrix.crypto.devices import Directory, Published
from bot.matrix.crypto.keys import KEYS_FILE
from bot.matrix.errors import Away, MatrixError
from scheduler.notifications.links import is_loopback

ANSWER_SECONDS = 30


async def homeserver(config: Config) -> AsyncIterator[Finding]:
    matrix, folder = config.matrix, config.data_dir / files.FOLDER
    if not matrix:
        yield Finding.doubtful(
            "homeserver", "none, so reports stay here", "Add a [matrix] table to the config."
        )
        return
    try:
        async with asyncio.timeout(ANSWER_SECONDS), Api(matrix.homeserver) as api:
            device = await log_in(api, matrix, folder)
            published = await Directory(api).of([matrix.user, *matrix.operators])
    except (Away, TimeoutError) as error:
        detail = str(error) or f"{matrix.homeserver} gave no answer in {ANSWER_SECONDS} s"
        yield Finding.bad("homeserver", detail, "Start it, or correct homeserver under [matrix].")
        return
    except (MatrixError, OSError) as error:
        yield Finding.bad("homeserver", str(error))
        return
    if urlsplit(matrix.homeserver).scheme == "http" and not is_loopback(matrix.homeserver):
        yield Finding.doubtful("homeserver", "logged in, but over plain HTTP", "Use its https:// address.")
    else:
        yield Finding.good("homeserver", f"logged in as {matrix.user}, device {device}")
    yield _encryption(matrix, device, published[matrix.user], folder)
    for user in matrix.operators:
        if user not in published or not published[user].devices:
            fix = "Check its spelling under operators, and sign in to it with an app such as Element."
            yield Finding.doubtful(
                "encryption", f"{user} has no device that can read encrypted messages", fix
            )


def _encryption(matrix: MatrixConfig, device: str, own: Published, folder: Path) -> Finding:
    part = "encryption"
    if device not in {each.id for each in own.devices}:
        return Finding.doubtful(
            part, "the bot has published no keys yet", "It does when it starts: nightbell serve"
        )
    if not (folder / KEYS_FILE).exists():
        fix = "Restore a backup, or log that device out and give the bot a password or a new token."
        return Finding.bad(part, f"device {device} has keys that are not in {folder}", fix)
    if device not in {each.id for each in own.signed}:
        fix = f"Give the bot a password and restart it, or verify it from another session of {matrix.user}."
        if approval := awaited_approval(folder):
            fix = f"{approval.advice(matrix.user)}."
        return Finding.bad(
            part, f"device {device} is not cross-signed, so some apps will not talk to it", fix
        )
    return Finding.good(part, f"device {device} is cross-signed")
