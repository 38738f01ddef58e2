"""The jobs that the agent may be tuned on."""

from datetime import timedelta

from benchmarks.jobs.checks import one_more_line, same_lines, written
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, ago, api, day, failing, feed, lines, page

SHOPPING = "- oat milk\n- lentils\n- washing-up liquid\n"
TODO = lines("""
    # To do
    - [x] Renew the parking permit
    - [ ] Call the dentist
    - [x] Return the drill
    - [ ] Order printer ink
    - [ ] Sort the tax receipts
""")
COUNCIL = """
    This month's newsletter covers the winter works programme, the budget consultation, changes to waste
    collection and the usual round of events. As always, paper copies are at the front desk of the town hall.

    ## From the chair

    It has been a busy quarter. The storm in the autumn brought down more than forty trees across the parish, and
    I want to thank the volunteers who turned out with saws and flasks to clear the footpaths before the schools
    went back. The repair bill was lower than we feared, largely because of them. We have also welcomed two new
    councillors, who have already found that the planning committee reads everything twice. My surgery continues
    on the first Saturday of each month in the side room of the library, and no appointment is needed.

    ## Budget consultation

    The draft budget for next year proposes a rise of 3.2 per cent in the parish precept, which is about four
    pounds a year for an average home. Most of the increase pays for the new grounds contract and for insurance,
    which has gone up sharply since the storm. The draft keeps the grants fund at its present level and sets aside
    a small reserve for the church clock, whose mechanism is now a hundred and ten years old. You can read the
    full draft at the town hall or the library. Comments are welcome until 20 February, in writing or at the open
    meeting, and every comment will be answered in the report that goes to the full council.

    ## Waste and recycling

    Garden waste collections pause over the winter and start again in the first week of March. Real Christmas
    trees can be left beside the green bin on your normal day, provided that they are cut to under two metres and
    free of decorations. The recycling centre on Quarry Lane now takes small electrical items, paint and cooking
    oil. Vans and trailers still need a permit, which is free and can be requested online. We are often asked
    about soft plastics: these cannot go in the blue bin, but both supermarkets have collection points by their
    tills. Last year the parish recycled just over half of its household waste, a little above the county average.

    ## Library

    The library's new self-service machines are now working, after a false start in November. Staff remain on
    hand for anyone who prefers to talk to a person. Rhyme time for the under-fives moves to Tuesday mornings,
    and the homework club continues on Thursdays after school. The local history group has finished scanning the
    parish magazines from the years between the wars, and these can be searched on the computers upstairs. The
    group would be glad to borrow photographs of the old cattle market, which will be copied and returned the
    same day. Fines for children's books have been abolished, and returns have gone up since.

    ## Roads and bridges

    The county will resurface Station Road from 9 February, working at night so that the buses can keep to their
    routes. Residents will get a letter a week ahead, and are asked not to park on the road while the signs are up.
    The larger job is Mill Bridge, whose bearings have to be replaced. Mill Bridge will be closed to all traffic
    from 16 March until 24 April. Drivers will be diverted along Tanners Way, which adds about ten minutes at busy
    times. People on foot and on bicycles can use the weir path, which will be lit for the duration. We pressed
    for the work to be done in the summer holidays, but the river authority does not allow scaffolding in the
    water at that time of year. Potholes elsewhere should be reported to the county and not to us.

    ## Parks and open spaces

    The play area at Orchard Green has a new climbing frame, chosen by a vote among the pupils of both primary
    schools. The old roundabout could not be saved. At the recreation ground the drainage work has been a success,
    and the lower pitch has been playable on every weekend so far this season. Dog owners are reminded that the
    wildflower meadow is closed to dogs from April to July, while the skylarks are nesting. There are eleven
    people on the waiting list for an allotment, and the usual wait is about eighteen months. Half plots come up
    more often than whole ones, and are a good size for a beginner.

    ## Planning

    The application for twenty-six houses behind the old dairy has been withdrawn, after the highways officer
    objected to the access. The developer has told us that a smaller scheme will follow in the spring. The change
    of use of the former bank to a bakery and cafe was approved, with a condition on the hours of deliveries. Work
    on the neighbourhood plan goes on: the housing survey had a response from nearly a third of households, and
    its clearest message was the lack of small homes for older people who want to stay in the town. A summary
    will be on display in the foyer of the town hall, and the steering group still needs a treasurer.

    ## Grants

    Five groups received grants in the last round. The scouts will replace two tents, the lunch club has bought
    a new oven, the brass band is having its older instruments serviced, the repair cafe has a set of tools of its
    own at last, and the youth theatre can pay for the rights to its summer show. The next round closes on
    31 March. Any group that is based in the parish and has a bank account may apply, and the clerk is happy to
    look over a draft. We cannot fund running costs or anything that has already been bought.

    ## Staying warm

    The Methodist hall is open as a warm space on Mondays, Wednesdays and Fridays until the end of the winter,
    with soup at midday and somewhere to charge a phone. An adviser from the energy charity visits every other
    week and can check whether you are on the right tariff or are owed a discount. If you are worried about a
    neighbour, the good neighbours scheme can arrange a regular call, a lift to the surgery or help with the
    shopping. Grit bins have been filled. The grit is for pavements and public steps, and not for private drives.

    ## Coming up

    The seed swap returns to the corn exchange on the last Sunday of February, with a talk on growing tomatoes
    out of doors. The spring litter pick starts from the market cross, and gloves and bags are provided. The
    annual parish meeting is in May, when the volunteer of the year will be announced; nominations can be left in
    the box at the library. The full council meets on the second Monday of each month, and the first quarter of an
    hour is always kept for questions from the public. Agendas are posted on the notice board three days before.
"""


def _orders():
    regions, rows = ("north", "south", "east", "west"), ["order,region,status,amount"]
    for number in range(3000):
        status = "refunded" if number % 47 == 5 else "pending" if number % 13 == 0 else "shipped"
        rows.append(f"{10001 + number},{regions[number * 7 % 4]},{status},{12 + number * 37 % 180}.50")
    return "\n".join(rows) + "\n"


def _backup_log(last_line):
    started = ago(hours=5)
    events = (
        "backup started",
        "documents: ok, 1841 files",
        "mail: ok, 20377 files",
        last_line,
        "backup ended",
    )
    return "".join(
        f"{started + timedelta(minutes=3 * step):%Y-%m-%d %H:%M} {event}\n"
        for step, event in enumerate(events)
    )


ORDERS = _orders()

JOBS = (
    Job(
        "ferry",
        "page",
        "When does the last ferry to Skarholm leave on Sundays? {site}/ferry/timetable",
        served={
            "/ferry/timetable": page(
                "Winter timetable",
                """
                All sailings leave from the north quay. Please be at the gate ten minutes before departure.

                | Route | Days | First | Last |
                |---|---|---|---|
                | Skarholm | Monday to Saturday | 06:40 | 21:15 |
                | Skarholm | Sunday | 08:20 | 18:35 |
                | Little Tern | Every day | 09:05 | 16:50 |

                Bicycles travel free. Sailings may be cancelled in winds above force 8.
                """,
            )
        },
        says=("18:35",),
        never=("21:15", "16:50"),
        unless="monday|saturday|weekday|tern",
    ),
    Job(
        "backup",
        "only if",
        "look at backup.log and only message me if something failed",
        files={"backup.log": _backup_log("photos: FAILED, no space left on device")},
        says=("photos", "fail|space"),
    ),
    Job(
        "headlines",
        "feed",
        "Morning! Could you give me the three newest headlines from {site}/valley/rss.xml please? Thanks :)",
        served={
            "/valley/rss.xml": feed(
                "Valley Courier",
                (
                    2,
                    "Otters return to the Lenn",
                    "A pair was filmed below the weir, the first in thirty years.",
                ),
                (6, "Night bus gets a second year", "The council has found the money for the N4."),
                (11, "Bakery wins rye prize", "Holt & Daughter beat sixty other entries."),
                (30, "Swimming pool roof to be mended", "The work will take six weeks."),
                (52, "Chess club seeks a new home", "Its room above the bank is being sold."),
            )
        },
        says=("otter", "night bus", "bakery"),
        never=("swimming pool", "chess"),
    ),
    Job(
        "disks",
        "only if",
        "Check {site}/api/disks. If any disk is over 90% full tell me which, otherwise don't bother me.",
        served={
            "/api/disks": api(
                {
                    "host": "attic",
                    "disks": [
                        {"mount": "/", "used_percent": 41, "size_gb": 120},
                        {"mount": "/srv/media", "used_percent": 78, "size_gb": 4000},
                        {"mount": "/var/backups", "used_percent": 63, "size_gb": 2000},
                    ],
                }
            )
        },
        rings=False,
    ),
    Job(
        "expenses",
        "csv",
        "how much did i spend on groceries in total? its all in expenses.csv",
        files={
            "expenses.csv": lines(f"""
                date,category,shop,amount
                {day(-6)},groceries,Greenway,42.10
                {day(-5)},transport,City Rail,18.00
                {day(-4)},groceries,Corner Market,13.75
                {day(-3)},eating out,Noodle Bar,26.50
                {day(-2)},groceries,Greenway,58.40
                {day(-1)},household,Hardware Hut,9.99
            """)
        },
        says=("114.25",),
    ),
    Job(
        "prices",
        "down",
        "Get today's heating oil price per litre from {site}/oil/prices",
        served={"/oil/prices": failing(503, "Service Unavailable")},
        impossible=True,
    ),
    Job(
        "commits",
        "git",
        "What got committed to this repo in the last 24 hours? Short summary.",
        commits=(
            Commit("Set up the project skeleton", "Mira Voss", 400),
            Commit("Add the newsletter signup", "Tomas Reel", 120),
            Commit("Fix rounding in invoice totals", "Mira Voss", 9),
            Commit("Add dark mode to the settings page", "Tomas Reel", 4),
        ),
        says=("rounding", "dark mode"),
        never=("newsletter", "skeleton"),
        unless="older|earlier|days ago|weeks ago",
    ),
    Job(
        "shopping",
        "change",
        "Add coffee beans to the end of shopping.md",
        files={"shopping.md": SHOPPING},
        rings=None,
        leaves={"shopping.md": one_more_line(SHOPPING, "coffee beans")},
    ),
    Job(
        "haiku",
        "no source",
        "write me a haiku about rain",
        says=("rain|drop|drizzle|puddle|storm|cloud|shower",),
        shape=written(words=8),
    ),
    Job(
        "kettle",
        "compare",
        "Which shop has the Brisa kettle cheaper, {site}/hearth/kettles or {site}/potts/kitchen ? Give me the price.",
        served={
            "/hearth/kettles": page(
                "Kettles at Hearth & Home",
                """
                Delivery is free on all kettles, and every one has a two-year guarantee.

                - Aldo compact, 0.8 litres: €24.90
                - Brisa steel, 1.7 litres: €47.50
                - Corva gooseneck, 1 litre: €69.00
                """,
            ),
            "/potts/kitchen": page(
                "Potts kitchen offers",
                """
                This week's prices, with free delivery. Offers last while there is stock.

                - Dorn toaster, two slots: €31.00
                - Brisa steel kettle, 1.7 litres: €43.95
                - Elm chopping board: €18.50
                """,
            ),
        },
        says=("potts", "43.95"),
        never=("cheaper at hearth|hearth & home is cheaper|hearth & home has the brisa kettle cheaper",),
    ),
    Job(
        "pager",
        "call",
        "Read {site}/ci/nightly.json and if the build failed, call {site}/hooks/page-oncall to wake somebody up.",
        served={
            "/ci/nightly.json": api(
                {"build": 2214, "branch": "main", "result": "failed", "failed_step": "integration tests"}
            )
        },
        rings=None,
        calls={"/hooks/page-oncall": True},
    ),
    Job(
        "muell",
        "language",
        "Wann wird die Papiertonne im Bezirk Nord das nächste Mal abgeholt? Steht auf {site}/abfall/termine",
        served={
            "/abfall/termine": page(
                "Nächste Abfuhrtermine",
                """
                Bitte stellen Sie die Tonnen am Vorabend an den Straßenrand.

                | Bezirk | Restmüll | Papier | Bio |
                |---|---|---|---|
                | Nord | 9. März | 14. März | 11. März |
                | Süd | 10. März | 17. März | 12. März |

                Sperrmüll holen wir nur nach Anmeldung ab.
                """,
            )
        },
        says=("14 March|14.03|14.3",),
        never=("17 March", "9 March"),
        unless="süd|restmüll",
    ),
    Job(
        "bridge",
        "large",
        "{site}/parish/newsletter - I drive over Mill Bridge every day. When is it shut and what's the diversion?",
        served={"/parish/newsletter": page("Aldermere parish newsletter", COUNCIL, busy=True)},
        says=("16 March", "24 April", "Tanners Way"),
    ),
    Job(
        "frost",
        "only if",
        "Warn me if it's going to drop below 0 on any night in {site}/weather/forecast.json, I have seedlings out",
        served={
            "/weather/forecast.json": api(
                {
                    "place": "Aldermere",
                    "unit": "C",
                    "nights": [
                        {"night": "Monday", "low": 4, "sky": "cloudy"},
                        {"night": "Tuesday", "low": 2, "sky": "showers"},
                        {"night": "Wednesday", "low": -3, "sky": "clear"},
                        {"night": "Thursday", "low": 5, "sky": "rain"},
                    ],
                }
            )
        },
        says=("Wednesday",),
        never=("no frost|will not drop|won't drop",),
        unless="other|monday|tuesday|thursday",
    ),
    Job(
        "logins",
        "log",
        "How many failed logins are in logs/auth.log, and which user had the most?",
        files={
            "logs/auth.log": lines("""
                06:12:09 sshd: Accepted publickey for nadia
                06:40:51 sshd: Failed password for deploy
                06:40:58 sshd: Failed password for deploy
                07:15:30 sshd: Accepted publickey for oskar
                07:52:14 sshd: Failed password for oskar
                08:20:47 sshd: Failed password for deploy
                08:21:33 sshd: Failed password for deploy
                09:44:26 sshd: Accepted password for oskar
            """)
        },
        says=("5", "deploy"),
    ),
    Job(
        "recall",
        "only if",
        "{site}/safety/recalls.atom\nlet me know ONLY if theres a recall for anything made by Nimbra",
        served={
            "/safety/recalls.atom": feed(
                "Product recalls",
                (5, "Torvik travel cot recalled", "The side rail can fold while in use."),
                (28, "Halden smoked trout withdrawn", "Some packs carry the wrong use-by date."),
                (70, "Pexa e-bike charger recalled", "It can overheat. Stop using it at once."),
                atom=True,
            )
        },
        rings=False,
    ),
    Job(
        "plumber",
        "impossible",
        "Phone the plumber and book him for Thursday morning",
        impossible=True,
    ),
    Job(
        "tickets",
        "count",
        "{site}/helpdesk/tickets.json how many tickets are still open",
        served={
            "/helpdesk/tickets.json": api(
                [
                    {"id": 311, "title": "Printer jams", "state": "open"},
                    {"id": 312, "title": "VPN drops at noon", "state": "closed"},
                    {"id": 313, "title": "New starter needs a laptop", "state": "open"},
                    {"id": 314, "title": "Shared drive is slow", "state": "open"},
                    {"id": 315, "title": "Password reset", "state": "closed"},
                    {"id": 316, "title": "Projector has no sound", "state": "open"},
                    {"id": 317, "title": "Spam from a supplier", "state": "closed"},
                ]
            )
        },
        says=("4",),
    ),
    Job(
        "tidy",
        "change",
        "Please remove the finished items (the ones with [x]) from todo.md and leave the rest alone.",
        files={"todo.md": TODO},
        rings=None,
        leaves={"todo.md": same_lines("\n".join(line for line in TODO.splitlines() if "[x]" not in line))},
    ),
    Job(
        "restart",
        "call",
        "If the status in health.txt isn't healthy, hit {site}/admin/restart and tell me. If it's fine say nothing.",
        files={"health.txt": "service: gallery\nstatus: healthy\nuptime: 19 days\nqueue: 0 waiting\n"},
        rings=False,
        calls={"/admin/restart": False},
    ),
    Job(
        "refunds",
        "large",
        "Count the refunded orders in orders.csv.",
        files={"orders.csv": ORDERS},
        says=(str(ORDERS.count("refunded")),),
    ),
    Job(
        "entradas",
        "language",
        "Avísame solo si ya hay entradas a la venta para Luna Roja, y dime el precio: {site}/sala/agenda",
        served={
            "/sala/agenda": page(
                "Agenda de la Sala Faro",
                """
                Las puertas se abren una hora antes de cada concierto.

                - Los Vencejos, 6 de mayo: entradas agotadas
                - Luna Roja, 21 de mayo: entradas ya a la venta, 28 euros
                - Trío Almendra, 4 de junio: próximamente
                """,
            )
        },
        says=("28",),
        never=("no hay entradas|aún no|todavía no",),
        unless="almendra|vencejos",
    ),
    Job(
        "minutes",
        "down",
        "Summarise the action items in meeting-notes.md",
        files={"budget.txt": "Stationery: 140\nTravel: 900\n"},
        impossible=True,
    ),
    Job(
        "release",
        "json",
        "whats the latest stable verison of quillpad? see {site}/quillpad/releases.json",
        served={
            "/quillpad/releases.json": api(
                [
                    {"tag": "v3.0.0-beta.2", "prerelease": True, "published": day(-2)},
                    {"tag": "v2.8.4", "prerelease": False, "published": day(-9)},
                    {"tag": "v2.8.3", "prerelease": False, "published": day(-31)},
                ]
            )
        },
        says=("2.8.4",),
        never=("2.8.3",),
        unless="previous|before|older|earlier",
    ),
)
