"""What a link opens, for how long, and the listener behind it."""

import asyncio
import logging
import re
import sqlite3
from contextlib import closing

import pytest

from bot.problem import Problem
from bot.web.server import listening
from commands.core.reply import Caller
from scheduler.store.database import DATABASE_FILE
from tests.support.site import serving
from tests.support.world import DAY, OWNER, ok


async def every_link(site):
    run = await site.ran(ok("The fact is 42."))
    return [run, f"{run}/report.md", await site.job_link("standup"), await site.overview_link()]


async def statuses(site, links):
    return [(await site.get(link)).status for link in links]


async def test_a_link_works_for_its_lifetime_and_no_longer(site, world):
    links = await every_link(site)
    await world.say("pause standup")
    world.clock.offset += 30 * DAY - 1
    assert await statuses(site, links) == [200] * 4
    world.clock.offset += 2
    assert await statuses(site, links) == [404] * 4


@pytest.mark.parametrize(
    ("target", "expected"),
    [("RUN", [404, 404, 200, 200]), ("standup", [404, 404, 404, 200]), ("all", [404, 404, 404, 404])],
)
async def test_revoking_ends_the_links_that_it_names(site, world, target, expected):
    links = await every_link(site)
    await world.say(f"revoke {target.replace('RUN', (await world.runs('standup'))[0].id)}")
    assert await statuses(site, links) == expected
    await world.advance(1)
    assert (await site.get(await site.run_link("standup"))).status == 200


async def test_a_token_opens_nothing_else_and_every_refusal_looks_the_same(site, world):
    first, _, job, overview = await every_link(site)
    second = await site.ran(ok())
    address, _, token = first.rpartition("/")
    made, _, signature = token.partition("-")
    refused = [
        *(f"{other.rpartition('/')[0]}/{token}" for other in (second, job, overview)),
        f"{second.rpartition('/')[0]}/{token}/report.md",
        first.replace("/run/", "/job/"),
        f"{address}/{int(made, 16) + 1:x}-{signature}",
        f"{address}/{'f' * 5000}-{signature}",
        f"{address}/é",
        first[:-1],
        address,
    ]
    await world.say("revoke standup")
    pages = [await site.get(link) for link in [first, *refused]]
    assert {page.status for page in pages} == {404}
    assert len({page.source for page in pages}) == 1
    assert "report JOB" in pages[0].text
    assert "standup" not in pages[0].source


async def test_a_token_for_one_page_is_refused_at_another_that_works(site):
    first, _, job, overview = await every_link(site)
    others = [await site.ran(ok()), job, overview]
    assert await statuses(site, others) == [200] * 3
    borrowed = [f"{other.rpartition('/')[0]}/{first.rpartition('/')[2]}" for other in others]
    assert await statuses(site, borrowed) == [404] * 3


async def test_links_on_a_page_end_with_the_link_that_opened_it(site, world):
    *_, overview = await every_link(site)
    world.clock.offset += 29 * DAY
    (job,) = (await site.get(overview)).links("#jobs a")
    run = (await site.get(job)).links("#runs a")[-1]
    assert "42" in (await site.get(run)).text
    world.clock.offset += DAY + 1
    assert await statuses(site, [job, run]) == [404, 404]


async def test_an_older_page_cannot_renew_a_revoked_link(site, world):
    *_, overview = await every_link(site)
    await world.say("revoke standup")
    await world.advance(5)
    assert await statuses(site, (await site.get(overview)).links("#jobs a")) == [404]


async def test_a_page_leads_only_downwards(site):
    await site.ran(ok(), name="other")
    run, markdown, job, _ = await every_link(site)
    shared, raw = (await site.get(run)).links()
    assert (raw, (await site.get(shared)).links()) == (markdown, [f"{shared}/report.md"])
    assert (await site.get(job)).links() == [run]


async def test_no_get_changes_anything_and_no_other_method_is_taken(site):
    links = await every_link(site)

    def dump():
        with closing(sqlite3.connect(site.config.data_dir / DATABASE_FILE)) as connection:
            return list(connection.iterdump())

    before = dump()
    assert await statuses(site, links) == [200] * 4
    assert {(await site.client.post(link)).status for link in links} == {405}
    assert dump() == before


async def test_every_answer_forbids_referrers_indexing_caching_and_foreign_content(site):
    for link in [*await every_link(site), f"{site.config.http.url}/run/x", f"{site.config.http.url}/other"]:
        headers = (await site.get(link)).headers
        assert headers["Referrer-Policy"] == "no-referrer"
        assert "noindex" in headers["X-Robots-Tag"]
        assert headers["Cache-Control"] == "no-store"
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["Content-Security-Policy"]


@pytest.mark.parametrize("prefix", ["/bots/nightbell", "/run", "/api"])
async def test_pages_work_whether_or_not_a_proxy_strips_the_prefix(world, prefix):
    async with serving(world, prefix) as site:
        links = await every_link(site)
        stripped = [link.replace(prefix, "", 1) for link in links]
        assert await statuses(site, links + stripped) == [200] * 8
        local = site.config.http.local_url
        assert await statuses(site, [f"{local}/healthz", f"{local}{prefix}/healthz"]) == [200, 200]
        (job,) = (await site.get(links[-1])).links("#jobs a")
        assert (await site.get(job)).url == (await site.get(links[2])).url


async def test_a_port_in_use_is_a_problem_that_names_the_fix(site, world):
    with pytest.raises(Problem, match=rf"{site.config.http.listen}: address already in use.*\[http\]"):
        async with listening(site.config, world.core, lambda: True):
            pass


async def test_no_link_reaches_the_log(site, caplog):
    link = await site.ran(ok())
    with caplog.at_level(logging.DEBUG):
        await site.get(link)
        reader, writer = await asyncio.open_connection(site.config.http.host, site.config.http.port)
        writer.write(f"GET {link} and so on HTTP/1.1\r\n\r\n".encode())
        assert b" 400 " in await reader.read()
        writer.close()
    assert link.rpartition("-")[2] not in caplog.text


async def test_a_link_for_anyone_but_the_owner_opens_that_report_alone(site, world):
    await world.say("schedule standup daily 03:00 to=!team:test: The private task")
    own = await site.ran(ok("The private past."), ok("For the team.", sources=("private.txt",)))
    run = (await world.runs("standup"))[-1]
    site.journal(run, ("read_file", {"path": ".env"}, "KEY=private"))
    page = await site.get(own)
    assert all(each in page.text for each in ("private task", "private past", "private.txt", "KEY=private"))
    in_room = (await world.delivered())[-1]
    by_api = await world.core.say("report standup", Caller(user=OWNER, via_api=True))
    shared = [
        re.search(r"\]\((.+)\)", in_room.body)[1],
        re.search(r"sharing\]\((.+)\)", (await world.say("report standup")).text)[1],
        *page.links("#share"),
        by_api.data["run"]["url"],
        world.scheduler.links.url("run", run.id, in_room.created_at),  # as format 1 put it in the room
    ]
    for link in [*shared, f"{shared[0]}/report.md"]:
        source = (await site.get(link)).source
        assert "For the team." in source and "private" not in source
    await world.advance(1)
    await world.say(f"revoke {run.id}")
    assert await statuses(site, shared) == [404] * 5
