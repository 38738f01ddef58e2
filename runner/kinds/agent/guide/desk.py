"""Questions and calls that are each made once for a fire.

Each has a name, under which the journal keeps its result. So after an approval or a crash the guide
simply starts again from the top, and passes through what is done already.
"""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    UserPromptPart,
)

from runner.journal import since_last_prompt
from runner.kinds.agent.bounds import answer_room
from runner.kinds.agent.conversation import Call, Conversation
from runner.kinds.agent.guide.forms import Schema, fits
from runner.kinds.agent.replies import masked, reply_fields
from runner.models import tokens
from runner.models.requests import Form, Link, TooLong
from runner.run import Run

# Room for a model that reasons first, and an end to one that repeats itself.
DECISION_TOKENS = 4_000


class HandOver(Exception):
    """Narrow steps will not do this task. The model goes on with its tools, and with what was read."""


@dataclass(frozen=True, slots=True)
class Desk:
    run: Run
    conversation: Conversation
    link: Link
    tools: list[str]  # those that the job is granted
    settle: Callable[[], Awaitable[None]]  # executes the calls that have no result yet

    async def call(
        self, name: str, label: str, tool: str, /, *, reads: bool = True, **arguments: Any
    ) -> Call:
        if not any(call.id == name and call.label for call in self.conversation.calls):
            made = {"id": name, "name": tool, "arguments": arguments, "label": label, "repeatable": reads}
            self.conversation.record("calls", sync=False, calls=[masked(made, self.run.mask)])
            await self.settle()
            return self.conversation.calls[-1]
        return next(call for call in self.conversation.calls if call.id == name and call.label)

    async def ask(
        self,
        name: str,
        system: str,
        question: str,
        schema: Schema,
        examples: Sequence[tuple[str, dict[str, Any]]] = (),
        *,
        long: bool = False,
        steady: bool = True,
    ) -> dict[str, Any]:
        records = since_last_prompt(self.conversation.journal.records)
        kept = next((each for each in records if each["type"] == "answer" and each["name"] == name), None)
        if kept is None:
            messages: list[ModelMessage] = [ModelRequest([SystemPromptPart(system)])]
            for asked, answered in examples:
                spelled = json.dumps(answered, separators=(",", ":"))
                messages += [ModelRequest([UserPromptPart(asked)]), ModelResponse([TextPart(spelled)])]
            messages.append(ModelRequest([UserPromptPart(question)]))
            size = tokens.count(system + question + json.dumps(examples))
            kept = await self._request(
                messages, Form(schema, steady), size, None if long else DECISION_TOKENS
            )
            self.conversation.record("answer", sync=False, name=name, **kept)
        if not fits(kept["value"], schema):
            raise HandOver
        return dict(kept["value"])

    async def _request(
        self, messages: list[ModelMessage], form: Form, size: int, most: int | None
    ) -> dict[str, Any]:
        await self.link.prepare()
        free = self.link.window - size
        if free < self.link.window * (1 - self.run.config.agent.compact_at):
            raise HandOver
        room = min(filter(None, (answer_room(self.run, self.conversation.journal, size), most)), default=None)
        try:
            response = await self.link.request(messages, form, room if room and room < free else None)
        except TooLong:
            raise HandOver from None
        said = reply_fields(response, size, self.run.mask)
        self.run.progress(said["tokens_in"], said["tokens_out"])
        return {
            "value": masked(in_json(said["text"]), self.run.mask),
            "tokens_in": said["tokens_in"],
            "tokens_out": said["tokens_out"],
        }


def in_json(text: str) -> Any:
    try:
        return json.loads(text.removeprefix("```json").removesuffix("```"), strict=False)
    except (ValueError, RecursionError):
        return None
