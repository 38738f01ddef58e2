"""Notices a model that goes round in circles: the same calls, with the same results, again and again."""

from itertools import takewhile

from runner.kinds.agent.conversation import Conversation, Prompt, Reply
from runner.run import Stop
from runner.spec import Outcome

LONGEST_CYCLE = 5  # steps
ROUNDS_TO_WARN = 3
WARNING = (
    "[You keep making the same calls, and get the same results. "
    "Do something else, or give your report now. One more round of them ends the run.]"
)


def stop_circling(conversation: Conversation) -> None:
    """Comes before each request. It warns once, and ends the run after one more round."""
    turns = takewhile(lambda turn: not isinstance(turn, Prompt), reversed(conversation.turns))
    steps = [  # the latest first
        [(call.name, call.arguments, conversation.result_of(call)) for call in turn.calls]
        for turn in turns
        if isinstance(turn, Reply) and turn.calls
    ]
    for length in range(1, LONGEST_CYCLE + 1):
        cycle = steps[:length]
        if not steps or steps[: length * ROUNDS_TO_WARN] != cycle * ROUNDS_TO_WARN:
            continue
        if steps[: length * (ROUNDS_TO_WARN + 1)] == cycle * (ROUNDS_TO_WARN + 1):
            names = ", ".join(dict.fromkeys(name for step in reversed(cycle) for name, *_ in step))
            reason = f"the model kept repeating {names} with the same result, even after a warning"
            raise Stop(Outcome.ERROR, reason, retryable=False)
        # In the middle of the last round, it has been warned already.
        if steps[length * ROUNDS_TO_WARN :][:1] != cycle[:1]:
            conversation.record("note", text=WARNING)
        return
