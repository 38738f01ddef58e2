import pytest

from runner.kinds.watch import check
from runner.kinds.watch.options import json_query
from runner.run import Failure
from runner.spec import RunOptions

URL = {"url": "https://shop.example/"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "needs something to read"),
        (URL | {"cmd": "date"}, "not both"),
        ({"url": "shop.example"}, "not a web address"),
        (URL | {"select": "div["}, "not a CSS selector"),
        (URL | {"select": ".price::text"}, "not a CSS selector"),
        (URL | {"select": "a" * 501}, "at most 500"),
        (URL | {"json": "a[["}, "not a JSON path"),
        (URL | {"json": "a", "select": "b"}, "`select` or `json`, not both"),
        (URL | {"above": 700, "below": 600.0}, "both above 700 and below 600"),
        (URL | {"below": float("nan")}, "take a number"),
        (URL | {"stock": True, "json": "a"}, "reads a page, not JSON"),
        (URL | {"contains": " "}, "take some text"),
        (URL | {"contains": "Back in stock", "lacks": "in stock"}, "No text both"),
    ],
)
def test_a_watch_that_could_never_work_is_refused(options, cause):
    with pytest.raises(Failure, match=cause):
        check(RunOptions(**options))


@pytest.mark.parametrize(
    "path", ["a.b[0]", ".a.b[0]", "$.a.b[0]", ".a.b[]", "..b[0]", "[“a”].b[-1]", '.["a"].b[0]', "last-price"]
)
def test_a_json_path_is_taken_as_people_type_it(path):
    assert json_query(path).find({"a": {"b": [7]}, "last-price": 7}).values() == [7]
