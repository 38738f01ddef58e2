import pytest

from runner.words import inert
from scheduler.notifications.unlinking import unlinked
from scheduler.notifications.voice.doubts import brief_doubts, doubts

LINK = "https://x.example/a"


def test_bare_items_share_a_sentence_and_a_sentence_stands_as_it_is():
    items = ["14:35", "The feed could not be read.", "3 May", "12."]
    assert (
        doubts(items, str)
        == "I could not find 14:35, 3 May or 12. in what it read. The feed could not be read."
    )


def test_in_brief_it_names_a_few_and_counts_the_rest():
    assert brief_doubts(list("abcde")) == "I could not find a, b or c in what it read. And 2 more."


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (f"see {LINK}, now", f"see `{LINK}`, now"),
        ("www.x.example or mailto:a@b", "`www.x.example` or `mailto:a@b`"),
        (f"` {LINK}`x", f"\\` ``{LINK}`x``"),
        ("3.5 *a*\nb", "3.5 \\*a\\* b"),
    ],
)
def test_inert_text(text, written):
    assert inert(text) == written


@pytest.mark.parametrize("link", [LINK, f"<{LINK}>", f"[]({LINK})", f'![]({LINK} "title")'])
def test_a_doubted_link_becomes_code(link):
    assert unlinked(f"See **{link}**.", [LINK]) == f"See **`{LINK}`**."


@pytest.mark.parametrize("report", [f"`{LINK}`", f"```\n{LINK}\n```", f"{LINK}b", f"[a]({LINK}/b)"])
def test_code_and_other_links_stay_as_they_are(report):
    assert unlinked(report, [LINK]) == report
