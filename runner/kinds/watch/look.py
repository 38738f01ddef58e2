"""One look at a watch's source, with as little work as tells whether anything changed."""

from dataclasses import replace

from runner.kinds.watch.news import feed_news, text_news
from runner.kinds.watch.reading import read
from runner.kinds.watch.seen import Seen, digest_of
from runner.run import Failure, Run
from runner.sandbox import run_command
from runner.web.access import Access
from runner.web.addresses import parse_url
from runner.web.client import Validators, get
from runner.web.document import Document, Form
from runner.web.feed import read_feed

_FORMS = {"page": "a page", "feed": "a feed", "json": "JSON", "text": "plain text"}


async def look(run: Run) -> tuple[str, Seen]:
    """The report, empty if there is no news, and what the next look is to compare with."""
    options = run.spec.options
    last = Seen.unpacked(run.spec.seen) if run.spec.seen else None
    url, conditions = "", {}
    if options.url:
        # The owner wrote the whole request, so a redirect can carry nothing private to another host.
        access = replace(Access.of(run.spec, run.config.fetch), any_public=True)
        known = Validators(last.url, last.conditions) if last else None
        response = await get(parse_url(options.url), access, known)
        if last and response.unchanged:
            return "", last
        url, conditions = response.validators.url, response.validators.headers
        document = Document.decode(response.body, response.content_type, url)
    else:
        document = Document(await _output(run, options.cmd or ""))
    # Masked first: once text is cut, escaped or packed, a secret in it can no longer be found.
    document = replace(document, text=run.mask(document.text))
    source = digest_of(document.text)
    if last and source == last.source:
        return "", replace(last, url=url, conditions=conditions)
    seen = Seen(form=_form(run, document, last), source=source, url=url, conditions=conditions)
    if seen.form == "feed":
        return feed_news(options, read_feed(document), last, seen)
    return text_news(options, read(document, seen.form, options), last, seen)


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
    forms = {form, last.form if last else form}
    # A command may print anything, but an API that turns into a page is showing an error.
    if last and len(forms) > 1 and ("feed" in forms or (options.url and "page" in forms)):
        raise Failure(
            f"It sent {_FORMS[form]} in place of {_FORMS[last.form]}, which looks like an error. "
            "If that is for good, make the watch anew."
        )
    return form
