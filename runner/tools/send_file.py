"""The tool that sends a file to the chat."""

from pathlib import PurePath

from runner import sent_files
from runner.run import Failure, Run
from runner.tools.places import Places, read_bytes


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
