"""The agent's loop. Its whole state is the journal, so any run can pick up where another stopped."""

from contextlib import aclosing, suppress
from dataclasses import replace
from importlib import import_module

from runner.journal import Journal, since_last_prompt
from runner.kinds.agent.bounds import allowance, answer_room
from runner.kinds.agent.calls import settle
from runner.kinds.agent.context import Context, read_more
from runner.kinds.agent.conversation import Conversation, Reply
from runner.kinds.agent.prompt import dated, system_prompt
from runner.kinds.agent.replies import reply_fields
from runner.kinds.agent.verdict import end_run, verdict
from runner.models.requests import Link, TooLong
from runner.run import Ending, Run, Stop
from runner.skills import load_skills
from runner.spec import Outcome
from runner.tools.catalogue import TOOLS, narrowed
from runner.tools.tool import Tool, tool_of

# How much of a prompt that the server refused is taken to fit, and how often that is tried.
SHRINK_TO, SHRINKS = 0.75, 4


def changed_notes(journal: Journal) -> str | None:
    changes = [each["text"] for each in since_last_prompt(journal.records) if each["type"] == "notes"]
    return changes[-1] if changes else None


def read_reminders(journal: Journal) -> bool:
    replies = (record for record in journal.records if record["type"] == "reply")
    return any(call["name"] == "reminders" for reply in replies for call in reply["calls"])


def built_in(name: str, owner: object = None) -> Tool:
    entry = TOOLS[name]
    function = getattr(import_module(f"runner.tools.{entry.module}"), name)
    return tool_of(function, entry.description, owner=owner)


class Agent:
    def __init__(
        self, run: Run, conversation: Conversation, link: Link, names: list[str], more: list[Tool]
    ) -> None:
        self.conclusion: Ending | None = None
        self._run, self._conversation, self._link, self._names = run, conversation, link, names
        helper = bool(conversation.thread)
        self._context = Context(conversation, "", [*(built_in(name, self) for name in names), *more])
        self._read_more = tool_of(read_more, "Read on in an output that was cut.", owner=self._context)
        # A list of tools is usually there for a small model, which every further tool confuses.
        if not helper and not narrowed(run.spec.options):
            description = "End with nothing to report, or because you could not do the task."
            self._context.tools += [self._read_more, tool_of(end_run, description, owner=self)]
        skills = [] if helper else load_skills(run.spec.options.skill, run.config)
        self._context.system = system_prompt(self._offered(), skills, helper=helper)

    async def work(self) -> Ending:
        while True:
            while call := self._conversation.next_call:
                if call.name == "read_more" and not self._context.served_window:
                    await self._size_up()
                tools = [*self._context.tools, self._read_more]
                if question := await settle(call, tools, self._conversation, self._guarded()):
                    return Ending(outcome=Outcome.NEEDS_HUMAN, question=question)
            if self.conclusion:
                return self.conclusion
            last = self._conversation.turns[-1]
            if isinstance(last, Reply) and not last.calls and not last.notes:
                if last.record["finish"] == "length":
                    answer_room(self._run, self._conversation.journal, 0)  # it may be the budget that cut it
                return verdict(last.record["text"], last.record["finish"], self._offered())
            await self._ask_model()

    @property
    def notes(self) -> str:
        changed = changed_notes(self._conversation.journal)
        return self._run.spec.memory.notes if changed is None else changed

    def keep_notes(self, notes: str) -> None:
        self._conversation.record("notes", text=notes)

    async def delegate(self, task: str) -> Ending:
        """Runs a sub-agent, whose thread is named after the output that it is to become."""
        run, parent = self._run, self._conversation
        conversation = Conversation(parent.journal, len(parent.outputs) + 1, run.mask)
        if not conversation.turns:
            conversation.prompt(dated(task, run.spec), [])
        names = [name for name in self._names if TOOLS[name].subagents]
        route = self._link.route.subagent_route
        if not route:
            return await Agent(run, conversation, self._link, names, []).work()
        async with aclosing(Link(run, route, None, self._link.sleep)) as link:
            try:
                return await Agent(run, conversation, link, names, []).work()
            except Stop as stop:
                # Trouble on another route must not put this job's own on hold.
                return stop.ending

    def _guarded(self) -> Run:
        """Every job may list the reminders, and from then on it holds something private."""
        if self._run.spec.reminders and read_reminders(self._conversation.journal):
            return replace(self._run, spec=replace(self._run.spec, private=True))
        return self._run

    def _offered(self) -> list[str]:
        return [tool.name for tool in self._context.tools]

    async def _size_up(self) -> None:
        await self._link.prepare()
        self._context.served_window = self._link.window

    async def _ask_model(self) -> None:
        context = self._context
        await self._size_up()
        for _ in range(SHRINKS):
            size = self._fitted()
            room = allowance(self._run, self._conversation.journal, size)
            # A limit beyond the window is needless, and vLLM refuses it.
            room = room if room and room < context.window - size else None
            with suppress(TooLong):
                response = await self._link.request(context.messages(), context.tools, room)
                fields = reply_fields(response, context.estimate(), self._run.mask)
                self._run.progress(fields["tokens_in"], fields["tokens_out"])
                self._conversation.record("reply", **fields)
                return
            window = min(int(size * SHRINK_TO), self._link.window)
            context.compact(int(window * self._run.config.agent.compact_at), window)
        raise self._too_long()

    def _fitted(self) -> int:
        """Makes the next request fit the window, and returns its size."""
        context = self._context
        limit = int(context.window * self._run.config.agent.compact_at)
        size = context.size()
        if context.cut and self._read_more not in context.tools:
            context.tools.append(self._read_more)
            return self._fitted()
        if size > limit and not self._just_compacted():
            context.compact(limit, self._conversation.window)
            return self._fitted()
        if size >= context.window:
            raise self._too_long()
        return size

    def _just_compacted(self) -> bool:
        last = self._conversation.journal.records[-1]
        return bool(last["type"] == "compacted" and last["run"] == self._run.spec.run_id)

    def _too_long(self) -> Stop:
        reason = (
            "the task and its tools do not fit the model's context window. "
            "Shorten the task, narrow the tools with tools=, or give the server a larger window"
        )
        return Stop(Outcome.ERROR, reason, retryable=False)
