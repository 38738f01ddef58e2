"""Prints the price and stock that changedetection.io reads on each page of a folder, without a browser or a model."""

import json
import sys
from pathlib import Path

from changedetectionio.processors.restock_diff import processor
from loguru import logger

# What its restock processor takes for in stock.
IN_STOCK = ("instock", "instoreonly", "limitedavailability", "onlineonly", "presale")


def read(path):
    try:
        found = processor.extract_itemprop_availability_safe(path.read_text(errors="replace"))
    except processor.MoreThanOnePriceFound:
        return None, None
    stated = found.get("availability")
    return found.get("price"), any(word in stated.lower() for word in IN_STOCK) if stated else None


if __name__ == "__main__":
    logger.remove()
    print(json.dumps({path.name: read(path) for path in sorted(Path(sys.argv[1]).glob("*.html"))}))
