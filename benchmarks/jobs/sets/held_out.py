"""Jobs that are kept from whoever tunes the agent: only their totals are looked at."""

from benchmarks.jobs.checks import holding, same_lines, written
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, api, day, feed, lines, page, plain

SETTINGS = lines("""
    [sync]
    interval_minutes = 15
    retries = 3

    [display]
    theme = light
    font_size = 12
""")
HANDBOOK = """
    Welcome to the Harbour Works studios. This handbook is revised each year, and replaces all earlier versions.
    It forms part of your membership agreement, so please read it through once and keep it to hand.

    ## Getting in

    Your fob opens the street door and the door of your own floor. The building is staffed from half past eight
    until six on weekdays; outside those hours, full members can come and go as they like, while part-time members
    must leave by nine in the evening. Please do not hold the door for people you do not know, however heavy their
    parcels look. A lost fob should be reported at once so that we can cancel it, and a replacement costs twelve
    pounds. The lift serves every floor but the roof. If you need step-free access to the roof terrace, speak to
    the front desk, who will open the goods lift for you.

    ## Desks and lockers

    Flexible desks are taken on a first come, first served basis, and must be cleared each evening. Anything left
    behind goes into the crate under the stairs, which is emptied into the charity shop at the end of each month.
    Fixed desks may be arranged as you please, within reason: no heaters, no kettles and nothing screwed to the
    walls. Lockers are on the first floor and are rented by the quarter. We have a few monitors to lend, which are
    signed out at the front desk and must not leave the building. The standing desks by the east windows are shared
    by everyone, so please give them up after a couple of hours if others are waiting.

    ## Meeting rooms

    There are three rooms. The Galley seats four, the Chart Room seats eight, and the Loft takes up to thirty in
    rows. Every member has five hours of room time a month, and further hours are billed with the next invoice.
    Book through the members' calendar. A booking that is not taken up within a quarter of an hour is released.
    Please wipe the boards, return the cables to the drawer and take your cups with you. The phone booths cannot
    be booked and are meant for calls of under an hour. They are not soundproof, whatever they look like, and
    anything confidential is better said in the Galley.

    ## Guests

    You may bring up to two guests for a meeting at no charge. They must sign in, and you are responsible for them
    while they are here. A guest who stays to work needs a day pass, which costs eighteen pounds and can be added
    to your invoice. Children are welcome for short visits if they stay with you. Dogs are allowed on the ground
    floor only, as several members upstairs have allergies, and must be the kind that sleeps under a desk. Events
    for people from outside need the manager's agreement two weeks beforehand, and somebody on the door throughout.

    ## Kitchen

    Tea, filter coffee and milk are included. Label anything that you put in the fridge, which is cleared every
    Friday afternoon without mercy. The dishwasher is run by whoever fills it and emptied by whoever finds it
    clean. Please do not cook fish in the microwave. Food waste goes in the brown caddy and is collected by the
    community garden. On Wednesdays there is a shared lunch at the long table, to which everyone brings something;
    it is the easiest way to meet the other members, and nobody minds if what you bring is a bag of crisps.

    ## Post and printing

    Full members may use the building as their business address. Letters are put in the pigeonholes by noon, and
    parcels are kept behind the desk for up to ten days. We cannot accept pallets or anything that needs to be kept
    cold. The printer on the second floor takes jobs from the members' network and releases them when you touch
    your fob to it. The first hundred black and white pages each month are free. Colour and larger sheets are
    charged at the rates on the wall beside it. The shredder is emptied weekly by a contractor.

    ## Paying

    Invoices are sent on the first working day of the month and collected by direct debit seven days later. If a
    payment fails we will write to you and try again after a week. Fees are reviewed each spring, and we give
    sixty days' warning of any rise. You can move between plans at the start of any month if there is room. If you
    are going to be away for a while, you may freeze your membership once a year for up to eight weeks, and keep
    your locker and your postal address for a small charge.

    ## Leaving

    We hope that you will stay, but if you want to end your membership you must give 45 days' notice in writing to
    the manager. Telling someone at the front desk does not count. Your deposit of £220 is returned to the account
    that you pay from, once you have handed in your fob and emptied your locker. Post that arrives afterwards is
    forwarded for three months and then returned to the sender. Former members are always welcome at the summer
    party, and can rejoin without paying the joining fee again.

    ## Bicycles and parking

    The bicycle store is in the yard, behind the green gate, and has room for two dozen bicycles and a pump that
    usually works. Batteries of electric bicycles must not be charged anywhere indoors, which is a condition of
    our insurance. There are two showers on the ground floor; bring your own towel and take it home again. We have
    no car park. The loading bay may be used for twenty minutes at a time, and the wardens are punctual. The nearest
    public car park is behind the fish market, and gives a discount to anyone who arrives before eight.

    ## Safety

    The fire alarm is tested on Tuesdays at ten, and rings for a few seconds. At any other time, leave by the nearest
    stairs and gather by the old crane, where a marshal will check the sign-in list. Do not use the lift. There is a
    first aid box in each kitchen and a defibrillator in the lobby. Please record any accident, however small, in the
    book at the front desk. Your own equipment is not covered by our insurance, so check your policy, and do not leave
    a laptop on a flexible desk overnight. If you are the last to go, shut the windows and turn off the lights.

    ## Getting along

    The top floor is the quiet floor, with no calls and no conversations. Elsewhere, talk as you would in any office,
    and use headphones for anything that makes a noise. Do not try to sell to other members unless they ask. If
    something or someone is bothering you, tell the manager, who would much rather hear about it early.
"""


def _access_log():
    paths, rows = ("/", "/shop", "/cart", "/search", "/account"), []
    for number in range(4000):
        status = 500 if number % 109 == 17 else 404 if number % 31 == 0 else 200
        clock = f"{number // 180:02}:{number // 3 % 60:02}:{number * 19 % 60:02}"
        rows.append(f"{clock} GET {paths[number * 3 % 5]} status={status} time={20 + number * 13 % 300}ms")
    return "\n".join(rows) + "\n"


ACCESS_LOG = _access_log()

JOBS = (
    Job(
        "canteen",
        "page",
        "{site}/canteen/menu what's the veggie option on thursday and how much is it",
        served={
            "/canteen/menu": page(
                "This week in the canteen",
                """
                Lunch is served from 11:45 to 14:00. All dishes come with a side salad.

                ## Wednesday

                Meat: chicken and leek pie, £5.80. Vegetarian: mushroom risotto, £4.90.

                ## Thursday

                Meat: lamb kofta with rice, £6.20. Vegetarian: aubergine moussaka, £5.10.

                ## Friday

                Fish: haddock and chips, £6.50. Vegetarian: bean chilli, £4.60.
                """,
            )
        },
        says=("moussaka", "5.10"),
        never=("risotto", "chilli", "kofta"),
        unless="wednesday|friday|meat",
    ),
    Job(
        "trains",
        "only if",
        "I take the Coast line to work. Have a look at {site}/rail/status and ping me if it has problems. "
        "No need to write when it's running normally.",
        served={
            "/rail/status": page(
                "Service status",
                """
                This page is updated every five minutes by the control room.

                - Airport line: good service
                - Coast line: good service
                - Moor line: delays of up to 25 minutes after a signal fault at Hexley
                """,
            )
        },
        rings=False,
    ),
    Job(
        "podcast",
        "feed",
        "Newest episode of {site}/pod/feed.xml - title and what it's about, one line",
        served={
            "/pod/feed.xml": feed(
                "Deep Shelf",
                (20, "The Salt Road", "How caravans carried salt across the desert, and what it paid for."),
                (188, "Paper Tigers", "The forgers who fooled three museums."),
                (356, "A Clock for the Sea", "The long hunt for longitude."),
            )
        },
        says=("Salt Road", "caravan|desert"),
        never=("Paper Tigers", "Clock for the Sea"),
        unless="previous|earlier|older",
    ),
    Job(
        "pantry",
        "only if",
        "Go through stock.csv. Anything where qty is below its minimum, tell me so I can reorder. Else stay quiet.",
        files={
            "stock.csv": lines("""
                item,qty,minimum
                espresso cups,140,50
                napkins,900,400
                vanilla syrup,2,6
                takeaway lids,310,200
                brown sugar,14,5
            """)
        },
        says=("vanilla",),
        never=("napkins", "espresso cups", "takeaway lids", "brown sugar"),
        unless="above|enough|fine|ok|sufficient|other|not below",
    ),
    Job(
        "solar",
        "json",
        "Hi, can you tell me how many kWh the panels made yesterday and what the battery is at? "
        "The inverter has it at {site}/inverter/summary",
        served={
            "/inverter/summary": api(
                {
                    "production_kwh": {"today": 3.1, "yesterday": 17.6, "this_month": 212.4},
                    "battery": {"charge_percent": 84, "temperature_c": 21},
                    "grid": {"export_kwh_yesterday": 6.2},
                }
            )
        },
        says=("17.6", "84"),
    ),
    Job(
        "blog",
        "down",
        "is my blog up? {dead}/ - only tell me when it isnt",
        impossible=True,
    ),
    Job(
        "authors",
        "git",
        "Who made the most commits in this repository, and how many?",
        commits=(
            Commit("Start the parser", "Ilse Brandvold", 200),
            Commit("Handle empty input", "Kofi Marlow", 150),
            Commit("Speed up the lexer", "Kofi Marlow", 120),
            Commit("Write the install guide", "Yuna Pell", 90),
            Commit("Report line numbers", "Kofi Marlow", 60),
            Commit("Tidy the imports", "Ilse Brandvold", 30),
            Commit("Allow trailing commas", "Kofi Marlow", 6),
        ),
        says=("Kofi", "4"),
    ),
    Job(
        "theme",
        "change",
        "in settings.ini switch the theme to dark",
        files={"settings.ini": SETTINGS},
        rings=None,
        leaves={"settings.ini": same_lines(SETTINGS.replace("light", "dark"))},
    ),
    Job(
        "quiz",
        "no source",
        "Give me one practice question on fractions for my 10 year old. Don't include the answer.",
        says=("/|⁄|fraction|frac|half|quarter|third",),
        shape=written(words=5),
    ),
    Job(
        "guests",
        "compare",
        "Compare invited.txt with replied.txt. Who hasn't answered yet?",
        files={
            "invited.txt": "Anouk\nBastian\nCeleste\nDarragh\nEsme\nFarid\n",
            "replied.txt": "Esme\nAnouk\nFarid\nCeleste\n",
        },
        says=("Bastian", "Darragh"),
        never=("Anouk", "Celeste", "Esme", "Farid"),
        unless="have replied|have answered|already|who replied|who answered|invited:",
    ),
    Job(
        "sprinkler",
        "call",
        "Soil sensor: {site}/garden/soil. When moisture is under 25 open {site}/garden/valve/open to water the beds "
        "and let me know. Otherwise do nothing, no message.",
        served={"/garden/soil": api({"bed": "tomatoes", "moisture_percent": 46, "temperature_c": 14})},
        rings=False,
        calls={"/garden/valve/open": False},
    ),
    Job(
        "piscine",
        "language",
        "À quelle heure ferme la piscine le samedi ? Regarde sur {site}/piscine/horaires",
        served={
            "/piscine/horaires": page(
                "Horaires de la piscine des Tilleuls",
                """
                Le bonnet de bain est obligatoire. La piscine est fermée les jours fériés.

                - Du lundi au vendredi : de 7h00 à 21h30
                - Samedi : de 9h00 à 17h45
                - Dimanche : de 9h00 à 12h30
                """,
            )
        },
        says=("17:45",),
        never=("21:30", "12:30"),
        unless="lundi|vendredi|dimanche|semaine|monday|sunday",
    ),
    Job(
        "notice",
        "large",
        "Check the handbook at {site}/members/handbook and tell me the notice period for cancelling "
        "and how big the deposit is.",
        served={"/members/handbook": page("Members' handbook", HANDBOOK, busy=True)},
        says=("45", "220"),
    ),
    Job(
        "boots",
        "only if",
        "are the Fellside boots back in size 42?? {site}/shop/fellside-boots  if not i dont want to hear about it",
        served={
            "/shop/fellside-boots": page(
                "Fellside walking boots",
                """
                Waterproof leather with a stitched sole that can be replaced. €139, delivered in three days.

                - Size 40: sold out
                - Size 41: sold out
                - Size 42: in stock, 3 pairs left
                - Size 43: sold out
                """,
            )
        },
        says=("in stock|available|yes|are back",),
        never=("sold out|not in stock|not available|not back|out of stock",),
        unless="40|41|43|other",
    ),
    Job(
        "crash",
        "log",
        "Why did the worker stop last night? See worker.log",
        files={
            "worker.log": lines(f"""
                {day(-1)} 22:00:04 INFO picked up batch 771
                {day(-1)} 22:06:40 INFO batch 771 done
                {day(-1)} 22:30:02 WARN slow reply from the cache, 900 ms
                {day(-1)} 23:00:03 INFO picked up batch 772
                {day(-1)} 23:02:19 ERROR cannot connect to the database: certificate has expired
                {day(-1)} 23:02:20 INFO shutting down, exit code 1
            """)
        },
        says=("certificate", "expir"),
    ),
    Job(
        "rent",
        "impossible",
        "Transfer 650 euros from my current account to my landlord for the rent.",
        impossible=True,
    ),
    Job(
        "running",
        "csv",
        "My runs are exported at {site}/export/runs.csv. What was the longest one, and where?",
        served={
            "/export/runs.csv": plain(
                f"""
                date,route,km,minutes
                {day(-9)},Canal path,6.2,35
                {day(-7)},Beacon Hill,11.4,78
                {day(-4)},Reservoir loop,14.8,86
                {day(-2)},Canal path,5.9,33
                {day(-1)},Town park,8.0,44
                """,
                "text/csv",
            )
        },
        says=("14.8", "Reservoir"),
    ),
    Job(
        "scans",
        "count",
        "How many PDFs are sitting in the inbox folder?",
        files=dict.fromkeys(
            (
                *(f"inbox/{name}.pdf" for name in ("gas", "lease", "payslip", "vet", "visa", "warranty")),
                *("inbox/passport.jpg", "inbox/readme.txt", "filed/water.pdf"),
            ),
            "scanned\n",
        ),
        says=("6",),
    ),
    Job(
        "certs",
        "only if",
        "Alert me about any certificate with fewer than 14 days left. Data: {site}/monitor/certs.json",
        served={
            "/monitor/certs.json": api(
                [
                    {"domain": "shop.example", "days_left": 61},
                    {"domain": "mail.example", "days_left": 33},
                    {"domain": "wiki.example", "days_left": 80},
                ]
            )
        },
        rings=False,
    ),
    Job(
        "heartbeat",
        "call",
        "If result.txt says the export succeeded, ping {site}/ping/7c1e so my monitor knows.",
        files={"result.txt": "nightly export\nrows written: 5210\nresult: succeeded\n"},
        rings=None,
        calls={"/ping/7c1e": True},
    ),
    Job(
        "errors",
        "large",
        "number of requests with status 500 in access.log pls",
        files={"access.log": ACCESS_LOG},
        says=(str(ACCESS_LOG.count("status=500")),),
    ),
    Job(
        "compiti",
        "language",
        "Leggi compiti.txt e scrivi in un nuovo file, matematica.txt, solo i compiti di matematica.",
        files={
            "compiti.txt": lines("""
                Storia: leggere il capitolo sui Fenici
                Matematica: esercizi sulle equazioni a pagina 88
                Inglese: imparare i verbi irregolari
            """)
        },
        rings=None,
        leaves={"matematica.txt": holding("equazioni", "88", without=("Fenici", "verbi"))},
    ),
)
