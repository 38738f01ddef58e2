"""A watch through the real executor: fork server, process and all."""

import pytest

from runner.kinds.traits import Kind
from runner.local.executor import LocalExecutor
from runner.spec import Outcome
from tests.runner.runs import make_config, make_spec
from tests.runner.web.website import page
from tests.support.programs import require


async def test_a_watch_speaks_at_first_and_on_a_change_and_keeps_its_last_good_look(site, tmp_path):
    executor, seen = LocalExecutor(make_config(tmp_path)), None

    async def look(price, status=200):
        nonlocal seen
        site.serve(page(f"<p class=price>{price} €</p>"), status=status)
        url = site.url(host="127.0.0.1")
        result = await executor.run(make_spec(kind=Kind.WATCH, url=url, select=".price", seen=seen))
        seen = result.seen or seen
        return result

    try:
        assert (await look(699)).summary == "Sees now: 699 €"
        assert (await look(699)).silent
        assert (await look(1, status=503)).outcome == Outcome.ERROR
        assert (await look(599)).summary == "Changed: 699 € → 599 €"
    finally:
        await executor.close()


@pytest.mark.slow
async def test_a_watch_starts_the_browser_from_its_own_process(site, tmp_path):
    require("chromium")
    require("bwrap")
    site.serve("<html><div id=app></div><script>app.innerText = 'The tickets are on sale now'</script>")
    executor = LocalExecutor(make_config(tmp_path))
    try:
        result = await executor.run(make_spec(kind=Kind.WATCH, url=site.url(host="127.0.0.1"), select="#app"))
    finally:
        await executor.close()
    assert (result.reason, result.summary) == ("", "Sees now: The tickets are on sale now")
