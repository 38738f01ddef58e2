"""OpenAI's chat completions, as every other server speaks them too."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace

from runner.config import Route
from runner.models.dialects.base import Form, Request
from runner.models.dialects.special_tokens import broken, mended
from runner.models.faults import Cause, Fault, fault_in, retry_after, too_large, unreachable, unusable
from runner.models.messages import (
    ModelMessage,
    ModelResponse,
    ModelResponsePart,
    RequestUsage,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    arguments_in,
    new_call_id,
)
from runner.models.plain_http import PlainHttp, TooLarge
from runner.models.servers.base import Entry, NoAnswer, within

_REASONING_FIELDS = ("reasoning", "reasoning_content")
_FINISHES = {
    **{same: same for same in ("stop", "length", "content_filter", "error")},
    "model_length": "length",
    "tool_calls": "tool_call",
    "function_call": "tool_call",
}


class Chat:
    def __init__(self, route: Route, http: Callable[[Route], PlainHttp]) -> None:
        self.sent: Entry = {}
        self._route, self._http = route, http
        self._takes_temperature = True

    async def send(self, request: Request) -> ModelResponse | Fault:
        answer = await self._post(request if self._takes_temperature else replace(request, temperature=None))
        # A hosted reasoning model behind a proxy refuses one.
        refused = isinstance(answer, Fault) and answer.cause is Cause.REJECTED and answer.reason
        if refused and "temperature" in refused and "temperature" in self.sent:
            self._takes_temperature = False
            return await self.send(request)
        return answer

    async def aclose(self) -> None:
        """Its connections are those of the look-ups."""

    async def _post(self, request: Request) -> ModelResponse | Fault:
        route, body = self._route, body_of(request, self._route)
        try:
            url = f"{route.url}/chat/completions"
            status, answer, headers = await self._http(route).exchange(url, body, request.seconds)
        except TooLarge:
            return too_large(route.address)
        except NoAnswer:
            return unreachable(route.address)
        self.sent = body
        if fault := fault_in(route.address, status, answer, route.secret("api_key")):
            return replace(fault, retry_after=retry_after(headers))
        return response_in(answer) or unusable(f"{route.address} sent no chat completion")


def body_of(request: Request, route: Route) -> Entry:
    body: Entry = {"model": request.model, "messages": _messages(request.messages), "stream": False}
    if isinstance(request.offer, Form):
        if (schema := request.offer.schema) is not None:
            form = {"name": "answer", "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
    elif request.offer:
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in request.offer
        ]
        body["tools"] = [{"type": "function", "function": each} for each in functions]
        body["tool_choice"] = "auto"
    optional = {
        "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "priority": request.priority,
        "reasoning_effort": route.reasoning_effort,
    }
    return body | {key: value for key, value in optional.items() if value is not None}


def _messages(messages: list[ModelMessage]) -> list[Entry]:
    turns: list[Entry] = broken([turn for message in messages for turn in _turns(message)])
    # DeepSeek and Kimi refuse a call that lacks the field once another turn has had it.
    for name in _REASONING_FIELDS:
        if any(name in turn for turn in turns):
            turns = [{name: "", **turn} if "tool_calls" in turn else turn for turn in turns]
    return turns


def _turns(message: ModelMessage) -> Iterator[Entry]:
    if isinstance(message, ModelResponse):
        yield from _own_turn(message)
        return
    for part in message.parts:
        if isinstance(part, ToolReturnPart):
            yield {"role": "tool", "tool_call_id": part.tool_call_id, "content": part.content}
        else:
            yield {
                "role": "system" if isinstance(part, SystemPromptPart) else "user",
                "content": part.content,
            }


def _own_turn(response: ModelResponse) -> Iterator[Entry]:
    turn: Entry = {"role": "assistant", "content": response.text or None}
    for part in response.parts:
        if isinstance(part, ThinkingPart) and part.own.get("id") in _REASONING_FIELDS:
            turn[part.own["id"]] = part.content
    if calls := response.tool_calls:
        turn["tool_calls"] = [_call(each) for each in calls]
    if turn["content"] or calls:
        yield turn


def _call(part: ToolCallPart) -> Entry:
    arguments = json.dumps(part.args, separators=(",", ":"), ensure_ascii=False)
    function = {"name": part.tool_name, "arguments": arguments}
    call = {"id": part.tool_call_id, "type": "function", "function": function}
    signature = within(part.own, "provider_details", "extra_content")
    return call | {"extra_content": signature} if signature else call


def response_in(answer: Entry) -> ModelResponse | None:
    """None for what is no completion. Servers leave out much that OpenAI sends."""
    match answer:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            if message.get("refusal"):
                return ModelResponse([], _usage(answer), "content_filter")
            if (parts := _parts(message)) is not None:
                return ModelResponse(parts, _usage(answer), _FINISHES.get(str(choice.get("finish_reason"))))
    return None


def _parts(message: Entry) -> list[ModelResponsePart] | None:
    thoughts = [
        ThinkingPart(thought, {"id": name})
        for name in _REASONING_FIELDS
        if (thought := message.get(name)) and isinstance(thought, str)
    ]
    parts: list[ModelResponsePart] = [*thoughts[:1]]  # vLLM sends the same under both names
    content, calls = message.get("content") or "", message.get("tool_calls") or []
    if isinstance(content, list):  # Mistral's, with its reasoning in blocks of another type
        blocks = (each.get("text") if within(each, "type") == "text" else each for each in content)
        content = "".join(each for each in blocks if isinstance(each, str))
    if not (isinstance(content, str) and isinstance(calls, list)):
        return None
    if content:
        parts.append(TextPart(mended(content)))
    for call in calls:
        if not isinstance(name := within(call, "function", "name"), str):
            return None
        arguments = mended(arguments_in(call["function"].get("arguments")))
        # Gemini signs its reasoning here, and refuses the next request without that.
        signature = call.get("extra_content")
        own = {"provider_details": {"extra_content": signature}} if signature else {}
        parts.append(ToolCallPart(name, arguments, str(call.get("id") or new_call_id()), own))
    return parts


def _usage(answer: Entry) -> RequestUsage:
    def count(*keys: str) -> int:
        value = within(answer, "usage", *keys)
        return int(value) if isinstance(value, int | float) and 0 < value < 2**53 else 0

    read = count("prompt_tokens")
    return RequestUsage(
        read,
        # xAI and Gemini count reasoning only in the total.
        max(count("completion_tokens"), count("total_tokens") - read if read else 0),
        count("prompt_tokens_details", "cached_tokens") or count("prompt_cache_hit_tokens"),
        count("prompt_tokens_details", "cache_write_tokens"),
    )
