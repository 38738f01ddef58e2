import pytest

from scheduler.rules import due
from tests.support.simulation import Simulation

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("seed", "start"), [(1, "2027-03-24T00:00:00Z"), (2, "2027-10-28T00:00:00Z")])
async def test_every_due_fire_has_exactly_one_outcome_through_a_troubled_fortnight(tmp_path, seed, start):
    simulation = Simulation(tmp_path, seed, start)
    outcomes = await simulation.live(jobs=20, days=14, events_a_day=8)
    assert simulation.events["unconfirmed"] and simulation.events["source_down"]
    assert outcomes["ok"] > 30
    assert len(outcomes) >= 4


async def test_the_audit_notices_a_fire_that_vanishes(tmp_path, monkeypatch):
    monkeypatch.setattr(due, "count_fires", lambda *_: 0)
    with pytest.raises(AssertionError, match="are recorded"):
        await Simulation(tmp_path, 1).live(jobs=12, days=14, events_a_day=8)
