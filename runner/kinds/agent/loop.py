"""The agent's loop. Its whole state is the journal, so any run can pick up where another stopped."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import replace
from importlib import import_module

from runner.journal import Journal, read_reminders, since_last_prompt
from runner.kinds.agent.bounds import allowance, answer_room, charge
from runner.kinds.agent.calls import settle
from runner.kinds.agent.checks.printed_calls import is_printed_call
from runner.kinds.agent.checks.verdict import end_run
from runner.kinds.agent.circling import stop_circling
from runner.kinds.agent.context import Context, query, read_more, tally
from runner.kinds.agent.conversation import Conversation, Reply
from runner.kinds.agent.guide.course import Conclusion, can_matter, follow
from runner.kinds.agent.guide.desk import Desk, HandOver
from runner.kinds.agent.guide.gaps import with_gap_flagged
from runner.kinds.agent.guide.planning.understanding import plan_for
from runner.kinds.agent.guide.second_try import as_usual, instruction, step_form
from runner.kinds.agent.judging import Judge
from runner.kinds.agent.learning.learner import Learner
from runner.kinds.agent.prompt import dated, system_prompt, whereabouts
from runner.kinds.agent.replies import reply_fields, said_for_the_model
from runner.models.requests import Form, Link, TooLong
from runner.run import Ending, Run, Stop
from runner.skills import load_skills
from runner.spec import Outcome, Plan, Question
from runner.tools.catalogue import TOOLS, narrowed
from runner.tools.tool import Tool, tool_of

# How much of a prompt that the server refused is taken to fit, and how often that is tried.
SHRINK_TO, SHRINKS = 0.75, 4


def changed_notes(journal: Journal) -> str | None:
    changes = [each["text"] for each in since_last_prompt(journal.records) if each["type"] == "notes"]
    return changes[-1] if changes else None


def built_in(name: str, owner: object = None) -> Tool:
    entry = TOOLS[name]
    function = getattr(import_module(f"runner.tools.{entry.module}"), name)
    return tool_of(function, entry.description, owner=owner)


class _Waits(Exception):
    """For the owner."""

    def __init__(self, question: Question) -> None:
        self.question = question


class Agent:
    def __init__(
        self, run: Run, conversation: Conversation, link: Link, names: list[str], more: list[Tool]
    ) -> None:
        self.conclusion: Ending | None = None
        self.plan = Plan()
        self.new_plan: Plan | None = None  # for later fires to use
        self._run, self._conversation, self._link, self._names = run, conversation, link, names
        helper = bool(conversation.thread)
        self._context = Context(
            conversation, "", [*(built_in(name, self) for name in names), *more], route=run.route_name
        )
        self._read_more = tool_of(
            read_more, "Read on in an output that was cut, or find its lines.", self._context
        )
        # A list of tools is usually there for a small model, which every further tool confuses.
        if not helper and not narrowed(run.spec.options):
            description = "End with nothing to report, or because you could not do the task."
            self._context.tools += [self._read_more, tool_of(end_run, description, owner=self)]
        self._granted = list(self._context.tools)
        self._skills = [] if helper else load_skills(run.spec.options.skill, run.config)
        self.learner = Learner(run, conversation, self._skills)
        self._form: Form | None = None  # for the next request only
        self._again: Callable[[str], Awaitable[str]] | None = None

    async def work(self) -> Ending:
        try:
            desk = await self._begin()
            while not (ending := await self._ending()):
                await self._ask_model()
        except _Waits as waits:
            return Ending(outcome=Outcome.NEEDS_HUMAN, question=waits.question)
        return await with_gap_flagged(desk, self.plan, ending) if desk else ending

    async def _begin(self) -> Desk | None:
        """None for a helper or a follow-up, which are not guided."""
        conversation, context = self._conversation, self._context
        self._introduce()
        if conversation.thread or conversation.is_follow_up:
            self.plan = Plan(guided=bool(self._run.spec.plan and self._run.spec.plan.guided))
            return None
        if conversation.next_call and conversation.next_call.label:
            await self._settle_calls()
        tools = [tool.name for tool in self._granted if tool.name not in ("read_more", "end_run")]
        desk = Desk(self._run, conversation, self._link, tools, self._settle_calls, self.learner)
        self.plan, self.new_plan = await plan_for(desk)
        self._run = replace(self._run, spec=replace(self._run.spec, plan=self.plan))
        course = self.learner.begin(self.plan, context.system)
        if not any(isinstance(turn, Reply) for turn in conversation.turns):
            try:
                done = await follow(desk, course)
            except HandOver:
                await self.learner.read_ahead(self._granted)
            else:
                self._conclude_with(done)
        if self.plan.guided and not narrowed(self._run.spec.options):
            context.tools = [tool for tool in context.tools if can_matter(tool.name, self._run, self.plan)]
            self._introduce()
        return desk

    def _conclude_with(self, done: Conclusion) -> None:
        said, self._again = said_for_the_model(done.report, self._run.mask), done.again
        self._conversation.record("reply", **said, doubts=done.doubts, by_code=done.by_code)

    def _introduce(self) -> None:
        tools, helper = self._offered(), bool(self._conversation.thread)
        self._context.system = system_prompt(
            tools, self._skills, whereabouts(self._run, tools), helper=helper
        )

    async def _settle_calls(self) -> None:
        while call := self._conversation.next_call:
            if call.name == "read_more" and not self._context.served_window:
                await self._size_up()
            tools = [*self._granted, self._read_more]
            tools += [tool_of(query, "", self._conversation), tool_of(tally, "")] if call.label else []
            if question := await settle(call, tools, self._conversation, self._guarded()):
                raise _Waits(question)

    async def _ending(self) -> Ending | None:
        """Executes the calls that are due. None if it is then the model's turn."""
        await self._settle_calls()
        judge, last = Judge(self._run, self._conversation, self.plan), self._conversation.turns[-1]
        if concluded := self.conclusion:
            self.conclusion = None
            judged = judge.on(concluded)
        elif isinstance(last, Reply) and not last.calls and not last.notes:
            if last.record["finish"] == "length":
                answer_room(self._run, self._conversation.journal, 0)  # it may be the budget that cut it
            judged = judge.on_reply(last, self._offered())
        else:
            return None
        if isinstance(judged, Ending):
            return judged
        note, again, self._again = judged.note, self._again, None
        if again and judged.kind == "unconfirmed":
            # With its tools and its own first answer before it, a small model argues instead.
            with suppress(HandOver):
                better = await again(f"Look closely. It is not {', '.join(judged.otherwise.unverified)}.")
                judge.send_back(judged, note)
                self._conclude_with(Conclusion(better))
                return await self._ending()
        if self.plan.guided:
            tools = [] if judged.kind == "unconfirmed" and not self.plan.open else self._context.tools
            note, self._form = f"{note} {instruction(tools)}", step_form(tools)
        judge.send_back(judged, note)
        return None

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
        run = replace(run, spec=replace(run.spec, options=replace(run.spec.options, model=route)))
        async with aclosing(Link(run, route, None, self._link.sleep)) as link:
            try:
                return await Agent(run, conversation, link, names, []).work()
            except Stop as stop:
                if stop.ending.outcome is Outcome.HELD:
                    raise
                # Trouble on another route must not put this job's own on hold.
                return stop.ending

    def _guarded(self) -> Run:
        if read_reminders(self._run.spec, self._conversation.journal.records):
            return replace(self._run, spec=replace(self._run.spec, private=True))
        return self._run

    def _offered(self) -> list[str]:
        return [tool.name for tool in self._context.tools]

    async def _size_up(self) -> None:
        await self._link.prepare()
        self._context.served_window = self._link.window

    async def _ask_model(self) -> None:
        context = self._context
        self.learner.stop_if_unchanged()
        if pause := stop_circling(self._conversation, self._run.spec):
            await self._link.sleep(pause)
        await self._size_up()
        for _ in range(SHRINKS):
            size = self._fitted()
            room = allowance(self._run, self._conversation.journal, size)
            # A limit beyond the window is needless, and vLLM refuses it.
            room = room if room and room < context.window - size else None
            with suppress(TooLong):
                response = await self._link.request(context.messages(), self._form or context.tools, room)
                usage = response.usage
                response, self._form = as_usual(response) if self._form else response, None
                fields = reply_fields(response, context.estimate(), self._run.mask)
                fields = charge(self._run, usage, fields)
                printed = is_printed_call(fields["text"], self._offered())
                self._conversation.record("reply", **fields, printed=printed, route=context.route)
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
