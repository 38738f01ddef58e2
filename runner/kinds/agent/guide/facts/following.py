"""Reading one page that a source links to, where the source alone is not enough."""

from contextlib import suppress

from runner.kinds.agent.checks.evidence import target
from runner.kinds.agent.context import as_data
from runner.kinds.agent.guide.forms import fields, one_of, plain_name
from runner.kinds.agent.guide.material import SYSTEM, Material
from runner.kinds.agent.learning.learner import Choice
from runner.kinds.agent.learning.lists import titled_links
from runner.kinds.agent.learning.plain_reads import names_an_effect
from runner.run import Failure
from runner.web.access import Access
from runner.web.addresses import parse_url, same_address
from runner.words import one_line

MOST_LINKS, TITLE_CHARS = 30, 80
NONE, SEVERAL = "none of them", "more than one"
READING_ON = Choice("read on", rests_on="", words="one of its links, chosen anew")


async def read_on(material: Material) -> bool:
    """Whether it has read another page."""
    desk = material.desk
    if "fetch" not in desk.tools or not (links := _links(material)):
        return False
    desk.learner.needed(READING_ON)
    listed = as_data("Links, from the top of the page", "\n".join(links))
    question = (
        f"{listed}\n\nTask: {desk.run.spec.task}\n\n"
        f"Which link must be opened for this task? Or say: {NONE}, {SEVERAL}."
    )
    said = await desk.ask("link", SYSTEM, question, fields(link=one_of([*links, NONE, SEVERAL])))
    if not (url := links.get(said["link"])):
        return False
    material.keep(await desk.call("follow", url, "fetch", url=url))
    return True


def _links(material: Material) -> dict[str, str]:
    """By their titles."""
    desk, links = material.desk, dict[str, str]()
    access = Access.of(desk.run.spec, desk.run.config.fetch)
    fetched = {call.output: target(call) for call in desk.conversation.calls if call.name == "fetch"}
    pages = [item for item in material.items if item.output in fetched]
    for title, url in (link for page in pages for link in titled_links(material.seen(page))):
        is_read_already = any(same_address(url, fetched[page.output]) for page in pages)
        with suppress(Failure):
            if not (is_read_already or names_an_effect(url) or access.must_ask(parse_url(url))):
                links.setdefault(plain_name(one_line(title, TITLE_CHARS)), url)
    return dict(list(links.items())[:MOST_LINKS])
