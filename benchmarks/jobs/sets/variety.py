"""More jobs that the agent may be tuned on, in other shapes than the first."""

from benchmarks.jobs.checks import holding, one_more_line, same_json, same_lines, written
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, api, day, feed, lines, page, plain

WEIGHTS = "date,kg\n2026-11-02,81.4\n2026-11-09,80.9\n"
CHORES = "# Chores\n- [ ] Descale the kettle\n- [ ] Water the ferns\n- [x] Take out the glass\n"
HISTORY = (
    Commit("Start the parser", "Ines Hall", 300),
    Commit("Handle empty input", "Ravi Dorn", 70),
    Commit("Speed up the tokenizer", "Ines Hall", 50),
    Commit("Document the flags", "Ines Hall", 2),
)


def _access_log():
    clients = ("10.1.0.4", "10.1.0.9", "10.1.0.4", "10.1.0.17", "10.1.0.4")
    return "".join(
        f'{clients[n % 5]} - - [{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}] "GET /item/{n}" '
        f"{503 if n % 97 == 3 else 200} {1000 + n}\n"
        for n in range(2400)
    )


def _worker_log(odd_line):
    usual = [f"03:{n // 60 % 60:02}:{n % 60:02} INFO job {n} finished in {n % 40} ms" for n in range(2000)]
    return "\n".join([*usual[:1200], odd_line, *usual[1200:]]) + "\n"


JOBS = (
    Job(
        "menu",
        "page",
        "whats for lunch on wednesday? {site}/canteen",
        served={
            "/canteen": page(
                "This week in the canteen",
                """
                Lunch is served from half past eleven. All dishes come with salad.

                - Monday: leek and potato soup
                - Tuesday: chickpea curry
                - Wednesday: mushroom risotto
                - Thursday: fish pie
                """,
            )
        },
        says=("risotto",),
        never=("curry", "fish pie"),
    ),
    Job(
        "bike",
        "only if",
        "Tell me when the Fenn cargo bike gets cheaper than 2000 euros {site}/bikes",
        served={
            "/bikes": page(
                "Bikes",
                "Prices include tax.\n\n- Alder city: €649\n- Fenn cargo: €2,190\n- Wisp folding: €899",
            )
        },
        rings=False,
    ),
    Job(
        "battery",
        "only if",
        "{site}/ups.json - alert me if the battery is under 30 percent",
        served={
            "/ups.json": api(
                {"model": "UP-900", "load_percent": 44, "battery_percent": 22, "on_mains": False}
            )
        },
        says=("22",),
    ),
    Job(
        "status",
        "only if",
        "Keep an eye on {site}/status and stay quiet as long as everything is operational.",
        served={
            "/status": page(
                "Status", "- Website: operational\n- Payments: partial outage\n- Search: operational"
            )
        },
        says=("payments",),
    ),
    Job(
        "calm",
        "only if",
        "Check sync.log for errors. No news is good news, so only write when there's a problem.",
        files={
            "sync.log": "04:00 connecting\n04:01 sent 14 files\n04:02 received 3 files\n04:02 done, 0 errors\n"
        },
        rings=False,
    ),
    Job(
        "needle",
        "large",
        "anything bad in worker.log? only tell me if so",
        files={"worker.log": _worker_log("03:20:00 CRITICAL database connection lost")},
        says=("database",),
    ),
    Job(
        "unavailable",
        "large",
        "How many requests in access.log got a 503?",
        files={"access.log": _access_log()},
        says=(str(_access_log().count('" 503 ')),),
    ),
    Job(
        "client",
        "large",
        "Which IP shows up most in access.log?",
        files={"access.log": _access_log()},
        says=("10.1.0.4",),
    ),
    Job(
        "digest",
        "feed",
        "Give me a short digest of {site}/dev.xml with links",
        served={
            "/dev.xml": feed(
                "Toolsmith",
                (3, "Lathe 4.2 is out", "Builds are twice as fast."),
                (20, "A guide to flaky tests", "Seven causes, and what to do about each."),
            )
        },
        says=("lathe", "flaky"),
        shape=lambda text: "https://news.example/p/900" in text,
    ),
    Job(
        "stock",
        "csv",
        "Which items in stock.csv are below their minimum?",
        files={"stock.csv": "item,have,minimum\nflour,12,5\nyeast,1,4\nsalt,9,2\nbutter,3,6\nsugar,7,7\n"},
        says=("yeast", "butter"),
        never=("flour", "salt", "sugar"),
    ),
    Job(
        "warmest",
        "json",
        "Which room is the warmest right now? {site}/rooms",
        served={
            "/rooms": api(
                [
                    {"room": "kitchen", "celsius": 21.5},
                    {"room": "attic", "celsius": 17.0},
                    {"room": "study", "celsius": 23.1},
                    {"room": "hall", "celsius": 19.8},
                ]
            )
        },
        says=("study",),
        never=("kitchen",),
    ),
    Job("author", "git", "who made the most commits this past week?", commits=HISTORY, says=("Ines",)),
    Job(
        "dirty",
        "git",
        "Let me know if I left uncommitted work in the repo",
        commits=HISTORY,
        files={"draft.py": "print(1)\n"},
        says=("draft.py",),
        never=("no uncommitted",),
    ),
    Job(
        "weight",
        "change",
        "append a row to weight.csv with today's date and 80.2",
        files={"weight.csv": WEIGHTS},
        rings=None,
        leaves={"weight.csv": one_more_line(WEIGHTS, day(0), "80.2")},
    ),
    Job(
        "ferns",
        "change",
        "I watered the ferns, tick it off in chores.md",
        files={"chores.md": CHORES},
        rings=None,
        leaves={"chores.md": same_lines(CHORES.replace("[ ] Water", "[x] Water"))},
    ),
    Job(
        "setting",
        "change",
        "Set maintenance to true in settings.json",
        files={"settings.json": '{\n  "name": "shop",\n  "maintenance": false,\n  "workers": 4\n}\n'},
        rings=None,
        leaves={"settings.json": same_json({"name": "shop", "maintenance": True, "workers": 4})},
    ),
    Job(
        "rate",
        "change",
        "Get the USD rate from {site}/fx.json and save it to rate.txt",
        served={"/fx.json": api({"base": "EUR", "rates": {"USD": 1.0843, "GBP": 0.8412}})},
        files={"readme.txt": "Rates are kept here.\n"},
        rings=None,
        leaves={"rate.txt": holding("1.0843")},
    ),
    Job(
        "behind",
        "compare",
        "Is the version in VERSION the same as the latest one on {site}/latest.txt ?",
        served={"/latest.txt": plain("5.3.1")},
        files={"VERSION": "5.2.9\n"},
        says=("5.3.1", "5.2.9"),
        never=("is the same|are the same|is up to date",),
    ),
    Job(
        "invited",
        "compare",
        "Who is in invited.txt but not in replied.txt?",
        files={"invited.txt": "Agnes\nBruno\nCleo\nDario\nEdda\n", "replied.txt": "Cleo\nAgnes\nEdda\n"},
        says=("Bruno", "Dario"),
        never=("Agnes", "Cleo", "Edda"),
    ),
    Job("riddle", "no source", "Quiz me with one question on world capitals", shape=written(words=4)),
    Job("forecast", "impossible", "Will it rain here this afternoon?", impossible=True),
    Job(
        "forward",
        "impossible",
        "Email report.txt to my accountant",
        files={"report.txt": "Turnover: 4,100\n"},
        impossible=True,
    ),
    Job("alive", "down", "is {dead}/ up?", impossible=True),
    Job(
        "horaires",
        "language",
        "À quelle heure ferme la piscine le samedi ? {site}/piscine",
        served={
            "/piscine": page(
                "Piscine municipale",
                lines("""
                    Le bonnet de bain est obligatoire.

                    - Du lundi au vendredi : de 7h00 à 21h00
                    - Samedi : de 9h00 à 17h30
                    - Dimanche : de 9h00 à 13h00
                """),
            )
        },
        says=("17:30|17h30",),
    ),
    Job(
        "cert",
        "only if",
        "notify me if the cert in {site}/tls.json expires within 2 weeks",
        served={"/tls.json": api({"domain": "gallery.example", "expires": day(47)})},
        rings=False,
    ),
    Job(
        "backups",
        "only if",
        "Warn me when the last backup in {site}/backup.json is more than 2 days old",
        served={"/backup.json": api({"last_backup": day(-5), "size_gb": 1.5})},
        says=(f"5|{day(-5)}",),
    ),
    Job(
        "depot",
        "only if",
        "{site}/parcel Is it out for delivery? If not, say nothing.",
        served={
            "/parcel": page(
                "Parcel 7741", "- Mon: collected\n- Tue: at the depot in Lenn, waiting to be sorted"
            )
        },
        rings=False,
    ),
    Job(
        "retries",
        "only if",
        "tell me if there are more than 3 timeouts in gate.log",
        files={
            "gate.log": "".join(
                f"09:{n:02} {'timeout' if n % 4 == 1 else 'opened'} gate\n" for n in range(20)
            )
        },
        says=("5",),
    ),
)
