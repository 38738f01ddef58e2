"""Requests through pydantic-ai and a provider's SDK. Only a route that needs them imports this."""

from collections.abc import Callable
from contextlib import aclosing
from dataclasses import asdict, replace
from typing import Any

import httpx2
from pydantic_ai import messages as theirs
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError, ModelConnectionError, UserError
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from runner.config import Route
from runner.models.dialects.base import Form, Offer, Request
from runner.models.dialects.providers import build_model, settings_for, tls_context
from runner.models.faults import (
    Fault,
    fault_in,
    read_within_limit,
    retry_after,
    too_large,
    unreachable,
    unusable,
)
from runner.models.messages import (
    ModelMessage,
    ModelResponse,
    RequestUsage,
    SystemPromptPart,
    ToolReturnPart,
    UserPromptPart,
)
from runner.models.plain_http import decoded

_REQUEST_PARTS: dict[type, Callable[..., theirs.ModelRequestPart]] = {
    SystemPromptPart: theirs.SystemPromptPart,
    UserPromptPart: theirs.UserPromptPart,
    ToolReturnPart: theirs.ToolReturnPart,
}


class Library:
    def __init__(
        self, route: Route, mask: Callable[[str], str], transport: httpx2.AsyncBaseTransport | None = None
    ) -> None:
        self.sent: dict[str, Any] = {}
        self._route, self._mask = route, mask
        self._fault: Fault | None = None
        self._http = httpx2.AsyncClient(
            verify=tls_context(),
            trust_env=route.hosted,
            transport=transport,
            event_hooks={"response": [self._inspect]},
        )

    async def send(self, request: Request) -> ModelResponse | Fault:
        self._fault = None
        try:
            response = await model_request(
                build_model(self._route, request.model, self._http),
                [_their_message(each) for each in request.messages],
                model_settings=settings_for(self._route, request),
                model_request_parameters=_parameters(request.offer),
            )
        except ModelConnectionError:
            return self._fault or unreachable(self._route.address)
        except (AgentRunError, UserError) as error:
            return self._fault or unusable(self._mask(str(error)))
        return self._fault or _our_response(response)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _inspect(self, response: httpx2.Response) -> None:
        """Errors are read off the wire, by the same rules as the readiness probe's, whatever the SDK."""
        route = self._route
        unpacking = httpx2.Response(response.status_code, headers=response.headers, stream=response.stream)
        async with aclosing(unpacking):
            content = await read_within_limit(unpacking.aiter_bytes())
        if content is None:
            self._fault = too_large(route.address)
            raise httpx2.ReadError(self._fault.reason)
        self.sent = decoded(response.request.content)
        response.headers.pop("content-encoding", None)
        response.stream = httpx2.ByteStream(content)
        fault = fault_in(route.address, response.status_code, decoded(content), route.secret("api_key"))
        self._fault = fault and replace(fault, retry_after=retry_after(response.headers))


def _their_message(message: ModelMessage) -> theirs.ModelMessage:
    if isinstance(message, ModelResponse):
        return theirs.ModelMessagesTypeAdapter.validate_python([message.as_record()])[0]
    return theirs.ModelRequest([_REQUEST_PARTS[type(part)](**asdict(part)) for part in message.parts])


def _our_response(response: theirs.ModelResponse) -> ModelResponse:
    kept = replace(response, provider_url=None, provider_details=None)
    [record] = theirs.ModelMessagesTypeAdapter.dump_python([kept], mode="json", exclude_none=True)
    used = response.usage
    usage = RequestUsage(
        used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens
    )
    return replace(ModelResponse.from_record(record), usage=usage, finish_reason=response.finish_reason)


def _parameters(offer: Offer) -> ModelRequestParameters:
    if isinstance(offer, Form):
        if offer.schema is None:
            return ModelRequestParameters()
        answer = OutputObjectDefinition(offer.schema, name="answer")
        return ModelRequestParameters(output_mode="native", output_object=answer)
    definitions = [
        ToolDefinition(
            name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False
        )
        for tool in offer
    ]
    return ModelRequestParameters(function_tools=definitions)
