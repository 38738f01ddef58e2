"""What a script leaves in $NIGHTBELL_OUT, in the real sandbox."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner import sent_files
from runner.kinds.script import run_script
from runner.kinds.traits import Kind
from runner.reports import conclude
from runner.sent_files import path_of
from runner.spec import Outcome
from tests.runner.runs import make_config, make_run
from tests.support.programs import require


@pytest.fixture
def script(tmp_path):
    require("bwrap")
    config = make_config(tmp_path, secrets={"TOKEN": "hunter2-hunter2"})

    async def script(command, **given):
        run = make_run(config, kind=Kind.SCRIPT, task=f'cd "$NIGHTBELL_OUT" && {{ {command}; }}', **given)
        result = conclude(await run_script(run), run.files.report(run.spec.run_id), run.mask)
        result = sent_files.with_files(result, run.spec, config.data_dir)
        assert not run.files.out.exists()
        return result, {file.name: path_of(file, config.data_dir).read_bytes() for file in result.files}

    return script


async def test_a_file_is_something_to_say_and_another_file_is_a_change(script):
    first, files = await script(r"printf 'a\0\377' >'Größe 1.bin'; touch empty; echo x >.hidden")
    assert (first.silent, first.summary, files) == (False, "Größe 1.bin", {"Größe 1.bin": b"a\0\xff"})
    assert (await script(r"printf 'a\0\377' >renamed"))[0].digest == first.digest
    assert (await script("echo other >renamed"))[0].digest != first.digest
    assert (await script("touch empty"))[0].silent


async def test_a_failed_script_and_a_rehearsed_one_send_theirs_too(script):
    result, files = await script("echo why >log.txt; exit 3")
    assert (result.reason, files) == ("exit 3", {"log.txt": b"why\n"})
    assert (await script("echo 1 >a", rehearsal=True))[1] == {"a": b"1\n"}


@pytest.mark.parametrize(
    ("command", "why", "sent"),
    [
        (
            "echo 1 >a; mkdir -p b/c; touch b/c/d; chmod 500 b/c b",
            "b is not sent: it is a folder or a link",
            1,
        ),
        ("echo 1 >a; ln -s a b", "b is not sent: it is a folder or a link", 1),
        ("for n in $(seq 10 21); do echo 1 >$n; done", "20 is not sent: a run sends at most 10 files", 10),
        ("truncate -s 600k a b", "b is not sent: a run's files are at most 1 MB together", 1),
        (r"printf '\0%s' $TOKEN >a.tar", "a.tar is not sent: it holds a secret", 0),
    ],
)
async def test_a_file_that_cannot_go_fails_the_run_by_name(script, monkeypatch, command, why, sent):
    monkeypatch.setattr(sent_files, "MOST_BYTES", 2**20)
    result, files = await script(command, secrets=("TOKEN",))
    assert (result.outcome, result.retryable, len(files)) == (Outcome.ERROR, False, sent)
    assert result.reason.startswith(why)


async def test_a_secret_in_a_text_is_masked(script):
    _, files = await script('echo "key: $TOKEN" >env.txt', secrets=("TOKEN",))
    assert files == {"env.txt": b"key: [secret]\n"}


@settings(derandomize=True)
@given(st.text(st.characters(), max_size=300) | st.text("./\\ \u202e\udcffé", max_size=200))
def test_any_name_becomes_one_plain_name(name):
    plain = sent_files.plain_name(name)
    assert 0 < len(plain.encode()) <= 150
    assert not plain.startswith(".") and not {"/", "\0", "\n", "\u202e"} & set(plain)
