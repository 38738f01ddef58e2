import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.models.spelling import same_weights, short_name

SIZE = " (14 parameters, 9 bytes)"
SNAPSHOT = "/root/.cache/huggingface/hub/models--Qwen--Qwen3-14B/snapshots/"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("./models/a.gguf", "/srv/models/a.gguf", True),
        ("../models//a.gguf", "/srv/bin/../models/a.gguf", True),
        (r"C:\models\a.gguf", "C:/models/a.gguf", True),
        ("/models/Qwen3-14B/", "/models/Qwen3-14B", True),
        ("Qwen/Qwen3-14B", SNAPSHOT + "abc", True),
        (SNAPSHOT + "abc", SNAPSHOT + "def", False),
        ("Qwen/Qwen3-14B", "unsloth/Qwen3-14B", False),
        ("/runs/a/checkpoint-500", "/runs/b/checkpoint-500", False),
        ("/final", "/runs/b/final", False),
        ("/models/a.gguf", "/models/a.gguf" + SIZE, True),
        ("/models/a.gguf" + SIZE, "/models/a.gguf (14 parameters, 8 bytes)", False),
        ("/models/a.gguf" + SIZE, "/models/b.gguf" + SIZE, False),
        ("/models/Qwen3-14B-Q4_0.gguf" + SIZE, "/mnt/gguf/Qwen3-14B-Q4_0.gguf" + SIZE, True),
        ("/tuned/a/model.gguf" + SIZE, "/tuned/b/model.gguf" + SIZE, False),
        ("base + /loras/sql", "base + loras/sql", True),
        ("base + /loras/sql", "other + /loras/sql", False),
        ("base + /loras/sql", "/loras/sql", False),
    ],
)
def test_what_counts_as_the_same_weights(one, other, same):
    assert same_weights(one, other) == same_weights(other, one) == same


def test_a_short_name_is_the_one_that_people_use():
    names = map(short_name, [SNAPSHOT + "abc", r"C:\m\a.gguf" + SIZE, "Qwen/Qwen3-14B + /loras/sql/"])
    assert list(names) == ["Qwen3-14B", "a", "Qwen3-14B + sql"]


PIECES = st.lists(st.sampled_from(["/", "\\", "..", ".", "a", " + ", SIZE, "\n", "snapshots"])).map("".join)


@settings(derandomize=True, max_examples=200)
@given(PIECES, PIECES)
def test_any_description_is_the_same_as_itself_and_the_order_does_not_matter(one, other):
    assert same_weights(one, one)
    assert same_weights(one, other) == same_weights(other, one)
    assert len(short_name(one)) <= len(one)
