"""Where a job's files live under the data folder."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO

SNAPSHOTS = "snapshots"
SENT = "files"


@dataclass(frozen=True, slots=True)
class JobFiles:
    data_dir: Path
    job_id: str

    @property
    def workspace(self) -> Path:
        """The job's private workspace, for when it names none."""
        return self.data_dir / "workspaces" / self.job_id

    @property
    def journals(self) -> Path:
        return self.data_dir / "journals" / self.job_id

    def journal(self, fire_id: str) -> Path:
        return self.journals / f"{fire_id}.jsonl"

    @property
    def reports(self) -> Path:
        return self.data_dir / "reports" / self.job_id

    def report(self, run_id: str) -> Path:
        return self.reports / f"{run_id}.md"

    def sent(self, folder: str) -> Path:
        """The files that a run or a fire of that id sends to the chat."""
        return self.data_dir / SENT / self.job_id / folder

    @property
    def out(self) -> Path:
        """Where the running script leaves files to be sent."""
        return self.data_dir / "processes" / f"{self.job_id}.files"

    @property
    def process(self) -> Path:
        """The record of the job's latest process. A job has one live run, so the next one overwrites it."""
        return self.data_dir / "processes" / f"{self.job_id}.jsonl"

    @property
    def output(self) -> Path:
        """What the running script has printed so far."""
        return self.data_dir / "processes" / f"{self.job_id}.out"

    @property
    def hold(self) -> Path:
        """While this exists, the job's run makes no further request."""
        return self.data_dir / "processes" / f"{self.job_id}.hold"

    @property
    def snapshots(self) -> Path:
        return self.data_dir / SNAPSHOTS / self.job_id

    def kept(self, fire_id: str) -> Path:
        """What it takes to revert that fire."""
        return self.snapshots / f"{fire_id}.kept"

    @property
    def planted_links(self) -> Path:
        """The links of its model's own making in the job's files."""
        return self.data_dir / "links" / f"{self.job_id}.json"

    @property
    def leftovers(self) -> tuple[Path, ...]:
        """The files and folders that go when the job is gone for good. Its reports stay."""
        of_a_process = self.process, self.output, self.out, self.hold
        return self.workspace, self.journals, *of_a_process, self.snapshots, self.planted_links


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def private(path: str, flags: int) -> int:
    """An `opener` for files that only this user may read."""
    return os.open(path, flags, 0o600)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_file(file: IO[bytes]) -> None:
    """With its name, which is new if the file is."""
    file.flush()
    os.fsync(file.fileno())
    sync_folder(Path(file.name).parent)


def write_durably(path: Path, data: bytes) -> None:
    """After a crash or a power cut, the file is either whole or as it was."""
    make_private_folder(path.parent)
    draft = path.with_name(f".{path.name}.draft")
    try:
        with open(draft, "wb", opener=private) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)
