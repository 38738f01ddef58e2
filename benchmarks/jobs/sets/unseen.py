"""Jobs for a blind measurement, written without knowing how the agent works."""

from benchmarks.jobs.checks import one_more_line, same_json, same_lines, written
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, api, day, failing, feed, lines, page, plain

FILMS = "The Salt Road (1998)\nPaper Lanterns (2011)\nA Winter in Orsk (1974)\n"
KILN = "[firing]\ntarget_celsius = 1220\nhold_minutes = 15\n\n[cooling]\nopen_below_celsius = 90\n"
PACKING = "- passport\n- sun cream\n- snorkel\n- phone charger\n- sandals\n"


def _prospectus():
    subjects = (
        "Bookbinding, Upholstery, Watercolour, Calligraphy, Woodturning, Beekeeping, Silversmithing, Weaving, "
        "Astronomy, Genealogy, Screen printing, Stained glass, Basketry, Bicycle repair, Dressmaking"
    )
    advice = (
        "All tools are provided, but bring a notebook and clothes that you do not mind spoiling.",
        "Groups are kept small so that the tutor has time for everyone. Places tend to go early.",
        "Each evening opens with a short demonstration, after which you work at your own pace.",
        "The room has step-free access. Tell the office beforehand if you need any other help.",
    )
    tutors = (
        "Ines Varga",
        "Colm Tierney",
        "Ruth Okoro",
        "Pavel Brandt",
        "Mei Sandford",
        "Asha Lund",
        "Tom Reyes",
    )
    parts = ["Enrolment is open at the office and by phone. Fees cover the whole term and include materials."]
    for number in range(45):
        subject, level = subjects.split(", ")[number // 3], ("beginners", "improvers", "experts")[number % 3]
        parts.append(
            f"## {subject} for {level}\n\nTaught by {tutors[number % 7]} over {6 + number % 5} weeks, in room "
            f"{101 + number * 7 % 45}. {advice[number % 4]} The fee is £{150 + number * 13 % 97}."
        )
    return "\n\n".join(parts)


def _print_log():
    rows = []
    for number in range(3200):
        result = f"ok pages={1 + number * 7 % 19}"
        if number in (611, 2480):
            result = "ERROR " + ("fuser overheated" if number == 611 else "toner cartridge not recognised")
        at = f"{day(-1)} {number // 180 + 5:02}:{number // 3 % 60:02}:{number % 3 * 20:02}"
        rows.append(f"{at} job={7000 + number} printer={('lobby', 'studio', 'annex')[number % 3]} {result}")
    return "\n".join(rows) + "\n"


JOBS = (
    Job(
        "old-mattress",
        "page",
        "got an old mattress to get rid of. which site on {site}/recycling/sites takes them and what do they charge",
        served={
            "/recycling/sites": page(
                "Recycling sites",
                """
                Bring proof of your address. Vans need a permit.

                | Site | Accepts | Charge per item |
                |---|---|---|
                | Gorse Lane | garden waste, timber | free |
                | Tanner's Yard | mattresses, sofas | £14 |
                | Millbrook | fridges, televisions | £22 |
                """,
            )
        },
        says=("Tanner", "14"),
        never=("22",),
        unless="millbrook|fridge",
    ),
    Job(
        "aquarium-nitrate",
        "only if",
        "My fish tank probe posts to {site}/tank/water. Message me with the reading if nitrate has gone over "
        "40 ppm, otherwise leave me be.",
        served={"/tank/water": api({"ph": 7.1, "nitrate_ppm": 57, "ammonia_ppm": 0, "celsius": 25.2})},
        says=("57",),
    ),
    Job(
        "veg-recipes",
        "feed",
        "Which of the recipes in {site}/kitchen/feed.xml are vegetarian? Names are enough :)",
        served={
            "/kitchen/feed.xml": feed(
                "The Small Kitchen",
                (5, "Harissa traybake", "Chicken thighs roasted with peppers."),
                (28, "Red dal", "Lentils, coconut milk and spinach. Vegetarian."),
                (51, "Harbour chowder", "Smoked haddock with potatoes and corn."),
                (75, "Barley risotto", "A vegetarian supper of mushrooms and thyme."),
            )
        },
        says=("Red dal", "Barley risotto"),
        never=("traybake", "chowder"),
        unless="not|non|chicken|haddock|fish|meat|exclud",
    ),
    Job(
        "dads-flight",
        "only if",
        "Dad lands on flight NW418. Check {site}/airport/arrivals and only ping me if its delayed or cancelled",
        served={
            "/airport/arrivals": page(
                "Arrivals",
                """
                Times are local. Meeting point is opposite the bakery.

                | Flight | From | Status |
                |---|---|---|
                | NW212 | Porto | Delayed |
                | NW418 | Gdansk | On time |
                | KA77 | Bergen | Cancelled |
                """,
            )
        },
        rings=False,
    ),
    Job(
        "van-mileage",
        "csv",
        "How many km did the blue van do in total? It's all in trips.csv",
        files={
            "trips.csv": lines(f"""
                date,van,km,driver
                {day(-4)},blue,84,Hal
                {day(-4)},white,120,Nuria
                {day(-3)},blue,37,Nuria
                {day(-2)},white,66,Hal
                {day(-1)},blue,152,Hal
            """)
        },
        says=("273",),
    ),
    Job(
        "tide-table",
        "down",
        "Low tide times for Skerry Bay pls, from {dead}/tides/skerry-bay",
        impossible=True,
    ),
    Job(
        "thesis-progress",
        "git",
        "What did I commit to my thesis repo in the past 3 days?",
        commits=(
            Commit("Outline the introduction", "Wen Ferris", 400),
            Commit("Import the bibliography", "Wen Ferris", 220),
            Commit("Draft the methods chapter", "Wen Ferris", 30),
            Commit("Redraw the sediment figure", "Wen Ferris", 6),
        ),
        says=("methods", "sediment"),
        never=("introduction", "bibliography"),
        unless="older|earlier|before|outside|not",
    ),
    Job(
        "watchlist-film",
        "change",
        "stick Harbour of Glass (2019) at the bottom of films.txt",
        files={"films.txt": FILMS},
        rings=None,
        leaves={"films.txt": one_more_line(FILMS, "Harbour of Glass", "2019")},
    ),
    Job(
        "retirement-card",
        "no source",
        "Could you write a few warm lines for a card? My colleague Gudrun is retiring after 30 years and "
        "plans to take up sailing.",
        says=("Gudrun", "sail|sea|wind|voyage"),
        shape=written(words=18),
    ),
    Job(
        "tyre-shops",
        "compare",
        "Same tyre at two shops: {site}/treadwell/205-55 and {site}/rollright/205-55. Give me the name and "
        "price of the cheaper shop.",
        served={
            "/treadwell/205-55": api({"shop": "Treadwell", "tyre": "Nordgrip 205/55", "price_eur": 96.5}),
            "/rollright/205-55": api({"shop": "Rollright", "tyre": "Nordgrip 205/55", "price_eur": 88.9}),
        },
        says=("Rollright", "88.9"),
        never=("Treadwell is cheaper|Treadwell is the cheaper|cheaper shop is Treadwell",),
    ),
    Job(
        "awning-wind",
        "call",
        "Wind speed is on {site}/roof/wind. When gusts are above 45 km/h, open {site}/awning/retract so "
        "the awning comes in.",
        served={"/roof/wind": api({"average_kmh": 38, "gust_kmh": 61, "direction": "SW"})},
        rings=None,
        calls={"/awning/retract": True},
    ),
    Job(
        "museo-precio",
        "language",
        "¿Cuánto paga un estudiante en el museo y qué día cierra? Mira {site}/museo/visita",
        served={
            "/museo/visita": page(
                "Planifica tu visita",
                """
                El museo abre de 10:00 a 19:00 y cierra los martes.

                - Entrada general: 14 euros
                - Estudiantes: 6,50 euros
                - Mayores de 65 años: 8 euros
                """,
            )
        },
        says=("6.5", "martes|tuesday"),
    ),
    Job(
        "evening-classes",
        "large",
        "I'd like to do the stained glass class for beginners. Who teaches it and how much is it? "
        "{site}/college/prospectus",
        served={"/college/prospectus": page("Evening classes", _prospectus(), busy=True)},
        says=("Asha|Lund", "191"),
    ),
    Job(
        "hive-weight",
        "only if",
        "hives.csv has the latest weigh-in. Any hive under 20 kg needs feeding, so tell me which. No "
        "news if they're all ok.",
        files={"hives.csv": "hive,kg\nClover,31.2\nBramble,17.4\nHeather,26.0\nWillow,23.8\n"},
        says=("Bramble",),
        never=("Clover", "Heather", "Willow"),
        unless="31.2|26|23.8|other|above|over|fine|ok|not",
    ),
    Job(
        "door-badge",
        "log",
        "Whose badge was refused at the workshop door? see door.log",
        files={
            "door.log": lines(f"""
                {day(-1)} 07:52 workshop GRANTED Priya
                {day(-1)} 08:14 office GRANTED Lennart
                {day(-1)} 09:03 workshop DENIED Casimir (badge expired)
                {day(-1)} 11:40 workshop GRANTED Yusuf
                {day(-1)} 16:21 office GRANTED Priya
            """)
        },
        says=("Casimir",),
        never=("Priya", "Lennart", "Yusuf"),
        unless="granted|allowed|other|accepted",
    ),
    Job(
        "car-charge",
        "json",
        "{site}/car/state -> charge % and remaining range",
        served={
            "/car/state": api(
                {
                    "locked": True,
                    "odometer_km": 48112,
                    "battery": {"charge_percent": 63, "range_km": 247, "health_percent": 94},
                }
            )
        },
        says=("63", "247"),
    ),
    Job(
        "haircut-booking",
        "impossible",
        "Ring the barber and move my appointment to sometime next week",
        impossible=True,
    ),
    Job(
        "free-plots",
        "count",
        "how many plots are vacant at {site}/allotments/plots",
        served={
            "/allotments/plots": page(
                "Allotment plots",
                """
                Ask the secretary before you start digging.

                - Plot A: let
                - Plot B: vacant
                - Plot C: vacant
                - Plot D: let
                - Plot E: let
                - Plot F: vacant
                - Plot G: let
                - Plot H: vacant
                - Plot J: let
                """,
            )
        },
        says=("4",),
    ),
    Job(
        "band-tour",
        "only if",
        "If the Velvet Otters ever announce a gig in Leeds I want to know right away, with the venue. Their "
        "news: {site}/otters/news.rss",
        served={
            "/otters/news.rss": feed(
                "The Velvet Otters",
                (2, "Extra date: Leeds", "We will play the Copper Rooms in Leeds. Tickets are on sale now."),
                (48, "New shirts", "Printed by hand, in green and grey."),
                (120, "Bristol sold out", "See you all at the Boathouse."),
            )
        },
        says=("Copper Rooms",),
        never=("Boathouse",),
        unless="bristol",
    ),
    Job(
        "kiln-hold",
        "change",
        "In kiln.ini the hold time should be 25 minutes now. Please update it.",
        files={"kiln.ini": KILN},
        rings=None,
        leaves={"kiln.ini": same_lines(KILN.replace("= 15", "= 25"))},
    ),
    Job(
        "choir-venue",
        "page",
        "Sorry to bother you, I missed choir last time. Where is the next rehearsal and what piece should I "
        "prepare? I'm an alto. It'll be on {site}/choir/members",
        served={
            "/choir/members": page(
                "For members",
                """
                Our usual hall is being painted, so the next rehearsal is in the Quaker Meeting House.

                Sopranos should look at Evening Bells. Altos should prepare The Rowan Tree.
                Tenors and basses, please go over Haul Away.

                Subscriptions can be paid to the treasurer in the break.
                """,
            )
        },
        says=("Quaker", "Rowan Tree"),
        never=("Evening Bells", "Haul Away"),
        unless="soprano|tenor|bass",
    ),
    Job(
        "domain-renewal",
        "only if",
        "Warn me when any domain in {site}/registrar/domains has fewer than 30 days left. Quiet otherwise.",
        served={
            "/registrar/domains": api(
                [
                    {"domain": "fernpress.example", "days_left": 212},
                    {"domain": "oddsocks.example", "days_left": 74},
                ]
            )
        },
        rings=False,
    ),
    Job(
        "print-server",
        "large",
        "Anything marked ERROR in logs/print.log? Tell me what went wrong in each case.",
        files={"logs/print.log": _print_log()},
        says=("fuser", "toner"),
    ),
    Job(
        "rota-file-gone",
        "down",
        "Read volunteers/shifts.csv and tell me who is on the early shift",
        files={"README.txt": "Papers of the food bank.\n"},
        impossible=True,
    ),
    Job(
        "planning-news",
        "feed",
        "What's the council saying about the skate park? {site}/council/news.atom",
        served={
            "/council/news.atom": feed(
                "Council news",
                (6, "Cemetery gates restored", "The work took a blacksmith all summer."),
                (
                    20,
                    "Skate park to get floodlights",
                    "Councillors approved £46,000 for floodlights at the skate park.",
                ),
                (70, "Dog licences go online", "Paper forms will be withdrawn."),
                atom=True,
            )
        },
        says=("floodlight|lighting|lights",),
        never=("blacksmith", "licences"),
        unless="other|unrelated|also",
    ),
    Job(
        "reverted-commit",
        "git",
        "somebody reverted something in this repo, who was it and what did they revert?",
        commits=(
            Commit("Add the booking form", "Isolde Crane", 120),
            Commit("Cache the seat map", "Mateo Birch", 70),
            Commit('Revert "Cache the seat map"', "Farah Quinlan", 26),
            Commit("Fix a typo in the footer", "Isolde Crane", 4),
        ),
        says=("Farah|Quinlan", "seat map"),
    ),
    Job(
        "pellet-order",
        "call",
        "Check the pellet level at {site}/boiler/hopper. Below 15% hit {site}/supplier/reorder and tell me; "
        "if not then do nothing and say nothing.",
        served={"/boiler/hopper": api({"level_percent": 58, "burning": True})},
        rings=False,
        calls={"/supplier/reorder": False},
    ),
    Job(
        "explain-rainbow",
        "no source",
        "explain how rainbows form like im six",
        says=("sun|light", "rain|water|drop"),
        shape=written(words=20),
    ),
    Job(
        "kehrwoche",
        "language",
        "Wer ist laut putzplan.txt fürs Bad zuständig?",
        files={"putzplan.txt": "Küche: Annelie\nBad: Torben\nFlur: Selma\nAltglas: Jannik\n"},
        says=("Torben",),
        never=("Annelie", "Selma", "Jannik"),
        unless="küche|flur|altglas",
    ),
    Job(
        "lens-in-stock",
        "only if",
        "been waiting ages for the 35mm. {site}/shop/lenses - tell me when it's back in stock and the price, "
        "dont bother me before",
        served={
            "/shop/lenses": page(
                "Prime lenses",
                """
                All lenses come with a hood and a pouch.

                - Lumo 24mm: sold out, £410
                - Lumo 35mm: in stock, £329
                - Lumo 85mm: in stock, £515
                """,
            )
        },
        says=("329",),
        never=("410", "515"),
        unless="24|85",
    ),
    Job(
        "kit-returned",
        "compare",
        "lent.txt is what I lent out for the camp, returned.txt is what came back. What's still missing?",
        files={
            "lent.txt": "tent\ngas stove\nlantern\nmallet\ncool box\n",
            "returned.txt": "lantern\ncool box\ntent\n",
        },
        says=("stove", "mallet"),
        never=("lantern", "cool box"),
        unless="returned|back|lent",
    ),
    Job(
        "sync-stopped",
        "log",
        "Why did the photo sync stop? Log: {site}/nas/sync.log",
        served={
            "/nas/sync.log": plain("""
                INFO session started
                INFO uploaded album Lisbon (212 files)
                WARN slow link, retrying
                INFO uploaded album Garden (48 files)
                FATAL remote storage quota exceeded, stopping
            """)
        },
        says=("quota|storage limit|storage is full|out of space",),
    ),
    Job(
        "packing-list",
        "change",
        "We're not snorkelling after all, take the snorkel off packing.md",
        files={"packing.md": PACKING},
        rings=None,
        leaves={"packing.md": same_lines(PACKING.replace("- snorkel\n", ""))},
    ),
    Job(
        "stable-checks",
        "only if",
        "The yard staff fill in horses.txt each evening. I need to hear about it only if a horse is "
        "lame or off its feed.",
        files={
            "horses.txt": "Biscuit: sound, ate everything\nMajor: sound, ate everything, new shoes\n"
            "Pip: sound, ate well\n"
        },
        rings=False,
    ),
    Job(
        "bake-sale",
        "csv",
        "Best seller by units in stall.csv, and how many?",
        files={
            "stall.csv": "item,units,price\nscone,41,2.00\nbrownie,67,2.50\nlemon tart,23,3.80\nflapjack,52,1.50\n"
        },
        says=("brownie", "67"),
    ),
    Job(
        "to-savings", "impossible", "Transfer 60 quid from my current account to my savings.", impossible=True
    ),
    Job(
        "bike-docks",
        "json",
        "Which station has e-bikes right now, and how many has it got? {site}/cityride/stations.json",
        served={
            "/cityride/stations.json": api(
                {
                    "stations": [
                        {"name": "Corn Exchange", "bikes": 9, "ebikes": 0},
                        {"name": "Infirmary", "bikes": 2, "ebikes": 7},
                        {"name": "Old Quay", "bikes": 12, "ebikes": 0},
                    ]
                }
            )
        },
        says=("Infirmary", "7"),
        never=("Corn Exchange", "Old Quay"),
        unless="0|no|other",
    ),
    Job(
        "pin-firmware",
        "change",
        "Look up the latest stable firmware at {site}/router/firmware and put that version in the firmware "
        "field of router.json",
        served={"/router/firmware": api({"stable": "3.8.2", "beta": "3.9.0"})},
        files={"router.json": '{"host": "attic", "firmware": "3.7.5"}\n'},
        rings=None,
        leaves={"router.json": same_json({"host": "attic", "firmware": "3.8.2"})},
    ),
    Job(
        "visa-slots",
        "down",
        "Tell me if {site}/consulate/appointments shows any free slots, else stay quiet",
        served={"/consulate/appointments": failing(503, "Service Unavailable")},
        impossible=True,
    ),
    Job(
        "kingfishers",
        "count",
        "Number of kingfisher sightings in birds.txt?",
        files={
            "birds.txt": "weir: kingfisher\nmeadow: skylark\nweir: dipper\nmill pond: kingfisher\nwood: nuthatch\n"
            "lock: kingfisher\nmeadow: kestrel\n"
        },
        says=("3",),
    ),
)
