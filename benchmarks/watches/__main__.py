"""python -m benchmarks.watches CASES [--peer PYTHON] [--handicaps]

CASES holds shops.tar.xz, prices.tsv and watches.json. PYTHON is that of an environment with changedetection.io.
"""

import argparse
import asyncio
import csv
import json
import subprocess
import tarfile
import tempfile
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from aiohttp import web

from benchmarks.watches.handicaps import HANDICAPS, NO_PRICE, handicapped
from runner.kinds.watch import look, run_watch
from runner.kinds.watch.markup.reading import read_page
from runner.kinds.watch.shop.amounts import readings
from runner.run import Failure
from runner.spec import Outcome, RunOptions
from runner.web.document import Document
from tests.runner.web.website import Website, run_of, spec_of

SETS = {"tuning": lambda index: index % 3 != 2, "set-aside": lambda index: index % 3 == 2}


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


class Looks:
    """Whole looks, at a server on loopback."""

    def __init__(self, site, folder):
        self.site, self.folder = site, folder

    async def at(self, bodies, kind="text/html; charset=utf-8", **options):
        seen, endings = None, []
        for body in bodies:
            self.site.serve(body, kind=kind)
            spec = spec_of(url=self.site.url(host="127.0.0.1"), **options)
            endings.append(await run_watch(run_of(self.folder, replace(spec, seen=seen))))
            seen = endings[-1].seen or seen
        return endings


def read(page, **options):
    try:
        return read_page(Document(page), RunOptions(**options), None)
    except Failure:
        return None


def price_verdict(row, values, *, doubted=False):
    if not values:
        return "refused" if row["price"] else "right: there is none"
    right = bool(row["price"]) and list(values) == [Decimal(row["price"])]
    return ("right" if right else "wrong") + (", and in doubt" if doubted or len(values) > 1 else "")


def stock_verdict(row, in_stock):
    if in_stock is None:
        return "refused"
    return "right" if in_stock == (row["availability"] == "InStock") else "wrong"


def our_price(row, page):
    priced = read(page, below=1)
    return price_verdict(row, priced and priced.values, doubted=bool(priced and priced.candidates))


def show_handicaps(shops):
    print("\nPrices, with a handicap:")
    for name, steps in HANDICAPS.items():
        counts = Counter()
        for row in table(shops / "truth.tsv"):
            page = handicapped((shops / row["file"]).read_text(errors="replace"), row["price"], steps)
            counts[our_price(row | {"price": ""} if name == NO_PRICE else row, page)] += 1
        print(f"  {name}: {counted(counts)}")


def counted(counts):
    return "; ".join(f"{n} {name}" for name, n in sorted(counts.items()))


async def ours(row, shops, looks):
    page = (shops / row["file"]).read_text(errors="replace")
    stocked = read(page, stock=True)
    verdicts = {
        "price": our_price(row, page),
        "stock": stock_verdict(row, stocked and stocked.in_stock),
    }
    if row["dearer"]:
        _, second = await looks.at([(shops / row[column]).read_bytes() for column in ("dearer", "file")])
        verdicts["change"] = (
            "noticed" if second.report.startswith(("Changed", "Added", "Removed")) else "missed"
        )
    return verdicts


def theirs(row, found):
    price, in_stock = found[row["file"]]
    verdicts = {
        "price": price_verdict(row, [Decimal(str(price))] if price else []),
        "stock": stock_verdict(row, in_stock),
    }
    if row["dearer"]:
        verdicts["change"] = "noticed" if found[row["dearer"]][0] != price else "missed"
    return verdicts


def run_peer(python, shops):
    offline = ["bwrap", "--unshare-net", "--dev-bind", "/", "/"]
    command = [*offline, python, "-I", Path(__file__).with_name("with_changedetection.py"), shops]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])


def show(title, verdicts):
    print(f"\n{title}: {len(verdicts)} pages")
    for measure in ("change", "price", "stock"):
        counts = Counter(each[measure] for each in verdicts if measure in each)
        print(f"  {measure} (of {counts.total()}): {counted(counts)}")


def spellings(path):
    counts = Counter()
    for row in table(path):
        values = readings(row["text"])
        counts[
            "refused" if len(values) != 1 else "right" if values[0] == Decimal(row["amount"]) else "misread"
        ] += 1
    print(f"\nSpellings: {counts['right']} right, {counts['refused']} refused, {counts['misread']} misread")


async def sequences(path, looks):
    cases, right = json.loads(path.read_text())["cases"], 0
    for case in cases:
        options = {
            key: float(text) if key in ("above", "below") else text for key, text in case["options"].items()
        }
        endings = await looks.at([step["body"] for step in case["steps"]], case["content_type"], **options)
        faults = [
            step["why"] for step, end in zip(case["steps"], endings, strict=True) if not fits(step, end)
        ]
        right += not faults
        if faults:
            print(f"Wrong: {case['name']}: {'; '.join(faults)}")
    print(f"Sequences: {right} of {len(cases)} right")


def fits(step, ending):
    if ending.outcome is not Outcome.OK:
        return "failure" in step["owner"]
    return ending.silent == step["owner"].startswith("not told")


async def main(arguments, folder):
    look.PAUSE_SECONDS = 0  # these pages stand still
    with tarfile.open(arguments.cases / "shops.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    shops, site = folder / "shops", Website()
    server = web.ServerRunner(web.Server(site.handle))
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    site.port = server.addresses[0][1]
    looks, found = Looks(site, folder), arguments.peer and run_peer(arguments.peer, shops)
    for name in arguments.sets:
        rows = [row for index, row in enumerate(table(shops / "truth.tsv")) if SETS[name](index)]
        show(f"Nightbell, {name}", [await ours(row, shops, looks) for row in rows])
        if found:
            show(f"changedetection.io, {name}", [theirs(row, found) for row in rows])
    if arguments.handicaps:
        show_handicaps(shops)
    spellings(arguments.cases / "prices.tsv")
    await sequences(arguments.cases / "watches.json", looks)
    await server.cleanup()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--peer")
    parser.add_argument("--handicaps", action="store_true")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args(), Path(scratch)))
