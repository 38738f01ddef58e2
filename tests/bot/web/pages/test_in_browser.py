import pytest
from playwright.async_api import expect

from tests.support.browser import DESKTOP, PHONE, accessibility_faults, chromium
from tests.support.site import LONG_OUTPUT, REPORT, WIDE_TABLE
from tests.support.world import asks, error, hangs, ok

pytestmark = pytest.mark.slow
PATIENCE = 60_000
OPEN_EVERY_FOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"
SCROLLS_SIDEWAYS = "document.documentElement.scrollWidth > innerWidth"
MARKUP = '"></pre></title><script>document.title="ran"</script><img src=/seen onerror="document.title=`ran`">'
HOSTILE = f"""\
{MARKUP}

<style>body {{ display: none }}</style><iframe src="/seen"></iframe><meta http-equiv="refresh" content="0;/seen">

[a](javascript:document.title='ran') [b](data:text/html,x) [c](/seen) ![d](ORIGIN/seen.png) <javascript:x>

```python" onmouseover="x
{MARKUP}
```

| {MARKUP} | {"wide | " * 30}
|{"---|" * 31}
| `{MARKUP}` |

{"W" * 400}
"""


@pytest.fixture
async def browser():
    async with chromium() as browser:
        yield browser


async def test_every_page_is_accessible_and_fits_on_a_phone_and_a_desktop_light_and_dark(site, browser):
    page, complaints = await browser.new_page(), []
    page.on("console", lambda message: "404" in message.text or complaints.append(message.text))
    for name, link in (await site.fill()).items():
        await page.goto(link)
        await page.evaluate(OPEN_EVERY_FOLD)
        backgrounds = set()
        for size, scheme in ((PHONE, "light"), (PHONE, "dark"), (DESKTOP, "light"), (DESKTOP, "dark")):
            await page.set_viewport_size(size)
            await page.emulate_media(color_scheme=scheme)
            assert await accessibility_faults(page) == [], (name, size, scheme)
            assert not await page.evaluate(SCROLLS_SIDEWAYS), (name, size)
            backgrounds.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2
    assert complaints == []


@pytest.mark.parametrize("without_policy", [False, True])
async def test_hostile_text_stays_text_everywhere(site, world, browser, without_policy):
    report = HOSTILE.replace("ORIGIN", site.config.http.url)
    await world.say(f"schedule standup daily 03:00: {MARKUP}")
    run = await site.ran(ok(f"{MARKUP} before"), ok(report))
    site.journal((await world.runs("standup"))[-1], (MARKUP, {MARKUP: MARKUP}, report))
    links = [run, f"{run}/report.md", await site.ran(asks(MARKUP), name="asks")]
    links += [await site.ran(error(MARKUP, retryable=False), name="fails")]
    links += [await site.job_link("standup"), await site.job_link("fails"), await site.overview_link()]
    page, requests = await browser.new_page(viewport=PHONE, bypass_csp=without_policy), []
    page.on("request", lambda request: requests.append(request.url))
    for link in links:
        await page.goto(link)
        await page.evaluate(OPEN_EVERY_FOLD)
        assert "<script>" in await page.inner_text("body")
        assert await page.title() != "ran"
        assert await page.locator("body :is(img, iframe, style, meta, [onerror], [onmouseover])").count() == 0
        assert await page.locator(".report a:not([href^=http]), .stack script").count() == 0
        assert not await page.evaluate(SCROLLS_SIDEWAYS), link
    assert [url for url in requests if not url.endswith("/favicon.ico")] == links


async def test_a_wide_table_scrolls_and_a_narrow_one_fits(site, browser):
    page = await browser.new_page(viewport=PHONE)
    scrolls = "table => table.scrollWidth > table.clientWidth"
    await page.goto(await site.ran(ok(REPORT)))
    assert not await page.locator(".table").evaluate(scrolls)
    await page.goto(await site.ran(ok(WIDE_TABLE)))
    assert await page.locator(".table").evaluate(scrolls)
    assert (await page.locator("tbody tr").first.bounding_box())["height"] < 6 * 21  # lines of text


async def test_the_policy_stops_a_script_that_got_into_the_page(site, browser):
    page = await browser.new_page()
    await page.goto(await site.ran(ok()))
    await page.evaluate("""document.body.append(
        Object.assign(document.createElement('script'), {text: 'document.title = "ran"'}))""")
    assert await page.title() != "ran"


async def test_a_live_runs_clock_ticks_and_its_page_turns_into_the_report(site, world, browser):
    link = await site.ran(ok("The fact is 42.", takes=100))
    page = await browser.new_page()
    await page.clock.install(time=0)
    await page.clock.pause_at(3600)
    await page.goto(link)
    await page.clock.run_for(3000)
    assert await page.get_by_role("timer").inner_text() == "34s"

    await page.click("#task summary")
    site.journal((await world.runs("standup"))[0], ("shell", {"command": "make"}, None))
    await page.clock.run_for(10_000)
    await expect(page.locator(".call")).to_contain_text("make", timeout=PATIENCE)
    await expect(page.locator("#task summary")).to_be_focused()
    await expect(page.locator("#task .prose")).to_be_visible()

    await world.advance(100)
    await page.clock.run_for(10_000)
    await expect(page.locator(".report")).to_have_text("The fact is 42.", timeout=PATIENCE)


async def test_the_overview_says_when_it_is_out_of_touch(site, browser):
    await site.ran(hangs())
    page = await browser.new_page()
    await page.clock.install()
    await page.goto(await site.overview_link())
    for offline in (True, False):
        await page.context.set_offline(offline)
        await page.clock.run_for(10_000)
        await expect(page.locator("#away")).to_be_visible(visible=offline, timeout=PATIENCE)


async def test_the_end_of_a_long_log_is_near_its_start(site, browser):
    page = await browser.new_page(viewport=PHONE)
    await page.goto(await site.ran(ok(f"```\n{LONG_OUTPUT}\n```")))
    assert (await page.locator("#ending").bounding_box())["y"] < 1.5 * PHONE["height"]
    await expect(page.locator("#ending")).to_contain_text("error: gh is not logged in")
