"""Whether a task is known to ask for no more than what its sources say.

A list of risky words misses the unusual ones. So here it is the harmless words that are listed, and a task
with a word that nothing accounts for is in doubt.
"""

import re

from runner.kinds.agent.learning.origins import words_of
from runner.kinds.agent.learning.task_words import READING, prose

_PLAIN = {*READING} | words_of("""
    the this that these those it its they them their there me us my our s all any anything each every everything
    both and or but not no nothing only also please if whether else otherwise is are was were has have does do
    did be of on in at to from for under with as up about through into how many much who where why new news
    headlines stories story posts articles entries items page pages file files feed feeds site folder log notes
    text payload top first total number count figures state status contents changed changes gist main key points
    say says stay keep silent quiet know let brief briefly short plain words line lines sentence sentences bullet
    bullets link links title titles english german french spanish cost costs price go zusammen samen
    waiting pending unresolved unread unfinished pull requests issues tickets commits errors warnings
""")
# These leave a choice or ask for advice, and any long source has them.
_NO_SUBJECT = words_of(
    "a an one some something someone i we you should shall can could may might will good best"
)
_SET_PHRASES = re.compile(
    r"^standing instructions:$|\bfrom now on\b|\bin (an?|one|two|three|\d) (?=(\w+ )?(line|sentence|bullet))"
    r"|\ban? (?=(\w+ )?(summary|digest|list|overview|roundup)\b)|\b(summary|digest|overview|roundup)\b",
    re.M,
)
# Of a file, or a payload's field.
_NAME = re.compile(r"(?<!\S)\S*\w[./_]\w+(?:[./-]\w+)*/?|\[the data `[^`]*`\]")
# What follows these is a topic, up to the next plain word.
_BEFORE_TOPIC = re.compile(
    r"\b(mentions?|speaks? of|contains?|news (?:on|about|of)|leave out|new)((?: [^\W_]+){1,2})"
)
_KIND_OF_NEWS = re.compile(r"\bthe [^\W_]+ (?=news\b)")
_OBJECTS = words_of("the a an my our it them me us")


def is_plain(task: str, sources: str) -> bool:
    """Each word is a plain one, or a topic, or names something in the `sources`."""
    text = _SET_PHRASES.sub(" ", _NAME.sub("it", prose(task).casefold()).replace("…", "it"))
    text = _BEFORE_TOPIC.sub(_without_topic, _KIND_OF_NEWS.sub("the ", text))
    there = set(map(_singular, words_of(sources) - _NO_SUBJECT))
    for sentence in re.split(r"[.;:!?\n]", text):
        words = re.findall(r"[^\W_]+", sentence)
        for place, word in enumerate(words):
            may_be_verb = not place or _OBJECTS.intersection(words[place + 1 : place + 2])
            if word not in _PLAIN and (may_be_verb or _singular(word) not in there):
                return False
    return True


def _without_topic(found: re.Match[str]) -> str:
    words = found[2].split()
    end = next(
        (place for place, word in enumerate(words) if word in _PLAIN or word in _NO_SUBJECT), len(words)
    )
    return " ".join(["about", *words[end:]])


def _singular(word: str) -> str:
    return word.removesuffix("s")
