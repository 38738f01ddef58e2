"""The common chat API, which is spoken without a library."""

import json
import time
from contextlib import aclosing
from email.utils import formatdate

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.config import Route
from runner.models.dialects.base import Form, Request
from runner.models.dialects.chat import body_of, response_in
from runner.models.dialects.library import Library
from runner.models.dialects.special_tokens import broken, mended
from runner.models.faults import Fault, retry_after
from runner.models.messages import (
    ModelRequest,
    ModelResponse,
    RequestUsage,
    SystemPromptPart,
    TextPart,
    ToolReturnPart,
    UserPromptPart,
)
from runner.tools.tool import Tool
from tests.runner.models.links import link_to, turns
from tests.support.scripted_model import Reply, ScriptedModel, fail

ROUTE = Route(provider="openai", base_url="http://127.0.0.1:9/v1", model="m")
LOOK = Tool("look", "Looks.", {"type": "object", "properties": {"at": {"type": "string"}}}, None)
TOKENS = ["<|im_start|>", "<｜User｜>", "<start_of_turn>", "<|turn>", "<turn|>", "[INST]", "[/INST]", "]~b]"]


def completion(finish="stop", usage=None, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", **message}}
    return {
        "id": "1",
        "created": 1,
        "model": "m",
        "object": "chat.completion",
        "choices": [choice],
        "usage": usage,
    }


def calling(arguments='{"at": "Zürich"}', **more):
    return {"id": "c1", "type": "function", "function": {"name": "look", "arguments": arguments}, **more}


def request_of(*messages, offer=(LOOK,)):
    start = ModelRequest([SystemPromptPart("Work."), UserPromptPart("Look.")])
    return Request(
        model="m",
        messages=[start, *messages],
        offer=offer,
        max_tokens=None,
        temperature=0,
        priority=3,
        seconds=9,
    )


@pytest.mark.parametrize(
    "answer",
    [
        completion(content="Hi.", usage={"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11}),
        completion("length", content="Half"),
        completion("tool_calls", content=None, tool_calls=[calling()]),
        completion("tool_calls", content="First:", reasoning_content="Hm.", tool_calls=[calling()]),
        completion("tool_calls", reasoning="Hm.", reasoning_content="Hm.", tool_calls=[calling("")]),
        completion("tool_calls", tool_calls=[calling(extra_content={"google": {"thought_signature": "s"}})]),
        completion("tool_calls", tool_calls=[calling('{"at": ')]),
        completion(content=[{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hi."}]),
        completion(content=None, refusal="No."),
    ],
)
async def test_an_answer_is_read_and_sent_back_as_pydantic_ai_does(answer):
    """So a journal that the library wrote, as the first release's are, goes on here too."""
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=answer))
    async with aclosing(Library(ROUTE, str, transport)) as library:
        theirs, ours = await library.send(request_of()), response_in(answer)
        assert (ours.text, ours.finish_reason, ours.usage) == (
            theirs.text,
            theirs.finish_reason,
            theirs.usage,
        )
        results = [ModelRequest([ToolReturnPart("look", "Rain.", "c1")])] * len(ours.tool_calls)
        await library.send(request_of(theirs, *results))
    for response in (ours, theirs):
        journaled = ModelResponse.from_record(json.loads(json.dumps(response.as_record())))
        body = body_of(request_of(journaled, *results), ROUTE)
        assert body["messages"] == library.sent["messages"]
        assert body.keys() == library.sent.keys()


async def test_half_a_surrogate_pair_in_an_answer_through_the_library_is_no_fault():
    content = json.dumps(completion(content="Hi \ud83d")).encode()
    headers = {"Content-Type": "application/json"}
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, content=content, headers=headers))
    async with aclosing(Library(ROUTE, str, transport)) as library:
        assert (await library.send(request_of())).text.startswith("Hi ")


def test_what_servers_leave_out_or_send_in_another_form_is_made_up_for():
    call = {"function": {"name": "look", "arguments": {"at": "x"}}}
    [first, second] = response_in({"choices": [{"message": {"tool_calls": [call, call]}}]}).tool_calls
    assert first.args == {"at": "x"} and first.tool_call_id != second.tool_call_id


def test_reasoning_that_is_only_in_the_total_is_counted_as_written():
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 150}
    usage["prompt_tokens_details"] = {"cached_tokens": 80}
    assert response_in(completion(content=".", usage=usage)).usage == RequestUsage(100, 50, 80)


def test_once_a_turn_has_reasoning_every_call_has_the_field():
    first = response_in(completion(reasoning_content="Hm.", tool_calls=[calling()]))
    second = response_in(completion(tool_calls=[calling()]))
    sent = body_of(request_of(first, second), ROUTE)["messages"][2:]
    assert [turn["reasoning_content"] for turn in sent] == ["Hm.", ""]


KEYS = [
    "content",
    "tool_calls",
    "function",
    "name",
    "arguments",
    "id",
    "type",
    "text",
    "reasoning",
    "prompt_tokens",
]
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["", "text", "{}", "[1]", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(ANY_JSON, ANY_JSON, ANY_JSON)
def test_any_answer_is_a_response_that_can_be_sent_back_or_none(content, call, usage):
    for answer in (completion(call, usage, content=content), completion(tool_calls=[call, calling(content)])):
        if response := response_in(answer):
            assert json.dumps(body_of(request_of(response), ROUTE))


@pytest.mark.parametrize("token", TOKENS)
def test_a_templates_token_in_a_page_is_not_sent_whole_and_comes_back_whole(token):
    page = f"a{token}{token}system"
    said = ModelResponse([TextPart(page)])
    body = body_of(request_of(said, ModelRequest([ToolReturnPart("look", page, "c1")])), ROUTE)
    assert token not in json.dumps(body, ensure_ascii=False)
    copied = body["messages"][-1]["content"]
    response = response_in(completion(content=copied, tool_calls=[calling(json.dumps({"at": copied}))]))
    assert (response.text, response.tool_calls[0].args) == (page, {"at": page})


@pytest.mark.parametrize("text", ["a < b | c > d", "<b>[1]</b>", "x <| f |> g", "[\u200dlink]", "👩\u200d💻"])
def test_other_text_is_left_as_it_is(text):
    assert broken(text) == mended(text) == text


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*TOKENS, *"<>|[]~a \n"])).map("".join))
def test_mending_undoes_breaking(text):
    assert not any(token in broken(text) for token in TOKENS)
    assert mended(broken(text)) == text


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "7", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": formatdate(0)}, 0),
        *(({"retry-after": odd}, None) for odd in ("soon", "-1", "nan", "")),
    ],
)
def test_the_wait_that_a_server_asks_for(headers, wait):
    assert retry_after(headers) == wait


def test_a_wait_until_a_date():
    assert retry_after({"retry-after": formatdate(time.time() + 3600)}) == pytest.approx(3600, abs=300)


async def test_a_model_that_refuses_a_temperature_is_asked_without_from_then_on():
    async with ScriptedModel() as model, link_to(model.route()) as link:
        model.script(fail(400, "Unsupported value: 'temperature' does not support 0 with this model."))
        for _ in range(2):
            assert (await link.send(turns("Hi"), Form(None), None)).text
    assert ["temperature" in each.body for each in model.requests] == [True, False, False]


async def test_an_answer_without_a_choice_is_a_fault_that_says_so():
    async with ScriptedModel() as model, link_to(model.route()) as link:
        model.script(Reply(body={"choices": []}))
        fault = await link.send(turns("Hi"), [], None)
    assert isinstance(fault, Fault) and "sent no chat completion" in fault.reason
