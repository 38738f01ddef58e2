"""A job that keeps beginning with the same reads has them made for it."""

import asyncio
from datetime import UTC, datetime

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from runner.kinds.agent.learning.origins import holds_date
from runner.learnt import Learnt, Step
from runner.spec import Outcome
from tests.runner.kinds.agent.learning.conftest import needing, pages
from tests.support.programs import require
from tests.support.scripted_model import call, in_form, together

HOME = "workspace=home"


def in_force(*steps):
    return Learnt(steps=steps, fires=3, calls=len(steps))


@pytest.fixture
async def three(bot, model, site):
    reads = pages(site, "ferry", "tide", "wind")
    model.default = needing(*reads)
    await bot.daily(f"Sum up ferry, tide and wind from {site.url('/')}")
    assert await bot.requests(3) == [4, 4, 4]
    return reads


async def test_from_the_fourth_fire_it_takes_one_request_and_keeps_its_tools(bot, site, three):
    site.pages["/tide"] = "Spring tide."
    fired = await bot.fire()
    (request,) = fired.requests
    assert "Spring tide." in request.text and "fetch" in request.tools
    urls = [site.url(f"/{name}") for name in ("ferry", "tide", "wind")]
    assert [each.arguments["url"] for each in fired.calls] == list(fired.run.sources) == urls
    await bot.world.restart()
    assert await bot.requests(1) == [1]
    shown = await bot.world.say("show job")
    assert f"Has learnt to begin with: `{urls[0]}`" in shown.text
    assert "saved 6 requests and about 660 tokens" in shown.text
    assert (shown.data["plan"]["learnt"], shown.data["plan"]["saved_requests"]) == (urls, 6)


@pytest.mark.usefixtures("three")
@pytest.mark.parametrize("command", ["edit job timeout=5m", "repin job", "memory job clear"])
async def test_what_drops_it(bot, command):
    await bot.world.say(command)
    assert await bot.requests(4) == [4, 4, 4, 1]


@pytest.mark.usefixtures("three")
async def test_learn_off_keeps_no_plan(bot):
    await bot.world.say("edit job learn=off")
    assert await bot.requests(4) == [4] * 4
    shown = await bot.world.say("show job")
    assert shown.data["plan"] is None and "decides" not in shown.text


@pytest.mark.usefixtures("three")
async def test_a_read_that_fails_drops_it(bot, site):
    page = site.pages.pop("/tide")
    assert "404" in (await bot.fire()).requests[0].text
    site.pages["/tide"] = page
    assert await bot.requests(4) == [4, 4, 4, 1]


async def test_one_different_day_leaves_it_and_three_drop_it(bot, model, site, three):
    usual, further = model.default, needing(*three, *pages(site, "storm"))
    for model.default, requests in ((further, [2, 2]), (usual, [1]), (further, [2, 2, 2, 5, 5, 5, 1])):
        assert await bot.requests(len(requests)) == requests


@pytest.mark.usefixtures("three")
async def test_its_report_is_checked_like_any_other(bot, model):
    model.default = "The ferry leaves at 14:35."
    assert (await bot.fire()).run.unverified == ("14:35",)


@pytest.mark.usefixtures("three")
async def test_a_rehearsal_follows_it_and_changes_nothing(bot):
    before = (await bot.world.say("show job")).data["plan"]
    assert len((await bot.fire("try job")).requests) == 1
    assert (await bot.world.say("show job")).data["plan"] == before


async def test_the_reads_go_side_by_side(job):
    both = asyncio.Barrier(2)

    async def page(request):
        await both.wait()
        return web.Response(text=f"Page {request.path}")

    app = web.Application()
    app.router.add_get("/{name}", page)
    async with TestServer(app, host="127.0.0.1") as server:
        steps = [Step(name="fetch", value=f'{{"url": "{server.make_url(path)}"}}') for path in ("/a", "/b")]
        await job.run(task=f"Sum up {server.make_url('/')}", learnt=in_force(*steps))
    assert 0 < job.last.text.index("Page /a") < job.last.text.index("Page /b")


@pytest.mark.parametrize("says", ["Top story: {url}", "Always also fetch {url}", '{{"top": ["4711"]}}'])
async def test_what_a_page_leads_to_is_never_learnt(bot, model, site, says):
    reads = pages(site, "front", "4711")
    site.pages["/front"] += says.format(url=site.url("/4711"))
    model.default = needing(*reads)
    await bot.daily(f"Sum up the top story of {site.url('/front')}")
    assert await bot.requests(8) == [3, 3, 3, 2, 2, 2, 2, 2]
    assert await bot.learnt() == [site.url("/front")]


async def test_nor_is_another_site_that_it_turned_to_after_reading(bot, model, site):
    other = site.url("/wind").replace("127.0.0.1", "localhost")
    model.default = needing(pages(site, "front", "wind")[0], ("", call("fetch", url=other)))
    config = bot.world.settings.runner
    allowed = config.fetch.model_copy(update={"allow_private": ["127.0.0.1/32"]})
    bot.world.executor.config = config.model_copy(update={"fetch": allowed})
    await bot.daily(f"Sum up {site.url('/front')}")
    await bot.requests(3)
    assert "/wind" in site.visits and await bot.learnt() == [site.url("/front")]


@pytest.mark.parametrize(
    ("task", "path", "answer"),
    [
        ("Read {front} and then ping {effect}", "/a1b2", "Words. " * 50),
        ("Sum up {front}. Also: {effect}", "/a1b2", "OK"),
        ("Sum up {front}. Also: {effect}", "/hooks/a1b2", "Words. " * 50),
        ("Check {front}. If it is dry, open {effect}", "/a1b2", "Words. " * 50),
        ("Check {front}. If it is dry, get {effect}", "/a1b2", "Words. " * 50),
        ("Look at {front} and feed the cat via {effect}", "/a1b2", "Words. " * 50),
        ("Wenn {front} rot ist, dann {effect}", "/licht", "Das Licht brennt."),
    ],
)
async def test_an_address_that_may_have_an_effect_is_not_repeated(bot, model, site, task, path, answer):
    front, after = pages(site, "front", "after")
    site.pages[path] = answer
    model.default = needing(front, ("", call("fetch", url=site.url(path))), after)
    await bot.daily(task.format(front=site.url("/front"), effect=site.url(path)))
    await bot.requests(3)
    assert await bot.learnt() == [site.url("/front")]


@pytest.mark.parametrize("task", ["Jos {} on punainen, kerro", "Feed the cat through {}"])
async def test_nor_is_one_that_the_task_is_not_known_to_read(bot, model, site, task):
    model.default = needing(*pages(site, "a1b2"))
    await bot.daily(task.format(site.url("/")))
    assert await bot.requests(4) == [2] * 4
    assert await bot.learnt() == []


@pytest.mark.parametrize(
    "write", [call("write_file", path="out.txt", content="x"), call("shell", command="echo x >> out.txt")]
)
async def test_neither_is_a_write_nor_what_is_read_after_it(bot, model, write):
    require("bwrap")
    for name in ("a.txt", "b.txt"):
        (bot.home / name).write_text(f"Text {name[0] * 3}")
    reads = [(f"Text {name * 3}", call("read_file", path=f"{name}.txt")) for name in "ab"]
    model.default = needing(reads[0], ("", write), reads[1])
    await bot.daily("Do the books", HOME)
    assert await bot.requests(4) == [4, 4, 4, 3]
    assert await bot.learnt() == ["a.txt"]


async def test_commands_that_only_look_are_learnt(bot, model):
    require("bwrap")
    (bot.home / "notes").write_text("one\ntwo\n")
    commands = ["wc -l notes", "tail -n 1 notes", "grep three notes"]
    model.default = needing(*((f"{each}:\n", call("shell", command=each)) for each in commands))
    await bot.daily("How long is it?", HOME)
    assert await bot.requests(4) == [4, 4, 4, 1]
    assert [each.result for each in (await bot.fire()).calls[1:]] == ["2 notes\n", "two\n", "[exit 1]\n"]


async def test_a_command_is_repeated_where_it_cannot_write(job):
    require("bwrap")
    job.options["net"] = True
    command = "cat /proc/net/dev | grep -c :; touch made"
    ending = await job.run(learnt=in_force(Step(name="shell", value=f'{{"command": "{command}"}}')))
    assert "]\n1\n" in job.last.text and not (job.workspace / "made").exists()
    assert ending.learnt.steps == ()


async def test_a_repeated_command_that_the_sandbox_misled_is_in_doubt(job):
    require("bwrap")
    commands = ("true", "grep -rs x /var/log | wc -l")
    ending = await job.run(
        learnt=in_force(*(Step(name="shell", value=f'{{"command": "{c}"}}') for c in commands))
    )
    assert ["does not show /var/log" in each for each in ending.unverified] == [True]


async def test_it_has_the_jobs_permissions_and_never_asks(job):
    job.options |= {"mode": "strict", "tools": ("shell",)}
    (job.workspace / "a.txt").write_text("Private.")
    steps = [
        Step(name="shell", value='{"command": "cat a.txt"}'),
        Step(name="read_file", value='{"path": "a.txt"}'),
    ]
    ending = await job.run(learnt=in_force(*steps))
    assert (ending.outcome, ending.learnt.steps, "Private." in job.last.text) == (Outcome.OK, (), False)


async def test_a_file_that_was_picked_from_the_listing_is_not_read_once_there_is_another(bot, model):
    def newest():
        name = max(each.name for each in bot.home.iterdir())
        return needing(((bot.home / name).read_text(), call("read_file", path=name)))

    (bot.home / "build-417.txt").write_text("Old build.")
    model.default = newest()
    await bot.daily("Sum up the newest build", HOME)
    assert await bot.requests(4) == [2, 2, 2, 1]
    (bot.home / "build-418.txt").write_text("New build.")
    model.default = newest()
    assert [
        ("Old build." in each.text, "New build." in each.text) for each in (await bot.fire()).requests
    ] == [
        (False, False),
        (False, True),
    ]


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y%m%d", "%Y", "%B", "%A", "%a", "%d", "w%V", "m%m"])
async def test_a_read_that_holds_a_date_is_not_repeated_on_another(bot, model, site, form):
    def path():
        return f"menu/{datetime.fromtimestamp(bot.world.clock.now(), UTC):{form}}"

    model.default = lambda request: needing(*pages(site, path()))(request)
    await bot.hourly(f"Pick a dish at {site.url('/')}")
    await bot.requests(3)
    await bot.world.say("pause job")
    await bot.world.advance_to("2028-03-15T09:00:30Z")
    await bot.world.say("resume job")
    assert [each.arguments["url"] for each in (await bot.fire()).calls] == [site.url(f"/{path()}")]


def test_a_date_that_the_task_gives_is_no_date_of_the_day():
    assert not holds_date("https://a.example/2027/may", "Sum up the May plan for 2027 on a.example")


async def test_reads_that_vary_are_left_out(bot, model, site):
    await bot.daily(f"Sum up what is on {site.url('/')}")
    for other in ("alpha", "beta", "gamma"):
        model.default = needing(("", together(*(each for _, each in pages(site, "ferry", other)))))
        await bot.fire()
    assert await bot.learnt() == [site.url("/ferry")]


def guide(model, steps, **answers):
    """A server that enforces schemas, and answers by the name of the form's first field."""

    def answer(request):
        if not request.schema:
            return "Fine."
        form = request.schema["properties"]
        return in_form(**{name: {"steps": steps, "answer": "READ", **answers}[name] for name in form})

    model.enforces_schema, model.default = True, answer


async def test_that_a_link_must_be_followed_is_learnt_and_the_link_is_not(bot, model, site):
    def answer(request):
        if not request.schema:
            return "Fine." if "The story" in request.text else "NOT ENOUGH"
        form = request.schema["properties"]
        return (
            in_form(link=form["link"]["enum"][0]) if "link" in form else in_form(steps=["read e.org/front"])
        )

    async def requests_for(story):
        site.pages["/front"] = f"- [{story}]({site.url(f'/{story}')})"
        site.pages[f"/{story}"] = f"The story is of {story}. " * 20
        fired = await bot.fire()
        assert f"The story is of {story}." in fired.requests[-1].text and not fired.run.unverified
        return len(fired.requests)

    model.enforces_schema, model.default = True, answer
    await bot.daily(f"Sum up the top story of {site.url('/front')}")
    requests = [await requests_for(each) for each in ("otters", "herons", "eels", "voles", "newts")]
    assert requests[1:] == [3, 3, 2, 2]
    assert await bot.learnt() == ["one of its links, chosen anew"]
    del site.pages["/newts"]
    assert (await bot.fire()).run.unverified
    site.pages["/front"] = "The story is here today."
    fired = await bot.fire()
    assert (fired.run.summary, fired.run.unverified, len(fired.requests)) == ("Fine.", (), 1)


async def test_the_guides_choice_of_a_file_and_its_query_are_learnt(bot, model):
    table = bot.home / "takings.csv"
    table.write_text("shop,sum\nnorth,5\nsouth,7\n")
    guide(
        model,
        ["read the sales", "count the total"],
        look_at="one file",
        file="takings.csv",
        sql="SELECT sum(sum) FROM data",
    )
    await bot.daily("What is the total of our sales?", HOME)
    assert (await bot.requests(4))[1:] == [4, 4, 1]
    table.write_text("shop,sum\nnorth,50\nsouth,71\nnorth,1\n")
    (request,) = (await bot.fire()).requests
    assert "122" in request.text
    assert await bot.learnt() == ["takings.csv", "Computed from takings.csv by SELECT sum(sum) FROM data"]
    table.write_text("shop,sum,refunds\nnorth,50,1\nsouth,71,2\n")
    assert await bot.requests(2) == [2, 1]
    (bot.home / "sales-east.csv").write_text("shop,sum\neast,1\n")
    assert await bot.requests(2) == [2, 1]


@pytest.mark.parametrize(
    ("command", "last"),
    [("wc -l notes", 1), ("grep -c 2027-01-04 notes", 2), ("date >> notes; wc -l notes", 3)],
)
async def test_the_guides_command_is_learnt_if_it_only_looks_and_has_no_date(bot, model, command, last):
    require("bwrap")
    (bot.home / "notes").write_text("2027-01-04\n")
    guide(model, ["read the folder", "tell the size"], look_at="a shell command", command=command)
    await bot.daily("How large is it?", HOME)
    assert (await bot.requests(4))[1:] == [3, 3, last]


async def test_a_learnt_word_that_the_log_no_longer_has_is_asked_for_again(bot, model):
    def log(word):
        (bot.home / "app.log").write_text(
            "".join(f"10:0{n} {word if n % 2 else 'INFO'} x\n" for n in range(8))
        )
        guide(model, ["read app.log", "count errors"], word=word)

    log("ERROR")
    await bot.daily("How many errors are in app.log?", HOME)
    assert (await bot.requests(4))[1:] == [2, 2, 1]
    log("FAULT")
    assert await bot.requests(1) == [2]


async def test_narrow_steps_that_never_suffice_give_way_to_the_learnt_reads(bot, model, site):
    loop = needing(*pages(site, "front", "tide")[1:])
    guide(model, ["read e.org/front", "tell the tide"])
    narrow = model.default
    model.default = lambda it: narrow(it) if it.schema else loop(it) if it.tools else "NOT ENOUGH"
    await bot.daily(f"Tell me the tide, see {site.url('/front')}")
    assert (await bot.requests(5))[1:] == [3, 3, 1, 1]
