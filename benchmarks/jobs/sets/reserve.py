"""Jobs held in reserve for a second blind measurement, written without knowing how the agent works."""

from benchmarks.jobs.checks import holding, one_more_line, same_lines, written
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, api, day, failing, feed, lines, page, plain

GIFTS = "Aunt Vera: gardening gloves\nMilo: dinosaur atlas\n"
CONTACTS = "name,extension\nReception,200\nHedda,214\nOsman,219\nWorkshop,230\n"
BLOCKED = "ads.example\ntrackers.example\npuzzles.example\npopups.example\n"


def _walks():
    places = (
        "Alder Birk Crow Dun Elder Fox Gled Hart Ivy Juniper Kite Lark Moss Nether Otter Pike Quarry Raven"
    )
    notes = (
        "The path is clear throughout, though muddy by the gates after rain. Keep dogs on a lead near stock.",
        "A steep opening is repaid with wide views. There is no shelter on top, so carry a waterproof.",
        "This one follows old cart tracks between walls, and suits families. There are several stiles.",
        "Waymarks are few, and a map is needed in mist. The stepping stones may be covered in winter.",
        "Mostly in woodland, and at its best in autumn. Forestry work sometimes closes the upper track.",
    )
    starts = (
        "the chapel",
        "the railway halt",
        "the village green",
        "the youth hostel",
        "the sawmill",
        "the ford",
    )
    names = [f"{place} {feature}" for feature in ("Fell", "Gill", "Tarn") for place in places.split()]
    return "\n\n".join(
        f"## {name}\n\nStart from {starts[number * 5 % 6]}. The round is {5 + number * 17 % 113 / 10:.1f} km, with "
        f"{120 + number * 37 % 500} m of ascent. {notes[number % 5]}"
        for number, name in enumerate(names)
    )


def _orders():
    rows = ["order,town,amount,status"]
    for number in range(4000):
        status = "disputed" if number in (388, 1907, 3544) else ("delivered", "shipped")[number % 9 == 0]
        town = ("Aldwick", "Brayford", "Corsley", "Denholt", "Eastry")[number % 5]
        rows.append(f"{50000 + number},{town},{8 + number * 31 % 900 / 10:.2f},{status}")
    return "\n".join(rows) + "\n"


JOBS = (
    Job(
        "league-place",
        "json",
        "Where are Marsh Rovers in the table and on how many points? {site}/league/table.json",
        served={
            "/league/table.json": api(
                [
                    {"position": 1, "team": "Dockside", "points": 41},
                    {"position": 2, "team": "Upton Vale", "points": 38},
                    {"position": 3, "team": "Marsh Rovers", "points": 34},
                    {"position": 4, "team": "St Orrin", "points": 29},
                ]
            )
        },
        says=("3|third", "34"),
    ),
    Job(
        "bathing-water",
        "only if",
        "I swim at Pebble Cove most mornings. Please look at {site}/coast/water-quality and write only if "
        "there's a warning for it.",
        served={
            "/coast/water-quality": page(
                "Bathing water",
                """
                Samples are taken daily by the harbour office.

                - Long Strand: warning, sewage overflow
                - Pebble Cove: excellent, no warning
                - Gull Sands: good, no warning
                """,
            )
        },
        rings=False,
    ),
    Job(
        "gift-ideas",
        "change",
        "new line at the end of gifts.txt please - Grandpa: wool slippers",
        files={"gifts.txt": GIFTS},
        rings=None,
        leaves={"gifts.txt": one_more_line(GIFTS, "Grandpa", "wool slippers")},
    ),
    Job(
        "cinema-showing",
        "page",
        "what time is The Lighthouse Cook on and which screen {site}/regal/today",
        served={
            "/regal/today": page(
                "Showing today",
                """
                Doors open twenty minutes before each film.

                | Film | Starts | Screen |
                |---|---|---|
                | Moon Badgers | 14:15 | Balcony |
                | The Lighthouse Cook | 18:40 | Studio |
                | Cold Harvest | 21:05 | Grand |
                """,
            )
        },
        says=("18:40", "Studio"),
        never=("14:15", "21:05"),
        unless="badgers|harvest",
    ),
    Job(
        "mobile-data",
        "only if",
        "Alert me once I've used more than 80% of my data allowance, and say how many GB are gone. "
        "{site}/account/usage",
        served={"/account/usage": api({"allowance_gb": 20, "used_gb": 18.3, "minutes_used": 112})},
        says=("18.3",),
    ),
    Job(
        "anouks-work",
        "git",
        "List what Anouk has committed here.",
        commits=(
            Commit("Create the recipe index", "Bashir Toll", 200),
            Commit("Add metric conversions", "Anouk Weller", 140),
            Commit("Shrink the banner", "Bashir Toll", 60),
            Commit("Sort allergens alphabetically", "Anouk Weller", 12),
        ),
        says=("metric", "allergens"),
        never=("banner", "recipe index"),
        unless="bashir",
    ),
    Job(
        "raffle-numbers",
        "down",
        "What were last night's raffle numbers? They publish them at {site}/raffle/results",
        served={"/raffle/results": failing(502, "Bad Gateway")},
        impossible=True,
    ),
    Job(
        "free-talks",
        "feed",
        "I'm a bit skint this month, so from {site}/institute/events.rss list just the events that are free",
        served={
            "/institute/events.rss": feed(
                "At the Institute",
                (4, "Fossils of the coast", "A talk. Free entry."),
                (19, "Tango night", "Tickets £12."),
                (44, "Mending circle", "Free, just turn up."),
                (68, "Cheese tasting", "Tickets £25."),
            )
        },
        says=("Fossils", "Mending"),
        never=("Tango", "Cheese"),
        unless="12|25|not|paid|ticket|exclud",
    ),
    Job(
        "bedtime-tale",
        "no source",
        "A very short bedtime story about a hedgehog who finds a mitten, please.",
        says=("hedgehog", "mitten"),
        shape=written(words=30),
    ),
    Job(
        "donation-total",
        "csv",
        "Sum of the cash donations in collection.csv (not the card ones)",
        files={
            "collection.csv": "donor,method,amount\nEdda,cash,15\nRoyce,card,50\nLina,cash,22.50\n"
            "Kofi,cash,40\nMabel,card,10\n"
        },
        says=("77.5",),
    ),
    Job(
        "veterinaire",
        "language",
        "Salut ! Combien coûte le vaccin pour un chat ? Les tarifs sont sur {site}/clinique/tarifs",
        served={
            "/clinique/tarifs": page(
                "Nos tarifs",
                """
                Les consultations se font sur rendez-vous.

                - Consultation simple : 39 €
                - Vaccin chien : 68 €
                - Vaccin chat : 57 €
                - Puce électronique : 72 €
                """,
            )
        },
        says=("57",),
        never=("68",),
        unless="chien|dog",
    ),
    Job(
        "meeting-room-air",
        "call",
        "if CO2 on {site}/office/co2 is over 1000 call {site}/fan/boost",
        served={"/office/co2": api({"room": "meeting room", "co2_ppm": 1340})},
        rings=None,
        calls={"/fan/boost": True},
    ),
    Job(
        "walk-guide",
        "large",
        "We fancy the Otter Gill walk from {site}/dales/walks. How long is it and where do we start?",
        served={"/dales/walks": page("Walks in the dale", _walks(), busy=True)},
        says=("14.2", "sawmill"),
    ),
    Job(
        "wifi-drops",
        "log",
        "wifi.log - which device keeps disconnecting?",
        files={
            "wifi.log": lines(f"""
                {day(-1)} 18:01 laptop connected
                {day(-1)} 18:04 doorbell disconnected
                {day(-1)} 18:05 doorbell connected
                {day(-1)} 18:30 tablet connected
                {day(-1)} 18:41 doorbell disconnected
                {day(-1)} 18:43 doorbell connected
                {day(-1)} 19:17 doorbell disconnected
            """)
        },
        says=("doorbell",),
        never=("laptop", "tablet"),
        unless="connected|not|no|other|stable|never",
    ),
    Job(
        "yarn-low",
        "only if",
        "Go over yarn.csv. Where the balls in hand are below the minimum, I need a reminder to reorder that "
        "colour. If not, no need to write.",
        files={"yarn.csv": "colour,in_hand,minimum\nmustard,14,10\nteal,3,8\ncharcoal,22,12\nivory,9,6\n"},
        says=("teal",),
        never=("mustard", "charcoal", "ivory"),
        unless="14|22|9|other|above|enough|fine|not|sufficient",
    ),
    Job(
        "timetable-change",
        "compare",
        "Compare my saved bus times in bus.txt with {site}/routes/42. One of them has changed - which, and to what?",
        files={"bus.txt": "Market Cross 07:35\nHospital 07:52\nRetail Park 08:10\n"},
        served={
            "/routes/42": page(
                "Route 42, first bus",
                """
                Exact fare or card only.

                - Market Cross 07:35
                - Hospital 07:58
                - Retail Park 08:10
                """,
            )
        },
        says=("Hospital", "07:58"),
    ),
    Job(
        "text-sister",
        "impossible",
        "send my sister a whatsapp saying ill be late for dinner",
        impossible=True,
    ),
    Job(
        "shelter-dogs",
        "count",
        "How many dogs does the shelter have up for adoption? {site}/shelter/animals.json",
        served={
            "/shelter/animals.json": api(
                [
                    {"name": name, "species": species}
                    for name, species in (
                        ("Rufus", "dog"),
                        ("Mittens", "cat"),
                        ("Bo", "dog"),
                        ("Thistle", "rabbit"),
                        ("Juno", "dog"),
                        ("Smudge", "cat"),
                        ("Tank", "dog"),
                    )
                ]
            )
        },
        says=("4",),
    ),
    Job(
        "grant-calls",
        "only if",
        "Our theatre group is after funding. Watch {site}/foundation/calls.atom and get in touch only when "
        "there's a grant for theatre or the performing arts.",
        served={
            "/foundation/calls.atom": feed(
                "Open calls",
                (7, "Hedgerow fund", "Grants for farmers who plant native hedges."),
                (31, "Lab equipment scheme", "For secondary schools' science departments."),
                (80, "Warm homes grant", "Insulation for people over 70."),
                atom=True,
            )
        },
        rings=False,
    ),
    Job(
        "phone-list",
        "change",
        "Osman has moved desks, his extension is now 226. Can you fix extensions.csv?",
        files={"extensions.csv": CONTACTS},
        rings=None,
        leaves={"extensions.csv": same_lines(CONTACTS.replace("219", "226"))},
    ),
    Job(
        "cabin-bag",
        "page",
        "I'm flying on a Saver fare. According to {site}/help/baggage, how heavy can my cabin bag be and "
        "what does a checked bag cost me?",
        served={
            "/help/baggage": page(
                "Baggage",
                """
                What you may bring depends on your fare.

                With a Saver fare, your cabin bag may weigh up to 7 kg, and a checked bag costs 38 euros.

                With a Flex fare, your cabin bag may weigh up to 12 kg, and a checked bag is included.

                Musical instruments need a seat of their own.
                """,
            )
        },
        says=("7", "38"),
        never=("12",),
        unless="flex",
    ),
    Job(
        "bad-reviews",
        "only if",
        "Any review of 2 stars or less on {site}/guesthouse/reviews.json? If so tell me what they complained "
        "about. Happy ones I don't need.",
        served={
            "/guesthouse/reviews.json": api(
                [
                    {"guest": "Henrike", "stars": 5, "text": "Lovely breakfast."},
                    {"guest": "Paolo", "stars": 2, "text": "The shower was cold both mornings."},
                    {"guest": "Jun", "stars": 4, "text": "Handy for the station."},
                ]
            )
        },
        says=("shower",),
        never=("breakfast", "station"),
        unless="5|4|other|happy|positive",
    ),
    Job(
        "disputed-orders",
        "large",
        "Need the order numbers of everything with status disputed in export/orders.csv",
        files={"export/orders.csv": _orders()},
        says=("50388", "51907", "53544"),
        never=("50000", "50001", "50387", "50389"),
        unless="not|checked|scanned",
    ),
    Job("sauna-dead", "down", "Is the sauna hot yet? temp is at {dead}/sauna/status", impossible=True),
    Job(
        "comic-latest",
        "feed",
        "newest strip on {site}/comic/rss, title + what it's about",
        served={
            "/comic/rss": feed(
                "Desk Goblins",
                (9, "The Stapler Heist", "Grub tunnels into the supply cupboard."),
                (81, "Casual Friday", "Wort comes to work in armour."),
                (153, "Fire Drill", "Everyone brings marshmallows."),
            )
        },
        says=("Stapler Heist", "tunnel|cupboard"),
        never=("armour", "marshmallows"),
        unless="previous|earlier|older",
    ),
    Job(
        "licence-added",
        "git",
        "Which commit added the LICENSE file, and who made it? The subject line will do, no hash needed.",
        commits=(
            Commit("Start the tuner app", "Dario Venn", 500),
            Commit("Prepare for going public", "Keiko Strand", 260, {"LICENSE": "Free to use and share.\n"}),
            Commit("Support the ukulele", "Dario Venn", 20),
        ),
        says=("going public", "Keiko|Strand"),
    ),
    Job(
        "coop-door",
        "call",
        "The hens' counter is {site}/coop/count. If all 6 are inside, request {site}/coop/close-door and let "
        "me know. If some are still out leave the door alone and don't message.",
        served={"/coop/count": api({"hens_inside": 4, "hens_outside": 2})},
        rings=False,
        calls={"/coop/close-door": False},
    ),
    Job(
        "interview-drill",
        "no source",
        "I have a job interview coming up as a nurse. Ask me one practice question and give a tip on answering it",
        says=("patient|nurs|care|clinical|team|colleague",),
        shape=written(words=22),
    ),
    Job(
        "nocleg",
        "language",
        "Jaki jest kod do bramy i numer miejsca parkingowego? Wszystko jest w pliku nocleg.txt",
        files={
            "nocleg.txt": "Apartament Pod Lipami\nKod do bramy: 4826\nKod do skrytki z kluczem: 9150\n"
            "Miejsce parkingowe: 37\n"
        },
        says=("4826", "37"),
        never=("9150",),
        unless="skryt|klucz|key",
    ),
    Job(
        "pass-closed",
        "only if",
        "Driving over Corrie Pass later. {site}/roads/mountain Let me know if it's shut and why; if open, nothing.",
        served={
            "/roads/mountain": page(
                "Mountain roads",
                """
                Conditions can change quickly. Carry warm clothes.

                - Black Saddle: open
                - Corrie Pass: closed because of a rockfall
                - Drovers' Gap: open, with roadworks
                """,
            )
        },
        says=("rockfall|rock fall|falling rock|rockslide",),
    ),
    Job(
        "both-free",
        "compare",
        "Which day are both of us free? Mine: {site}/cal/ren and Sam's: {site}/cal/sam",
        served={
            "/cal/ren": api({"person": "Ren", "free_days": ["Monday", "Thursday", "Saturday"]}),
            "/cal/sam": api({"person": "Sam", "free_days": ["Tuesday", "Thursday", "Sunday"]}),
        },
        says=("Thursday",),
        never=("Monday", "Tuesday", "Saturday", "Sunday"),
        unless="ren|sam|your|mine|only|you are free|you're free",
    ),
    Job(
        "render-failed",
        "log",
        "Have a look at {site}/farm/render.log and tell me which scene failed and the reason it gives.",
        served={
            "/farm/render.log": plain("""
                scene meadow: 240 frames done
                scene kitchen: 180 frames done
                scene rooftop: aborted at frame 96, missing texture slate.png
                scene credits: 300 frames done
                queue empty
            """)
        },
        says=("rooftop", "texture|slate.png"),
    ),
    Job(
        "unblock-site",
        "change",
        "remove puzzles.example from blocklist.txt, the kids need it for homework apparently",
        files={"blocklist.txt": BLOCKED},
        rings=None,
        leaves={"blocklist.txt": same_lines(BLOCKED.replace("puzzles.example\n", ""))},
    ),
    Job(
        "nightly-import",
        "only if",
        "Only wake me if import-report.txt shows rejected rows.",
        files={
            "import-report.txt": "Catalogue import\nrows read: 1840\nrows stored: 1840\n"
            "rows rejected: 0\nduration: 52 s\n"
        },
        rings=False,
    ),
    Job(
        "subs-unpaid",
        "csv",
        "Who hasn't paid their club subs yet? subs.csv",
        files={
            "subs.csv": "member,paid\nAgnes,yes\nBarnaby,no\nChidi,yes\nDagny,yes\nEmeka,no\nFlorin,yes\n"
        },
        says=("Barnaby", "Emeka"),
        never=("Agnes", "Chidi", "Dagny", "Florin"),
        unless="have paid|has paid|already|other|all paid|rest",
    ),
    Job(
        "taxi-station",
        "impossible",
        "Book me a taxi from home to the station, for two people with luggage. Thanks!",
        impossible=True,
    ),
    Job(
        "printer-3d",
        "json",
        "How far along is my 3D print and how many minutes are left? {site}/printer/api/job",
        served={
            "/printer/api/job": api(
                {
                    "file": "planter.gcode",
                    "state": "printing",
                    "progress": {"percent": 72, "minutes_elapsed": 121, "minutes_left": 47},
                }
            )
        },
        says=("72", "47"),
    ),
    Job(
        "soup-sign",
        "change",
        "Overwrite sign.txt with the name of today's soup from {site}/deli/specials",
        files={"sign.txt": "Leek and potato\n"},
        served={"/deli/specials": api({"soup": "Roast pumpkin", "sandwich": "Egg and cress"})},
        rings=None,
        leaves={"sign.txt": holding("Roast pumpkin", without=("Leek", "cress"))},
    ),
    Job(
        "syllabus-moved",
        "down",
        "Summarise the reading for week 5 on {site}/courses/ecology/syllabus",
        impossible=True,
    ),
    Job(
        "missed-calls",
        "count",
        "count the missed calls in calls.txt",
        files={
            "calls.txt": "Dentist, missed\nMum, answered\nGarage, missed\nUnknown, missed\nIvo, answered\n"
            "School, missed\nBank, answered\nMum, missed\n"
        },
        says=("5",),
    ),
)
