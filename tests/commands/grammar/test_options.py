from dataclasses import fields
from datetime import datetime

import pytest

from commands.grammar import OPTIONS, apply_options, option_texts, parse
from runner.kinds.traits import Kind
from scheduler.model.options import Options
from scheduler.model.refusal import Refusal

BERLIN = "Europe/Berlin"
NOW = datetime.fromisoformat("2027-01-01T12:00Z").timestamp()
FIELDS = sorted(field.name for field in fields(Options))


def applied(kind=Kind.AGENT, **raw):
    return apply_options(Options(), raw, kind, BERLIN, NOW)


def test_the_table_has_a_row_for_each_field():
    assert sorted(OPTIONS.keys() - {"tz", "name"}) == FIELDS


@pytest.mark.parametrize("name", FIELDS)
def test_an_option_is_set_written_back_and_cleared(name):
    kind = min(OPTIONS[name].kinds)
    raw = parse(f"edit a {name}={OPTIONS[name].example}").options
    base = Options(url="https://a.example") if kind is Kind.WATCH and name != "url" else Options()
    options = apply_options(base, raw, kind, BERLIN, NOW)

    assert getattr(options, name) != getattr(Options(), name)
    assert applied(kind, **option_texts(options, BERLIN)) == options
    if name != "url":
        assert apply_options(options, {name: ""}, kind, BERLIN, NOW) == base


def test_values_get_their_types():
    options = applied(budget="50K", net="Yes", tools="shell, +gh.Search", idle="off", retries="0", tz="UTC")
    assert options == Options(budget=50_000, net=True, tools=("shell", "+gh.Search"), retries=0)


@pytest.mark.parametrize(
    ("text", "end", "written"),
    [
        ("2027-03-05", "2027-03-05T23:00Z", "2027-03-06 00:00"),
        ("2027-03-05 15:00", "2027-03-05T14:00Z", "2027-03-05 15:00"),
        ("in 2 days", "2027-01-03T12:00Z", "2027-01-03 13:00"),
        ("2027-10-31T01:30Z", "2027-10-31T01:30Z", "2027-10-31T01:30:00Z"),
        ("Monday", "2027-01-04T23:00Z", "2027-01-05 00:00"),
        ("today", "2027-01-01T23:00Z", "2027-01-02 00:00"),
        ("jan 1", "2027-01-01T23:00Z", "2027-01-02 00:00"),
        ("on the 15th", "2027-01-15T23:00Z", "2027-01-16 00:00"),
        ("a week from monday", "2027-01-11T23:00Z", "2027-01-12 00:00"),
        ("tomorrow at 6pm", "2027-01-02T17:00Z", "2027-01-02 18:00"),
        ("2027-03-05 3pm", "2027-03-05T14:00Z", "2027-03-05 15:00"),
        ("18:30", "2027-01-01T17:30Z", "2027-01-01 18:30"),
        ("half an hour", "2027-01-01T12:30Z", "2027-01-01 13:30"),
        ("2 months", "2027-03-01T12:00Z", "2027-03-01 13:00"),
        ("in 2 months", "2027-03-01T12:00Z", "2027-03-01 13:00"),
    ],
)
def test_expires_takes_a_date_a_time_or_a_duration(text, end, written):
    options = applied(expires=text)
    assert options.expires == datetime.fromisoformat(end).timestamp()
    assert option_texts(options, BERLIN) == {"expires": written}


@pytest.mark.parametrize(
    ("kind", "raw", "cause"),
    [
        (Kind.AGENT, {"priority": "0"}, "from 1 to 100"),
        (Kind.AGENT, {"timeout": "0s"}, "more than zero"),
        (Kind.AGENT, {"timout": "5m"}, "timeout=5m"),
        (Kind.AGENT, {"expires": "2026-01-01"}, "has passed"),
        (Kind.AGENT, {"expires": "today 9am"}, "has passed"),
        (Kind.AGENT, {"expires": "friday"}, "`expires=2027-01-02 00:00` or `expires=2027-01-09 00:00`"),
        (Kind.AGENT, {"expires": "2027-02-30"}, "calendar"),
        (Kind.AGENT, {"expires": "03/04"}, "Which end"),
        (Kind.AGENT, {"expires": "monday evening"}, "Which end"),
        (Kind.AGENT, {"expires": "next month"}, "not name one day"),
        (Kind.AGENT, {"expires": "every friday"}, "not a day, a time or a duration"),
        (Kind.AGENT, {"expires": "soonish"}, "not a day, a time or a duration"),
        (Kind.AGENT, {"hosts": "https://a.example/b"}, "not a host"),
        (Kind.REMINDER, {"model": "local"}, "not reminders"),
        (Kind.WATCH, {"url": "file:///etc/passwd"}, "not a web address"),
        (Kind.WATCH, {"cmd": "ls", "below": "nan"}, "not a plain number"),
    ],
)
def test_an_option_that_cannot_work_is_refused(kind, raw, cause):
    with pytest.raises(Refusal, match=cause):
        applied(kind, **raw)


def test_what_reaches_a_shell_private_data_or_other_people_is_for_operators():
    reserved = {name for name, option in OPTIONS.items() if option.operators_only}
    assert reserved == {
        "workspace",
        "cmd",
        "check",
        "header",
        "net",
        "secrets",
        "to",
        "priority",
        "worker",
        "given",
        "calendar",
        "mail",
    }
