"""One line an event, on standard error."""

import logging
import os
import traceback
from pathlib import Path

_OWN = ("bot", "commands", "scheduler", "runner")


class OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = f"{record.levelname.lower()} {record.name}: {record.getMessage()}"
        if record.exc_info and (error := record.exc_info[1]):
            # Its kind and its place, but not its text, which may quote a task or a key.
            frames = traceback.extract_tb(error.__traceback__)[:-6:-1]
            places = (f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames)
            line += f" ({type(error).__name__} at {' < '.join(places)})"
        if "JOURNAL_STREAM" not in os.environ:  # systemd adds the time itself
            line = f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S%z')} {line}"
        return " ".join(line.split())


def to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(OneLine())
    logging.basicConfig(handlers=[handler], level=logging.ERROR)
    for package in _OWN:
        logging.getLogger(package).setLevel(logging.INFO)
    # Its warnings and errors quote whole events.
    logging.getLogger("nio").setLevel(logging.CRITICAL)
