"""The model's next step under a schema, after an answer that was sent back."""

from dataclasses import replace
from typing import Any

from runner.kinds.agent.guide.desk import in_json
from runner.kinds.agent.guide.forms import TEXT, fields, one_of
from runner.models.messages import ModelResponse, TextPart, ToolCallPart
from runner.models.reasoning import without_reasoning
from runner.models.requests import Form
from runner.tools.tool import Tool


def step_form(tools: list[Tool]) -> Form:
    calls = [
        fields(tool=one_of([tool.name]), arguments=_arguments(tool))
        for tool in tools
        if tool.name != "end_run"
    ]
    return Form(fields(step={"anyOf": [*calls, fields(report=TEXT), fields(cannot=TEXT)]}))


def instruction(tools: list[Tool]) -> str:
    """The server does not show the model the schema."""
    calls = [
        f"{tool.name}({', '.join(tool.schema.get('properties', ()))})"
        for tool in tools
        if tool.name != "end_run"
    ]
    calling = f'{{"step":{{"tool":…,"arguments":{{…}}}}}} to call one of {", ".join(calls)}; ' * bool(calls)
    return f'Answer in JSON: {calling}{{"step":{{"report":…}}}}; or {{"step":{{"cannot":why}}}}'


def as_usual(response: ModelResponse) -> ModelResponse:
    """The step as the call or the text that it stands for. Any other answer stays as it is."""
    match in_json(without_reasoning(response.text or "")):
        case {"step": {"tool": str(name), "arguments": dict(arguments)}}:
            # Mistral's template takes only ids of nine letters and digits.
            call = ToolCallPart(name, arguments)
            return replace(response, parts=[replace(call, tool_call_id=call.tool_call_id[-9:])])
        case {"step": {"report": str(report)}}:
            return replace(response, parts=[TextPart(report)])
        case {"step": {"cannot": str(why)}}:
            return replace(response, parts=[TextPart(f"[FAILED] {why}")])
    return response


def _arguments(tool: Tool) -> dict[str, Any]:
    # An MCP tool's schema may refer to definitions, which would not be found from in here.
    return (
        {"type": "object"} if "$ref" in str(tool.schema) else {**tool.schema, "additionalProperties": False}
    )
