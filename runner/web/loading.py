"""How watches and `fetch` both read an address: with the job's header, and in a browser if need be."""

import asyncio
from dataclasses import replace

from yarl import URL

from runner.run import Run
from runner.sandbox.environment import secret_values
from runner.web.access import Access
from runner.web.client import Response, Validators, get
from runner.web.document import Document
from runner.web.headers import Headers, filled
from runner.web.page import Page


async def request(run: Run, url: URL, access: Access, known: Validators | None = None) -> Response:
    return await get(url, access, known, _headers(run))


async def document_of(run: Run, response: Response, *, render: bool = False) -> Document:
    url = str(response.url)
    document = await asyncio.to_thread(Document.decode, response.body, response.content_type, url)
    if not ((render or run.spec.options.render) and document.form == "page"):
        return document
    from runner.web.browser.rendering import rendered

    # What a page asks for was written by nobody who may approve it, so the job's own rules hold.
    access = Access.of(run.spec, run.config.fetch).naming(response.url)
    return replace(document, text=await rendered(run, response, access, _headers(run)))


async def load(run: Run, url: URL, access: Access) -> Document:
    response = await request(run, url, access)
    document = await document_of(run, response)
    if run.spec.options.render or not await asyncio.to_thread(_is_shell, document):
        return document
    return await document_of(run, response, render=True)


def _is_shell(document: Document) -> bool:
    return document.form == "page" and Page(document.text).needs_javascript


def _headers(run: Run) -> Headers:
    options = run.spec.options
    return (
        filled(options, run.spec.task, secret_values(run, options.secrets)) if options.header else Headers()
    )
