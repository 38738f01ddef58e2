"""One attempt at an agent job, from the spec to its ending."""

import asyncio
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace

from runner.config import MissingSecret
from runner.journal import Journal, read_reminders
from runner.kinds.agent.accounts.ahead import read_ahead, seen_after
from runner.kinds.agent.checks.evidence import Evidence
from runner.kinds.agent.checks.inherited import inherited
from runner.kinds.agent.codex import has_acted, work_on_codex
from runner.kinds.agent.conversation import Conversation, Prompt
from runner.kinds.agent.file_wishes import asks_for_a_file
from runner.kinds.agent.loop import Agent, changed_notes
from runner.kinds.agent.opening import open_conversation
from runner.kinds.agent.prompt import now
from runner.models.requests import Link, Sleep
from runner.run import Ending, Failure, Run, Stop
from runner.spec import Outcome
from runner.tools.catalogue import TOOLS, granted, holds_private, narrowed
from runner.tools.tool import Tool
from runner.unfinished import so_far
from runner.words import well_formed


async def run_agent(run: Run, sleep: Sleep = asyncio.sleep) -> Ending:
    mask = run.mask
    run = replace(run, mask=lambda text: well_formed(mask(text)))
    journal = Journal(run.files.journal(run.spec.fire_id), run.spec.run_id)
    try:
        conversation = await open_conversation(run, journal)
        if conversation is None:
            return Ending(outcome=Outcome.OK, silent=True)
        await read_ahead(run, conversation)
        if run.is_on_codex:
            ending = _held_to_the_file(await work_on_codex(run, conversation), conversation)
        else:
            ending = await _work(run, conversation, sleep)
    except Stop as stop:
        ending = stop.ending
    except (Failure, MissingSecret) as failure:
        ending = Ending(outcome=Outcome.ERROR, reason=str(failure))
    if ending.outcome is not Outcome.OK and not (ending.report or ending.source_down):
        ending = replace(ending, report=so_far(journal.records))
    if run.spec.doubted and ending.outcome is Outcome.OK and not ending.silent:
        items = (*ending.unverified, *inherited(ending.report, run.spec, now(run.spec)))
        ending = replace(ending, unverified=tuple(dict.fromkeys(items)))
    ending = replace(ending, notes=changed_notes(journal))
    private = read_reminders(run.spec, journal.records)
    if private or run.spec.private or holds_private(run.spec.options):
        from runner.kinds.agent.links.breaking import without_own_links

        guarded = replace(run, spec=replace(run.spec, private=True))
        ending = without_own_links(ending, guarded, Conversation(journal, 0, run.mask))
    return replace(
        ending,
        private=private,
        seen=seen_after(run, journal) if run.spec.options.mail and ending.outcome is Outcome.OK else None,
        untouched=ending.outcome is Outcome.OUTAGE and not has_acted(journal),
    )


async def _work(run: Run, conversation: Conversation, sleep: Sleep) -> Ending:
    spec = run.spec
    options = spec.options
    if any(map(asks_for_a_file, (_request(conversation), spec.task))) and not narrowed(options):
        options = replace(options, tools=(*options.tools, "+send_file"))
    names = granted(options, spec.operator, spec.rehearsal, run.config)
    pin = spec.pin or (run.served if run.served and run.served.resolved else None)
    async with AsyncExitStack() as stack:
        link = await stack.enter_async_context(aclosing(Link(run, spec.options.model, pin, sleep)))
        from_servers = await _connect([name for name in names if name not in TOOLS], run, stack)
        agent = Agent(run, conversation, link, [name for name in names if name in TOOLS], from_servers)
        try:
            ending = await agent.work()
        except Stop as stop:
            ending = stop.ending
    ending = _held_to_the_file(ending, conversation)
    sources = Evidence.of(conversation).sources(agent.plan.calls)
    ending = agent.learner.conclude(ending)
    return replace(
        ending, served=link.served.pin if link.served else None, plan=agent.new_plan, sources=sources
    )


def _held_to_the_file(ending: Ending, conversation: Conversation) -> Ending:
    owed = ending.outcome is Outcome.OK and not ending.silent and asks_for_a_file(_request(conversation))
    if owed and not Evidence.of(conversation).succeeded("send_file"):
        return replace(ending, unverified=(*ending.unverified, "No file was sent."))
    return ending


def _request(conversation: Conversation) -> str:
    """The task, or the question that has followed it."""
    return next((turn.text for turn in reversed(conversation.turns) if isinstance(turn, Prompt)), "")


async def _connect(names: list[str], run: Run, stack: AsyncExitStack) -> list[Tool]:
    if not names:
        return []
    try:
        from runner.tools.mcp import connect
    except ImportError:
        raise Failure("MCP tools need an extra: pip install 'nightbell[mcp]'") from None
    return await connect(names, run, stack)
