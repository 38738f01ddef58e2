"""One look at a watch's source, with as little work as tells whether anything changed."""

import asyncio
from dataclasses import dataclass, replace

from runner.kinds.watch.changes.noise import MAX_SPOTS, can_hold_spots, moving_spots, steady
from runner.kinds.watch.markup.reading import EmptyShell, read_page
from runner.kinds.watch.news import feed_news, text_diff, text_news
from runner.kinds.watch.options import has_noise
from runner.kinds.watch.reading import Reading, read_text
from runner.kinds.watch.seen import EDITION, Seen, digest_of
from runner.kinds.watch.upgrade import brought_up, with_items
from runner.run import Failure, Run
from runner.sandbox import run_command
from runner.web.access import Access
from runner.web.addresses import parse_url
from runner.web.client import Response, Validators
from runner.web.document import Document, Form
from runner.web.feed import is_json_feed, read_feed
from runner.web.loading import document_of, request

PAUSE_SECONDS = 1.5  # between the fetches that tell noise from news
MAX_REFETCHES = 3
REST_SECONDS = 60

_FORMS = {"page": "a page", "feed": "a feed", "json": "JSON", "text": "plain text"}


async def look(run: Run) -> tuple[str, Seen]:
    """The report, empty if there is no news, and what the next look is to compare with."""
    options = run.spec.options
    last = Seen.unpacked(run.spec.seen) if run.spec.seen else None
    current = last if last and last.edition == EDITION else None
    answer = await _ask(run, current)
    if current and answer.is_as(current):
        return "", answer.noted_in(current)
    form = _form(run, answer.document, last)
    seen = replace(last or Seen(form=form), form=form, edition=EDITION, text=None, sketch=[])
    if form == "feed":
        items = read_feed(answer.document)
        last = with_items(last, answer.document, items) if last else None
        return feed_news(options, items, last, answer.noted_in(seen))
    answer, reading = await _read(run, answer, form, last)
    seen = answer.noted_in(seen)
    if last and not current:
        last = brought_up(last, answer.document, reading, options)
    may_move = has_noise(options) and can_hold_spots(reading.text) and not answer.is_at_rest(last)
    if may_move and (last is None or text_diff(options, reading.text, last, seen)):
        seen = await _with_noise(run, reading, last, seen)
    return text_news(run.spec, reading, last, seen)


@dataclass(frozen=True, slots=True)
class _Answer:
    document: Document
    response: Response | None = None  # None from a command
    rendered: bool = False

    def is_as(self, seen: Seen) -> bool:
        return self._unchanged or digest_of(self.document.text) == seen.source

    def noted_in(self, seen: Seen) -> Seen:
        if self._unchanged:
            return seen
        asks = self.response.validators.headers if self.response and not self.rendered else {}
        return replace(seen, source=digest_of(self.document.text), url=self.document.url, conditions=asks)

    def is_at_rest(self, last: Seen | None) -> bool:
        """By the server's word, unless the page changed under the same date, or its scripts ran."""
        if not self.response or self.rendered or self.response.unmodified_for <= REST_SECONDS:
            return False
        date = self.response.validators.headers.get("If-Modified-Since")
        return last is None or date != last.conditions.get("If-Modified-Since")

    @property
    def _unchanged(self) -> bool:
        return bool(self.response and self.response.unchanged)


async def _ask(run: Run, known: Seen | None) -> _Answer:
    options = run.spec.options
    if not options.url:
        return _Answer(_masked(run, Document(await _output(run, options.cmd or ""))))
    # The owner wrote the whole request, so a redirect can carry nothing private to another host.
    access = replace(Access.of(run.spec, run.config.fetch), any_public=True)
    validators = Validators(known.url, known.conditions) if known else None
    response = await request(run, parse_url(options.url), access, validators)
    return _Answer(_masked(run, await document_of(run, response)), response, options.render)


def _masked(run: Run, document: Document) -> Document:
    """First of all: once text is cut, escaped or packed, a secret in it can no longer be found."""
    return replace(document, text=run.mask(document.text), url=run.mask(document.url))


async def _read(run: Run, answer: _Answer, form: Form, last: Seen | None) -> tuple[_Answer, Reading]:
    options = run.spec.options
    if form != "page":
        return answer, read_text(answer.document, form, options, run.spec.tz)
    try:
        return answer, read_page(answer.document, options, last)
    except EmptyShell:
        if answer.rendered or not answer.response:
            raise
    document = _masked(run, await document_of(run, answer.response, render=True))
    return replace(answer, document=document, rendered=True), read_page(document, options, last)


async def _with_noise(run: Run, reading: Reading, last: Seen | None, seen: Seen) -> Seen:
    """Fetches again, to learn what moves by itself. News that breaks meanwhile is left for the next look."""
    texts = [reading.text]
    for _ in range(MAX_REFETCHES):
        await asyncio.sleep(PAUSE_SECONDS)
        try:
            answer = await _ask(run, seen)
            texts.append(
                reading.text if answer.is_as(seen) else (await _read(run, answer, seen.form, last))[1].text
            )
        except Failure:  # a site may refuse to be read so soon again
            break
        if (
            len(set(texts)) == 1
            or len({tuple(key for key, _ in steady(text, seen.spots)) for text in texts}) == 1
        ):
            break
    spots = dict.fromkeys([*moving_spots(texts), *seen.spots])
    return replace(seen, spots=list(spots)[:MAX_SPOTS])


async def _output(run: Run, command: str) -> str:
    # A watch's task is a model's, which may have written what the command runs.
    done = await run_command(run, command, typed_by_operator=True, confined=bool(run.spec.task))
    if not done.ok:
        # grep and diff exit with 1, and no complaint, to give an answer.
        advice = (
            "" if done.stderr.strip() or done.misled else " If that is a normal answer, end cmd= with || true"
        )
        raise Failure(f"The command failed: {done.problem.rstrip('.')}.{advice}")
    return done.stdout


def _form(run: Run, document: Document, last: Seen | None) -> Form:
    options = run.spec.options
    form = "page" if options.select else "json" if options.json else document.form
    if form == "json" and not options.json and is_json_feed(document):
        form = "feed"
        if last and last.form == "json":  # as it was once read
            return form
    forms = {form, last.form if last else form}
    # A command may print anything, but an API that turns into a page is showing an error.
    if last and len(forms) > 1 and ("feed" in forms or (options.url and "page" in forms)):
        raise Failure(
            f"It sent {_FORMS[form]} in place of {_FORMS[last.form]}, which looks like an error. "
            "If that is for good, make the watch anew."
        )
    return form
