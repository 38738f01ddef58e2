"""Where a job's files live under the data folder."""

from dataclasses import dataclass
from pathlib import Path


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

    def report(self, run_id: str) -> Path:
        return self.data_dir / "reports" / self.job_id / f"{run_id}.md"
