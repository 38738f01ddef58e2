"""Tools that read, list, search, write, edit and send files."""

import codecs
import io
import json
import os
import stat
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import regex

from runner import sent_files
from runner.run import Failure, NeedsApproval, Run
from runner.sandbox.command import is_sandboxed, is_unguarded
from runner.tools.places import Places
from runner.words import one_line
from runner.workspace import snapshot
from runner.workspace.folder import BULK
from runner.workspace.opening import created, folder_of, opened, read_bytes, replacing, require_regular

MAX_FILE_BYTES = 10 * 2**20
EMPTY_FILE = "(empty file)"
MAX_LISTED = 200
MAX_MATCHES = 200
SEARCH_SECONDS = 10.0
_NEVER_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".xlsx", ".docx", ".zip", ".gz")
_LINE_CHARS = 300
_SNIFFED_BYTES = 8192
_PATTERN_CHARS = 1000
# The regex library unrolls counted repeats when it compiles, so nested ones can fill the memory.
_REPEATS = 100_000


async def read_file(run: Run, path: str) -> str:
    half = MAX_FILE_BYTES // 2
    with _explained(path), opened(Places(run).readable(path)) as file:
        size, data = os.fstat(file.fileno()).st_size, file.read(half)
        file.seek(max(len(data), size - half))  # a log has its news at the end
        text = decoded(data + file.read(half))
    if text is None:
        raise Failure(f"{path} is a binary file of {size:,} bytes.")
    if size > MAX_FILE_BYTES:
        return f"[Only the first and the last {half >> 20} MB of {size:,} bytes.]\n{text}"
    # Who is to change a calendar needs its lines as they are.
    if path.lower().endswith(".ics") and text and not _is_to_change(run, path):
        from runner.accounts.calendars.documents import coming_events

        return coming_events(text, run.spec.tz)
    return text or EMPTY_FILE


def _is_to_change(run: Run, path: str) -> bool:
    changes = run.spec.plan.changes if run.spec.plan else ()
    return any(Path(path).match(name) for name in changes if name)


async def list_files(run: Run, path: str = ".") -> str:
    places = Places(run)
    with _explained(path):
        top = places.readable(path)
        # The folder itself is always given whole, and what lies deeper as far as there is room.
        found = list(islice(_walk(places, top), max(MAX_LISTED, len(os.listdir(top))) + 1))  # noqa: PTH208
        more = len(found) > MAX_LISTED and found[-1][0].parent != top
    names = sorted(places.name(entry) + "/" * is_folder for entry, is_folder in found[: -1 if more else None])
    return "\n".join([*names, *["[There is more in the subfolders.]"] * more]) or "(empty folder)"


async def search_files(run: Run, pattern: str, path: str = ".") -> str:
    places, expression = Places(run), _compiled(pattern)
    found: list[str] = []
    with _explained(path):
        top = places.readable(path)
        deadline = time.monotonic() + SEARCH_SECONDS
        try:
            for line in _search(run, places, top, expression, deadline):
                if len(found) == MAX_MATCHES:
                    return "\n".join([*found, "[There are more. Narrow the pattern or the path.]"])
                found.append(line)
        except TimeoutError:
            found.append("[The search took too long. Simplify the pattern or narrow the path.]")
    return "\n".join(found) or "No matches."


async def write_file(run: Run, path: str, content: str) -> str:
    with _explained(path):
        target = Places(run).writable(path)
        _write(run, f"write_file {path}\n{content}", target, content.encode(errors="replace"))
    return f"Wrote {path}."


async def edit_file(run: Run, path: str, old: str, new: str) -> str:
    with _explained(path):
        target = Places(run).writable(path)
        data = read_bytes(target, MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES or b"\0" in data:
            raise Failure(f"Only UTF-8 text of up to {MAX_FILE_BYTES >> 20} MB can be edited.")
        # As bytes, so that the rest of the file stays exactly as it is.
        before, after = old.encode(errors="replace"), new.encode(errors="replace")
        if b"\r\n" in data and data.count(b"\r\n") == data.count(b"\n"):
            before, after = (part.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") for part in (before, after))
        if not before or before not in data:
            raise Failure(f"`old` is not in {path}. Read the file, and copy the text exactly.")
        if (count := data.count(before)) > 1:
            raise Failure(f"`old` is in {path} {count} times. Add some of the text around it.")
        _write(run, f"edit_file {path}\nreplace:\n{old}\nwith:\n{new}", target, data.replace(before, after))
    return f"Edited {path}."


async def send_file(run: Run, path: str, text: str | None = None) -> str:
    if text:
        data = text.encode(errors="replace")
        _check_is_no_caption(run, path, data)
    else:
        try:
            data = read_bytes(Places(run).readable(path), sent_files.MOST_BYTES + 1)
        except OSError as error:
            raise Failure(f"{path}: {error.strerror}. To send a new text file, give its text.") from None
    if not data:
        raise Failure(f"{path} is empty.")
    name = Path(path).name
    sent_files.keep(run, name, data)
    return f"{name} is sent with your report."


def _check_is_no_caption(run: Run, path: str, text: bytes) -> None:
    """Models give a file's path together with some words about it, which would be sent in its place."""
    try:
        other = read_bytes(Places(run).readable(path), sent_files.MOST_BYTES).rstrip() != text.rstrip()
    except (OSError, Failure):
        other = False
    if other:
        raise Failure(f"{path} exists. To send it, leave text out. To send your text, give it a new name.")
    if Path(path).suffix.lower() in _NEVER_TEXT:
        raise Failure(f"{path} cannot be written as text. Make the file first, then send it without text.")


def _write(run: Run, action: str, target: Path, data: bytes) -> None:
    # Without a sandbox, to write a file that the job's own command may run is to run a command.
    if run.must_ask or (run.spec.has_command and is_unguarded(run) and not run.approved):
        raise NeedsApproval(action)
    breaks_json = target.suffix == ".json" and not _is_json(data) and target.is_file()
    if breaks_json and _is_json(read_bytes(target, MAX_FILE_BYTES)):
        raise Failure(f"{target.name} would no longer be valid JSON, so it is left as it is.")
    snapshot.before_write(run, action, target)
    _replace(target, data)
    if is_sandboxed(run.config):  # else an earlier command may still be at work
        snapshot.settle(run)


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Failure(f"{path}: {error.strerror}.") from None
    except UnicodeEncodeError:
        raise Failure("That is not a valid path.") from None


def decoded(data: bytes) -> str | None:
    """None for a binary file."""
    encoding = _encoding(data)
    return encoding and data.decode(encoding, errors="replace")


def _encoding(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return None if b"\0" in start[:_SNIFFED_BYTES] else "utf-8-sig"


def _walk(places: Places, top: Path) -> Iterator[tuple[Path, bool]]:
    """Each entry and whether it is a folder, nearest first. Links are not followed."""
    folders = deque([top])
    while folders:
        folder = folders.popleft()
        try:
            with os.scandir(folder) as scan:
                entries = sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in scan)
        except OSError:
            if folder == top:
                raise
            continue
        for name, is_folder in entries:
            if not places.is_unseen(folder / name):
                yield folder / name, is_folder
                if is_folder and name not in BULK:
                    folders.append(folder / name)


def _compiled(pattern: str) -> regex.Pattern[str]:
    repeats = 1
    for count in regex.findall(r"\{(\d+)[,}]", pattern[:_PATTERN_CHARS]):
        repeats *= int(count) or 1
    if len(pattern) > _PATTERN_CHARS or repeats > _REPEATS:
        raise Failure("The pattern is too large. Simplify it.")
    try:
        # As in most editors, a pattern in lower case matches any case.
        return regex.compile(pattern, regex.MULTILINE | (regex.IGNORECASE if pattern.islower() else 0))
    except (regex.error, RecursionError) as error:
        raise Failure(f"The pattern is no valid regex: {error}.") from None


def _search(
    run: Run, places: Places, top: Path, expression: regex.Pattern[str], deadline: float
) -> Iterator[str]:
    """What could not be searched must not pass for having no match."""

    def search(file: Path) -> Iterator[str]:
        first = 1
        for piece in _pieces(file):
            # Masked first, or a pattern could spell out a secret one letter at a time.
            text = run.mask(piece).replace("\r\n", "\n")
            yield from (f"{places.name(file)}:{line}" for line in _matches(text, first, expression, deadline))
            first += piece.count("\n")

    if top.is_file():
        yield from search(top)
        return
    shut = []
    for entry, is_folder in _walk(places, top):
        if not os.access(entry, os.R_OK, follow_symlinks=False):
            shut.append(places.name(entry))
        elif not is_folder and not entry.is_symlink():
            with suppress(Failure, FileNotFoundError):  # it is no text, or has just gone
                yield from search(entry)
    if shut:
        yield f"[Not searched, for lack of permission: {one_line(', '.join(shut), _LINE_CHARS)}]"


def _pieces(path: Path) -> Iterator[str]:
    """All of a file's text, cut between lines."""
    with opened(path) as file:
        if not (encoding := _encoding(file.read(_SNIFFED_BYTES))):
            raise Failure(f"{path.name} is a binary file, which cannot be searched.")
        file.seek(0)
        with io.TextIOWrapper(file, encoding, errors="replace", newline="\n") as text:
            while piece := text.read(MAX_FILE_BYTES):
                yield piece + text.readline(MAX_FILE_BYTES)


def _matches(text: str, number: int, expression: regex.Pattern[str], deadline: float) -> Iterator[str]:
    """`number` is that of the text's first line."""
    position = 0
    while position < len(text):
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        if not (match := expression.search(text, position, timeout=left)):
            return
        start = text.rfind("\n", 0, match.start()) + 1
        end = text.find("\n", match.start()) + 1 or len(text)
        number += text.count("\n", position, start)
        start = max(start, match.start() - _LINE_CHARS // 2)
        yield f"{number}: {text[start : min(end, start + _LINE_CHARS)].strip()}"
        position, number = end, number + 1


def _replace(path: Path, data: bytes) -> None:
    with folder_of(path, create=True) as folder:
        mode = 0o644
        with suppress(FileNotFoundError):
            status = os.stat(path.name, dir_fd=folder, follow_symlinks=False)
            require_regular(status, path)
            mode = stat.S_IMODE(status.st_mode) & 0o777
        with replacing(path.name, folder) as draft, created(draft, folder) as file:
            os.fchmod(file.fileno(), mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
