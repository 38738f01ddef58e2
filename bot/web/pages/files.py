"""The files that a run sent, on its page."""

from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from runner.sent_files import path_of
from runner.spec import SentFile

_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}


def listed(files: tuple[SentFile, ...], token: str, data_dir: Path) -> list[dict[str, Any]]:
    return [
        {
            "name": file.name,
            "size": file.size,
            "picture": bool(_picture(file)),
            "link": path_of(file, data_dir).is_file() and f"{token}/files/{quote(file.name, safe='')}",
        }
        for file in files
    ]


def headers(file: SentFile) -> dict[str, str]:
    """A model may have written it, so all but a picture is saved, and never shown as a page of ours."""
    picture = _picture(file)
    return {
        "Content-Type": f"image/{picture}" if picture else "application/octet-stream",
        "Content-Disposition": f"{'inline' if picture else 'attachment'}; filename*=UTF-8''{quote(file.name, safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }


def _picture(file: SentFile) -> str | None:
    return _PICTURES.get(PurePath(file.name).suffix.lower())
