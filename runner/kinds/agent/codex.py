"""A job whose route is the Codex CLI, which has its own loop and its own tools."""

from dataclasses import replace

from runner.journal import Journal, since_last_prompt
from runner.kinds.agent.bounds import answer_room, charging
from runner.kinds.agent.checks.evidence import Evidence
from runner.kinds.agent.checks.verdict import Objection, verdict
from runner.kinds.agent.context import Context
from runner.kinds.agent.conversation import Conversation
from runner.kinds.agent.prompt import system_prompt
from runner.kinds.agent.replies import reply_fields
from runner.models import tokens
from runner.models.messages import ModelResponse, TextPart
from runner.models.servers.base import HOSTED_WINDOW
from runner.run import Ending, Run
from runner.skills import load_skills
from runner.spec import Outcome
from runner.tools.coding import run_on_codex

_DONE = "[Done already: "


def has_acted(journal: Journal) -> bool:
    """Whether the fire has come too far to move between Codex and the agent's own loop."""
    return any(
        record["type"] in ("reply", "started", "spent")
        or (record["type"] == "note" and record["text"].startswith(_DONE))
        for record in since_last_prompt(journal.records)
    )


async def work_on_codex(run: Run, conversation: Conversation) -> Ending:
    system = system_prompt([], load_skills(run.spec.options.skill, run.config))
    sections = []
    for message in Context(conversation, system, [], HOSTED_WINDOW).messages():
        if isinstance(message, ModelResponse):
            sections.append(f"You answered:\n{message.text or ''}")
        else:
            sections += [str(getattr(part, "content", "")) for part in message.parts]
    if conversation.turns[-1].notes:
        sections.append("Anything else that it began may have taken effect. Check before you act.")
    prompt = "\n\n".join(sections)
    answer_room(run, conversation.journal, tokens.count(prompt))

    def keep(step: str) -> None:
        conversation.record("note", text=f"{_DONE}{step}]")

    run.progress(0, 0)
    ending = await run_on_codex(charging(run, conversation), prompt, keep)
    if ending.outcome is not Outcome.OK:
        return ending
    fields = reply_fields(ModelResponse([TextPart(ending.report)]), 0, run.mask)
    conversation.record("reply", **fields)
    said = verdict(fields["text"], None, ())
    return _held_to_its_accounts(said.otherwise if isinstance(said, Objection) else said, conversation)


def _held_to_its_accounts(ending: Ending, conversation: Conversation) -> Ending:
    """Its calendars and mail are read for it, so a failure there is known whatever Codex says."""
    down = {} if conversation.is_follow_up else Evidence.of(conversation).errors
    if down and (ending.silent or ending.outcome is not Outcome.OK):
        causes = "; ".join(f"{name}: {why.rstrip('.')}" for name, why in down.items())
        return Ending(outcome=Outcome.ERROR, reason=f"could not read {causes}", source_down=True)
    return replace(ending, unverified=tuple(f"{name} could not be read." for name in down))
