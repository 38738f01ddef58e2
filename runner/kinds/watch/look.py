"""One look at a watch's source, with as little work as tells whether anything changed."""

import asyncio
from dataclasses import replace

from runner.kinds.watch.markup.reading import read_page
from runner.kinds.watch.news import feed_news, text_diff, text_news
from runner.kinds.watch.noise import MAX_SPOTS, moving_spots, steady
from runner.kinds.watch.options import has_noise
from runner.kinds.watch.reading import Reading, read_text
from runner.kinds.watch.seen import EDITION, Seen, digest_of
from runner.kinds.watch.upgrade import brought_up, with_items
from runner.run import Failure, Run
from runner.sandbox import run_command
from runner.web.access import Access
from runner.web.addresses import parse_url
from runner.web.client import Validators, get
from runner.web.document import Document, Form
from runner.web.feed import is_json_feed, read_feed

PAUSE_SECONDS = 1.5  # between the fetches that tell noise from news
MAX_REFETCHES = 3

_FORMS = {"page": "a page", "feed": "a feed", "json": "JSON", "text": "plain text"}


async def look(run: Run) -> tuple[str, Seen]:
    """The report, empty if there is no news, and what the next look is to compare with."""
    options = run.spec.options
    last = Seen.unpacked(run.spec.seen) if run.spec.seen else None
    current = last if last and last.edition == EDITION else None
    document, validators = await _fetch(run, Validators(current.url, current.conditions) if current else None)
    if document is None:
        assert current
        return "", current
    source, url, conditions = digest_of(document.text), validators.url, validators.headers
    if current and source == current.source:
        return "", replace(current, url=url, conditions=conditions)
    form = _form(run, document, last)
    seen = replace(last or Seen(form=form), form=form, edition=EDITION, text=None, sketch=[])
    seen = replace(seen, source=source, url=url, conditions=conditions)
    if form == "feed":
        items = read_feed(document)
        return feed_news(options, items, with_items(last, document, items) if last else None, seen)
    reading = _read(run, document, form, last)
    if last and not current:
        last = brought_up(last, document, reading, options)
    if has_noise(options) and (last is None or text_diff(options, reading.text, last, seen)):
        seen = await _with_noise(run, reading, last, seen)
    return text_news(run.spec, reading, last, seen)


async def _fetch(run: Run, known: Validators | None = None) -> tuple[Document | None, Validators]:
    """No document if the server says that it is unchanged."""
    options = run.spec.options
    if options.url:
        # The owner wrote the whole request, so a redirect can carry nothing private to another host.
        access = replace(Access.of(run.spec, run.config.fetch), any_public=True)
        response = await get(parse_url(options.url), access, known)
        if response.unchanged:
            return None, response.validators
        validators = response.validators
        document = Document.decode(response.body, response.content_type, validators.url)
    else:
        document, validators = Document(await _output(run, options.cmd or "")), Validators("", {})
    # Masked first: once text is cut, escaped or packed, a secret in it can no longer be found.
    return replace(document, text=run.mask(document.text)), validators


def _read(run: Run, document: Document, form: Form, last: Seen | None) -> Reading:
    options = run.spec.options
    return read_page(document, options, last) if form == "page" else read_text(document, form, options)


async def _with_noise(run: Run, reading: Reading, last: Seen | None, seen: Seen) -> Seen:
    """Fetches again, to learn what moves by itself. News that breaks meanwhile is left for the next look."""
    texts = [reading.text]
    for _ in range(MAX_REFETCHES):
        await asyncio.sleep(PAUSE_SECONDS)
        try:
            document, _ = await _fetch(run, Validators(seen.url, seen.conditions))
            if document is None or (len(texts) == 1 and digest_of(document.text) == seen.source):
                break
            texts.append(_read(run, document, seen.form, last).text)
        except Failure:  # a site may refuse to be read so soon again
            break
        if len({tuple(key for key, _ in steady(text, seen.spots)) for text in texts}) == 1:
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
