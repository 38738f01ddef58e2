"""From a path or a text to a listing, whichever format it has."""

import re
from pathlib import Path

from commands.grammar.mistake import echo
from commands.grammar.text import UNSTORABLE, inside_backticks
from commands.transfer import crontab, peers, toml_file
from commands.transfer.entry import Listing
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import code, escape

MAX_FILE = 5_000_000
MAX_JOBS = 10_000
MAX_LINES = 250_000
_TOO_LARGE = f"A file to import is at most {MAX_FILE // 1_000_000} MB and {MAX_LINES:,} lines. Split it."
_JSON = re.compile(r"\s*(?:\{|\[\s*[{\]])")


def read_file(folder: str, typed: str) -> str:
    try:
        path = Path(folder, Path(typed).expanduser())
        if not path.is_file():  # reading a pipe or a device might never end
            raise Refusal("not_found", f"There is no file {code(str(path))}.")
        if path.stat().st_size > MAX_FILE:
            raise Refusal("limit", _TOO_LARGE)
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal("invalid", f"{echo(typed)} is not UTF-8 text. Save it as such.") from None
    except (OSError, RuntimeError) as error:
        raise Refusal(
            "invalid",
            f"The bot cannot read that file: {escape(str(error)[:200])}. "
            "Pipe it in: `nightbell say import - < FILE`",
        ) from None


def read(text: str) -> Listing:
    if len(text) > MAX_FILE or text.count("\n") > MAX_LINES:
        raise Refusal("limit", _TOO_LARGE)
    if UNSTORABLE.search(text):
        raise Refusal("invalid", "That file is not UTF-8 text. Save it as such.")
    text = (inside_backticks(text.strip()) or text).removeprefix("\ufeff")
    try:
        if _JSON.match(text):
            listing: Listing | None = peers.read(text)
        else:
            listing = toml_file.read(text) if toml_file.LOOKS_LIKE.search(text) else crontab.read(text)
    except RecursionError:
        raise Refusal("limit", "That file is nested too deeply to be a list of jobs.") from None
    if listing is None:
        raise Refusal(
            "invalid",
            "I find no job in that. I read the file of `export`, a crontab, "
            "and the `jobs.json` of OpenClaw, Hermes or nanobot.",
        )
    if len(listing.entries) > MAX_JOBS:
        raise Refusal("limit", f"A file to import holds at most {MAX_JOBS:,} jobs. Split it.")
    return listing
