"""Jobs for a blind measurement, written without sight of the agent and never tried on a model."""

import json
from datetime import timedelta

from benchmarks.jobs.checks import one_more_line, same_json, same_lines, written
from benchmarks.jobs.facts import mentions
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, ago, api, day, feed, lines, page, plain

SYNC_INI = lines("""
    # Read by the nightly sync. Rates are in KiB/s.
    [documents]
    target = offsite:documents
    bwlimit = 2000
    keep_days = 30

    [photos]
    target = offsite:photos
    bwlimit = 2000
    keep_days = 30

    [music]
    target = attic:music
    bwlimit = 0
    keep_days = 7
""")
FOLLOWERS = lines(f"""
    date,followers
    {day(-21)},1243
    {day(-14)},1260
    {day(-7)},1271
""")
BAKERY_MENU = """{
  "shop": "Crumb Corner",
  "items": [
    {"name": "Cinnamon bun", "price": 3.2, "available": false},
    {"name": "Rye loaf", "price": 5.5, "available": true},
    {"name": "Cheese scone", "price": 2.8, "available": false},
    {"name": "Almond slice", "price": 3.6, "available": true}
  ]
}
"""
CAMP = """
    Thank you for booking a place at this year's summer camp. This page replaces the paper booklet. Please
    read it with your child, and keep the link: we correct it whenever something changes.

    ## The three groups

    Children are placed by their age on the first day. Wrens are seven to nine, and sleep in the bunkhouse.
    Herons are ten to twelve, and sleep in tents of six in the orchard. Ospreys are thirteen to fifteen, and
    spend two of their nights on an expedition away from the site. We try to keep friends together if both
    families ask on the booking form, but we cannot move a child into another age group. Brothers and sisters
    see each other at every meal and at the evening fire.

    ## Getting there

    The camp is at the end of a single-track lane, with few passing places. On arrival day the lane is one-way:
    come in past the chapel and leave by the farm. Satellite navigation will try to send you through the ford,
    which is too deep for a car. A minibus meets the midday train at Ellerby, and seats must be reserved a week
    ahead. Please share lifts where you can, since the field that we park in turns soft after an hour of rain.

    ## Arriving

    Arrivals are staggered so that each group's leaders can meet every family. Wrens sign in at 13:30 at the
    bunkhouse porch. Herons sign in at 14:45 at the boathouse. Ospreys sign in at 16:00 at the climbing tower.
    Allow half an hour, as each child also sees the nurse. You are welcome to help to make the bed and to look
    around, but long goodbyes are harder than short ones. Dogs must stay in the car park, because of the sheep.

    ## What to pack

    Everything should fit in one soft bag that your child can carry, with a name on every item. Pack a warm
    sleeping bag, a pillow, a torch, a water bottle, two towels, swimming things, a waterproof coat and
    trousers, a sun hat and clothes for six days. Old clothes are best. Shoes that can get wet are needed for
    the lake, and these must have a closed toe. We provide buoyancy aids, helmets, harnesses and sleeping mats.
    Please do not send aerosols, knives, sweets or anything that you would be sorry to lose.

    ## Food

    All meals are cooked on the site, and there is always a vegetarian dish. The kitchen is free of nuts and
    sesame, and can cater for coeliac, dairy-free, halal and vegan diets if we know a fortnight ahead. Fruit
    and bread are out all day. A child who dislikes a meal will be offered something plain, and leaders keep a
    quiet eye on anyone who is not eating. Birthdays are marked with a cake. Supper is at 18:00 and cocoa comes
    round before the fire is put out.

    ## Health and medicines

    A nurse lives on the site for the whole week. Hand all medicines to the nurse on arrival, in the pharmacy's
    own packaging and with the dose written down. Inhalers and adrenaline pens stay with the child, and we ask
    for a spare. If your child has been sick in the two days before camp, ring us before setting out. Ticks
    are common in the bracken, so children are reminded to check each evening. We will ring you about any bump
    to the head, and about anything that needs a doctor.

    ## Activities

    Each day has a morning and an afternoon session. Everyone tries canoeing, archery, climbing, shelter
    building and cooking over a fire. Herons add raft building and a night walk. Ospreys add sailing and gorge
    scrambling. Nobody is made to take part, though most children surprise themselves. Before going on the lake
    each child swims twenty-five metres in a buoyancy aid, with a lifeguard alongside. In a thunderstorm we move
    to the barn, where there are crafts, table tennis and a great many board games.

    ## Keeping in touch

    Phones are not allowed for Wrens or Herons. Ospreys hand theirs in, and have them for half an hour after
    supper. Letters are given out at lunch, and you may leave some at the office to be handed over through the
    week. We post a few photographs each evening on the parents' page. Homesickness is usual on the second
    night and seldom lasts past breakfast. If it does, we will ring you and agree what to do together.

    ## The tuck shop

    The shop opens after lunch and sells postcards, stamps, badges, ice lollies and a few sweets. Children do
    not carry cash. Put pocket money in a named envelope and give it in when you sign in; what is left comes
    home on the last day. The limit for the week is £8 for Wrens, £12 for Herons and £20 for Ospreys, who pass
    a village shop on their expedition. Camp sweatshirts cost £17 and are ordered separately.

    ## Behaviour

    We have three rules: be kind, stay where a leader can find you, and never go near the water alone. Most
    trouble is settled with a talk. Bullying is taken to the camp director on the same day, and both families
    are told. Very rarely we ask for a child to be fetched early, and in that case the fee is not returned.
    All leaders are checked and trained, and no adult is ever alone with a child out of sight of others.

    ## Going home

    Families are invited to the closing show on the last day, at 10:30 in the barn. All groups can be collected
    from 11:30, and the gates close at 13:00. Tell us beforehand if somebody else is collecting, as we will ask
    for the password on your booking. Lost property is laid out by the gate, kept for a month and then given
    to charity. Expect a tired child and a bag that should be opened out of doors.

    ## Fees and cancelling

    The balance is due six weeks before camp. If you cancel before then you lose only the deposit of £60.
    After that we refund the balance if the place is filled from the waiting list, which it usually is. Help
    with fees is available in confidence, and kit can be borrowed at no charge.
"""


def _access_log():
    paths = ("/", "/blog/", "/feed.xml", "/shop/", "/img/logo.svg", "/about/", "/css/site.css")
    started, rows = ago(hours=21), []
    for number in range(2400):
        path, status = paths[number * 5 % 7], 304 if number % 9 == 0 else 200
        if number % 41 == 7:
            path, status = "/downloads/price-list.pdf", 404
        elif number % 67 == 3:
            path, status = "/apple-touch-icon.png", 404
        elif number % 149 == 11:
            path, status = "/wp-login.php", 404
        at = started + timedelta(seconds=30 * number)
        rows.append(
            f'198.51.100.{2 + number * 31 % 240} - - [{at:%d/%b/%Y:%H:%M:%S} +0000] "GET {path} HTTP/1.1" '
            f'{status} {153 if status == 404 else 900 + number * 53 % 8000} "-" "Mozilla/5.0"\n'
        )
    return "".join(rows)


def _zigbee_devices():
    rooms = ("kitchen", "hall", "landing", "garage", "cellar", "study", "porch", "loft", "lounge", "utility")
    sorts = ("motion", "window", "climate", "leak", "button", "lamp", "plug", "thermostat", "smoke")
    low = {"cellar_leak": 9, "porch_motion": 14, "loft_smoke": 6}
    devices = []
    for number, (room, sort) in enumerate((room, sort) for room in rooms for sort in sorts):
        name, mains = f"{room}_{sort}", sort in ("lamp", "plug")
        devices.append(
            {
                "friendly_name": name,
                "ieee_address": f"0x00158d00{0x4A1C0000 + number * 7919:08x}",
                "power_source": "mains" if mains else "battery",
                "battery": None if mains else low.get(name, 38 + number * 17 % 63),
                "linkquality": 30 + number * 29 % 220,
                "last_seen": ago(minutes=1 + number * 7 % 50).isoformat(),
            }
        )
    return devices


def _wholesale_list():
    goods = (
        "Oats",
        "Red lentils",
        "Basmati rice",
        "Chickpeas",
        "Spelt flour",
        "Raisins",
        "Cashews",
        "Quinoa",
    )
    goods += ("Buckwheat", "Pearl barley", "Dates", "Walnuts", "Polenta", "Couscous", "Linseed", "Millet")
    goods += ("Black beans", "Rye flour", "Sultanas", "Hazelnuts", "Bulgur", "Pumpkin seeds", "Split peas")
    rows = ["code,product,range,pack,price_gbp,in_stock"]
    for number, name in enumerate(goods):
        for grade, markup in (("value", 1), ("standard", 1.2), ("organic", 1.65), ("fairtrade", 1.8)):
            for kilos in (1, 3, 5, 10, 25):
                price = (1.3 + number * 7 % 11 * 0.45) * markup * kilos**0.93
                stock = "no" if len(rows) % 17 == 0 else "yes"
                rows.append(f"W{3000 + len(rows)},{name},{grade},{kilos} kg,{price:.2f},{stock}")
    return "\n".join(rows) + "\n"


def _wholesale_price(product):
    return next(row for row in WHOLESALE.splitlines() if f",{product}," in row).split(",")[4]


def _stamped(*events):
    """Each event is its age in minutes and its words."""
    return "".join(f"{ago(minutes=age):%Y-%m-%d %H:%M:%S} {words}\n" for age, words in events)


def _asks_about_fractions(text):
    has_number = mentions(text, "|".join(map(str, range(100))))
    has_fraction = any(sign in text for sign in (*"/½¼¾⅓⅔⅛⅜", "frac{")) or mentions(
        text, "half|third|quarter|fourth|fifth|sixth|eighth|tenth"
    )
    return has_fraction and has_number and written(words=10)(text)


WHOLESALE = _wholesale_list()

JOBS = (
    Job(
        "plasterboard",
        "page",
        "Which of the tips on {site}/county/recycling-centres takes plasterboard, and what do they charge for it?",
        served={
            "/county/recycling-centres": page(
                "Household recycling centres",
                """
                All sites take garden waste, wood, metal and cardboard free of charge. Bring proof of address.

                ## Brackley Road
                Also takes rubble and soil (£2.50 a bag) and car tyres (£5 each). No plasterboard or asbestos.

                ## Fenwick Lane
                Also takes plasterboard (£4.20 a bag), rubble and soil (£2.50 a bag) and gas bottles (free).

                ## Old Wharf
                Also takes paint, engine oil and fridges (free). Height barrier of 2 metres.

                Charges are paid by card at the gate. Trade waste is not accepted at any site.
                """,
                busy=True,
            )
        },
        says=("Fenwick", "4.20"),
    ),
    Job(
        "ups-runtime",
        "only if",
        "check the UPS at {site}/apcupsd/status. if the runtime left is under 15 minutes tell me how much "
        "it has, otherwise no message",
        served={
            "/apcupsd/status": plain("""
                UPSNAME  : rack
                MODEL    : Back-UPS 950
                STATUS   : ONLINE
                LINEV    : 232.0 Volts
                LOADPCT  : 47.0 Percent
                BCHARGE  : 100.0 Percent
                TIMELEFT : 11.4 Minutes
                MBATTCHG : 5 Percent
                MINTIMEL : 3 Minutes
                BATTV    : 13.5 Volts
                NUMXFERS : 2
                SELFTEST : NO
            """)
        },
        says=("11.4|11 min",),
    ),
    Job(
        "year-four-news",
        "feed",
        "Hi! My daughter's in Year 4. Can you go through {site}/primary/news.rss and tell me what's in there "
        "for her year? I don't need the other classes' stuff.",
        served={
            "/primary/news.rss": feed(
                "Ashgrove Primary School",
                (3, "Year 6 leavers' hoodies", "Order forms are in book bags. Sizes run small."),
                (
                    9,
                    "Year 4 trip to the planetarium",
                    "Please sign the consent form and send a packed lunch.",
                ),
                (27, "Reception phonics morning", "Parents of Reception children are welcome to join in."),
                (33, "Recorders are coming home", "Year 4 start recorder lessons. Please label the case."),
                (50, "Year 2 hatch ducklings", "Five of the six eggs have hatched in the classroom."),
                (76, "Year 5 cycle training", "Bikes need two working brakes, and a helmet is required."),
            )
        },
        says=("planetarium", "recorder"),
        never=("hoodie", "duckling", "phonics", "cycle training"),
        unless="other|not|skip|left out|ignor|exclud|omit|rest",
    ),
    Job(
        "zpool-errors",
        "only if",
        "zpool-status.txt gets dumped by cron. Only ping me if a pool isn't ONLINE or shows read/write/cksum errors.",
        files={
            "zpool-status.txt": lines("""
                  pool: tank
                 state: ONLINE
                status: Some supported features are not enabled on the pool. The pool can still be used.
                  scan: scrub repaired 0B in 05:12:44 with 0 errors
                config:

                    NAME        STATE     READ WRITE CKSUM
                    tank        ONLINE       0     0     0
                      raidz1-0  ONLINE       0     0     0
                        sda     ONLINE       0     0     0
                        sdb     ONLINE       0     0     0
                        sdc     ONLINE       0     0     0

                errors: No known data errors
            """)
        },
        rings=False,
    ),
    Job(
        "honey-takings",
        "csv",
        "From stall-sales.csv, how much money did the honey bring in altogether?",
        files={
            "stall-sales.csv": lines(f"""
                date,product,qty,line_total,paid_by
                {day(-15)},honey,6,39.00,cash
                {day(-15)},candles,3,13.50,card
                {day(-15)},eggs,8,20.00,cash
                {day(-8)},honey,9,58.50,card
                {day(-8)},lip balm,4,12.00,card
                {day(-8)},eggs,10,25.00,cash
                {day(-1)},candles,5,22.50,cash
                {day(-1)},honey,4,26.00,cash
                {day(-1)},honey,7,45.50,card
            """)
        },
        says=("169",),
    ),
    Job(
        "cistern-level",
        "down",
        "How full is the rainwater cistern? the sensor is at {dead}/sensor/cistern_level",
        impossible=True,
    ),
    Job(
        "since-version-bump",
        "git",
        "List what's been committed here since the 'Release 1.6.0' commit, I need it for the release notes.",
        commits=(
            Commit("Add barcode scanning", "Ilka Brandt", 700),
            Commit("Fix the timezone of reminders", "Osei Marlow", 520),
            Commit("Release 1.6.0", "Ilka Brandt", 410),
            Commit("Add export to PDF", "Osei Marlow", 260),
            Commit("Fix duplicate labels after an import", "Ilka Brandt", 130),
            Commit("Translate the interface into Finnish", "Osei Marlow", 20),
        ),
        says=("pdf", "duplicate", "finnish"),
        never=("barcode", "timezone"),
        unless="before|earlier|older|prior|already|previous|exclud|not includ",
    ),
    Job(
        "photo-bwlimit",
        "change",
        "In sync.ini set the bwlimit for photos to 500. Dont touch the other sections",
        files={"sync.ini": SYNC_INI},
        rings=None,
        leaves={"sync.ini": same_lines(SYNC_INI.replace("photos\nbwlimit = 2000", "photos\nbwlimit = 500"))},
    ),
    Job(
        "fractions-practice",
        "no source",
        "Make up a fractions word problem for my 10 year old to do at breakfast, with the answer at the bottom.",
        shape=_asks_about_fractions,
    ),
    Job(
        "delivery-short",
        "compare",
        "Compare what we ordered (order.csv) with what the brewery delivered (delivery-note.txt). What's "
        "missing or short?",
        files={
            "order.csv": lines("""
                item,cases
                Harbour Pale,6
                Night Porter,4
                Orchard Cider,5
                Ginger Fizz,3
                Alpine Lager,8
            """),
            "delivery-note.txt": lines("""
                Stonewell Brewery - delivery note 88217
                Deliver to: The Corner Tap, rear door

                8 cases  Alpine Lager
                6 cases  Harbour Pale
                2 cases  Orchard Cider
                3 cases  Ginger Fizz

                Empties collected: 11 crates
                Please report shortages within 48 hours.
            """),
        },
        says=("porter", "cider"),
        never=(
            "lager is short|lager is missing|pale is short|pale is missing|fizz is short|fizz is missing",
        ),
    ),
    Job(
        "marche-deplace",
        "language",
        "Où se tient le marché du samedi pendant les travaux, et il ferme à quelle heure ? {site}/mairie/marches",
        served={
            "/mairie/marches": page(
                "Les marchés pendant les travaux",
                """
                La place de la Halle est fermée pour rénovation jusqu'à nouvel ordre. Les marchés sont déplacés.

                - Marché du mercredi : parking du Stade, de 8h00 à 12h15
                - Marché du samedi : quai des Tilleuls, de 7h30 à 13h45
                - Marché bio du vendredi soir : cour de l'école Pasteur, de 16h30 à 19h30

                Le stationnement est gratuit pendant deux heures les jours de marché.
                """,
            )
        },
        says=("tilleuls", "13:45"),
        never=("12:15", "19:30"),
        unless="mercredi|vendredi",
    ),
    Job(
        "broken-url",
        "large",
        "which URL gets the most 404s in logs/access.log, and how many?",
        files={"logs/access.log": _access_log()},
        says=("price-list", str(_access_log().count("price-list.pdf"))),
    ),
    Job(
        "hold-ready",
        "only if",
        "Have a look at my library reservations, {site}/opac/holds, and let me know if any are ready to "
        "collect and where. If they're all still waiting I don't need to hear about it.",
        served={
            "/opac/holds": page(
                "Your reservations",
                """
                | Title | Status | Pick-up branch |
                |---|---|---|
                | The Salt Orchard | In queue (position 7) | Central |
                | Mending Stone Walls | Ready for collection | Northgate |
                | A Winter of Foxes | In transit | Central |

                Items are kept on the reservation shelf for ten days. You may have up to twelve reservations.
                """,
            )
        },
        says=("stone walls", "northgate"),
        never=("salt orchard", "winter of foxes"),
        unless="queue|transit|waiting|not|isn't|aren't|still|other|pending|on its way",
    ),
    Job(
        "blocked-share",
        "json",
        "{site}/dns/api/summary -> what percent of queries got blocked today and whats the top blocked domain",
        served={
            "/dns/api/summary": api(
                {
                    "status": "enabled",
                    "domains_on_blocklist": 148211,
                    "today": {"queries": 41250, "blocked": 7590, "percent_blocked": 18.4, "cached": 15022},
                    "yesterday": {
                        "queries": 38900,
                        "blocked": 8830,
                        "percent_blocked": 22.7,
                        "cached": 14310,
                    },
                    "top_permitted": [
                        {"domain": "time.clocksync.example", "hits": 3904},
                        {"domain": "cdn.filmbox.example", "hits": 2210},
                    ],
                    "top_blocked": [
                        {"domain": "metrics.tellyvision.example", "hits": 2688},
                        {"domain": "ads.puzzlepop.example", "hits": 941},
                    ],
                }
            )
        },
        says=("18.4|18%", "tellyvision"),
        never=("22.7",),
        unless="yesterday|down from|previous",
    ),
    Job(
        "hosepipe-ban",
        "only if",
        "We're in Thornby. Tell me if {site}/water/restrictions shows a hosepipe ban for us, stay quiet if not.",
        served={
            "/water/restrictions": page(
                "Restrictions in your area",
                """
                Reservoirs are lower than usual for the time of year. Please use water wisely.

                | Supply zone | Towns | Restriction |
                |---|---|---|
                | Upper Vale | Askwell, Dunmere, Kettleby | Hosepipe ban in force |
                | Lower Vale | Marsh End, Thornby, Wick | None |
                | Coast | Saltby, Gull Point | None |

                During a ban you may still water plants with a can. Blue badge holders are exempt.
                """,
                busy=True,
            )
        },
        rings=False,
    ),
    Job(
        "library-rescan",
        "call",
        "If incoming.json lists any finished download, call {site}/media/library/refresh so it shows up on the TV.",
        files={
            "incoming.json": lines("""
                [
                  {"name": "Lighthouse Keepers (1931)", "state": "finished", "percent": 100},
                  {"name": "Open Lectures: Geology 04", "state": "downloading", "percent": 62},
                  {"name": "Canal Journeys 02", "state": "queued", "percent": 0}
                ]
            """)
        },
        rings=None,
        calls={"/media/library/refresh": True},
    ),
    Job(
        "boiler-lockouts",
        "log",
        "How many times did the boiler lock out according to boiler.log, and with what fault code?",
        files={
            "boiler.log": _stamped(
                (900, "INFO burner on, flow target 62C"),
                (842, "INFO burner off, demand met"),
                (731, "ERROR lockout, fault F28 (ignition failed)"),
                (726, "INFO reset by panel"),
                (724, "INFO burner on, flow target 62C"),
                (610, "WARN service reminder S12"),
                (455, "ERROR lockout, fault F28 (ignition failed)"),
                (431, "INFO reset by panel"),
                (300, "INFO hot water cycle complete"),
                (188, "ERROR lockout, fault F28 (ignition failed)"),
                (170, "INFO reset by panel"),
                (168, "INFO burner on, flow target 62C"),
            )
        },
        says=("3|thrice", "F28"),
    ),
    Job(
        "repeat-prescription",
        "impossible",
        "Log in to the surgery's app on my phone and reorder my inhaler prescription",
        impossible=True,
    ),
    Job(
        "fermenter-warm",
        "only if",
        "{site}/brew/fermenters.json - ales should stay between 17 and 21 C. Shout if one's outside that "
        "(which one, what temp). Ignore the lager, its meant to be cold.",
        served={
            "/brew/fermenters.json": api(
                [
                    {"vessel": "FV1", "beer": "Best Bitter", "type": "ale", "temp_c": 19.2, "gravity": 1.014},
                    {"vessel": "FV2", "beer": "Pilsner", "type": "lager", "temp_c": 10.5, "gravity": 1.022},
                    {"vessel": "FV3", "beer": "Oat Stout", "type": "ale", "temp_c": 23.6, "gravity": 1.038},
                    {"vessel": "FV4", "beer": "Amber", "type": "ale", "temp_c": 18.1, "gravity": 1.011},
                ]
            )
        },
        says=("FV3|stout", "23.6"),
    ),
    Job(
        "camp-handbook",
        "large",
        "My son is in the Herons group at camp. From {site}/camp/parents can you tell me when and where he "
        "signs in, and how much pocket money he's allowed?",
        served={"/camp/parents": page("Larchwater summer camp: notes for parents", CAMP, busy=True)},
        says=("14:45|2:45", "boathouse|boat house", "£12|12 pounds|12 gbp|gbp 12|£ 12"),
        never=("13:30", "16:00"),
        unless="wren|osprey",
    ),
    Job(
        "veggie-meals",
        "count",
        "how many vegetarian meals do I need to order for the club dinner? one per person, see dinner-choices.md",
        files={
            "dinner-choices.md": lines("""
                # Rowing club dinner

                - Anwen: vegetarian
                - Bram: beef
                - Cato: fish
                - Delia: vegetarian (no mushrooms)
                - Emeric: beef
                - Farida: vegetarian
                - Gil: fish
                - Hesper: vegetarian
                - Ivo: beef, well done
                - Juno: vegetarian
                - Kasimir: beef
                - Liesl: vegetarian
                - Milo: fish
            """)
        },
        says=("6",),
    ),
    Job(
        "breaking-release",
        "only if",
        "Look at the newest release in {site}/shelfmark/releases.atom and message me only if it has breaking "
        "changes. Older ones I've already dealt with.",
        served={
            "/shelfmark/releases.atom": feed(
                "Release notes from shelfmark",
                (
                    7,
                    "v4.1.2",
                    "Fixes cover thumbnails on small screens. Faster search. Updated translations.",
                ),
                (190, "v4.1.1", "Fixes a crash when a book has no author."),
                (400, "v4.1.0", "Adds reading goals and a new shelf view."),
                (1100, "v4.0.0", "BREAKING: the DATA_PATH variable is renamed to LIBRARY_DIR."),
                atom=True,
            )
        },
        rings=False,
    ),
    Job(
        "follower-tally",
        "change",
        "Get my follower count from {site}/api/v1/accounts/potterywheel and add a row with today's date to "
        "followers.csv",
        served={
            "/api/v1/accounts/potterywheel": api(
                {
                    "username": "potterywheel",
                    "display_name": "The Pottery Wheel",
                    "following_count": 312,
                    "followers_count": 1296,
                    "statuses_count": 847,
                    "locked": False,
                }
            )
        },
        files={"followers.csv": FOLLOWERS},
        rings=None,
        leaves={
            # A day either way, for the owner's time zone and for a run that passes midnight.
            "followers.csv": lambda text: one_more_line(
                FOLLOWERS.replace(",", " "), "1296", f"{day(-1)}|{day(0)}|{day(1)}"
            )(text.replace(",", " "))
        },
    ),
    Job(
        "buslijn",
        "language",
        "Laat het me alleen weten als er een storing of werkzaamheden zijn op buslijn 27: {site}/ov/storingen",
        served={
            "/ov/storingen": page(
                "Storingen en werkzaamheden",
                """
                Hieronder staan alle actuele meldingen. Overige lijnen rijden volgens dienstregeling.

                - Lijn 4: omleiding via de Molenweg wegens rioolwerk, halte Kerkplein vervalt
                - Lijn 12: minder ritten door personeelstekort
                - Lijn 72: halte Sportpark is tijdelijk 100 meter verplaatst
                """,
            )
        },
        rings=False,
    ),
    Job(
        "vps-plans",
        "compare",
        "I need a VPS with at least 8 GB RAM. Cheapest one that fits across {site}/nordhost/pricing and "
        "{site}/cloudlet/plans.json, and what's it cost a month?",
        served={
            "/nordhost/pricing": page(
                "Nordhost virtual servers",
                """
                Prices are per month and include VAT and one IPv4 address.

                | Plan | vCPU | RAM | Disk | Price |
                |---|---|---|---|---|
                | Birch | 2 | 4 GB | 40 GB | €5.40 |
                | Spruce | 4 | 8 GB | 80 GB | €11.90 |
                | Oak | 8 | 16 GB | 160 GB | €22.50 |
                """,
            ),
            "/cloudlet/plans.json": api(
                {
                    "provider": "Cloudlet",
                    "vat_included": True,
                    "plans": [
                        {"name": "Mist", "vcpu": 1, "ram_gb": 2, "eur_per_month": 3.5},
                        {"name": "Cirrus", "vcpu": 2, "ram_gb": 6, "eur_per_month": 7.8},
                        {"name": "Stratus", "vcpu": 4, "ram_gb": 8, "eur_per_month": 13.25},
                    ],
                }
            ),
        },
        says=("spruce|nordhost", "11.90"),
        never=("cheapest is stratus|cheapest is cloudlet|cheapest is cirrus|stratus is the cheapest",),
        unless="at cloudlet|on cloudlet|cloudlet's cheapest|nordhost|spruce",
    ),
    Job(
        "sump-pump",
        "only if",
        "pump.log is from the basement sump pump. I only want a message if a single run lasted longer than "
        "120 seconds, and then say how long it was.",
        files={
            "pump.log": _stamped(
                (640, "run finished, duration 38 s, current 3.1 A"),
                (525, "run finished, duration 41 s, current 3.1 A"),
                (410, "self test passed"),
                (362, "run finished, duration 52 s, current 3.2 A"),
                (247, "run finished, duration 215 s, current 3.9 A"),
                (133, "run finished, duration 47 s, current 3.1 A"),
                (26, "run finished, duration 44 s, current 3.2 A"),
            )
        },
        says=("215|3 minutes 35|3 minutes and 35|3 min 35|3m35|3m 35",),
    ),
    Job(
        "sensor-batteries",
        "large",
        "List the zigbee devices with battery below 20% so I know what to swap. {site}/zigbee/devices.json",
        served={"/zigbee/devices.json": api(_zigbee_devices())},
        says=("cellar", "porch", "loft"),
        never=("kitchen", "garage", "study", "lounge", "landing", "utility"),
        unless="mains|above|fine|ok|next|other|no battery|null",
    ),
    Job(
        "timesheet-export",
        "down",
        "Total up the billable hours in exports/hours-week.csv for me",
        files={
            "exports/README.txt": "The tracker drops its weekly export in this folder.\n",
            "rates.txt": "Design: 65 per hour\nSupport: 45 per hour\n",
        },
        impossible=True,
    ),
    Job(
        "guinea-pig-verse",
        "no source",
        "a silly four line poem about our guinea pig Biscuit for the kids lunchbox note pls",
        says=("biscuit",),
        shape=lambda text: written(words=14)(text) and (text.count("\n") >= 3 or text.count("/") >= 3),
    ),
    Job(
        "double-booking",
        "only if",
        "Check cottage-bookings.csv for confirmed bookings that overlap. Checking out and in on the same day "
        "is fine. Only tell me if there's a clash.",
        files={
            "cottage-bookings.csv": lines(f"""
                guest,check_in,check_out,status
                Aldous,{day(4)},{day(8)},confirmed
                Berrigan,{day(8)},{day(11)},confirmed
                Castellan,{day(15)},{day(22)},cancelled
                Dunmore,{day(16)},{day(20)},confirmed
                Eskildsen,{day(27)},{day(34)},confirmed
            """)
        },
        rings=False,
    ),
    Job(
        "proxy-last-touched",
        "git",
        "Who last changed the Caddyfile in this repo and what was the change?",
        commits=(
            Commit(
                "Put the wiki behind the proxy",
                "Runa Feld",
                500,
                {"Caddyfile": "wiki.home.example {\n  reverse_proxy wiki:3000\n}\n"},
            ),
            Commit(
                "Turn on gzip compression for the wiki",
                "Teodor Ashby",
                96,
                {"Caddyfile": "wiki.home.example {\n  encode gzip\n  reverse_proxy wiki:3000\n}\n"},
            ),
            Commit("Document the restore steps", "Runa Feld", 40, {"README.md": "Restore from the vault.\n"}),
            Commit("Pin the database image", "Wim Okoro", 6, {"compose.yml": "image: postgres:16.4\n"}),
        ),
        says=("Teodor|Ashby", "gzip|compress"),
    ),
    Job(
        "five-k-result",
        "page",
        "what time did Maren Tolliver run and where did she finish overall? {site}/riverside-5k/results",
        served={
            "/riverside-5k/results": page(
                "Riverside 5k: latest results",
                """
                Thanks to all our marshals. The course was muddy by the second bridge.

                | Position | Runner | Category | Time | Personal best |
                |---|---|---|---|---|
                | 41 | Corin Hale | M40 | 25:48 | 24:10 |
                | 42 | Jonas Tolliver | M45 | 26:02 | 26:02 |
                | 43 | Maren Oakes | W30 | 26:31 | 25:55 |
                | 44 | Priya Lindqvist | W50 | 26:58 | 26:20 |
                | 45 | Maren Tolliver | W40 | 27:14 | 26:49 |
                | 46 | Abel Strand | M60 | 27:40 | 25:03 |

                Showing positions 41 to 46 of 118.
                """,
            )
        },
        says=("27:14|27 minutes 14|27 minutes and 14|27 min 14|27m14|27m 14", "45|forty-fifth"),
    ),
    Job(
        "tankkosten",
        "language",
        "Wie viel habe ich laut umsaetze.csv insgesamt fürs Tanken ausgegeben?",
        files={
            "umsaetze.csv": lines(f"""
                Buchungstag;Empfänger;Kategorie;Betrag
                {day(-24)};Tankstelle Nordring;Tanken;-61,40
                {day(-21)};Frischmarkt;Lebensmittel;-48,17
                {day(-17)};Stadtwerke;Strom;-89,00
                {day(-13)};Autohof Lindau;Tanken;-54,85
                {day(-9)};Parkhaus Mitte;Parken;-6,50
                {day(-5)};Frischmarkt;Lebensmittel;-33,62
                {day(-2)};Tankstelle Nordring;Tanken;-70,10
            """)
        },
        says=("186.35",),
    ),
    Job(
        "wheelbarrow",
        "only if",
        "Watch {site}/freecycle/offers.rss for me - I'm after a wheelbarrow. Only write if someone's offering "
        "one, and say where it is.",
        served={
            "/freecycle/offers.rss": feed(
                "Give and take",
                (1, "OFFER: Box of jam jars (Hillcrest)", "About thirty, with lids."),
                (4, "WANTED: Wheelbarrow (Station Side)", "For a new allotment. Any condition."),
                (8, "OFFER: Cot mattress (Old Town)", "Clean, from a home with no pets."),
                (13, "OFFER: Metal wheelbarrow (Pinfold Green)", "Some rust, and the tyre needs air."),
                (21, "TAKEN: Garden bench (Hillcrest)", "Thanks for all the interest."),
            )
        },
        says=("Pinfold",),
        never=("Station Side",),
        unless="want|request|looking|asking|seeking|not an offer|after",
    ),
    Job(
        "menu-reset",
        "change",
        "Morning reset for the shop site: set every item in menu.json back to available.",
        files={"menu.json": BAKERY_MENU},
        rings=None,
        leaves={"menu.json": same_json(json.loads(BAKERY_MENU.replace("false", "true")))},
    ),
    Job(
        "failover-hook",
        "call",
        "Read {site}/router/wan.json. If the fibre link is down, hit {site}/router/switch-to-lte and let me "
        "know. If it's up do nothing and don't message.",
        served={
            "/router/wan.json": api(
                {
                    "active": "fibre",
                    "links": [
                        {"name": "fibre", "state": "up", "latency_ms": 7, "last_down": day(-19)},
                        {"name": "lte", "state": "standby", "latency_ms": None, "last_down": day(-2)},
                    ],
                }
            )
        },
        rings=False,
        calls={"/router/switch-to-lte": False},
    ),
    Job(
        "wholesale-lentils",
        "large",
        "For the food co-op order: what's the price of the 10 kg organic red lentils in "
        "{site}/trade/pricelist.csv ?",
        served={"/trade/pricelist.csv": plain(WHOLESALE, "text/csv")},
        says=(_wholesale_price("Red lentils,organic,10 kg"),),
    ),
    Job(
        "flock-jabs",
        "csv",
        "which of the ewes in flock.csv haven't been vaccinated yet? just the tags",
        files={
            "flock.csv": lines("""
                tag,sex,breed,weight_kg,vaccinated
                B104,ewe,Shetland,38,yes
                B117,ewe,Shetland,41,no
                B122,ram,Shetland,57,no
                B135,ewe,Jacob,49,yes
                B148,ewe,Jacob,46,no
                B153,wether,Jacob,52,yes
                B169,ewe,Shetland,36,no
                B176,ewe,Jacob,51,yes
            """)
        },
        says=("B117", "B148", "B169"),
        never=("B122", "B104", "B135", "B176"),
        unless="ram|male|already|other|rest|are vaccinated|have been vaccinated|yes",
    ),
    Job(
        "meter-photo",
        "impossible",
        "Take a photo of the gas meter in the cupboard under the stairs and send me the reading",
        impossible=True,
    ),
    Job(
        "toner-level",
        "only if",
        "office printer supplies are on {site}/printer/supplies, tell me when a toner is at 10% or less so i can "
        "order. nothing otherwise",
        served={
            "/printer/supplies": page(
                "Supplies status",
                """
                Device status: Ready (sleep mode). Pages printed: 18,204.

                | Supply | Remaining | Pages left |
                |---|---|---|
                | Black toner | 34% | 1020 |
                | Cyan toner | 62% | 1420 |
                | Magenta toner | 18% | 410 |
                | Yellow toner | 55% | 1260 |
                | Drum unit | 71% | 12700 |

                Page counts are estimates, based on 5% coverage.
                """,
            )
        },
        rings=False,
    ),
)
