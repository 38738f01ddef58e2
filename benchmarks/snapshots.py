"""Times snapshots of a workspace of 20,000 files: python -m benchmarks.snapshots"""

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from runner.workspace import snapshot
from runner.workspace.revert import revert
from tests.runner.runs import make_config, make_run

FOLDERS, FILES_EACH, FILE_BYTES, ROUNDS = 1000, 20, 4000, 9


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(root: Path) -> None:
    config = make_config(root)
    for folder in range(FOLDERS):
        (place := root / f"app/src/{folder // 30}/{folder}").mkdir(parents=True)
        for file in range(FILES_EACH):
            (place / f"{file}.txt").write_bytes(b"x" * FILE_BYTES)
    rounds = []
    for run in (make_run(config) for _ in range(1 + ROUNDS)):
        taking = timed(partial(snapshot.take, run))
        rounds.append((taking, timed(partial(snapshot.finish, run.spec, config.data_dir))))
    print(f"the first snapshot: {rounds[0][0]:.2f} s")
    taking, comparing = map(statistics.median, zip(*rounds[1:], strict=True))
    print(f"unchanged, median of {ROUNDS}: {taking:.2f} s to take, {comparing:.2f} s to compare")
    snapshot.take(run := make_run(config))
    shutil.rmtree(root / "app/src")
    deleted = snapshot.finish(run.spec, config.data_dir).deleted
    print(f"reverting {deleted:,} deletions: {timed(partial(revert, run.files, run.spec.fire_id)):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
