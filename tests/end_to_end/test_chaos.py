import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.chaos.audit import Fault
from benchmarks.chaos.storm import MOMENTS, SHORT, Plan, run
from tests.support.programs import require

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

ONE_KILL = Plan(kills=1, commands=1, fires=0, outages=0, full_disks=0)


@pytest.fixture(autouse=True)
def sandbox():
    require("bwrap")


def test_kills_outages_a_full_disk_and_edits_lose_nothing_and_double_nothing():
    command = [sys.executable, "-m", "benchmarks.chaos", "--short"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])

    def count(pattern):
        return sum(map(int, re.findall(pattern, done.stdout)))

    assert done.returncode == 0, done.stdout + done.stderr
    assert all(f"    0 {fault}\n" in done.stdout for fault in Fault)
    assert all(count(rf"{moment} (\d+)") for moment in MOMENTS)
    assert [count(rf"{outage} (\d+)") for outage in ("Synapse", "model server", "full disk")] == [1, 1, 2]
    assert count(r"(\d+) fires started") >= SHORT.fires and count(r"(\d+) commands,") >= SHORT.commands
    assert count(r"(?:killed|lost) (\d+)") and count(r"(\d+) tool calls\n") and count(r"(\d+) edits")


async def test_a_bot_that_ignores_claims_is_caught_starting_a_fire_twice(tmp_path):
    found = await run(replace(ONE_KILL, moments=("script",), sabotage="claim"), tmp_path)

    assert {Fault.STARTED_TWICE, Fault.PROCESS_LEFT} <= set(found.faults)


async def test_a_bot_whose_transaction_ids_change_is_caught_doubling_a_message(tmp_path):
    found = await run(replace(ONE_KILL, moments=("send",), sabotage="transaction-id"), tmp_path)

    assert Fault.MESSAGE_DOUBLED in found.faults
