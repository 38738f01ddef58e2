"""What a run read, could not confirm and planned reaches the bot, from a process and from a worker."""

from dataclasses import fields

from runner.learnt import Cost, LastFire, Learnt, News, Step
from runner.local.processes import Identity
from runner.local.record import Record, append, result_line
from runner.reports import conclude
from runner.run import Ending
from runner.spec import Outcome, Plan
from runner.temporal.messages import Ended, pack, unpack

FIELDS = {
    "sources": ("https://a.example/",),
    "unverified": ("14:35", "The feed could not be read."),
    "source_down": True,
    "learnt": Learnt(steps=(Step(name="fetch", value="{}"),), saved=Cost(1, 2), last=LastFire("a", "ü")),
    "unchanged": True,
    "news": News(("La",), ("Tb",)),
    "plan": Plan(guided=True, calls=("https://b.example/",), needs="action", condition="ü", quiet=True),
}


def test_they_survive_the_process_record_and_a_workers_message(tmp_path):
    result = conclude(Ending(outcome=Outcome.ERROR, **FIELDS), tmp_path / "report", str)
    path = tmp_path / "record"
    Record("run", Identity(*[1] * len(fields(Identity)))).begin(path, durably=False)
    append(path, result_line(result))
    for arrived in (Record.read(path, "run").result, unpack(pack(Ended(result)))[0].result):
        assert {name: getattr(arrived, name) for name in FIELDS} == FIELDS
