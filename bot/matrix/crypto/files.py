"""Small private records, each in a file of its own."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from bot.matrix.errors import MatrixError
from runner.workspace.paths import write_durably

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
    write_durably(file, record.model_dump_json().encode())
