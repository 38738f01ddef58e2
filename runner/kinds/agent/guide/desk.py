"""Questions and calls that are each made once for a fire.

Each has a name, under which the journal keeps its result. So after an approval or a crash the guide
simply starts again from the top, and passes through what is done already.
"""

import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from runner.journal import since_last_prompt
from runner.kinds.agent.bounds import answer_room, charge
from runner.kinds.agent.context import message_size
from runner.kinds.agent.conversation import Call, Conversation
from runner.kinds.agent.guide.forms import Schema, fits
from runner.kinds.agent.learning.learner import Choice, Learner
from runner.kinds.agent.replies import masked, reply_fields
from runner.models.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    UserPromptPart,
)
from runner.models.requests import Form, Link, Offer, TooLong
from runner.run import Run, Stop
from runner.spec import Outcome

# Room for a model that reasons first, and an end to one that repeats itself.
DECISION_TOKENS = 4_000

Examples = Sequence[tuple[str, dict[str, Any]]]


class HandOver(Exception):
    """Narrow steps will not do this task. The model goes on with its tools, and with what was read."""


class Fumbled(HandOver):
    """The model's answer to a narrow question could not be used."""


@contextmanager
def dispensable() -> Iterator[None]:
    """For questions about a report that is written already, which a spent budget must not cost."""
    try:
        yield
    except HandOver:
        pass
    except Stop as stop:
        if stop.ending.outcome is not Outcome.ERROR:
            raise


@dataclass(frozen=True, slots=True)
class Desk:
    run: Run
    conversation: Conversation
    link: Link
    tools: list[str]  # those that the job is granted
    settle: Callable[[], Awaitable[None]]  # executes the calls that have no result yet
    learner: Learner

    async def call(
        self, name: str, label: str, tool: str, /, *, reads: bool = True, **arguments: Any
    ) -> Call:
        if not any(call.id == name and call.label for call in self.conversation.calls):
            made = {"id": name, "name": tool, "arguments": arguments, "label": label, "repeatable": reads}
            made["learnt"] = self.learner.has_just_recalled()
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
        examples: Examples = (),
        *,
        long: bool = False,
        choice: Choice | None = None,
    ) -> dict[str, Any]:
        messages: list[ModelMessage] = [ModelRequest([SystemPromptPart(system)])]
        for asked, answered in examples:
            spelled = json.dumps(answered, separators=(",", ":"))
            messages += [ModelRequest([UserPromptPart(asked)]), ModelResponse([TextPart(spelled)])]
        messages.append(ModelRequest([UserPromptPart(self.run.mask(question))]))
        if choice:
            self.learner.recall(name, choice, question)
        text = await self._answer(name, messages, Form(schema), None if long else DECISION_TOKENS)
        # Masked again, since JSON can spell a secret in another way.
        if not fits(value := masked(in_json(text), self.run.mask), schema):
            raise Fumbled
        if choice:
            self.learner.note(name, choice, question, value)
        return dict(value)

    async def write(self, name: str, system: str, question: str, *, steady: bool = True) -> str:
        """Prose is asked for plainly: inside a JSON string a small model drops links and lists."""
        messages: list[ModelMessage] = [
            ModelRequest([SystemPromptPart(system), UserPromptPart(self.run.mask(question))])
        ]
        return await self._answer(name, messages, Form(None) if steady else [], None)

    async def _answer(self, name: str, messages: list[ModelMessage], offer: Offer, most: int | None) -> str:
        journal = self.conversation.journal
        records = since_last_prompt(journal.records)
        kept = next((each for each in records if each["type"] == "answer" and each["name"] == name), None)
        if kept is None:
            self.learner.stop_if_unchanged()
            await self.link.prepare()
            size = sum(map(message_size, messages))
            if size > self.link.window * self.run.config.agent.compact_at:
                raise HandOver
            room = min(filter(None, (answer_room(self.run, journal, size), most)), default=None)
            try:
                room = room if room and room < self.link.window - size else None
                response = await self.link.request(messages, offer, room)
            except TooLong:
                raise HandOver from None
            said = charge(self.run, response.usage, reply_fields(response, size, self.run.mask))
            kept = {key: said[key] for key in ("text", "finish", "tokens_in", "tokens_out", "cost")}
            self.conversation.record("answer", sync=False, name=name, **kept)
        if not kept["text"] or kept["finish"] in ("length", "content_filter", "error"):
            raise Fumbled
        return str(kept["text"])


def in_json(text: str) -> Any:
    try:
        return json.loads(text.removeprefix("```json").removesuffix("```"), strict=False)
    except (ValueError, RecursionError):
        return None
