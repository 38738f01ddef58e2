"""The tool that sends a file to the chat, and the words of a task that ask for it."""

import re
from pathlib import PurePath

from runner import sent_files
from runner.run import Failure, Run
from runner.tools.places import Places, read_bytes

_THING = r"(?:file|attachment|picture|image|photo|chart|graph|plot|screenshot|csv|pdf|png|spreadsheet)s?"
_NAME = r"[`\"']?[\w./-]*\w\.(?:png|jpe?g|gif|webp|svg|pdf|[ct]sv|xlsx|docx|zip|gz|txt|md|log|json|html|ics)[`\"']?"
# The file itself must be what is sent: not a summary of it, nor its size, nor to anyone else.
_ASKS = re.compile(
    rf"\bsend_file\b|\b(?:send|attach)\b(?:(?: me| us)?(?: (?:the|an?|that|this)(?: \w+)?)? (?:{_NAME}|{_THING})"
    rf"|[^.\n]{{0,80}}? as(?: an?)?(?: \w+)? (?:{_NAME}|{_THING}))"
    rf"(?=[.,;:!?]?\s*$|[.,;:!?]\s|\n| {_NAME}| (?:and|as|of|with|from|if|when|that|too|here|to (?:me|us|the chat))\b)",
    re.IGNORECASE,
)


def asks_for_a_file(task: str) -> bool:
    return bool(_ASKS.search(task))


async def send_file(run: Run, path: str, text: str | None = None) -> str:
    """Send a file with the report."""
    if text:
        data = text.encode(errors="replace")
    else:
        try:
            data, _ = read_bytes(Places(run).readable(path), sent_files.MOST_BYTES + 1)
        except OSError as error:
            raise Failure(f"{path}: {error.strerror}. To send a new text file, give its text.") from None
    if not data:
        raise Failure(f"{path} is empty.")
    name = PurePath(path).name
    sent_files.keep(run, name, data)
    return f"{name} is sent with your report."
