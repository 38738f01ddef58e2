"""A link is a way out, by a tap or by a chat's preview. So a job with an account passes on only what it was shown.

The checks are not enough: they take a link with another `ref=` for the same, and leave failures and questions alone.
"""

from dataclasses import replace

from runner.kinds.agent.checks.literals import links_in
from runner.kinds.agent.conversation import Conversation, Prompt
from runner.kinds.agent.prompt import is_memory
from runner.run import Ending
from runner.tools.catalogue import ACCOUNT_TOOLS

LEFT_OUT = "(link left out)"
# A file, a note or a command's output may be the model's own words.
_FROM_OUTSIDE = (*ACCOUNT_TOOLS, "fetch", "web_search")


def without_own_links(ending: Ending, conversation: Conversation) -> Ending:
    texts = [
        conversation.result_of(call)
        for call in conversation.calls
        if call.name in _FROM_OUTSIDE and not call.failed
    ]
    for turn in (turn for turn in conversation.turns if isinstance(turn, Prompt)):
        texts += [
            turn.text,
            *(conversation.outputs[number] for label, number in turn.data if not is_memory(label)),
        ]
    shown = {link.spelled for text in texts for link in links_in(text)}

    def plainly(text: str) -> str:
        """A code span would not do: a report's first line is also shown as plain text."""
        for link in reversed(list(links_in(text))):
            if link.spelled not in shown:
                text = f"{text[: link.start]}{LEFT_OUT}{text[link.span[1] :]}"
        return text

    question = ending.question
    if question and question.kind == "question":  # a call that is to be approved is shown in a block
        question = replace(question, text=plainly(question.text))
    return replace(ending, report=plainly(ending.report), reason=plainly(ending.reason), question=question)
