"""The files that a run sends to the chat. They wait in the data folder, and its result names them."""

import hashlib
import os
import shutil
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from runner.run import Failure, Run
from runner.spec import Outcome, RunResult, RunSpec, SentFile
from runner.words import one_line, plural
from runner.workspace.opening import unfollowed
from runner.workspace.paths import JobFiles, make_private_folder, write_durably

MOST_FILES = 10
MOST_BYTES = 50 * 2**20  # of all together
_NAME_BYTES, _ENDING_BYTES = 150, 20


def folder_of(spec: RunSpec, data_dir: Path) -> Path:
    """A model goes on where its fire's last run stopped, so what that sent stands. A script starts afresh."""
    return JobFiles(data_dir, spec.job_id).sent(spec.fire_id if spec.kind.traits.uses_model else spec.run_id)


def path_of(file: SentFile, data_dir: Path) -> Path:
    return JobFiles(data_dir, file.job_id).sent(file.folder) / file.name


def kept_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*"))  # not the drafts of `write_durably`


def plain_name(name: str) -> str:
    """One short name, with no character that is unseen or that turns the text around."""
    shown = "".join("_" if unicodedata.category(each)[0] == "C" or each in "/\\" else each for each in name)
    encoded = shown.lstrip(". ").encode()
    if len(encoded) > _NAME_BYTES:
        encoded = encoded[: _NAME_BYTES - _ENDING_BYTES] + encoded[-_ENDING_BYTES:]
    return encoded.decode(errors="ignore") or "file"


def keep(run: Run, name: str, data: bytes) -> None:
    """In place of one of the same name. `data` need not go past `MOST_BYTES + 1`."""
    path = folder_of(run.spec, run.config.data_dir) / plain_name(run.mask(name))
    others = [each.stat().st_size for each in kept_in(path.parent) if each != path]
    if len(others) >= MOST_FILES:
        raise Failure(f"{path.name} is not sent: a run sends at most {MOST_FILES} files. Pack them into one")
    if sum(others) + len(data) > MOST_BYTES:
        raise Failure(f"{path.name} is not sent: a run's files are at most {MOST_BYTES >> 20} MB together")
    text = data.decode(errors="replace")
    if (masked := run.mask(text)) != text:
        if "\0" in text or text.encode() != data or data.startswith(b"%PDF"):  # masking would break it
            raise Failure(f"{path.name} is not sent: it holds a secret of the config")
        data = masked.encode()
    write_durably(path, data)


@contextmanager
def out_folder(run: Run) -> Iterator[Path]:
    """Empty, for a script to leave files in. On a full disk it is missing, and the script runs all the same."""
    out = run.files.out.parent.resolve() / run.files.out.name
    _remove(out)  # after a timeout
    with suppress(OSError):
        make_private_folder(out)
    try:
        yield out
    finally:
        _remove(out)


def _remove(out: Path) -> None:
    with suppress(OSError):  # a script may have copied read-only folders there
        out.chmod(0o700)
        for above, folders, _ in os.walk(out):
            for folder in (Path(above, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o700)
    shutil.rmtree(out, ignore_errors=True)


def collect(run: Run, out: Path) -> str:
    """Keeps what a script has left in `out`. Returns why something was not kept, if so."""
    problems = []
    for path in kept_in(out):
        try:
            if data := _regular_file(path):
                keep(run, path.name, data)
        except Failure as failure:
            problems.append(str(failure))
    return problems[0] + f" (nor {len(problems) - 1} more)" * (len(problems) > 1) if problems else ""


def _regular_file(path: Path) -> bytes:
    name = plain_name(path.name)
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            raise Failure(
                f"{name} is not sent: it is a folder or a link. Copy each file to $NIGHTBELL_OUT itself"
            )
        with open(path, "rb", opener=unfollowed) as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise Failure(f"{name} is not sent: {error.strerror}") from None


def with_files(result: RunResult, spec: RunSpec, data_dir: Path) -> RunResult:
    """A run that sends a file has something to say, and another file is another report."""
    folder = folder_of(spec, data_dir)
    files = tuple(
        SentFile(spec.job_id, folder.name, each.name, each.stat().st_size) for each in kept_in(folder)
    )
    if not files or result.outcome is not Outcome.OK:
        return replace(result, files=files)
    digest = hashlib.sha256(result.digest.encode())
    for file in files:  # not their names, which often hold the date
        digest.update((folder / file.name).read_bytes())
    named = one_line(files[0].name, 100) if len(files) == 1 else plural(len(files), "file")
    summary = named if result.silent or not result.summary else result.summary
    return replace(result, files=files, silent=False, summary=summary, digest=digest.hexdigest())
