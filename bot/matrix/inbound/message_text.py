"""What a message event says, without the dressing that clients put around it. No I/O."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from bot.matrix.client.api import Json

# JSON can hold half a surrogate pair, which no database or file takes.
Text = Annotated[
    str, BeforeValidator(lambda text: text.encode(errors="replace") if isinstance(text, str) else text)
]

_MEDIA = {"m.image": "pictures", "m.audio": "voice notes", "m.video": "videos", "m.location": "locations"}
_QUOTED_FALLBACK = re.compile(r"\A> (\* )?<@[^\n]*\n(>[^\n]*\n)*\n?")


class _Target(BaseModel):
    event_id: Text | None = None


class Relation(_Target):
    rel_type: Text | None = None
    key: Text = ""
    in_reply_to: _Target | None = Field(None, alias="m.in_reply_to")

    @property
    def reply_to(self) -> str | None:
        return self.in_reply_to.event_id if self.in_reply_to else None

    def target(self, kind: str) -> str | None:
        return self.event_id if self.rel_type == kind else None


class _Mentions(BaseModel):
    user_ids: list[Any] | None = None


class _Content(BaseModel):
    msgtype: Text
    body: Text
    filename: Text | None = None
    mentions: _Mentions | None = Field(None, alias="m.mentions")


@dataclass(frozen=True, slots=True)
class Said:
    text: str
    addressed: bool  # by a prefix or a mention
    file_name: str | None
    medium: str | None = None  # what it is, if that is something the bot cannot read

    @property
    def is_ask(self) -> bool:
        return bool(re.match(r"\s*ask[\s:]", self.text, re.IGNORECASE))


def relation_of(content: Json) -> Relation:
    try:
        return Relation.model_validate(content.get("m.relates_to"))
    except ValidationError:
        return Relation.model_validate({})


def read(content: Json, bot: str, display_name: str) -> Said | None:
    """None for what is no command: notices, which other bots send, and the like."""
    relation = relation_of(content)
    try:
        parts = _Content.model_validate(
            content.get("m.new_content") if relation.target("m.replace") else content
        )
    except ValidationError:
        return None
    text, file_name = parts.body, None
    if parts.msgtype == "m.file":
        file_name = parts.filename or parts.body or "file"
        text = "" if text == file_name else text  # else the body is a caption
    elif parts.msgtype != "m.text" and parts.msgtype not in _MEDIA:
        return None
    if relation.reply_to:
        text = _QUOTED_FALLBACK.sub("", text)
    mentioned = bool(parts.mentions and bot in (parts.mentions.user_ids or ()))
    bare = _without_address(text.lstrip(), bot, display_name, mentioned=mentioned)
    return Said(
        text if bare is None else bare, mentioned or bare is not None, file_name, _MEDIA.get(parts.msgtype)
    )


def _without_address(text: str, bot: str, display_name: str, *, mentioned: bool) -> str | None:
    """What follows a leading `!` or the bot's name, in any of the forms that clients write it in."""
    localpart = re.escape(bot[1:].partition(":")[0])
    names = f"{re.escape(display_name)}|{localpart}"
    pill = rf"\[[^\]\n]*\]\(https://matrix\.to/#/(@|%40){localpart}(:|%3A)[^)\s]*\)"
    # A bare name may just start a sentence, unless the client says that it is a mention.
    bare = f"(?:{names})" + ("" if mentioned else r"(?=[:,](\s|$))")
    address = rf"(?:{pill}|{re.escape(bot)}|@(?:{names})|{bare})[:,]?(\s+|$)"
    found = re.match(rf"{address}(!(?=\w))?|[!！] ?(?=\w)", text, re.IGNORECASE)
    return text[found.end() :] if found else None
