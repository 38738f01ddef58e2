from dataclasses import replace

import pytest

from benchmarks.chaos.audit import Fault
from benchmarks.chaos.storm import MOMENTS, SHORT, Plan, run
from tests.support.programs import require

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

ONE_KILL = Plan(kills=1, commands=1, fires=0, outages=0)


@pytest.fixture(autouse=True)
def sandbox():
    require("bwrap")


async def test_kills_and_outages_lose_nothing_and_double_nothing(tmp_path):
    found = await run(SHORT, tmp_path)

    assert found.faults == {}
    assert set(found.kills) == set(MOMENTS)
    assert found.outages == {"Synapse": 1, "model server": 1}
    assert found.started >= SHORT.fires and found.commands >= SHORT.commands
    assert found.outcomes["killed"] + found.outcomes["lost"] and found.tool_calls


async def test_a_bot_that_ignores_claims_is_caught_starting_a_fire_twice(tmp_path):
    found = await run(replace(ONE_KILL, moments=("script",), sabotage="claim"), tmp_path)

    assert {Fault.STARTED_TWICE, Fault.PROCESS_LEFT} <= set(found.faults)


async def test_a_bot_whose_transaction_ids_change_is_caught_doubling_a_message(tmp_path):
    found = await run(replace(ONE_KILL, moments=("send",), sabotage="transaction-id"), tmp_path)

    assert Fault.MESSAGE_DOUBLED in found.faults
