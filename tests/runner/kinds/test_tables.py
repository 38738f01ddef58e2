from commands.grammar.table import MAKERS
from runner.kinds.runners import RUNNERS
from runner.kinds.traits import TRAITS, Kind, kinds_with
from runner.local.executor import LocalExecutor
from runner.spec import Outcome
from tests.runner.runs import make_config, make_spec


def test_every_kind_has_traits_and_a_command_and_a_runner_if_it_has_a_process():
    assert set(TRAITS) == set(MAKERS) == set(Kind)
    assert set(RUNNERS) == kinds_with(lambda traits: traits.has_process)


async def test_a_kind_without_a_runner_is_an_error_and_its_task_is_no_command(tmp_path):
    executor = LocalExecutor(make_config(tmp_path))
    try:
        result = await executor.run(make_spec("echo ran", kind=Kind.REMINDER))
    finally:
        await executor.close()
    assert (result.outcome, result.excerpt) == (Outcome.ERROR, "")
    assert "kind reminder" in result.reason
