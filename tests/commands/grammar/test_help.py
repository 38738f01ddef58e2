import re
from pathlib import Path

import pytest

from commands.grammar import COMMANDS, OPTIONS, help_text, parse, reference
from commands.grammar.when_forms import FORMS


def test_the_reference_page_is_current():
    page = Path(__file__).parents[3] / "docs" / "commands.md"
    assert page.read_text(encoding="utf-8") == reference(), "python -m commands.grammar > docs/commands.md"


def test_every_example_parses():
    for name, command in COMMANDS.items():
        assert {parse(example).command for example in command.examples} == {name}
    for example in (example for form in FORMS.values() for example in form.examples):
        assert parse(f"when {example}").when == example


@pytest.mark.parametrize("topic", [None, "all", "options", *COMMANDS, *OPTIONS])
def test_help_fits_a_phone_and_points_only_to_help_that_exists(topic):
    text = help_text(topic, operator=True)
    assert len(text) < 800
    assert len(text.splitlines()) <= 16
    for other in re.findall("`help ([a-z]+)`", text):
        assert parse(f"help {other}").words == (other,)


@pytest.mark.parametrize(("topic", "reserved"), [("all", "`script`"), ("options", "`secrets`")])
def test_a_guest_is_not_offered_what_operators_alone_may_use(topic, reserved):
    assert reserved in help_text(topic, operator=True)
    assert reserved not in help_text(topic, operator=False)
