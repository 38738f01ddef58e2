"""Watches and an expectation, as their owner's phone has them."""

import re

import pytest

from tests.runner.kinds.watch.watching import priced
from tests.runner.web.website import site
from tests.support.api import send

__all__ = ["site"]

pytestmark = pytest.mark.slow


def card(retail, button):
    return priced(f"Trade 70 €</p><p class='price retail'>Retail {retail} €</p><p>{button}")


async def test_a_price_is_picked_by_a_reply_and_stock_and_pings_ring(home, site):
    url = site.url(host="127.0.0.1")
    site.serve(card(84, "<button disabled>Sold out</button>"))
    await home.start()

    listing = await home.send(f"watch card every 1h url={url} below=80", "not sure")
    assert "84 €" in listing.body
    await home.send("2", "Sees now: Retail 84 €", reply_to=listing.event)
    await home.send(f"watch back every 1h url={url} stock=on", "Sees now: Sold out")
    site.serve(card(79, "<button>Add to cart</button>"))
    await home.send("run card", "At Retail 79 €, it is now below 80")
    await home.send("run back", "It is now in stock")

    made = await home.send("expect backup every 1h grace=2s", "backup is set")
    address = re.search(r"http://\S+/hooks/\w+/\w+", made.body)[0]
    await send("GET", f"{address}/start")
    await home.phone.expect("backup is late")
    await send("POST", f"{address}/0", data="copied 5 files")
    await home.phone.expect("backup has recovered")
    await home.send("report backup", "copied 5 files")
