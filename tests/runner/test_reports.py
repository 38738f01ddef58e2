import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from runner import reports
from runner.config import MissingSecret
from runner.local.processes import Identity
from runner.local.record import Record, append, result_line, tokens_line
from runner.masking import masker
from runner.models.meter import Meter
from runner.reports import conclude, explain, summarise
from runner.run import Ending
from runner.spec import Outcome, Pin, Question, RunResult
from runner.words import code_block
from tests.runner.runs import make_config


@pytest.mark.parametrize(
    ("report", "summary"),
    [
        ("**3 commits**, one [branch](https://example.org) `open`\nmore", "3 commits, one branch open"),
        ("# Daily summary\n\n---\n- All is well", "All is well"),
        ("# The build is broken\n\nDetails", "The build is broken"),
        ("# Done", "Done"),
        ("Open pull requests:\n\n1. Fix login", "Open pull requests: Fix login"),
        (r"5 \* 3 is \<b\>", "5 * 3 is <b>"),
        ("```\n=====\n  *raw*\n```", "*raw*"),
        ("word " * 100, ("word " * 28).strip() + "…"),
        ("👍", "👍"),
        ("", ""),
    ],
)
def test_the_summary_is_the_first_telling_line_as_plain_text(report, summary):
    assert summarise(report) == summary


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("`~ \n\r#a<"))
def test_no_output_breaks_out_of_its_code_block(text):
    assert [token.type for token in MarkdownIt().parse(code_block(text))] == ["fence"]


def test_a_secret_is_masked_in_the_forms_that_programs_print(tmp_path):
    value, key = 'p@ss "wörd"', "-----BEGIN KEY-----\nfirst-line-of-the-key\nsecond-line-of-the-key"
    route = {"base_url": "http://127.0.0.1:1/v1"}
    models = {"a": {**route, "api_key": "sk-12345678"}, "b": {**route, "api_key": "none"}}
    secrets = {"A": value, "B": key, "C": {"value_env": "NOT_SET_ANYWHERE"}}
    mask = masker(make_config(tmp_path, secrets=secrets, models=models))
    for form in (value, quote(value), json.dumps(value)[1:-1], key, "first-line-of-the-key", "sk-12345678"):
        assert mask(f"<{form}>") == "<[secret]>"
    assert mask("none failed") == "none failed"


def test_every_text_of_a_result_is_masked_and_can_be_stored(tmp_path):
    text = "hunter2 \ud83d"
    ending = Ending(
        outcome=Outcome.OK, report=text, reason=text, notes=text, question=Question("approval", text)
    )
    result = conclude(ending, tmp_path / "r.md", masker(make_config(tmp_path, secrets={"A": "hunter2"})))
    texts = {result.summary, result.excerpt, result.reason, result.notes, result.question.text}
    assert texts == {(tmp_path / "r.md").read_text()} == {"[secret] ?"}


def test_a_report_past_the_limit_is_cut_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(reports, "MAX_REPORT_CHARS", 5)
    result = conclude(Ending(outcome=Outcome.OK, report="123456"), tmp_path / "r.md", str)
    assert result.excerpt == "12345\n\n[Cut: a report holds 5 characters.]"


def test_a_report_that_cannot_be_saved_is_an_error(tmp_path):
    (tmp_path / "file").touch()
    result = conclude(Ending(outcome=Outcome.OK, report="text"), tmp_path / "file/r.md", str)
    assert (result.outcome, result.report_chars) == (Outcome.ERROR, 0)
    assert result.reason.startswith("its report could not be saved")


def test_an_unexpected_exception_is_one_line():
    with pytest.raises(KeyError) as caught:
        {}["x"]
    assert explain(ExceptionGroup("", [caught.value])).startswith("unexpected KeyError in test_reports.py:")


def test_a_record_survives_a_torn_line(tmp_path):
    path = tmp_path / "record"
    result = RunResult(
        outcome=Outcome.NEEDS_HUMAN, served=Pin("a", "b", "c"), question=Question("question", "?")
    )
    Record("r1", Identity(1, "x")).begin(path, durably=False)
    for line in (tokens_line(5, 1, None), tokens_line(7, 2, 0.5), result_line(result)[:20]):
        append(path, line)
    assert Record.read(path, "r1") == Record("r1", Identity(1, "x"), Meter(12, 3, 9, 0.5))
    append(path, result_line(result))
    assert Record.read(path, "r1").result == result
    assert Record.read(path, "r2") is None


def test_a_key_file_that_is_no_text_fails_only_what_needs_it(tmp_path):
    (tmp_path / "key").write_bytes(b"\xff\xfe")
    config = make_config(tmp_path, secrets={"KEY": {"value_file": tmp_path / "key"}})
    assert masker(config)("Done.") == "Done."
    with pytest.raises(MissingSecret, match="is not text"):
        config.secrets["KEY"].secret("value")
