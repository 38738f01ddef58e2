"""The number that a look gives for the plot."""

import pytest

from tests.runner.kinds.watch.watching import priced, product


@pytest.mark.parametrize(
    ("text", "options", "number"),
    [
        ("1.299,00 €", {"below": 600}, 1299),
        ("1.299,00 €", {}, 1299),
        ("0", {}, 0),
        ("-3.5", {}, -3.5),
        ("Version 12", {}, None),
        ("From €10 to €20", {}, None),
    ],
)
async def test_a_look_gives_its_number_only_if_it_is_about_one(watching, text, options, number):
    assert (await watching(select=".price", **options).look(priced(text))).number == number


async def test_a_shops_page_gives_its_price_also_when_it_has_not_changed(watching):
    watch, page = watching(), priced("549,00 €", product({"price": "549.00"}))
    assert [(await watch.look(page)).number for _ in range(2)] == [549, 549]
