import json
import re

import pytest

from runner.kinds.watch.seen import Seen
from tests.runner.kinds.watch.watching import priced, product
from tests.runner.web.website import page

PROSE = "<p>A kettle of brushed steel, with a lid that opens at a touch and a spout that never drips.</p>" * 6
GONE = {"availability": "https://schema.org/OutOfStock"}
THERE = {"availability": "https://schema.org/InStock"}
CANNOT_BUY = "39 €</p><p><button disabled>Sold out</button>"
CAN_BUY = "39 €</p><p>In stock</p><p><button>Add to cart</button>"
OTHERS = "<div class=related><a href=/mug>Mug <span class=price>9,00 €</span> Add to cart</a></div>"


def shop(box, head=""):
    body = f"<p>Free delivery over 50 €</p><div><h1>Steel kettle</h1>{box}</div><article>{PROSE}</article>{OTHERS}"
    return page(body, title="Steel kettle | Shop", head=head)


@pytest.mark.parametrize(
    ("html", "sight"),
    [
        (shop("<b class=price>79,00 €</b>"), "79,00 €"),
        (shop("<p class=price><s>99,00 €</s> 79,00 €</p><p>Shipping: 4,90 €</p>"), "79,00 €"),
        (shop("<p class=price><i class=a>$99</i> $79</p>", "<style>.a{text-decoration:line-through}</style>"), "$79"),
        (shop("<p class=old-price>$99</p><p class=price>$79</p><p>or $7/month</p>"), "$79"),
        (shop("<p class=price hidden>$59</p><p class=price>$79</p>"), "$79"),
        (shop("<div class=price><div>79</div><div>90</div><div>€</div></div>"), "79.90 €"),
        (shop("<p class=price><b>$400</b><i>5 bids</i></p>"), "$400"),
        (shop("<p class=price><b>1</b><b>079</b> kr</p>"), "1079 kr"),
        (shop("<p class=price>1.079 €</p>"), "1.079 €"),
        (shop("<p class=price>84 €</p><p class=price>Ex tax: 70 €</p>"), "84 €"),
        (shop("<p class=price>$79 - $99</p>"), "$79"),
        (shop("<p class=price>$79</p><p>You save $40</p>"), "$79"),
        (shop("", "<meta property=og:price content='79 €'>"), "79"),
        (shop("<p itemprop=offers itemscope><meta itemprop=price content=79.5></p>"), "79.50"),
        (shop("<p typeof=schema:Offer><span property=schema:price content=79></span></p>"), "79"),
        (shop("", "<meta property=og:price:amount content=99><meta property=og:sale_price:amount content=79>"), "79"),
        (priced("<del>99 €</del> 79 €", product({"price": 99})), "79 €"),
        (priced("1.079,00 €", product({"price": "1.079"})), "1079 EUR"),
        (priced("79,90 €", product({"price": 7990})), "79.90 EUR"),
        (priced("790 kr", product({"price": 70}, {"price": 790, "priceCurrency": "SEK"})), "790 SEK"),
        (priced("79 €", product({"price": 9} | GONE, {"price": 79} | THERE)), "79 EUR"),
        (priced("79 €</p><p>Red 59 €", product({"price": 59} | GONE, {"price": 79} | THERE)), "79 EUR"),
        (shop("<p class=price>79 €</p><p>Red: 59 €, sold out</p><button>Add to cart</button>"), "79 €"),
        (priced("90 €</p><p>3 payments of 30 €", product({"price": 90})), "90 EUR"),
        (priced("9 €", product({"price": 9} | GONE)), "9 EUR (sold out)"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)  # fmt: skip
async def test_the_products_own_price_is_found_without_a_selector(watching, html, sight):
    report = (await watching(below=50).look(html)).report
    assert report.splitlines()[0] == f"Sees now: {sight}"
    assert "not sure" not in report


async def test_the_price_of_another_product_is_not_taken_for_a_missing_one(watching):
    assert "shows no price" in (await watching(below=50).look(shop("<p>Sold out</p>"))).reason


async def test_a_plain_watch_notices_a_price_outside_the_main_text(watching):
    watch = watching()
    assert "price is watched too: 79 EUR" in (await watch.look(priced(PROSE, product({"price": 79})))).report
    assert await watch.says(priced(PROSE, product({"price": 69}))) == "Changed: 79 EUR → 69 EUR"
    assert (
        await watch.says(priced(PROSE, product({"price": 69} | GONE))) == "Changed: 69 EUR → 69 EUR, sold out"
    )


def two_prices(net, gross):
    return shop(f"<p class='price trade'>Trade {net} €</p><p class='price retail'>Retail {gross} €</p>")


async def test_a_price_in_doubt_is_listed_with_its_rivals_each_of_which_can_be_watched(watching):
    watch = watching(below=50)
    report = (await watch.look(two_prices(70, 84))).report
    assert "1. **70 €** in “Steel kettle Trade 70 €”\n2. **84 €** in “Trade 70 € Retail 84 €”" in report
    assert "`pick job 2`" in report
    picked = watching(below=50, select=Seen.unpacked(watch.seen).choices[1])
    assert await picked.says(two_prices(40, 48)) == "It is already below 50: Retail 48 €"


async def test_a_stated_price_that_the_page_does_not_bear_out_is_in_doubt_and_can_be_picked(watching):
    html = priced("84 €", product({"price": 70}))
    watch = watching(below=50)
    assert "2. **84 €**" in (await watch.look(html)).report
    picked = await watching(below=50, select=Seen.unpacked(watch.seen).choices[0]).look(html)
    assert picked.report.startswith("Sees now: 70 EUR\n\nYou will hear when it is below 50.\n\n[")


def stating(*prices):
    return f"<script type=application/ld+json>{json.dumps(product(*({'price': each} for each in prices)))}</script>"


@pytest.mark.parametrize(
    ("html", "listed"),
    [
        (shop("<p class=price>99 €</p><p>79 €</p>", stating(99)), ["99 €", "79 €"]),
        (shop("<p class=price>99 €</p><p>79 €</p>"), ["99 €", "79 €"]),
        (shop("<p class=price>70 € excl. VAT</p><p>84 €</p>", stating(70)), ["70 €", "84 €"]),
        (shop("<p class=price>70 € excl. VAT</p>"), ["70 €"]),
        (shop("<p class=price>84 €</p>", stating(70, 84)), ["from 70 EUR", "84 €"]),
        (shop("<p>70 €</p><p itemprop=price>84 €</p>", stating(70)), ["84 €", "70 €"]),
        (shop("<p>Steel</p>" * 40 + "<p>84 €</p>", stating(70)), ["70 EUR", "84 €"]),
        (shop("<p>70 €</p>" + "<p>Steel</p>" * 9 + "<p>84 €</p>"), ["70 €", "84 €"]),
        (shop("<p class='price strike'>99 €</p>"), ["99 €"]),
        (page("<h1>Join our club</h1><p class=price>5 €</p><h1>Kettle</h1>"), ["5 €"]),
    ],
    ids=[
        "cheaper beside the stated", "cheaper beside the marked", "stated before tax", "only before tax",
        "another variant shows", "statements differ", "stale", "only its place", "only a former", "unsure heading",
    ],
)  # fmt: skip
async def test_signals_that_disagree_or_stand_alone_put_the_price_in_doubt(watching, html, listed):
    report = (await watching(below=1).look(html)).report
    assert re.findall(r"^\d\. \*\*(.*?)\*\*", report, re.MULTILINE) == listed


async def test_doubt_that_arises_later_and_matters_is_told_once(watching):
    watch = watching(below=50)
    await watch.says(shop("<p class=price>70 €</p>"))
    assert await watch.says(two_prices(70, 84)) is None
    assert await watch.says(two_prices(70, 48)) == "The price is now in doubt"
    assert await watch.says(two_prices(70, 47)) is None


@pytest.mark.parametrize(
    ("gone", "there"),
    [
        (priced("79 €", product({"price": 79} | GONE)), priced("79 €", product({"price": 79} | THERE))),
        (shop("<link itemprop=availability href=SoldOut>"), shop("<link itemprop=availability href=InStock>")),
        (shop("<p>Currently unavailable</p>"), shop("<p>In stock</p>")),
        (shop("<button disabled>Add to basket</button>"), shop("<button>Add to basket</button>")),
        (shop("<p>Nicht lieferbar</p>"), shop("<p>XL: ausverkauft</p><button>In den Warenkorb</button>")),
        (shop("<p>0 in stock</p>"), shop("<p>10 in stock</p>")),
        (shop("<p>Back in stock soon</p>"), shop("<p>Only 2 left</p>")),
        (shop("<p>Available colours: red</p><p>Sold out</p><p>Buy now, pay later</p>"), shop("<p>Available</p>")),
        tuple(priced(box, product({"price": 79} | THERE)) for box in (CANNOT_BUY, CAN_BUY)),
        tuple(priced(box, product({"price": 79} | GONE)) for box in (CANNOT_BUY, CAN_BUY)),
    ],
    ids=[
        "json-ld", "microdata", "words", "button", "one size gone", "a count", "soon", "other uses of the words",
        "always stated to be there", "always stated to be gone",
    ],
)  # fmt: skip
async def test_stock_speaks_when_the_product_can_be_bought_again(watching, gone, there):
    watch = watching(stock=True)
    said = [await watch.says(html) for html in (gone, there, gone, there)]
    assert said == ["Sees now: Sold out", "It is now in stock", None, "It is now in stock"]


async def test_one_sign_does_not_overrule_what_the_page_states(watching):
    html = priced("79 €</p><p>Out of stock", product({"price": 79} | THERE))
    assert await watching(stock=True).says(html) == "It is already in stock"


@pytest.mark.parametrize("select", [None, ".price"])
async def test_a_price_that_shows_as_sold_out_is_not_yet_below(watching, select):
    watch = watching(below=50, select=select)
    said = [await watch.says(priced(box)) for box in ("79 €", CANNOT_BUY, CAN_BUY)]
    assert said[1:] == [None, "At 39 €, it is now below 50"]


async def test_the_sum_for_free_delivery_is_not_taken_for_a_missing_price(watching):
    assert "shows no price" in (await watching(below=60).look(shop("<p class=price>0,00 €</p>"))).reason


@pytest.mark.parametrize("options", [{"below": 50}, {"stock": True}])
async def test_a_list_of_other_products_in_its_place_is_a_failure_and_a_new_name_is_not(watching, options):
    watch, kettle = watching(**options), shop("<p class=price>79 €</p><p>Sold out</p>")
    await watch.says(kettle)
    mugs = "".join(f"<p>Mug</p><p class=price>{n} €</p><button>Add to cart</button>" for n in (9, 12, 15))
    assert "another page" in (await watch.look(page(f"<h1>Kitchen</h1>{mugs}", title="Kitchen"))).reason
    assert await watch.says(kettle.replace("Steel kettle", "Kettle of steel")) is None


async def test_a_wall_under_the_pages_own_title_does_not_lack_sold_out(watching):
    watch = watching(lacks="sold out")
    await watch.says(shop("<p>Sold out</p>"))
    wall = page("<p>Ce site utilise des traceurs.</p>", title="Steel kettle | Shop")
    assert "another page" in (await watch.look(wall)).reason


async def test_stock_is_not_guessed(watching):
    assert "does not say whether" in (await watching(stock=True).look(shop("<p>79 €</p>"))).reason
