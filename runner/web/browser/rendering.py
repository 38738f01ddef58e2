"""Runs a page's scripts. Each request that it makes is judged and sent by our own client."""

import asyncio
from base64 import b64decode, b64encode
from contextlib import suppress

from runner.run import Failure, NeedsApproval, Run
from runner.web.access import Access
from runner.web.addresses import parse_url
from runner.web.browser.process import Browser, Message, ProtocolError, chromium
from runner.web.client import MAX_BYTES, Response, relay
from runner.web.headers import Headers
from runner.web.page import Page
from runner.words import one_line, well_formed

MAX_SECONDS = 60
MAX_REQUESTS = 300
MAX_TOTAL_BYTES = 5 * MAX_BYTES
POLL_SECONDS = 0.25
# In polls: how long a page must stand still, how long one that is empty is given, and one that never rests.
QUIET_POLLS, EMPTY_POLLS, MAX_POLLS = 5, 20, 80

_AT_ONCE = 8
_WITHOUT_TEXT = (
    "Image",
    "Media",
    "Font",
    "Ping",
    "CSPViolationReport",
    "Manifest",
    "Prefetch",
    "EventSource",
)
# Our client has undone these, or sets them itself.
_OF_THE_TRANSFER = (
    "content-encoding",
    "content-length",
    "transfer-encoding",
    "accept-encoding",
    "user-agent",
    "host",
)
_STATE = (
    "[document.readyState, location.href, document.body?.innerText.replace(/\\d/g, '').slice(0, 1e5) ?? '']"
)
# Only the browser knows what linked style sheets hide or strike, so it writes that into the markup.
_MARKUP = f"""(() => {{
    const styled = [...document.querySelectorAll('body *')].map(each => [each, getComputedStyle(each)]);
    const marks = styled.map(([each, style]) => [each, style.display === 'none' || style.visibility === 'hidden'
        ? 'display:none' : style.textDecorationLine.includes('line-through') ? 'text-decoration:line-through'
        : 'display:revert']);
    for (const [each, mark] of marks) each.setAttribute('style', mark);
    for (const each of document.querySelectorAll('style')) each.remove();
    return document.documentElement.outerHTML.slice(0, {MAX_BYTES});
}})()"""


async def rendered(run: Run, first: Response, access: Access, headers: Headers) -> str:
    """The markup once the page has come to rest. `first` is its answer, which is not asked for again."""
    try:
        async with asyncio.timeout(MAX_SECONDS), chromium(run) as (browser, tasks):
            visit = _Visit(browser, tasks, first, access, headers)
            markup = await visit.markup()
    except (TimeoutError, ProtocolError, asyncio.LimitOverrunError):
        raise Failure(
            f"The page did not finish in the browser within {MAX_SECONDS} s. Try the site's feed or API."
        ) from None
    if visit.left_for or Page(markup).needs_javascript:
        cause = visit.left_for or next(iter(visit.troubles), "Try the site's feed or API.")
        raise Failure(f"The page needs JavaScript, and shows nothing in a browser either. {cause}")
    return f"<!doctype html>{markup}"


class _Visit:
    def __init__(
        self, browser: Browser, tasks: asyncio.TaskGroup, first: Response, access: Access, headers: Headers
    ) -> None:
        self.troubles: list[str] = []
        self.left_for = ""  # why the page that it went on to cannot be read
        self._browser, self._tasks, self._access, self._headers = browser, tasks, access, headers
        self._url = str(first.url)
        self._first: Response | None = first
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._requests = self._open = self._bytes = 0
        self._target = self._session = ""

    async def markup(self) -> str:
        call = self._browser.call
        self._browser.on_event = self._hear
        await call("Fetch.enable")  # on the browser itself, so for every frame and worker
        await call("Browser.setDownloadBehavior", behavior="deny")
        self._target = (await call("Target.createTarget", url="about:blank"))["targetId"]
        attached = await call("Target.attachToTarget", targetId=self._target, flatten=True)
        self._session = attached["sessionId"]
        await call("Page.enable", self._session)
        await call("Page.navigate", self._session, url=self._url)
        await self._rest()
        return well_formed(str(await self._value(_MARKUP)))

    async def _rest(self) -> None:
        last, still = None, 0
        for _ in range(MAX_POLLS):
            await asyncio.sleep(POLL_SECONDS)
            with suppress(ProtocolError):
                state = await self._value(_STATE)
                if not isinstance(state, list):
                    continue
                still = still + 1 if state == last and state[0] == "complete" and not self._open else 0
                last = state
                if still >= (
                    QUIET_POLLS if len(state[2].strip()) > len("Loading, please wait…") else EMPTY_POLLS
                ):
                    return

    async def _value(self, script: str) -> object:
        answer = await self._browser.call(
            "Runtime.evaluate", self._session, expression=script, returnByValue=True
        )
        return answer["result"].get("value", "")

    def _hear(self, event: Message) -> None:
        if event["method"] == "Fetch.requestPaused":
            self._tasks.create_task(self._serve(event["params"]))
        elif event["method"] == "Page.javascriptDialogOpening":
            self._tasks.create_task(self._tell("Page.handleJavaScriptDialog", self._session, accept=False))

    async def _tell(self, method: str, session: str = "", **params: object) -> None:
        with suppress(ProtocolError):  # the page may have lost interest
            await self._browser.call(method, session, **params)

    async def _serve(self, paused: Message) -> None:
        self._open += 1
        try:
            response = await self._answer(paused)
        finally:
            self._open -= 1
        if response is None:
            await self._tell(
                "Fetch.failRequest", requestId=paused["requestId"], errorReason="BlockedByClient"
            )
            return
        kept = [(name, value) for name, value in response.headers if name.lower() not in _OF_THE_TRANSFER]
        await self._tell(
            "Fetch.fulfillRequest",
            requestId=paused["requestId"],
            responseCode=response.status,
            responsePhrase="Relayed",  # it knows none for an unusual status
            responseHeaders=[{"name": name, "value": value} for name, value in kept if value.isprintable()],
            body=b64encode(response.body).decode(),
        )

    async def _answer(self, paused: Message) -> Response | None:
        is_page = paused["resourceType"] == "Document" and paused.get("frameId") == self._target
        if is_page and self._first:
            first, self._first = self._first, None
            return first
        # The browser has errands of its own, which belong to no frame.
        if paused["resourceType"] in _WITHOUT_TEXT or not paused.get("frameId"):
            return None
        response, trouble = None, ""
        try:
            response = await self._send(paused["request"])
            if response.status >= 400:
                trouble = f"{response.url.host} answered it with {response.status}."
        except NeedsApproval as host:
            trouble = f"It wants {host}, which this job may not read. To allow that, add it to hosts="
        except Failure as failure:
            trouble = one_line(str(failure), 300)
        self.troubles += [trouble] if trouble and paused["resourceType"] != "Other" else []
        self.left_for = trouble if is_page else self.left_for
        return response

    async def _send(self, request: Message) -> Response:
        url = parse_url(request["url"])
        sent = {
            name: value for name, value in request["headers"].items() if name.lower() not in _OF_THE_TRANSFER
        }
        body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
        async with self._slots:
            self._requests += 1
            if self._requests > MAX_REQUESTS or self._bytes > MAX_TOTAL_BYTES:
                raise Failure(f"It asks for more than {MAX_REQUESTS} files or {MAX_TOTAL_BYTES // 10**6} MB.")
            response = await relay(
                request["method"], url, self._access, {**sent, **self._headers.to(url)}, body
            )
        self._bytes += len(response.body)
        return response
