"""Each page opens only with a link that was signed for it."""

import asyncio
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from bot.markdown import to_page_html
from bot.web.pages import files
from bot.web.pages.contents import calls
from bot.web.pages.contents.reader import Reader
from bot.web.pages.html import compile_templates, respond
from bot.web.pages.job import job_page
from bot.web.pages.overview import overview_page
from bot.web.pages.run import attempts_of, report_page, run_page
from bot.web.pages.visit import Visit
from commands.core.entry import Core
from runner.sent_files import path_of
from runner.workspace.paths import JobFiles
from scheduler.model.job import Job
from scheduler.model.run import Run
from scheduler.notifications.links import Page

_LINK = "{subject:[a-z0-9]{1,32}}/{token:[0-9a-f]{1,16}-[a-z2-7]{1,64}}"
_TEXT = {"Content-Type": "text/plain; charset=utf-8"}  # as text/markdown, phones would download it


class Pages:
    def __init__(self, core: Core) -> None:
        self._core, self._scheduler = core, core.scheduler
        self._db = core.scheduler.store.read
        self._reader = Reader()
        # Now, before the tick runs: at the first visit, these would hold it up.
        compile_templates()
        to_page_html("https://example.org")

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"/run/{_LINK}", self._run),
            web.get(f"/run/{_LINK}/report.md", self._markdown),
            web.get(f"/run/{_LINK}/files/{{name:[^/]+}}", self._file),
            web.get(f"/run/{_LINK}/calls/{{number:all|[0-9]{{1,9}}}}", self._calls),
            web.get(f"/job/{_LINK}", self._job),
            web.get(f"/overview/{_LINK}", self._overview),
            *(web.get(f"/{page}/{{rest:.*}}", _no_page) for page in ("run", "job", "overview")),
        ]

    async def close(self) -> None:
        await self._reader.close()

    async def _run(self, request: web.Request) -> web.StreamResponse:
        if not (opened := await self._open_run(request)):
            return await _no_page(request)
        visit, _, run = opened
        if await self._is_for_report(visit, run):
            return respond("report.html", await report_page(*opened, self._reader))
        return respond("run.html", await run_page(*opened, self._reader))

    async def _is_for_report(self, visit: Visit, run: Run) -> bool:
        """A link that a group has is for the report alone, whatever it was signed for."""
        return visit.page == "report" or await self._db.messages.went_to_a_named_room(run.id, visit.made_at)

    async def _calls(self, request: web.Request) -> web.StreamResponse:
        if not (opened := await self._open_run(request)) or await self._is_for_report(opened[0], opened[2]):
            return await _no_page(request)
        visit, job, run = opened
        journal, wanted = JobFiles(visit.data_dir, job.id).journal(run.fire), request.match_info["number"]
        attempts = [each.id for each in await attempts_of(visit, run)]

        def read() -> bytes:
            made = calls.calls_of(journal, attempts).items()
            chosen = {number: call for number, call in made if wanted in ("all", str(number))}
            return calls.as_text(chosen).encode(errors="replace")

        with suppress(OSError, ValueError, LookupError):  # a damaged journal
            if text := await asyncio.to_thread(read):
                return web.Response(body=text, headers=_TEXT)
        return await _no_page(request)

    async def _markdown(self, request: web.Request) -> web.StreamResponse:
        if not (opened := await self._open_run(request)):
            return await _no_page(request)
        visit, job, run = opened
        report = JobFiles(visit.data_dir, job.id).report(run.id)
        if await asyncio.to_thread(Path.exists, report):
            return web.FileResponse(report, headers=_TEXT)
        return web.Response(body=run.summary.encode(), headers=_TEXT)

    async def _file(self, request: web.Request) -> web.StreamResponse:
        if not (opened := await self._open_run(request)):
            return await _no_page(request)
        visit, _, run = opened
        for file in run.files:
            if file.name == request.match_info["name"] and path_of(file, visit.data_dir).is_file():
                return web.FileResponse(path_of(file, visit.data_dir), headers=files.headers(file))
        return await _no_page(request)

    async def _job(self, request: web.Request) -> web.StreamResponse:
        visit = await self._admit(request, "job")
        if not visit or not (job := await self._db.jobs.get(request.match_info["subject"])):
            return await _no_page(request)
        return respond("job.html", await job_page(visit, job))

    async def _overview(self, request: web.Request) -> web.StreamResponse:
        if not (visit := await self._admit(request, "overview")):
            return await _no_page(request)
        page = request.query.get("page", "")[:9]
        number = int(page) if page.isdecimal() else 1
        return respond("overview.html", await overview_page(visit, await self._core.verdict(), number))

    async def _open_run(self, request: web.Request) -> tuple[Visit, Job, Run] | None:
        run = await self._db.runs.get(request.match_info["subject"])
        job_id = run.job_id if run else None
        visit = await self._admit(request, "run", job_id) or await self._admit(request, "report", job_id)
        job = await self._db.jobs.get(run.job_id) if run and visit else None
        return (visit, job, run) if visit and job and run else None

    async def _admit(self, request: web.Request, page: Page, job_id: str | None = None) -> Visit | None:
        subject, token = request.match_info["subject"], request.match_info["token"]
        now = self._scheduler.clock.now()
        made_at = await self._scheduler.links.made_at(self._db, page, subject, token, now, job_id)
        return None if made_at is None else Visit(self._scheduler, now, made_at, token, page)


async def _no_page(request: web.Request) -> web.StreamResponse:
    """The same answer for a link that is expired, revoked, cut short or made up."""
    return respond("no_page.html", {}, status=404)
