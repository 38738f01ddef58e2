"""Writing the links that a model made up so that they can be read, and no client follows them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from linkify_it import LinkifyIt
from linkify_it.tlds import TLDS
from markdown_it import MarkdownIt

from runner.kinds.agent.checks.literals import defused, links_in
from runner.kinds.agent.conversation import Conversation, Reply
from runner.kinds.agent.links.origins import Origins
from runner.run import Ending, Run
from runner.spec import Outcome
from runner.web.access import FILE_ENDINGS
from runner.words import escape

# Clients link these too. A host of two labels with nothing after it has no room for data.
_BARE = re.compile(
    r"(?<![\w./@:-])(?P<host>(?:[\w-]{1,63}\.){1,20}(?P<ending>[^\W\d_]{2,24}))(?![\w@-])"
    r"(?P<rest>(?::\d+)?[/?#][^\s`]*\w)?"
)
_TOP_LEVEL = frozenset(map(str.lower, TLDS))

IsKnown = Callable[[str], bool]


def without_own_links(ending: Ending, run: Run, conversation: Conversation) -> Ending:
    is_known = cache(Origins(run, conversation).vouch_for)
    question, reason, notes = ending.question, ending.reason, ending.notes
    if question and question.kind == "question":  # a call that is to be approved is shown in a block
        question = replace(question, text=harmless(question.text, is_known))
    if ending.outcome is Outcome.ERROR and any(isinstance(turn, Reply) for turn in conversation.turns):
        reason = harmless(reason, is_known)
    notes = notes and _each_broken(notes, is_known)  # later fires take them as given
    report = harmless(ending.report, is_known)
    return replace(ending, report=report, reason=reason, question=question, notes=notes)


def harmless(text: str, is_known: IsKnown) -> str:
    own = [link.spelled for link in links_in(text) if not is_known(link.spelled)]
    text = _each_broken(defused(text, own), is_known)
    # Markup can spell a link that the text does not show, or make a known one longer.
    plain, targets = _as_shown(text)
    found = [*targets, *(each.raw for each in _linkifier().match(plain) or ()), *_bare_in(plain)]
    if all(is_known(each) for each in found):
        return text
    words = re.sub(r"\S+", lambda word: word[0] if is_known(word[0]) else _broken(word[0]), plain)
    return "\n".join(map(escape, words.splitlines()))


def _each_broken(text: str, is_known: IsKnown) -> str:
    for link in reversed(list(links_in(text))):
        if not is_known(link.spelled):
            text = f"{text[: link.start]}{_broken(link.spelled)}{text[link.span[1] :]}"
    return _BARE.sub(
        lambda bare: _broken(bare[0]) if _links(bare) and not is_known(bare[0]) else bare[0], text
    )


def _broken(address: str) -> str:
    """A code span would not do: a report's first line is also shown as plain text."""
    return re.sub(r"(?<!\[)(?:\.(?=\w)|:(?=//)|(?<=mailto):)", r"[\g<0>]", address, flags=re.I)


def _links(bare: re.Match[str]) -> bool:
    host = bare["host"].lower()
    has_room = bool(bare["rest"]) or (host.count(".") > 1 and not host.endswith(FILE_ENDINGS))
    return has_room and bare["ending"].lower() in _TOP_LEVEL


def _bare_in(text: str) -> Iterator[str]:
    return (bare[0] for bare in _BARE.finditer(text) if _links(bare))


def _as_shown(markdown: str) -> tuple[str, list[str]]:
    """Its words, and where its links lead."""
    blocks, targets = [], []
    for token in _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"]).parse(markdown):
        words = [] if token.children else [token.content]
        for part in token.children or ():
            words.append("\n" if part.type.endswith("break") else part.content)
            targets += [str(part.attrs[name]) for name in ("href", "src") if name in part.attrs]
        blocks.append("".join(words))
    return "\n".join(filter(None, blocks)), targets


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http:", "https:", "mailto:"))

    def normalizeLink(self, url: str) -> str:
        return url


@cache
def _linkifier() -> LinkifyIt:
    return LinkifyIt({"//": None, "ftp:": None}, {"fuzzy_link": False, "fuzzy_email": False})
