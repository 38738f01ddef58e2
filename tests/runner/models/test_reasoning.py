import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.kinds.agent.checks.printed_calls import is_printed_call
from runner.models.reasoning import without_reasoning

ANALYSIS = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant"
BLOCKS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought\n", "<channel|>"),
]


@pytest.mark.parametrize(("opening", "closing"), BLOCKS)
def test_a_block_is_removed_whichever_of_its_tags_came(opening, closing):
    assert without_reasoning(f"{opening}A ` and ``` here.{closing}\nAll `well`.") == "All `well`."
    assert without_reasoning(f"Hm.\n{closing}\n\nAll well.") == "All well."
    assert without_reasoning(f"All well.\n{opening}But") == "All well."
    assert without_reasoning(f" {opening}Let me see") == ""


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (f"{ANALYSIS}<|channel|>final<|message|>All well.<|return|>", "All well."),
        ("<|channel|>final<|message|>All well.", "All well."),
        ("<|channel|>analysis<|message|>Let me see", ""),
        ("analysisThe user asks.assistantfinalAll well.", "All well."),
        ("The user asks.assistantfinalAll well.", "All well."),
        ("analysisWe set ship_to=Oslo.assistantfinalAll well.", "All well."),
        ("analysisThe user asks", ""),
    ],
)
def test_only_the_final_channel_is_kept(text, answer):
    assert without_reasoning(text) == answer


@pytest.mark.parametrize(
    "text",
    [
        f'{ANALYSIS}<|channel|>commentary to=functions.fetch <|constrain|>json<|message|>{{"url":"a"}}<|call|>',
        f"{ANALYSIS} to=functions.fetch<|channel|>commentary json<|message|>{{}}",
        'analysisHm.assistantcommentary to=functions.fetch json{"url":"a"}',
    ],
)
def test_a_call_in_a_channel_is_still_seen(text):
    answer = without_reasoning(text)
    assert "Hm." not in answer
    assert is_printed_call(answer, ["fetch"])


@pytest.mark.parametrize(
    "text",
    [
        "It strips `<think>` and `</think>`, `[THINK]` and `<|channel|>analysis`.",
        "The template:\n```\n<reasoning>x</reasoning>\n<|channel|>final<|message|>\n```\nThat is the bug.",
        "A <thought> tag was left open.",
        "analysis of the log shows nothing.",
        "The server leaks `x.assistantfinal` into answers.",
    ],
)
def test_a_report_about_tags_stays_whole(text):
    assert without_reasoning(text) == text


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.sampled_from(BLOCKS), st.text(max_size=30))
def test_whatever_is_thought_is_left_out(block, thought):
    assert without_reasoning(f"{block[0]}{thought}{block[1]}All well.") == "All well."
