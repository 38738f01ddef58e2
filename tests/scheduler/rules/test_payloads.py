"""`{{ path }}` looks a field up, and does nothing else."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scheduler.model.refusal import Refusal
from scheduler.rules.payloads import (
    MAX_FIELD_CHARS,
    MAX_PAYLOAD_CHARS,
    MISSING,
    check_template,
    for_chat,
    for_model,
)

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
MARK = "☠"
keys = st.sampled_from(["a", "b", "0", "__class__"])
texts = st.sampled_from(["{{ a }}", "{{", "}}", r"\1", "</data>", "\n"]) | st.text(max_size=8)
payloads = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts.map(lambda text: MARK + text),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner),
    max_leaves=8,
)
fields = st.lists(keys, min_size=1, max_size=3).map(lambda steps: "{{ " + ".".join(steps) + "}}")
templates = st.lists(fields | st.text("{}. a0|(\n²", max_size=6), max_size=8).map("".join)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("list.1.name", "b"),
        ("list.0", '{"name":"ä"}'),
        ("flag", "true"),
        ("nothing", ""),
        ("nested", "{{ flag }}"),
        *((path, MISSING) for path in ("list.2", "list.-1", "list.²", "nested.0", "__class__", "flag.real")),
    ],
)
def test_a_path_names_a_field(path, text):
    payload = {"list": [{"name": "ä"}, {"name": "b"}], "flag": True, "nothing": None, "nested": "{{ flag }}"}
    assert [data.text for data in for_model(f"{{{{{path}}}}}", payload)[1]] == [text]


def test_fields_and_whole_payloads_are_capped():
    payload = {"a": "x" * 10**6}
    assert for_model("{{ a }}", payload)[1][0].text == "x" * MAX_FIELD_CHARS + "… (cut)"
    assert len(for_model("No fields", payload)[1][0].text) == MAX_PAYLOAD_CHARS + len("… (cut)")


@pytest.mark.parametrize("template", ["{{ a() }}", "{{ a[0] }}", "{{}}", "{{ a..b }}", "{{ a }}" * 101])
def test_anything_but_a_path_is_refused(template):
    with pytest.raises(Refusal):
        check_template(template)


@seeded
@given(templates, payloads)
def test_no_text_of_the_sender_enters_the_task(template, payload):
    task, data = for_model(template, payload)
    assert MARK not in task
    assert not re.search(r"\{\{ [ab](\.[ab])*\}\}", task)
    assert data


@seeded
@given(fields, payloads)
def test_in_a_chat_a_field_is_one_line_without_a_link_or_a_tag(field, payload):
    assert not re.search(r"\n|(?<!\\)[\[`]|(?<!\\)<\S", for_chat(field, payload))
