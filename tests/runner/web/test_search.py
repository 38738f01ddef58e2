import json

import pytest

from runner.run import Failure
from runner.tools.web import web_search
from runner.web import search
from tests.runner.web.website import run_of

PATHS = {"searxng": "/search", "brave": "/res/v1/web/search"}


@pytest.fixture
def ask(site, tmp_path):
    def ask(provider, answer, status=200, query="a&b  c", **headers):
        site.serve(json.dumps(answer), PATHS[provider], "application/json", status, **headers)
        config = {"provider": provider, "base_url": site.url(), "api_key": "key"}
        return web_search(run_of(tmp_path, search=config), query)

    return ask


async def test_searxng_results_are_few_and_short(site, ask):
    hit = {"title": "T", "url": "https://a.example/", "content": "word " * 500, "publishedDate": None}
    text = await ask("searxng", {"results": [hit] * 30})
    assert text.count("- T | https://a.example/\n  word") == 8
    assert len(text) < 3000
    assert dict(site.requests[0].query) == {"q": "a&b c", "format": "json"}


async def test_brave_gets_its_key_and_its_markup_is_dropped(site, ask):
    hit = {
        "title": "T",
        "url": "u",
        "description": "<strong>it</strong>&#x27;s",
        "page_age": "2026-12-30T10:00",
    }
    assert await ask("brave", {"type": "search", "web": {"results": [hit]}}) == "- T | u | 2026-12-30\n  it's"
    assert site.requests[0].headers["X-Subscription-Token"] == "key"


async def test_finding_nothing_is_no_failure(ask):
    assert await ask("brave", {"type": "search"}) == "No results."
    assert await ask("searxng", {"results": []}) == "No results."


@pytest.mark.parametrize(
    ("provider", "answer", "status", "cause"),
    [
        ("searxng", "", 403, "search.formats"),
        ("searxng", {"results": [], "unresponsive_engines": [["bing", "timeout"]]}, 200, "bing: timeout"),
        ("searxng", "a login page", 200, "no search results"),
        ("brave", {}, 422, "refuses the key"),
    ],
)
async def test_a_failed_search_never_looks_like_an_empty_one(ask, provider, answer, status, cause):
    with pytest.raises(Failure, match=cause):
        await ask(provider, answer, status)


async def test_a_rate_limit_is_tried_again_and_then_reported(site, ask, monkeypatch):
    monkeypatch.setattr(search, "RATE_LIMIT_WAITS", (0, 0))
    with pytest.raises(Failure, match="429"):
        await ask("brave", {}, 429)
    assert len(site.requests) == 3


async def test_the_key_follows_no_redirect(site, ask):
    with pytest.raises(Failure, match="302"):
        await ask("brave", {}, 302, Location=site.url(host="other.test"))
    assert len(site.requests) == 1


async def test_what_is_missing_is_named(site, ask, tmp_path):
    with pytest.raises(Failure, match="1 to 50 words"):
        await ask("brave", {}, query=" ")
    keyless = {"provider": "brave", "base_url": site.url()}
    for config, cause in ((None, "no web search"), (keyless, "needs a key")):
        with pytest.raises(Failure, match=cause):
            await web_search(run_of(tmp_path, search=config), "news")
