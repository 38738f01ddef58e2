"""A model that passes over what the sandbox did to its command gets no plain ok."""

import pytest

from runner.spec import Outcome
from tests.support.programs import require
from tests.support.scripted_model import call

LOST = call("shell", command="mkdir -p ~/kept && date > ~/kept/stamp")
AGAIN = call("shell", command="date > stamp")


@pytest.mark.parametrize(
    ("task", "replies", "doubt"),
    [
        ("Say hi.", [LOST, "Hello."], "thrown away"),
        ("Say hi.", [LOST, call("shell", command="ls"), "[SILENT]"], "thrown away"),
        (
            "Say hi.",
            [call("shell", command="date > ~/stamp; false"), call("list_files"), "Hello."],
            "thrown away",
        ),
        ("Keep the time in ~/kept.", [LOST, AGAIN, "Hello."], "thrown away"),
        ("Say hi.", [LOST, AGAIN, "Hello."], None),
        (
            "Any errors?",
            [call("shell", command="grep -rs x /var/log | wc -l"), "None."],
            "does not show /var/log",
        ),
        ("Say hi.", [call("shell", command="ls /"), call("shell", command="ls"), "Hello."], None),
        (
            "Is it up?",
            [call("shell", command="pgrep nginx 2>&- || echo no"), "No."],
            "cannot see the machine's",
        ),
    ],
)
async def test_it_is_unconfirmed_unless_it_was_made_up_for(
    job, model, tmp_path, monkeypatch, task, replies, doubt
):
    require("bwrap")
    require("pgrep")
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    model.script(*replies)
    ending = await job.run(task=task)
    assert (ending.outcome, ending.silent) == (Outcome.OK, False)
    assert [doubt in each for each in ending.unverified] == [True] * bool(doubt)
