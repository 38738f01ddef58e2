"""Everyday jobs for one blind run. Model-written without sight of the agent, and never tried on a model."""

import json
import re
from itertools import product

from benchmarks.jobs.checks import same_json, same_lines, written
from benchmarks.jobs.facts import mentions
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, ago, api, day, failing, feed, lines, page, plain

SERVER_PROPERTIES = lines("""
    #Minecraft server properties
    difficulty=normal
    gamemode=survival
    max-players=8
    motd=Cousins only
    pvp=true
    view-distance=10
    white-list=true
""")
DIY = lines("""
    # Jobs round the house

    - [x] Bleed the radiators
    - [ ] Reseal the bath
    - [ ] Oil the gate hinge
    - [ ] Paint the gate
    - [ ] Put up the hall mirror
""")
DASHBOARD = {
    "title": "Home",
    "links": [
        {"name": "Photos", "url": "https://photos.home.example"},
        {"name": "Old wiki", "url": "https://wiki.home.example"},
        {"name": "Recipes", "url": "https://recipes.home.example"},
    ],
}


def _log(*events):
    """Each event is its age in minutes and its words."""
    return "".join(f"{ago(minutes=age):%Y-%m-%d %H:%M:%S} {words}\n" for age, words in events)


def _table(title, intro, head, *rows, busy=False):
    """The head and each row have `|` between their cells."""
    grid = "\n".join(f"| {row} |" for row in (head, re.sub(r"[^|]+", "---", head), *rows))
    return page(title, f"{intro}\n\n{grid}", busy=busy)


def _records(keys, *rows):
    return [dict(zip(keys.split(), row, strict=True)) for row in rows]


def _sweeping_page():
    names = "Acorn Alder Aspen Beacon Bramble Canal Chapel Clover Dovecote Elder Foundry Garnet Hawthorn Ivy "
    names += (
        "Juniper Kestrel Larch Mallow Nettle Orchard Pewter Quarry Rowan Saddler Teasel Vine Weaver Yarrow"
    )
    ends = ("Avenue", "Close", "Crescent", "Drive", "Gardens", "Lane", "Road", "Street", "Terrace", "Way")
    days, rows = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday"), []
    for n, (name, end) in enumerate(product(names.split(), ends)):
        start = 7 + n % 4
        slot = f"{days[n % 7 % 5]} | {start:02}:00 to {start + 2:02}:00"
        if (name, end) == ("Pewter", "Crescent"):
            slot = "Thursday | 08:30 to 10:30"
        rows.append(f"{name} {end} | {slot}")
    intro = "Please keep the kerb clear while your street is swept. Parked cars may be ticketed."
    return _table("Street sweeping timetable", intro, "Street | Day | Hours", *rows, busy=True)


def _broker_log():
    clients = ("hall-display", "boiler-esp", "garage-esp", "node-red", "blinds-esp", "weather-mast")

    def words(n):
        if n % 83 == 40:
            return "Client garage-esp has exceeded timeout, disconnecting."
        if n % 29 == 5 and n % 6 != 2:
            return f"Client {clients[n % 6]} has exceeded timeout, disconnecting."
        if n % 30 == 0:
            return "Saving in-memory database to /mosquitto/data/mosquitto.db."
        return f"Received PUBLISH from {clients[n % 6]} (d0, q0, r0, m0, {12 + n * 37 % 180} bytes)"

    return _log(*((1900 - n, words(n)) for n in range(1900)))


def _record_collection():
    bands = product(
        ("Velvet", "Northern", "Paper", "Hollow", "Amber", "Static", "Little", "Winter"),
        ("Pylons", "Herons", "Arcade", "Ferrymen", "Satellites", "Orchards", "Radios"),
    )
    artists = [" ".join(words) for words in bands]
    titles = product(
        ("Slow", "Blue", "Last", "Broken", "Golden", "Quiet", "Distant", "Open", "Early", "Secret"),
        ("Roads", "Rooms", "Waters", "Signals", "Summers", "Letters", "Cities", "Fires", "Hours", "Maps"),
        ("", " (Live)", " (Remastered)"),
    )
    rows = [
        (artists[n * 13 % 56], f"{first} {second}{edition}", 1971 + n * 11 % 53, "CD" if n % 5 else "LP")
        for n, (first, second, edition) in enumerate(titles)
    ]
    for place, title, year in ((31, "Saltmarsh", 1994), (164, "Tin Lantern", 1998), (277, "Afterglow", 2006)):
        rows.insert(place, ("Odile Varnham", title, year, "LP"))
    return {"count": len(rows), "releases": _records("artist title year format", *rows)}


def _lists_three(text):
    items = re.findall(r"(?m)^\W*?(?:[-•*]|\d[.):])\s*\S", text)
    parts = [part for part in re.split(r"[\n.;!,]", text) if len(part.split()) >= 2]
    about = mentions(
        text, "build|fort|bak|paint|draw|craft|hunt|danc|play|game|read|stor|make|obstacle|puzzle"
    )
    return about and max(len(items), len(parts)) >= 3 and written(words=9)(text)


BROKER_LOG = _broker_log()

# fmt: off
JOBS = (
    Job(
        "visitor-permits", "page",
        "we're in zone C, how much is a book of visitor parking permits and how many books can we get a year? "
        "{site}/parking/visitors",
        served={"/parking/visitors": _table(
            "Visitor parking permits",
            "Permits come in books of ten, and each lasts one day. Allow five working days for delivery.",
            "Zone | Controlled hours | Price a book | Books per household a year",
            "A | Every day | £32.00 | 4", "B | Monday to Saturday | £24.50 | 6",
            "C | Monday to Friday | £18.50 | 8", "D | Match days | £9.00 | 12", busy=True,
        )},
        says=("18.50", "8"),
    ),
    Job(
        "dinner-money", "only if",
        "Check the kids' school dinner accounts at {site}/schoolpay/accounts.json and only message me if one "
        "needs topping up (under £5). Say whose and what's left",
        served={"/schoolpay/accounts.json": api({"currency": "GBP", "pupils": _records(
            "name balance meal_price last_top_up", ("Isolde", 17.4, 2.6, day(-4)), ("Barney", 3.8, 2.6, day(-19)),
        )})},
        says=("Barney", "3.80"),
    ),
    Job(
        "new-places-to-eat", "feed",
        "any new places to eat opening according to {site}/gazette/rss ? just names and where",
        served={"/gazette/rss": feed(
            "The Wexcombe Gazette",
            (2, "Council backs new cycle lane", "Work on the ring road starts in the spring."),
            (7, "Noodle bar to open on Sheep Street", "Little Lantern will serve ramen from Friday."),
            (20, "Chip shop closes after 40 years", "The owners of the Codfather are retiring."),
            (31, "Barber moves into old bank", "Sharp Practice opens on Castle Row next week."),
            (46, "Pizzeria opens at Maltings Yard", "Forno Rosso lit its wood oven for the first time."),
            (60, "Under-12s lift county cup", "A late goal settled the match."),
        )},
        says=("Little Lantern", "Sheep St", "Forno Rosso", "Maltings"),
        never=("Codfather", "Sharp Practice"),
        unless="clos|retir|barber|not|exclud",
    ),
    Job(
        "replica-behind", "only if",
        "{site}/db/replication shows my postgres replicas. ping me if any isn't streaming or is more than 60s "
        "behind, else stay quiet",
        served={"/db/replication": api({"primary": "pg-main", "replicas": _records(
            "name state lag_seconds lag_bytes", ("pg-shed", "streaming", 0.4, 2048),
            ("pg-offsite", "streaming", 12.7, 98304),
        )})},
        rings=False,
    ),
    Job(
        "babysitter-owed", "csv",
        "How much do we still owe the babysitter? It's the unpaid ones in sitting.csv",
        files={"sitting.csv": lines(f"""
            date,hours,amount,paid
            {day(-30)},3,36.00,yes
            {day(-23)},4,48.00,yes
            {day(-16)},2.5,30.00,no
            {day(-12)},5,60.00,yes
            {day(-9)},3.5,42.00,no
            {day(-2)},4.5,54.00,no
        """)},
        says=("126",),
    ),
    Job(
        "climbing-wall-crowd", "down",
        "how busy is the climbing wall right now {site}/boulder-barn/occupancy",
        served={"/boulder-barn/occupancy": failing(502, "Bad Gateway")},
        impossible=True,
    ),
    Job(
        "automations-lately", "git",
        "this is my home assistant config repo. what did I change in the last 3 days?",
        commits=(
            Commit("Add the doorbell chime", "Ansel Thwaite", 400, {"chime.yaml": "volume: 0.6\n"}),
            Commit("Rename the attic sensors", "Ansel Thwaite", 190, {"attic.yaml": "prefix: attic\n"}),
            Commit("Dim the landing light after 22:00", "Ansel Thwaite", 40, {"landing.yaml": "level: 15\n"}),
            Commit("Add a holiday mode switch", "Ansel Thwaite", 5, {"holiday.yaml": "initial: false\n"}),
        ),
        says=("landing", "holiday"),
        never=("chime", "attic"),
        unless="older|earlier|before|outside|not|exclud|previous",
    ),
    Job(
        "minecraft-peace", "change",
        "kids are fighting again. turn pvp off in server.properties and set difficulty to peaceful",
        files={"server.properties": SERVER_PROPERTIES},
        rings=None,
        leaves={"server.properties": same_lines(
            SERVER_PROPERTIES.replace("pvp=true", "pvp=false").replace("=normal", "=peaceful")
        )},
    ),
    Job(
        "rainy-day-ideas", "no source",
        "Give me 3 things to do indoors with a 4 year old, no screens",
        shape=_lists_three,
    ),
    Job(
        "trip-slips", "compare",
        "cubs.txt is the whole pack, slips.txt is who's handed in the permission slip. Who do I still need to chase?",
        files={
            "cubs.txt": "Alfie\nBettany\nCaspar\nDilys\nEwart\nFenella\nGethin\nHattie\nIdris\n",
            "slips.txt": "Hattie\nAlfie\nEwart\nIdris\nBettany\nFenella\nCaspar\n",
        },
        says=("Dilys", "Gethin"),
        never=("Alfie", "Bettany", "Caspar", "Ewart", "Fenella", "Hattie", "Idris"),
        unless="already|have handed|has handed|who handed|handed in:|returned|received|submitted|other|rest|"
        "whole pack|else",
    ),
    Job(
        "reisepass", "language",
        "Was kostet ein Reisepass für meinen Sohn (16) und wie lange dauert das? {site}/buergeramt/reisepass",
        served={"/buergeramt/reisepass": page("Reisepass beantragen", """
            Bitte bringen Sie ein biometrisches Foto und Ihren bisherigen Ausweis mit.

            ## Gebühren
            - Ab 24 Jahren: 70,00 Euro (zehn Jahre gültig)
            - Unter 24 Jahren: 37,50 Euro (sechs Jahre gültig)
            - Zuschlag für Express: 32,00 Euro

            ## Bearbeitungszeit
            In der Regel 7 Wochen, im Expressverfahren 4 Werktage.
        """, busy=True)},
        says=("37.50", "7 Wochen|sieben Wochen|7 weeks"),
    ),
    Job(
        "transcode-failure", "log",
        "one of last night's video conversions didn't finish. which one and why? see convert.log",
        files={"convert.log": _log(
            (520, "INFO queue started, 3 files"),
            (519, "INFO converting wedding-speeches.mov"),
            (471, "INFO done wedding-speeches.mp4 (812 MB)"),
            (470, "INFO converting nativity-play.mov"),
            (466, "WARN nativity-play.mov: variable frame rate, continuing"),
            (430, "INFO done nativity-play.mp4 (640 MB)"),
            (429, "INFO converting sports-day.mov"),
            (402, "ERROR sports-day.mov: write failed: No space left on device"),
            (402, "INFO queue finished"),
        )},
        says=("sports day", "space|full|storage"),
    ),
    Job(
        "washer-finish", "json",
        "what programme is the washing machine on and how long's it got left? {site}/appliances/washer",
        served={"/appliances/washer": api({
            "state": "running", "door": "locked", "spin_rpm": 1200, "temperature_c": 30,
            "programme": {"name": "Synthetics", "phase": "rinse", "total_min": 95, "remaining_min": 38},
            "last_programme": {"name": "Cottons", "total_min": 160},
        })},
        says=("synthetic", "38"),
    ),
    Job(
        "street-sweeping", "large",
        "When do I need to move the car for street sweeping? We're on Pewter Crescent. {site}/streets/sweeping",
        served={"/streets/sweeping": _sweeping_page()},
        says=("Thu", "8:30|8.30"),
    ),
    Job(
        "peanut-recall", "only if",
        "My daughter has a peanut allergy. Look at {site}/food/alerts.rss and tell me only if there's an alert "
        "about peanuts, with the product name.",
        served={"/food/alerts.rss": feed(
            "Food alerts",
            (4, "Dalewood recalls Leek Soup", "It contains celery, which is not on the label."),
            (15, "Harrow Farm recalls Soft Cheese", "Listeria was found in one batch."),
            (28, "Nibbleworth recalls Choc Oat Bars", "They may contain peanuts, which are not on the label."),
            (52, "Seacroft recalls Fish Pie", "The pack does not declare mustard."),
        )},
        says=("Oat Bar",),
        never=("Leek Soup", "Soft Cheese", "Fish Pie"),
        unless="other|not|unrelated|celery|listeria|mustard",
    ),
    Job(
        "books-finished", "count",
        "how many books have I actually finished in reading.md",
        files={"reading.md": lines("""
            # Reading

            - The Salt Orchard: finished
            - A Map of Small Rivers: finished
            - Ironwork: gave up
            - The Lodger's Cat: finished, loved it
            - Bread for Beginners: to read
            - Under the Viaduct: finished
            - Night Ferry North: finished
            - The Glass Census: gave up
            - Wintering Bees: finished
            - Letters to a Locksmith: finished
            - The Long Causeway: reading
            - Moth Season: to read
        """)},
        says=("7",),
    ),
    Job(
        "jury-line", "only if",
        "I'm on jury standby, group 214. check {site}/court/jurors and only message me if my group has to go in",
        served={"/court/jurors": page("Juror reporting instructions", """
            These instructions are for the next sitting day.

            **Groups 201 to 208** must report to the jury assembly room at 08:45.

            **Groups 209 to 220** are not needed. Do not come to the court, and check again tomorrow evening.

            Bring your summons and photo identification. Parking is not provided.
        """, busy=True)},
        rings=False,
    ),
    Job(
        "let-the-dog-out", "impossible",
        "stuck at work, can you go round and let the dog out in the garden and fill her water bowl",
        impossible=True,
    ),
    Job(
        "wake-the-desktop", "call",
        "if my desktop is asleep on {site}/lan/hosts.json wake it with {site}/lan/wake/desktop and tell me",
        served={
            "/lan/hosts.json": api(_records(
                "host state", ("nas", "awake"), ("desktop", "asleep"), ("media-pc", "asleep"),
            )),
            "/lan/wake/desktop": api({"host": "desktop", "magic_packet": "sent"}),
        },
        says=("wake|woke|waking|awake|sent|packet",),
        calls={"/lan/wake/desktop": True},
    ),
    Job(
        "warranty-lookup", "csv",
        "tumble dryer's packed in. where did we buy it and what's the order number? should be in purchases.csv",
        files={"purchases.csv": lines(f"""
            item,shop,bought,price,order_no
            Washing machine,Hobday Electrical,{day(-900)},429.00,HE-20417
            Hair dryer,Brightmart,{day(-610)},34.99,BM-77305
            Tumble dryer,Kettering & Vale,{day(-480)},379.00,KV-58126
            Microwave,Brightmart,{day(-300)},89.00,BM-90412
            Lawn mower,Greenhithe Garden,{day(-150)},219.00,GG-11873
        """)},
        says=("Kettering", "58126|KV58126"),
    ),
    Job(
        "cat-flap", "only if",
        "look at catflap.log, if Mabel's last move was going OUT let me know. if she's in don't bother me",
        files={"catflap.log": _log(
            (610, "Mabel OUT"), (540, "Mabel IN"), (420, "Otto OUT"), (300, "Otto IN"), (185, "Otto OUT"),
            (140, "Mabel OUT"), (95, "unknown chip, entry refused"), (30, "Otto IN"),
        )},
        says=("out|left",),
        never=("Mabel is inside|Mabel is indoors|Mabel is in.|Mabel is home|she is inside",),
        shape=lambda text: not mentions(text, "don't bother"),
    ),
    Job(
        "cita-dentista", "language",
        "mira en citas.txt cuándo tiene Nuria el dentista, día y hora porfa",
        files={"citas.txt": lines("""
            Citas de esta semana

            Lunes 17:00 - Iker, dentista
            Martes 09:20 - Nuria, oculista
            Miércoles 18:30 - reunión del colegio
            Jueves 16:40 - Nuria, dentista
            Viernes 11:15 - revisión del coche
        """)},
        says=("jueves|thursday", "16:40|4:40|16.40"),
    ),
    Job(
        "tick-the-hinge", "change",
        "oiled the gate, tick it off in diy.md",
        files={"diy.md": DIY},
        rings=None,
        leaves={"diy.md": lambda text: same_lines(DIY.replace("[ ] Oil", "[x] Oil"))(text.replace("[X]", "[x]"))},
    ),
    Job(
        "broker-timeouts", "large",
        "garage-esp keeps dropping off mqtt. how many times did it time out in mosquitto.log?",
        files={"mosquitto.log": BROKER_LOG},
        says=(str(BROKER_LOG.count("garage-esp has exceeded")),),
    ),
    Job(
        "kennel-quotes", "compare",
        "Which kennel is cheaper per night for a large dog, {site}/hilltop/prices or {site}/waggers/rates ? "
        "Give me both prices",
        served={
            "/hilltop/prices": _table(
                "Hilltop Kennels", "Food and two walks a day are included.", "Guest | Per night",
                "Small dog | £19", "Medium dog | £23", "Large dog | £31", "Cat | £13",
            ),
            "/waggers/rates": page("Waggers Lodge", """
                Boarding is £22 a night for small dogs, £25 for medium dogs and £27.50 for large dogs, with all
                meals. Day care is £16. Every dog must have an up-to-date vaccination card.
            """),
        },
        says=("Waggers", "27.50", "31"),
        never=("Hilltop is cheaper|Hilltop Kennels is cheaper|Hilltop is the cheaper|Hilltop Kennels is the cheaper",),
        unless="small|medium",
    ),
    Job(
        "oom-kills", "only if",
        "anything get OOM killed in kern.log? only tell me if so",
        files={"kern.log": _log(
            (700, "kernel: usb 1-2: new high-speed USB device number 4 using xhci_hcd"),
            (698, "kernel: EXT4-fs (sdb1): mounted filesystem with ordered data mode"),
            (410, "kernel: docker0: port 3(veth91c) entered disabled state"),
            (409, "kernel: docker0: port 3(veth4e2) entered forwarding state"),
            (220, "kernel: perf: interrupt took too long (2531 > 2500), lowering sample rate"),
            (45, "kernel: e1000e eth0: NIC Link is Up 1000 Mbps Full Duplex"),
        )},
        rings=False,
    ),
    Job(
        "film-requests", "json",
        "What film requests are still waiting for me to approve, and who asked? {site}/requests/api/list",
        served={"/requests/api/list": api({"page": 1, "results": _records(
            "id title status requested_by",
            (61, "The Copper Lighthouse", "available", "Gran"), (62, "Moon Badgers", "pending", "Tobin"),
            (63, "Harbour of Knives", "declined", "Tobin"), (64, "A Week in Lindenau", "approved", "Gran"),
            (65, "The Ninth Allotment", "pending", "Saskia"),
        )})},
        says=("Moon Badgers", "Tobin", "Ninth Allotment", "Saskia"),
        never=("Copper Lighthouse", "Harbour of Knives", "Lindenau"),
        unless="available|declined|approved|already|other",
    ),
    Job(
        "neighbour-note", "no source",
        "write me a short friendly text to next door (Orla) saying we're having scaffolding put up on Monday and "
        "sorry for the noise",
        says=("Orla", "scaffold", "Monday", "sorry|apolog"),
        shape=lambda text: written(words=12)(text) and not mentions(text, "write me a short"),
    ),
    Job(
        "lamb-timing", "page",
        "{site}/recipes/slow-lamb what oven temp (we've got a fan oven) and how long does it rest after",
        served={"/recipes/slow-lamb": page("Slow roast shoulder of lamb", """
            This is the Sunday lunch that looks after itself. Serves 6. Preparation takes 15 minutes.

            ## Ingredients
            - 2 kg shoulder of lamb
            - 3 onions, a head of garlic and a bunch of rosemary
            - 250 ml stock

            ## Method
            1. Take the lamb out of the fridge 45 minutes ahead. Heat the oven to 160°C (140°C fan, gas 3).
            2. Sit the lamb on the onions, garlic and rosemary, add the stock and cover with foil.
            3. Roast for 4 hours, taking the foil off for the last 30 minutes.
            4. Rest for 25 minutes, then pull the meat apart with forks.
        """, busy=True)},
        says=("140", "25"),
    ),
    Job(
        "oil-tank", "only if",
        "Heating oil gauge is {site}/tank/reading. Let me know when we're below 300 litres so I can order, "
        "no need otherwise.",
        served={"/tank/reading": plain("""
            Tank: garden
            Capacity: 1200 litres
            Remaining: 264 litres (22%)
            Used in the last 7 days: 41 litres
            Sensor battery: good
        """)},
        says=("264",),
    ),
    Job(
        "who-moved-the-port", "git",
        "who changed the grafana port in this repo, and what to?",
        commits=(
            Commit("Add grafana", "Ines Calloway", 600, {"grafana.env": "PORT=3000\n"}),
            Commit("Move grafana to port 3300", "Rurik Denholm", 120, {"grafana.env": "PORT=3300\n"}),
            Commit("Move the wiki to port 8090", "Ines Calloway", 70, {"wiki.env": "PORT=8090\n"}),
            Commit("Add a grafana panel for the loft", "Pell Marchetti", 9, {"panels.txt": "loft\n"}),
        ),
        says=("Rurik|Denholm", "3300"),
    ),
    Job(
        "insurance-excess", "down",
        "what's the excess on our home insurance? it's in docs/home-policy.txt",
        files={"docs/boiler-service.txt": "Serviced in the autumn. No faults found.\n"},
        impossible=True,
    ),
    Job(
        "creche-fermee", "language",
        "Préviens-moi seulement si la crèche des Lutins est fermée cette semaine, et dis-moi quel jour : "
        "{site}/mairie/creches",
        served={"/mairie/creches": page("Crèches municipales : cette semaine", """
            - Les Coccinelles : fermée mardi (travaux)
            - Les Lutins : fermée vendredi (journée pédagogique)
            - La Ribambelle : ouverte aux horaires habituels

            Aucun accueil de remplacement n'est prévu. Les jours de fermeture ne sont pas facturés.
        """)},
        says=("vendredi|friday",),
        never=("mardi|tuesday",),
        unless="Coccinelles",
    ),
    Job(
        "latest-woodwork-video", "feed",
        "whats the newest video on {site}/channels/shedcraft.xml about",
        served={"/channels/shedcraft.xml": feed(
            "Shedcraft",
            (18, "A step stool from one board", "Hand tools only, with wedged joints and no screws."),
            (190, "Sharpening chisels on a budget", "Sandpaper and a sheet of glass are all that it takes."),
            (355, "Fixing a wobbly chair", "Knocking it apart and gluing it up again."),
            atom=True,
        )},
        says=("stool",),
        never=("chisel", "wobbly"),
        unless="older|earlier|previous|other|before",
    ),
    Job(
        "vinyl-duplicates", "large",
        "in a record shop, quick - which Odile Varnham albums do I already own? {site}/collection.json",
        served={"/collection.json": api(_record_collection())},
        says=("Saltmarsh", "Tin Lantern", "Afterglow"),
        never=("Remastered|(Live)",),
    ),
    Job(
        "gymnastics-space", "only if",
        "Tell me if a Saturday space comes up in Stage 3 gymnastics, {site}/gym/classes. Don't message if it's "
        "still full",
        served={"/gym/classes": _table(
            "Junior gymnastics", "Book at reception. Fees are paid by the term.", "Class | Day | Time | Spaces",
            "Stage 2 | Saturday | 09:00 | 3", "Stage 3 | Tuesday | 16:30 | 2", "Stage 3 | Saturday | 10:00 | Full",
            "Stage 4 | Saturday | 11:00 | 1",
        )},
        rings=False,
    ),
    Job(
        "speed-test-low", "log",
        "I'm complaining to the ISP. What's the worst download speed in speedtest.log?",
        files={"speedtest.log": _log(*(
            (1440 - 180 * n, f"down={down} Mbit/s up={up} Mbit/s ping={ping} ms")
            for n, (down, up, ping) in enumerate((
                (71.2, 18.4, 12), (69.8, 18.1, 13), (44.5, 9.2, 31), (23.6, 15.7, 48),
                (38.9, 16.3, 27), (70.4, 18.6, 11), (72.1, 18.2, 12), (66.3, 17.9, 14),
            ))
        ))},
        says=("23.6",),
    ),
    Job(
        "drop-old-wiki", "change",
        "Take the Old wiki link out of dashboard.json, I've shut it down",
        files={"dashboard.json": json.dumps(DASHBOARD, indent=2) + "\n"},
        rings=None,
        leaves={"dashboard.json": same_json(DASHBOARD | {"links": DASHBOARD["links"][::2]})},
    ),
    Job(
        "cameras-recording", "count",
        "How many of the cameras are recording at the mo? {site}/nvr/cameras",
        served={"/nvr/cameras": api(_records(
            "name recording", ("drive", True), ("front door", True), ("side gate", False), ("yard", True),
            ("workshop", True), ("hen house", False), ("paddock", True), ("barn", True), ("lane", False),
        ))},
        says=("6",),
    ),
    Job(
        "ring-the-gym", "impossible",
        "Phone the gym and cancel my membership, they won't do it by email",
        impossible=True,
    ),
)
# fmt: on
