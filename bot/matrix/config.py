"""The config's [matrix] table."""

import re
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, SecretStr, field_validator, model_validator

from runner.config import SECRET_WAYS, ConfigPath, Section


def _user_id(text: str) -> str:
    if not re.fullmatch(r"@[^\s:]+:[\w.:\[\]-]+", text.strip()):
        raise ValueError(f'"{text}" is not a Matrix user id. Write it in full, such as "@me:example.org".')
    return text.strip()


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


UserId = Annotated[str, AfterValidator(_user_id)]
UserIds = Annotated[tuple[UserId, ...], BeforeValidator(_as_list)]


class MatrixConfig(Section):
    homeserver: str
    user: UserId
    password: SecretStr | None = None
    password_env: str | None = None
    password_file: ConfigPath | None = None
    access_token: SecretStr | None = None
    access_token_env: str | None = None
    access_token_file: ConfigPath | None = None
    operators: UserIds
    guests: UserIds = ()
    default_room: str | None = None
    allow_plain_rooms: bool = False

    @field_validator("homeserver")
    @classmethod
    def _is_address(cls, text: str) -> str:
        parts = urlsplit(text.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError('This must be the server\'s address, such as "https://matrix.example.org".')
        if parts.query or parts.fragment or parts.username:
            raise ValueError('Give the server\'s address alone, such as "https://matrix.example.org".')
        return text.strip().rstrip("/")

    @field_validator("default_room")
    @classmethod
    def _is_room(cls, text: str | None) -> str | None:
        if text is not None and not re.fullmatch(r"!\S+|#[^\s:]+:\S+", text.strip()):
            raise ValueError(f'"{text}" is not a room. Give its id ("!abc…") or alias ("#ops:example.org").')
        return text and text.strip()

    @model_validator(mode="after")
    def _usable(self) -> Self:
        keys = [f"{key}{form}" for key in ("password", "access_token") for form in SECRET_WAYS]
        given = [key for key in keys if getattr(self, key)]
        if not given:
            raise ValueError(
                "The bot cannot log in. Add password or access_token, or its _env or _file form."
            )
        if len(given) > 1:
            raise ValueError(f"Only one way to log in can be given. Keep one of: {', '.join(given)}.")
        if not self.operators:
            raise ValueError('Nobody could command the bot. Add yourself: operators = ["@me:example.org"].')
        if self.user in self.operators + self.guests:
            raise ValueError(f"{self.user} is the bot, and cannot command itself. Give it its own account.")
        if both := set(self.operators) & set(self.guests):
            raise ValueError(f"{min(both)} is in both operators and guests. Remove it from one.")
        return self
