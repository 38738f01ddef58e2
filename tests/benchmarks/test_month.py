"""The month's command, on a few of its days."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.jobs.month.jobs import State
from benchmarks.jobs.month.living import Owner


@pytest.mark.slow
@pytest.mark.parametrize("server", [(), ("--no-schemas",)], ids=["guided", "open"])
def test_learning_costs_no_right_answer(tmp_path, server):
    out = tmp_path / "fires.jsonl"
    arguments = ["--days", "6", "--only", "notices", "harbour", "--out", out, *server]
    command = [sys.executable, "-m", "benchmarks.jobs.month", *arguments]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    fires = list(map(json.loads, out.read_text().splitlines()))
    assert {(each["right"], each["missed"], each["repeated"]) for each in fires} == {(True, False, 0)}
    assert [each["requests"] for each in fires if each["job"] == "harbour"] == [4, 4, 4, 1, 1, 1, *[4] * 6]


def test_the_grading_finds_a_missed_change_and_a_repeated_item():
    owner, run = Owner(), SimpleNamespace(status="ok", unverified=())
    assert not owner.grade(State(says=("410",)), run, "It is 410.", True)["missed"]
    assert not owner.grade(State(says=("410",)), run, "It is 410.", False)["missed"]
    assert owner.grade(State(says=("520",)), run, "It is 410.", False) == {"right": False, "missed": True}
    assert owner.grade(State(items=("Ashby",)), run, "Ashby", True)["right"]
    again = owner.grade(State(items=("Belby", "Ashby")), run, "Ashby", True)
    assert again == {"right": False, "missed": True, "repeated": 1}
