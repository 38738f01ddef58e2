from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from scheduler.notifications.words import block, code, duration, escape, iso, moment, plural, tokens

MARKDOWN = MarkdownIt("commonmark").enable(["strikethrough", "table"])
PIECES = [*"\\`*_~[]()<>&#!|=+-. \na1é", "```", "&amp;", "<b>", "1. ", "---", "[a](b)", "    "]
markup = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(str.strip)
fuzz = settings(max_examples=500, derandomize=True, deadline=None)


def test_numbers_are_short():
    assert [duration(n) for n in (0, 42, 59.7, 5400, 86460, 93784)] == [
        "0s",
        "42s",
        "1m",
        "1h 30m",
        "1d",
        "1d 2h",
    ]
    assert [tokens(n) for n in (999, 1000, 1234, 48_200, 999_600)] == ["999", "1k", "1.2k", "48k", "1M"]
    assert [plural(1, "job"), plural(2, "watch"), plural(0, "retry")] == ["1 job", "2 watches", "0 retries"]
    assert [iso(0), iso(1.25), iso(0.9999)] == [
        "1970-01-01T00:00:00Z",
        "1970-01-01T00:00:01.250Z",
        "1970-01-01T00:00:01Z",
    ]


@pytest.mark.parametrize(
    ("instant", "words"),
    [
        ("2027-01-01T22:59Z", "today 23:59"),
        ("2027-01-01T23:00Z", "tomorrow 00:00"),
        ("2027-01-04T07:45Z", "Mon 4 Jan 08:45"),
        ("2028-01-04T07:45Z", "Tue 4 Jan 2028 08:45"),
    ],
)
def test_a_moment_is_told_by_the_readers_calendar(instant, words):
    instant, now = (datetime.fromisoformat(each).timestamp() for each in (instant, "2027-01-01T12:00Z"))
    assert moment(instant, "Europe/Berlin", now) == words


@pytest.mark.parametrize("text", ["read_file failed (exit 1).", "2 * 3 < 7 & more", r"C:\temp", "#1 a-b"])
def test_harmless_text_gets_no_backslash(text):
    assert escape(text) == text


@fuzz
@given(markup)
def test_escaped_text_renders_as_itself(text):
    opening, inline, _ = MARKDOWN.parse(escape(text))
    assert opening.type == "paragraph_open"
    assert [(token.type, token.content) for token in inline.children] == [("text", " ".join(text.split()))]


@fuzz
@given(markup)
def test_nothing_breaks_out_of_code(text):
    [span] = MARKDOWN.parse(code(text))[1].children
    assert (span.type, span.content) == ("code_inline", text.replace("\n", " ").strip())
    [fence] = MARKDOWN.parse(block(text))
    assert fence.content == text.rstrip("\n") + "\n"
