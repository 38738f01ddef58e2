import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.markdown import MAX_PARSED_CHARS, halves, to_html, to_page_html, to_plain

TABLE = "| Job | Runs | Note |\n|---|--:|---|\n| a | 3 | *fine* |\n| b | 0 | |"
PIECES = [
    *"*_`[]()<>!#|-\r\n\\&\"' a",
    *("\n\n", "```", "> ", "1. ", "|-|\n", "](", "![x](", "https://a.org/x", "javascript:alert(1)"),
    *("<script>", "<img src=x>", "https://matrix.to/#/@a:b", "matrix:u/a:b", '" onclick="x'),
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
TAGS = "p br a em strong s code pre span ul ol li blockquote hr h1 h2 h3 h4 h5 h6 table thead tbody tr th td"


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@settings(derandomize=True, max_examples=100, deadline=None)
@given(texts)
def test_no_text_becomes_a_script_an_image_or_a_mention(text):
    to_plain(text)
    for tag, attributes in elements(to_html(text) + to_page_html(text)):
        assert tag in TAGS.split()
        assert attributes.keys() <= {"href", "title", "rel", "class", "start", "align"}
        assert re.match(r"https://(?!matrix\.to/)", attributes.get("href", "https://"))


@pytest.mark.parametrize(
    "address",
    [
        "javascript:alert(1)",
        "data:text/html,x",
        "/relative",
        "matrix:u/me:example.org",
        "HTTPS://MATRIX.TO/#/%40me:example.org",
        "https://app.element.io/#/user/@me:example.org",
    ],
)
def test_these_are_never_links(address):
    assert elements(to_html(f"[me]({address}) <{address}> ![me]({address}) {address}")) == []


def test_an_image_becomes_a_link_and_a_file_name_does_not():
    assert (
        to_html("![chart](https://a.org/c.png) notes.md")
        == '<a href="https://a.org/c.png">chart</a> notes.md'
    )


def test_single_line_breaks_are_kept():
    assert to_html("one\ntwo") == "one<br>two"
    assert to_plain("one\ntwo\n\nthree") == "one\ntwo\n\nthree"


def test_a_table_is_a_list_in_chat_and_a_table_on_a_page():
    assert to_plain(TABLE) == "• a · Runs: 3 · Note: fine\n• b · Runs: 0"
    assert "<li><strong>a</strong> · Runs: 3 · Note: <em>fine</em></li>" in to_html(TABLE)
    assert '<td align="right">3</td>' in to_page_html(TABLE)


def test_plain_text_loses_the_markup_and_nothing_else():
    text = "# Title\n**Run** `cron * * * * *`, a\\_b [here](https://a.org)\n\n1. x\n   - y\n\n> said\n\n[1]: https://b.org"
    plain = "Title\n\nRun cron * * * * *, a_b here (https://a.org)\n\n1. x\n   • y\n\n│ said\n\n[1]: https://b.org"
    assert to_plain(text) == plain


def test_code_on_a_page_is_highlighted_if_its_language_is_known():
    assert '<span class="k">def</span>' in to_page_html("```python\ndef f(): pass\n```")
    assert to_page_html("```nonesuch\n<b>\n```") == '<pre class="highlight"><code>&lt;b&gt;\n</code></pre>\n'


@pytest.mark.parametrize(
    "text",
    [
        "[" * 50_000,
        "> " * 100 + "deep",
        "|a" * 500 + "|\n" + "|-" * 500 + "|\n" + "x\n" * 500,
        "<" * (MAX_PARSED_CHARS + 1),
    ],
    ids=["brackets", "nesting", "cells", "size"],
)
def test_text_that_is_too_costly_to_parse_is_shown_as_written(text):
    assert to_plain(text) == text
    assert [tag for tag, _ in elements(to_page_html(text))] == ["pre"]


def test_halves_are_cut_between_blocks():
    assert halves("one\ntwo\nthree\n\nfour\nfive") == ("one\ntwo\nthree", "four\nfive")


def test_a_cut_code_block_or_table_goes_on_as_one():
    first, second = halves("```sh\n" + "ls *\n" * 100 + "```")
    assert first.endswith("*\n```") and second.startswith("```sh\nls")
    assert halves("|a|b|\n|-|-|\n" + "|1|2|\n" * 100)[1].startswith("|a|b|\n|-|-|\n|1|2|")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(texts, st.integers(20, 40))
def test_halves_are_shorter_and_lose_nothing(text, times):
    whole = (text + "Ω") * times
    first, second = halves(whole)
    assert max(len(first), len(second)) < len(whole)
    assert (first + second).count("Ω") >= times
