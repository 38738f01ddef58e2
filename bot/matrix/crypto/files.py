"""Small private records, each in a file of its own."""

import os
import tempfile
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from bot.matrix.errors import MatrixError

FOLDER = "matrix"
Record = TypeVar("Record", bound=BaseModel)


def load(kind: type[Record], file: Path) -> Record | None:
    try:
        return kind.model_validate_json(file.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise MatrixError(
            f"{file} is damaged. Restore it from a backup, or delete it to start afresh."
        ) from None


def save(record: BaseModel, file: Path) -> None:
    """Whole or not at all."""
    for folder in (file.parent.parent, file.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=file.parent, suffix=".tmp", delete=False) as draft:
        draft.write(record.model_dump_json())
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(file)
