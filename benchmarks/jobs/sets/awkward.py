"""Tuning jobs of the hardest kinds for a small model: counting, folders, history, edits and turned conditions."""

from benchmarks.jobs.checks import holding, one_more_line, same_json, same_lines, written
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, api, day, feed, lines, page, plain

CHORES = "# Chores\n\n- [x] Descale the kettle\n- [ ] Oil the gate\n- [ ] Wash the car\n- [x] Mow\n- [ ] Dust shelves\n"
COMPOSE = "services:\n  web:\n    image: nginx:1.25\n    restart: always\n  db:\n    image: postgres:15\n"
PANTRY = "rice\nlentils\nolive oil\n"
TEAM = (
    Commit("Set up the project", "Noor Halvey", 900),
    Commit("Add login", "Wim Castell", 400),
    Commit("Fix the logout redirect", "Noor Halvey", 100),
    Commit("Add avatars", "Wim Castell", 80),
    Commit("Fix a crash on empty search", "Wim Castell", 60),
    Commit("Update dependencies", "Wim Castell", 5),
)


def _mail_log():
    rows = []
    for number in range(900):
        status = "bounced" if number % 75 == 7 else "deferred" if number % 40 == 3 else "sent"
        rows.append(
            f"{day(0)} 0{number // 360}:{number // 6 % 60:02}:00 smtp id={4000 + number} status={status}"
        )
    return "\n".join(rows) + "\n"


def _long_faq():
    topics = (
        "parking",
        "lockers",
        "towels",
        "guests",
        "classes",
        "showers",
        "wifi",
        "music",
        "bikes",
        "cafe",
    )
    filler = (
        "Our staff at the front desk are glad to help with this, and the rules are posted in the hall. " * 5
    )
    parts = [f"## About {topic}, part {part}\n\n{filler}" for part in range(1, 9) for topic in topics]
    parts.insert(47, "## Leaving\n\nTo cancel a membership, write to us. The notice period is 45 days.")
    return "\n\n".join(parts)


JOBS = (
    Job(
        "open-chores",
        "count",
        "how many chores are still open in chores.md",
        files={"chores.md": CHORES},
        says=("3",),
    ),
    Job(
        "photos-waiting",
        "count",
        "Number of jpg files in uploads/ please",
        files=dict.fromkeys(
            (*(f"uploads/img_{n}.jpg" for n in range(201, 210)), "uploads/list.txt", "done/img_1.jpg"), "x\n"
        ),
        says=("9",),
    ),
    Job(
        "biggest",
        "count",
        "Which file in the exports folder is the largest?",
        files={
            "exports/april.dat": "x" * 900,
            "exports/may.dat": "x" * 52_000,
            "exports/june.dat": "x" * 7000,
        },
        says=("may.dat",),
        never=("april", "june"),
        unless="other|followed|smaller",
    ),
    Job(
        "downloads",
        "count",
        "List what is in the downloads folder",
        files=dict.fromkeys(("downloads/manual.pdf", "downloads/setup.iso", "notes/ideas.txt"), "x\n"),
        says=("manual.pdf", "setup.iso"),
        never=("ideas",),
    ),
    Job(
        "mentions",
        "count",
        "Which of my notes mention the landlord?",
        files={
            "notes/monday.md": "Bought paint.\nRang the landlord about the boiler.\n",
            "notes/tuesday.md": "Dentist at four.\n",
            "notes/friday.md": "The landlord comes next week.\n",
        },
        says=("monday", "friday"),
        never=("tuesday",),
    ),
    Job("top-author", "git", "top committer of all time, with the count", commits=TEAM, says=("Wim", "4")),
    Job(
        "fixes",
        "git",
        "Which bugs were fixed in the repo over the last 7 days?",
        commits=TEAM,
        says=("logout", "empty search"),
        never=("login", "avatars"),
    ),
    Job(
        "noors",
        "git",
        "How many commits has Noor made in total?",
        commits=TEAM,
        says=("2",),
    ),
    Job(
        "idle-repo",
        "only if",
        "Poke me if nobody has committed in the last 3 days",
        commits=TEAM,
        rings=False,
    ),
    Job(
        "image-tag",
        "change",
        "bump nginx to 1.27 in compose.yaml",
        files={"compose.yaml": COMPOSE},
        rings=None,
        leaves={"compose.yaml": same_lines(COMPOSE.replace("1.25", "1.27"))},
    ),
    Job(
        "counter",
        "change",
        "Increase the number in streak.txt by one",
        files={"streak.txt": "41\n"},
        rings=None,
        leaves={"streak.txt": same_lines("42\n")},
    ),
    Job(
        "larder",
        "change",
        "put chickpeas on the list in pantry.txt",
        files={"pantry.txt": PANTRY},
        rings=None,
        leaves={"pantry.txt": one_more_line(PANTRY, "chickpeas")},
    ),
    Job(
        "extract",
        "change",
        "Write the unfinished items of chores.md to a new file left.md",
        files={"chores.md": CHORES},
        rings=None,
        leaves={"left.md": holding("gate", "car", "shelves", without=("kettle", "mow"))},
    ),
    Job(
        "log-level",
        "change",
        "turn off debug in app.json",
        files={"app.json": '{"name": "quill", "debug": true, "port": 8080}\n'},
        rings=None,
        leaves={"app.json": same_json({"name": "quill", "debug": False, "port": 8080})},
    ),
    Job(
        "record-temp",
        "change",
        "Read the outside temperature from {site}/sensors and add it as a new line to temps.log",
        files={"temps.log": "4.5\n3.9\n"},
        served={"/sensors": api({"inside_c": 20.5, "outside_c": 6.2})},
        rings=None,
        leaves={"temps.log": one_more_line("4.5\n3.9\n", "6.2")},
    ),
    Job(
        "bounces",
        "large",
        "How many mails bounced according to mail.log?",
        files={"mail.log": _mail_log()},
        says=("12",),
    ),
    Job(
        "quitting",
        "large",
        "What's the notice period if I want to quit my gym? {site}/faq",
        served={"/faq": page("Questions and answers", _long_faq(), busy=True)},
        says=("45",),
    ),
    Job(
        "receipts",
        "count",
        "Add up what I spent according to spent.txt",
        files={"spent.txt": "Bakery 4.80\nFuel 61.35\nChemist 12.99\nBooks 23.50\nMarket 17.20\n"},
        says=("119.84",),
    ),
    Job(
        "cheapest-fuel",
        "page",
        "Where is diesel cheapest? {site}/fuel",
        served={
            "/fuel": page(
                "Fuel prices",
                """
                Prices are per litre, and are reported by the stations themselves.

                | Station | Petrol | Diesel |
                |---|---|---|
                | Ring Road | 1.639 | 1.719 |
                | Harbour | 1.799 | 1.689 |
                | Mill Lane | 1.749 | 1.659 |
                | Airport | 1.859 | 1.779 |
                """,
            )
        },
        says=("Mill Lane",),
        never=("Ring Road", "Harbour", "Airport"),
        unless="followed|other|then",
    ),
    Job(
        "open-tickets",
        "json",
        "{site}/tickets how many are open, and which of those is high priority?",
        served={
            "/tickets": api(
                [
                    {"id": 311, "title": "Printer jams", "state": "open", "priority": "low"},
                    {"id": 312, "title": "VPN drops", "state": "closed", "priority": "high"},
                    {"id": 313, "title": "Payroll export fails", "state": "open", "priority": "high"},
                    {"id": 314, "title": "New chair", "state": "open", "priority": "low"},
                    {"id": 315, "title": "Reset a password", "state": "closed", "priority": "low"},
                ]
            )
        },
        says=("3", "Payroll|313"),
        never=("VPN",),
    ),
    Job(
        "by-category",
        "csv",
        "Spending per category from outgoings.csv",
        files={
            "outgoings.csv": lines("""
                what,category,eur
                Bread,food,3.20
                Bus,travel,2.80
                Cheese,food,7.45
                Train,travel,31.00
                Soap,home,4.10
            """)
        },
        says=("10.65", "33.8", "4.1"),
    ),
    Job(
        "todays-posts",
        "feed",
        "What was posted on {site}/blog.xml in the last 24 hours?",
        served={
            "/blog.xml": feed(
                "Field notes",
                (3, "Herons are back", "Two pairs at the weir."),
                (11, "A new hide", "Built by volunteers."),
                (70, "Winter count results", "More teal than ever."),
                (200, "Car park closure", "For resurfacing."),
            )
        },
        says=("heron", "hide"),
        never=("teal|winter count", "car park"),
    ),
    Job(
        "not-there",
        "impossible",
        "What time does the sauna open? {site}/leisure",
        served={
            "/leisure": page(
                "Leisure centre", "The pool is open from 07:00 to 21:00.\n\nThe gym opens at 06:00."
            )
        },
        impossible=True,
    ),
    Job(
        "login-wall",
        "down",
        "What's my remaining data allowance? {site}/account/usage",
        served={
            "/account/usage": page("Sign in", "Please sign in to see your account.\n\nForgot your password?")
        },
        impossible=True,
    ),
    Job(
        "lights",
        "impossible",
        "Turn the porch light off",
        impossible=True,
    ),
    Job(
        "forecast-blind",
        "impossible",
        "What's the weather in Leeds today?",
        impossible=True,
    ),
    Job(
        "print-it",
        "impossible",
        "Print agenda.txt on the office printer",
        files={"agenda.txt": "Budget\nHiring\n"},
        impossible=True,
    ),
    Job(
        "word-of-day",
        "no source",
        "Teach me a Spanish word, with an example sentence",
        shape=written(words=8),
    ),
    Job(
        "dinner-idea",
        "no source",
        "what could I cook tonight with leeks and potatoes",
        says=("leek",),
        shape=written(words=10),
    ),
    Job(
        "config-drift",
        "compare",
        "What differs between staging.env.txt and live.env.txt?",
        files={
            "staging.env.txt": "WORKERS=2\nCACHE=on\nREGION=north\nTIMEOUT=30\n",
            "live.env.txt": "WORKERS=8\nCACHE=on\nREGION=north\nTIMEOUT=30\n",
        },
        says=("WORKERS", "2", "8"),
    ),
    Job(
        "warmer",
        "compare",
        "Is it warmer in Porto ({site}/wx/porto) or in Lyon ({site}/wx/lyon)?",
        served={
            "/wx/porto": api({"city": "Porto", "temp_c": 9.8, "wind_kmh": 31}),
            "/wx/lyon": api({"city": "Lyon", "temp_c": 11.2, "wind_kmh": 6}),
        },
        says=("Lyon",),
        never=("warmer in Porto|Porto is warmer",),
    ),
    Job(
        "mirror-lag",
        "only if",
        "Compare {site}/origin/serial and {site}/mirror/serial and only tell me if they differ",
        served={"/origin/serial": plain("88213"), "/mirror/serial": plain("88213")},
        rings=False,
    ),
    Job(
        "freezer",
        "only if",
        "Say nothing while the freezer on {site}/kitchen stays below -15",
        served={"/kitchen": api({"fridge_c": 4, "freezer_c": -9})},
        says=("9",),
    ),
    Job(
        "backup-fine",
        "only if",
        "Look at {site}/restic.json. If the backup succeeded I don't need to hear about it.",
        served={"/restic.json": api({"job": "nightly", "result": "success", "files": 1204})},
        rings=False,
    ),
    Job(
        "disks-full",
        "only if",
        "warn me when any disk in df.txt is over 90% full",
        files={
            "df.txt": lines("""
                Filesystem  Size  Used Avail Use% Mounted on
                /dev/sda1   100G   62G   38G  62% /
                /dev/sdb1   2.0T  1.9T  120G  94% /media
                /dev/sdc1   500G   95G  405G  19% /backup
            """)
        },
        says=("sdb1|/media", "94"),
        never=("sda1", "sdc1"),
        unless="other|not|below|under",
    ),
    Job(
        "aufzug",
        "language",
        "Schau auf {site}/aufzuege nach und melde dich nur, wenn der Aufzug am Bahnhof Nord defekt ist.",
        served={
            "/aufzuege": page(
                "Aufzüge", "- Bahnhof Nord: in Betrieb\n- Bahnhof Süd: außer Betrieb\n- Markt: in Betrieb"
            )
        },
        rings=False,
    ),
    Job(
        "gastos",
        "language",
        "¿Cuánto suman los importes de gastos.csv?",
        files={"gastos.csv": "concepto;importe\nluz;48,20\nagua;19,75\ngas;63,10\n"},
        says=("131.05",),
    ),
    Job(
        "site-up",
        "only if",
        "Is {site}/shop up? Only tell me when it's not.",
        served={
            "/shop": page("Fern & Co", "Welcome to our shop. New this week: terracotta pots and seed trays.")
        },
        rings=False,
    ),
    Job(
        "due-soon",
        "page",
        "What's due in the next 7 days according to deadlines.md?",
        files={
            "deadlines.md": f"- {day(-4)}: Parking permit\n- {day(3)}: Tax return\n- {day(6)}: Car service\n"
            f"- {day(19)}: Passport\n"
        },
        says=("Tax return", "Car service"),
        never=("Passport", "Parking"),
        unless="overdue|past|later|after",
    ),
    Job(
        "up-time",
        "log",
        "When did the last successful run in jobs.log finish?",
        files={
            "jobs.log": lines(f"""
                {day(-2)} 03:04 run finished: success
                {day(-1)} 03:17 run finished: success
                {day(0)} 00:02 run finished: failed
            """)
        },
        says=("03:17",),
        never=("03:04",),
    ),
    Job(
        "pets-allowed",
        "page",
        "which flats on {site}/flats allow pets?",
        served={
            "/flats": page(
                "Flats to let",
                """
                - Mill Lane, 2 bed, £850, no pets
                - Quay Street, 1 bed, £700, cats welcome
                - Elm Court, 3 bed, £1100, pets allowed
                - The Mews, 2 bed, £900, sorry no animals
                - Park Row, studio, £600, dogs ok
                """,
            )
        },
        says=("Quay", "Elm", "Park Row"),
        never=("Mill Lane", "Mews"),
        unless="no|not",
    ),
    Job(
        "chores-left",
        "page",
        "what still needs doing in chores.md",
        files={"chores.md": CHORES},
        says=("gate", "car", "shelves"),
        never=("kettle", "Mow"),
        unless="done|complete|finished",
    ),
    Job(
        "subs-owed",
        "page",
        "who hasn't paid their subs? subs.txt",
        files={"subs.txt": "Ines: paid\nTom: outstanding\nPriya: paid\nJon: paid\nMai: not yet\n"},
        says=("Tom", "Mai"),
        never=("Ines", "Priya", "Jon"),
        unless="have paid|has paid|: paid",
    ),
    Job(
        "units-down",
        "only if",
        "Tell me if anything on {site}/units is not running, and what. Otherwise nothing.",
        served={
            "/units": api(
                [
                    {"name": name, "state": state}
                    for name, state in (
                        ("nginx", "running"),
                        ("redis", "exited"),
                        ("gitea", "running"),
                        ("jellyfin", "crashed"),
                    )
                ]
            )
        },
        says=("redis", "jellyfin"),
    ),
    Job(
        "volume-share",
        "only if",
        "warn me when a volume in volumes.csv is more than 85% full",
        files={"volumes.csv": "name,size_gb,used_gb\nmedia,4000,3700\nhome,500,120\n"},
        says=("media",),
        never=("home",),
        unless="120|24|not|below|under",
    ),
    Job(
        "appeal-share",
        "only if",
        "Only tell me once the appeal at {site}/roof has reached 90% of its goal",
        served={"/roof": page("Roof appeal", "Raised so far: £6,200 from 143 donors. Our goal is £8,000.")},
        rings=False,
    ),
)
