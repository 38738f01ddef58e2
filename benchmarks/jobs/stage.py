"""What every job of a run shares."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from benchmarks.jobs.proxy import Proxy
from benchmarks.jobs.site import Site


@dataclass(frozen=True)
class Stage:
    contender: str
    program: str  # Nightbell's
    cap: float  # seconds for a fire
    folder: Path
    site: Site
    proxy: Proxy

    @property
    def home(self):
        """At one path for all jobs: a prompt may name it, and would then miss the model's cache."""
        return self.folder / "home"

    @property
    def workspace(self):
        return self.home / "workspace"

    def clear(self):
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir()
        self.proxy.exchanges = []
