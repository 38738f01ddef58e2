"""Logging in, always as the same device."""

import asyncio
import secrets
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from bot.matrix.client.api import Api, Json, path
from bot.matrix.config import MatrixConfig
from bot.matrix.crypto import files
from bot.matrix.errors import LoggedOut, MatrixError, Refused
from runner.config import MissingSecret

SESSION_FILE = "session.json"


class Session(BaseModel):
    user: str
    device: str
    homeserver: str = ""
    token: str = ""


def secret_of(config: MatrixConfig, key: str) -> str | None:
    try:
        return config.secret(key)
    except MissingSecret as error:
        raise MatrixError(f"matrix.{error}") from None


def password_proof(user: str, password: str) -> Json:
    return {
        "type": "m.login.password",
        "identifier": {"type": "m.id.user", "user": user},
        "password": password,
    }


async def check_login(config: MatrixConfig, data_dir: Path) -> str:
    """The bot's device id. It touches no encryption key, so the bot may be running."""
    async with Api(config.homeserver) as api:
        return await log_in(api, config, data_dir / files.FOLDER)


async def log_in(api: Api, config: MatrixConfig, folder: Path) -> str:
    """Gives `api` a working token, and returns the device's id."""
    if token := secret_of(config, "access_token"):
        return await _with_token(api, config.user, token)
    return await with_password(api, config.user, secret_of(config, "password") or "", folder)


async def with_password(api: Api, user: str, password: str, folder: Path) -> str:
    session = files.load(Session, folder / SESSION_FILE)
    if not session or session.user != user:
        # Stored before the login, so that a crash leaves no stray device.
        session = Session(user=user, device=secrets.token_hex(5).upper())
        await asyncio.to_thread(files.save, session, folder / SESSION_FILE)
    if session.token and session.homeserver == api.homeserver:
        api.token = session.token
        with suppress(LoggedOut):
            await api.get(path("account", "whoami"))
            return session.device
    device = {"device_id": session.device, "initial_device_display_name": "Nightbell"}
    try:
        # Conduit and its forks refuse any request that carries a dead token, even a login.
        async with Api(api.homeserver) as anonymous:
            answer = await anonymous.post(path("login"), password_proof(user, password) | device)
    except Refused as refusal:
        fix = "Check the user and the password" if refusal.status == 403 else "Try an access_token instead"
        raise MatrixError(f"{api.homeserver} refused the login of {user}: {refusal}. {fix}.") from None
    _check_user(answer, user)
    api.token = session.token = answer["access_token"]
    session.device, session.homeserver = str(answer["device_id"]), api.homeserver
    await asyncio.to_thread(files.save, session, folder / SESSION_FILE)
    return session.device


async def _with_token(api: Api, user: str, token: str) -> str:
    if not (token.isascii() and token.isprintable()):
        raise MatrixError("matrix.access_token holds a character that no token has. Copy it again.")
    api.token = token
    try:
        answer = await api.get(path("account", "whoami"))
    except (LoggedOut, Refused):
        raise MatrixError(
            f"{api.homeserver} does not accept the access token of {user}: it is wrong or was revoked. "
            "Give a new one, or a password, with which the bot logs in again by itself."
        ) from None
    _check_user(answer, user)
    if not answer.get("device_id"):
        raise MatrixError(
            "The access token belongs to no device, so it cannot encrypt. Use one from a login."
        )
    return str(answer["device_id"])


def _check_user(answer: Json, user: str) -> None:
    if (actual := answer.get("user_id")) != user:
        raise MatrixError(
            f'This login is that of {actual}, not {user}. If that is meant, set user = "{actual}".'
        )
