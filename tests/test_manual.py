"""What the manual shows must work: its commands, its configs and its links."""

import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from bot.config.schema import load_config
from commands.grammar import COMMANDS, parse
from commands.transfer.reading import read

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PLACEHOLDER = re.compile(r"\b(?!UTC\b)[A-Z]{2,}\b|…|\.\.\.")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page, kind):
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text())
    return [token for block in blocks for token in (block, *(block.children or ())) if token.type == kind]


def fenced(page, language):
    return [token.content for token in tokens(page, "fence") if token.info == language]


def chat_commands(page):
    lines = [line for block in fenced(page, "") for line in block.splitlines()]
    spans = [token.content for token in tokens(page, "code_inline")]
    shell = [*spans, *(line for block in fenced(page, "sh") for line in block.splitlines())]
    said = [shlex.split(line)[2] for line in shell if line.startswith('nightbell say "')]
    # One word names a command; a head with a placeholder shows its shape.
    return [
        text
        for text in (*lines, *spans, *said)
        if " " in text and text.split()[0] in COMMANDS and not PLACEHOLDER.search(text.partition(": ")[0])
    ]


@each_page
def test_every_chat_command_that_is_shown_parses(page):
    for command in chat_commands(page):
        assert parse(command).command == command.split()[0]


def test_the_search_for_commands_finds_them():
    assert sum(len(chat_commands(page)) for page in PAGES) > 60


@each_page
def test_every_config_and_export_that_is_shown_loads(page, tmp_path):
    for text in fenced(page, "toml"):
        if text.startswith("[[job]]"):
            assert read(text).entries
        elif not text.startswith("summary"):  # a recipe, which the recipes' tests enable
            (tmp_path / "bot.toml").write_text(text)
            assert load_config(tmp_path / "bot.toml").path == tmp_path / "bot.toml"


@each_page
def test_every_link_within_the_manual_leads_somewhere(page):
    for link in (token.attrs["href"] for token in tokens(page, "link_open")):
        name, _, anchor = link.partition("#")
        if "://" not in name:
            target = page.parent / name if name else page
            assert target.exists(), link
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_files_that_the_manual_names_exist():
    pages = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    named = re.findall(r"`((?:bot|commands|scheduler|runner|tests)/[\w/.]*)`", pages)
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []
