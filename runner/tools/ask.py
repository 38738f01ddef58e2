"""A question to the owner, which ends the run until it is answered."""

from runner.run import Failure, Run

MAX_QUESTION_CHARS = 2_000


class NeedsAnswer(Exception):
    pass


async def ask(run: Run, question: str) -> str:
    if not 0 < len(question.strip()) <= MAX_QUESTION_CHARS:
        raise Failure(f"A question needs 1 to {MAX_QUESTION_CHARS} characters.")
    raise NeedsAnswer(question.strip())
