"""What a file in the chat is for: a question, a follow-up on a report, or an import."""

from contextlib import suppress

from commands.chat.conversation import follow_up, reported_run, waiting_run
from commands.core.context import Context
from commands.core.registry import dispatch
from commands.core.reply import Reply
from commands.grammar import Request, parse
from commands.handlers.asking import ask_about
from runner.sent_files import plain_name
from runner.spec import ATTACHED, Data
from scheduler.model.message import Attachment
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import code

MAX_CHARS = 1_000_000
_HOW_TO_ASK = "To ask about a file, reply to it: `ask: What does it say?`"
_WITHOUT_WORDS = "Here is a file. Say what it means for your last report."


async def take_file(context: Context, file: Attachment, caption: str) -> Reply:
    request, about, caption = None, context.about, caption.strip()
    with suppress(Refusal):
        request = parse(caption)
    command = request.command if request else None
    if command == "import":
        return await _import(context, file)
    if request and command == "ask":
        return await ask_about(context, request, _data(file))
    if about and await waiting_run(context, about):
        raise Refusal("invalid", "That question takes an answer in words. A file can follow its report.")
    if run_id := reported_run(about):
        return await follow_up(context, run_id, caption or _WITHOUT_WORDS, _data(file))
    if request and request.when:
        raise Refusal("invalid", f"A job cannot keep a file: put it in its workspace. {_HOW_TO_ASK}")
    if caption and context.settings.runner.models:
        question = parse(caption if _is_ask(caption) else f"ask: {caption}")
        return await ask_about(context, question, _data(file))
    try:
        return await _import(context, file)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{refusal.message}\n\n{_HOW_TO_ASK}") from None


def _is_ask(caption: str) -> bool:
    """Then its mistake is to be named, and not put to the model."""
    return caption.partition(":")[0].casefold().split()[:1] == ["ask"]


async def _import(context: Context, file: Attachment) -> Reply:
    if file.converted:
        raise Refusal("invalid", "That file is not UTF-8 text, so I cannot import jobs from it.")
    return await dispatch(context, Request("import", body=file.text))


def _data(file: Attachment) -> tuple[Data, ...]:
    name, text = plain_name(file.name), file.text.replace("\0", "")
    if not text.strip():
        raise Refusal("invalid", f"{code(name)} is empty.")
    if len(text) > MAX_CHARS:
        raise Refusal(
            "limit",
            f"{code(name)} has {len(text):,} characters, and the limit is {MAX_CHARS:,}. "
            "Send a part, or put it in a workspace.",
        )
    return (Data(ATTACHED + name, text),)
