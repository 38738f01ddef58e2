import subprocess
import sys

import pytest

from benchmarks.jobs import results

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]


def test_a_page_a_condition_and_a_sum_are_right_on_the_3b_model(tmp_path):
    out, jobs = tmp_path / "results.jsonl", ["ferry", "disks", "refunds"]
    command = [sys.executable, "-m", "benchmarks.jobs", "--only", *jobs, "--show", "--out", out]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert [(each["name"], each["faults"]) for each in results.load(out)] == [(name, []) for name in jobs], (
        shown
    )
