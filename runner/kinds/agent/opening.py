"""How an attempt joins its fire's journal: by starting it, or by saying why it goes on."""

from runner.journal import Journal
from runner.kinds.agent.conversation import Conversation, Reply
from runner.kinds.agent.prompt import dated, given_data, retry_note
from runner.run import Failure, Run
from runner.sandbox import run_command
from runner.spec import Continuation


async def open_conversation(run: Run, journal: Journal) -> Conversation | None:
    """The conversation, ready for the model. None if `cmd=` found nothing for it to look at."""
    spec = run.spec
    why = spec.continuation or Continuation("retry")
    if why.kind == "follow_up" and why.journal and not journal.records:
        journal.start_from(run.files.journal(why.journal))
    conversation = Conversation(journal, 0, run.mask)
    if any(record.get("fire") == spec.fire_id for record in journal.records):
        _continue(conversation, why)
    elif why.kind == "follow_up":
        # The run that it asks about may have left no journal.
        task = "" if conversation.turns else f"Earlier you did this task: {spec.task}\n\n"
        data = [(each.label, each.text) for each in spec.data]
        question = dated(f"{task}The owner now asks: {why.text}", spec)
        conversation.prompt(question, data, fire=spec.fire_id, follow_up=True)
    else:
        data = given_data(spec)
        if spec.options.cmd:
            if not (facts := await _gather(run, spec.options.cmd)):
                return None
            data.append(("Output of the job's command", facts))
        conversation.prompt(dated(spec.task, spec), data, fire=spec.fire_id)
    return conversation


def _continue(conversation: Conversation, why: Continuation) -> None:
    call = conversation.next_call
    text = conversation.mask(why.text)
    if why.kind == "retry":
        conversation.record("note", text=retry_note(text))
    elif why.kind != "follow_up" and call and call.asked and not call.decided:
        conversation.record("decided", kind=why.kind, text=text)
    elif call is None and isinstance(conversation.turns[-1], Reply):
        conversation.record("note", text=retry_note(""))


async def _gather(run: Run, command: str) -> str:
    # Confined, because the command may run files that the model wrote on an earlier night.
    done = await run_command(run, command, typed_by_operator=True, confined=True)
    if not done.ok:
        raise Failure(f"its cmd failed, {done.problem}")
    return done.stdout.strip()
