"""The tools that turn to the owner: a question, and their coming reminders."""

from runner.run import Failure, Run

MAX_QUESTION_CHARS = 2_000


class NeedsAnswer(Exception):
    """Ends the run until the owner has answered."""


async def ask(run: Run, question: str) -> str:
    if not 0 < len(question.strip()) <= MAX_QUESTION_CHARS:
        raise Failure(f"A question needs 1 to {MAX_QUESTION_CHARS} characters.")
    raise NeedsAnswer(question.strip())


async def reminders(run: Run) -> str:
    return "\n".join(run.spec.reminders) or "No reminders are coming."
