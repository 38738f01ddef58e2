"""Fourteen jobs, and what their sources say on each day. Days count from 1, a Monday."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import product

from benchmarks.jobs.sources import Served, api, failing, page

START = datetime(2027, 1, 4, tzinfo=UTC)
ONCE, THRICE, FOUR_TIMES = (7,), (9, 12, 15), (6, 10, 14, 18)
DOWN = failing(503, "Service Unavailable")

_STARTS = ("Ash", "Bel", "Cor", "Dun", "Elm", "Fen", "Gal", "Hol", "Kil", "Lan", "Mel", "Nor")
_PLACES = [start + end for end, start in product(("ford", "wick", "by", "stead", "mouth", "ley"), _STARTS)]
_EVENTS = (
    ("library reopens", "Readers are back after the roof was mended, and the children's room is larger."),
    (
        "bridge closes for repairs",
        "Engineers found cracks in a pier, and traffic is sent through the old town.",
    ),
    ("bakery wins a prize", "The jury praised its rye loaf, which is made from grain grown nearby."),
    ("school gets solar panels", "Parents raised the money, and the pupils will keep track of the yield."),
    ("choir plans a tour", "The singers are to visit the coast, and are still looking for tenors."),
    ("market moves indoors", "Traders voted for the corn hall after a winter of storms and poor takings."),
    ("river sees otters again", "Volunteers found tracks by the weir, which they put down to cleaner water."),
)
_ABOUT = (
    "\n\nThis page is kept by the harbour office. Readings are checked by hand before they appear here, and \
the office takes no responsibility for journeys that are planned by them. Questions are welcome at the desk."
)


@dataclass(frozen=True)
class State:
    """A job's world at one fire."""

    served: Mapping[str, Served] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    commit: str = ""  # the subject of the newest one
    reads: tuple[str, ...] = ()  # what a model must read, in order: a /path, a file, or a $command
    says: tuple[str, ...] = ()
    never: tuple[str, ...] = ()  # what was true before, and no longer is
    items: tuple[str, ...] = ()  # for news: each is to be told once

    @property
    def is_down(self):
        return DOWN in self.served.values()


@dataclass(frozen=True)
class Job:
    name: str
    task: str
    hours: tuple[int, ...]
    state: Callable[[int, int], State]  # of a day and an hour
    finds: str  # how the scripted model picks its report out of what it is shown
    answers: Mapping[str, object]  # what it says to the guide, by the form's field
    names_reads: bool = True
    has_workspace: bool = False

    def moments(self, days):
        return product(range(1, days + 1), self.hours)


def _number(what, when, low, high):
    return random.Random(f"{what} {when}").randint(low, high)


def _stories(day, kept=8):
    """The newest first. Two come on each weekday."""
    days = [0, 0, 0, *(each for each in range(1, day + 1) if (each - 1) % 7 < 5 for _ in range(2))]
    stories = [(_PLACES[n], *_EVENTS[n % len(_EVENTS)], on) for n, on in enumerate(days)]
    return stories[::-1][:kept]


def _link(place):
    return f"https://news.example/{place.lower()}"


def _digest(day, hour):
    items = "".join(
        f"<item><title>{place} {event}</title><link>{_link(place)}</link><description>{more}</description>"
        f"<pubDate>{format_datetime(START + timedelta(days=on - 1, hours=5))}</pubDate></item>"
        for place, event, more, on in _stories(day)
    )
    body = f'<?xml version="1.0"?><rss version="2.0"><channel><title>County</title>{items}</channel></rss>'
    served = DOWN if day == 12 else Served(body, "application/rss+xml", "")
    return State({"/feed": served}, reads=("/feed",), items=tuple(each[0] for each in _stories(day)))


def _notices(day, hour):
    form = "- [{} {}]({}) {}" if day < 15 else "## [{} {}]({})\n\n{}\n"  # redesigned
    text = "\n".join(form.format(place, event, _link(place), more) for place, event, more, _ in _stories(day))
    served = {"/notices": page("County notices", text, busy=day >= 15)}
    return State(served, reads=("/notices",), items=tuple(each[0] for each in _stories(day)))


def _readings(folder, down_on):
    def state(day, hour):
        values = {
            "level": f"The level is {_number('level', day, 110, 390)} cm.",
            "wind": f"The wind is {_number('wind', day, 11, 39)} knots.",
            "berths": f"The free berths number {_number('berths', day, 41, 89)}.",
        }
        served = {f"/{folder}/{name}": page(name.title(), text + _ABOUT) for name, text in values.items()}
        served |= {f"/{folder}/wind": DOWN} if day == down_on else {}
        figures = ("".join(filter(str.isdigit, text)) for text in values.values())
        return State(served, reads=tuple(served), says=tuple(figures))

    return state


def _status(day, hour):
    trouble = {(2, 14): "Mail", (2, 18): "Mail", (9, 10): "Search", (17, 18): "Mail", (23, 6): "Billing"}
    ill = trouble.get((day, hour))
    line = f"Overall: {ill} is degraded." if ill else "Overall: every service is operational."
    served = DOWN if (day, hour) == (20, 10) else page("Status", line + _ABOUT)
    return State({"/status": served}, reads=("/status",), says=(ill or "operational",))


def _pulls(day, hour):
    newest = (day + (hour > 12)) // 2
    titles = {100 + n: f"Speed up the {_PLACES[n]} importer" for n in range(newest, newest + 3)}
    pulls = [
        {"number": number, "title": title, "state": "open", "html_url": f"https://git.example/pull/{number}"}
        for number, title in titles.items()
    ]
    waiting, merged = tuple(_PLACES[n - 100] for n in titles), tuple(_PLACES[:newest])
    return State({"/pulls": api(pulls)}, reads=("/pulls",), says=waiting, never=merged)


def _price(day, hour):
    price = _number("price", (day + (hour > 12)) // 4, 410, 590)
    line = f"The price is {price} euros."
    if day < 18:
        return State({"/bike": page("Touring bike", line + _ABOUT)}, reads=("/bike",), says=(str(price),))
    moved = page("Touring bike", f"Prices have moved to [our offers](/offers).{_ABOUT}", busy=True)
    served = {"/bike": moved, "/offers": page("Offers", line + _ABOUT, busy=True)}
    return State(served, reads=tuple(served), says=(str(price),))


def _agenda(day, hour):
    meetings = {each + 1: _PLACES[(day * 3 + n) % len(_PLACES)] for n, each in enumerate(THRICE)}
    text = "".join(f"{at}:00 meeting with {place}\n" for at, place in meetings.items())
    return State(files={"agenda.md": text}, reads=("agenda.md",), says=(meetings[hour + 1],))


def _log(day, hour):
    errors = _number("errors", day, 13, 29)
    kinds = ["ERROR upstream timed out"] * errors + ["INFO request served"] * 60
    random.Random(day).shuffle(kinds)
    text = "".join(f"03:{n // 60:02}:{n % 60:02} {kind}\n" for n, kind in enumerate(kinds))
    return State(files={"app.log": text}, reads=("app.log", "$grep -c ERROR app.log"), says=(str(errors),))


def _sales(day, hour):
    amounts = [_number("sale", n, 100, 900) for n in range(6 + day)]
    rows = "".join(f"{('north', 'south')[n % 2]},{amount}\n" for n, amount in enumerate(amounts))
    files = {"sales.csv": f"shop,amount\n{rows}", "staff.txt": "Two in each shop.\n"}
    reads = ("sales.csv", "$awk -F, '{t += $2} END {print t}' sales.csv")
    return State(files=files, reads=reads, says=(str(sum(amounts)),))


def _commits(day, hour):
    place = _stories(day)[0][0]
    return State(commit=f"Mend the {place} importer", reads=("$git log -n 1",), says=(place,))


def _household(day, hour):
    facts = {
        "bills.md": f"The bills come to {_number('bills', day // 3, 110, 490)} euros.",
        "pantry.md": f"The jars in store number {_number('jars', day // 2, 21, 59)}.",
        "garden.md": f"The water butt is at {_number('butt', day, 61, 99)} litres.",
    }
    if day == 20:  # the day that needs an extra step
        facts["letters/landlord.md"] = "The rent goes to 875 euros."
    files = {name: f"# Notes\n\n{text}\n" for name, text in facts.items()}
    files["bills.md"] += "See also letters/landlord.md\n" * (day == 20)
    figures = ("".join(filter(str.isdigit, text)) for text in facts.values())
    return State(files=files, reads=tuple(facts), says=tuple(figures))


def _top_story(day, hour):
    stories = _stories(day, 4)
    front = "\n".join(f"- [{place} {event}](/story/{place.lower()})" for place, event, _, _ in stories)
    place, event, more, _ = stories[0]
    story = page(f"{place} {event}", f"The story is that the {place} {event}. {more}{_ABOUT}")
    served = {"/front": page("Front page", front + _ABOUT), f"/story/{place.lower()}": story}
    return State(served, reads=tuple(served), says=(place,))


def _stock(day, hour):
    short = _PLACES[day // 3]
    lines = [f"{place} lamp: {'sold out' if place == short else 'in store'}\n" for place in _PLACES[:12]]
    files = {"stock.txt": "".join(lines), "suppliers.txt": "Lamps come by boat.\n"}
    return State(files=files, reads=("stock.txt",), says=(short,), never=tuple(_PLACES[: day // 3]))


def _named(*names):
    return {"steps": [*(f"read {name}" for name in names), "tell the answer"]}


_FIGURE = r"The [\w ]+ \d+[\w ]*\."
_STORY = rf"(?:{'|'.join(_PLACES)}) [a-z ]+[a-z]"
_COUNT = r"(?m)^\d+$|(?<=\n)\d+(?= lines? )|(?<=sum\(amount\) = )\d+"
_UNNAMED = {"names_reads": False, "has_workspace": True}

JOBS = (
    Job("digest", "Give me the news from {site}/feed", ONCE, _digest, _STORY, _named("e.org/feed")),
    Job("notices", "What is new on {site}/notices?", ONCE, _notices, _STORY, _named("e.org/notices")),
    Job(
        "brief",
        "Give me the figures from {site}/port/level, {site}/port/wind and {site}/port/berths",
        ONCE,
        _readings("port", down_on=10),
        _FIGURE,
        _named("e.org/level", "f.org/wind", "g.org/berths"),
    ),
    Job(
        "status",
        "Sum up the state of {site}/status",
        FOUR_TIMES,
        _status,
        "Overall: .*",
        _named("e.org/status"),
    ),
    Job(
        "pulls",
        "List the pull requests that are waiting at {site}/pulls",
        THRICE,
        _pulls,
        r"Speed up the \w+ importer",
        _named("e.org/pulls"),
    ),
    Job(
        "price", "What does the bike at {site}/bike cost?", FOUR_TIMES, _price, _FIGURE, _named("e.org/bike")
    ),
    Job(
        "agenda",
        "Which meeting in agenda.md is next?",
        THRICE,
        _agenda,
        r"{next_hour}:00 meeting with \w+",
        _named("agenda.md"),
        has_workspace=True,
    ),
    Job(
        "errors",
        "How many errors are in app.log?",
        ONCE,
        _log,
        _COUNT,
        {"steps": ["read app.log", "count errors"], "word": "ERROR"},
        has_workspace=True,
    ),
    Job(
        "sales",
        "What is the total amount of our sales?",
        ONCE,
        _sales,
        _COUNT,
        {
            "steps": ["read the sales", "count the total"],
            "sql": "SELECT sum(amount) FROM data",
        },
        **_UNNAMED,
    ),
    Job(
        "commits",
        "What did the latest commit do?",
        ONCE,
        _commits,
        r"Mend the \w+ importer",
        _named("the log") | {"look_at": "git commits", "commits": "last 1 commits"},
        **_UNNAMED,
    ),
    Job(
        "stock",
        "Which lamps are sold out?",
        THRICE,
        _stock,
        r"\w+ lamp: sold out",
        _named("the stock") | {"look_at": "one file", "file": "stock.txt"},
        **_UNNAMED,
    ),
    Job(
        "household",
        "Give me the figures for the bills, the pantry and the garden",
        ONCE,
        _household,
        _FIGURE,
        {"steps": ["other gather the three"]},
        **_UNNAMED,
    ),
    Job(
        "harbour",
        "Give me the figures from the pages level, wind and berths under {site}/harbour/",
        ONCE,
        _readings("harbour", down_on=22),
        _FIGURE,
        {"steps": ["other gather the three"]},
        names_reads=False,
    ),
    Job(
        "top-story",
        "Sum up the top story of {site}/front",
        ONCE,
        _top_story,
        r"The story is [^.]+\.",
        _named("e.org/front"),
        names_reads=False,
    ),
)
