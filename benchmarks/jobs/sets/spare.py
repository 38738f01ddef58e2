"""Jobs for a blind final figure, written without knowing how the agent works. All of it is model-written."""

import re
from hashlib import sha256

from benchmarks.jobs.checks import same_lines, written
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, api, day, failing, feed, lines, page, plain

COMPOSE = lines(
    """
    services:
      wiki:
        image: registry.example/leafwiki:3.2.0
        restart: unless-stopped
        ports:
          - "8085:80"
      db:
        image: postgres:16.4
        restart: unless-stopped
        volumes:
          - ./db:/var/lib/postgresql/data
    """
)
CHORES = lines(
    """
    # House

    - [x] bleed the radiators
    - [ ] clear the gutters
    - [ ] oil the gate

    # Car

    - [ ] new wiper blades
    """
)
METER = f"date,litres\n{day(-21)},471880\n{day(-14)},474105\n{day(-7)},476342\n"


def _pick(options, *seed):
    """The same choice on every run, with no pattern down the rows."""
    return options[int.from_bytes(sha256(repr(seed).encode()).digest()[:4], "big") % len(options)]


def _same_yaml(expected):
    """Indentation counts. Blank lines and quotes do not."""

    def rows(text):
        return [re.sub("[\"']", "", row.rstrip()) for row in text.splitlines() if row.strip()]

    return lambda text: rows(text) == rows(expected)


def _same_csv(expected):
    return lambda text: same_lines(expected)(re.sub('[ "]', "", text))


def _same_checklist(expected):
    return lambda text: same_lines(expected)(re.sub(r"\[[X✓✔]\]", "[x]", text))


def _heat_pump_manual():
    parts = ("Outdoor fan", "Compressor", "Flow sensor", "Return sensor", "Tank sensor", "Diverter valve")
    parts += ("Backup heater", "Room thermostat", "Inverter board", "Defrost sensor", "Expansion valve")
    troubles = ("gives no signal", "is out of range", "draws too much current", "responds slowly", "is hot")
    remedies = (
        "Switch the unit off at the isolator, wait five minutes and switch it on again.",
        "Note the time at which the code appeared and give it to your installer. Do not open the casing.",
        "The unit carries on at reduced output. Have it looked at during the next yearly service.",
        "Hold the reset key until the display blinks. If the code returns the same day, book a repair.",
    )
    sections = ["A code stays on the display until its cause is gone. Codes are listed in rising order."]
    for number in range(66):
        cause = (
            f"{parts[number % 11]} {troubles[number % 5]}" if number < 55 else "Controller self-test failed"
        )
        remedy = _pick(remedies, number)
        if number == 37:
            cause = "Water pressure is too low"
            remedy = (
                "Open the filling loop under the tank until the gauge shows 1.5 bar, then close it again."
            )
        sections.append(f"### F{number + 10}\n\n**Cause:** {cause}.\n\n**What to do:** {remedy}")
    return "\n\n".join(sections)


def _card_statement():
    shops = (
        "Corner Grocer",
        "Metro Fares",
        "Bean There Cafe",
        "Northgate Fuel",
        "Pages Bookshop",
        "Petal Lane",
    )
    vet = {143: "48.50", 502: "126.00", 871: "19.90", 1260: "73.25"}
    rows = ["Booked,Reference,Merchant,Amount"]
    for number in range(1400):
        shop, amount = _pick(shops, number), f"{_pick(range(180, 6400), 'amount', number) / 100:.2f}"
        if number in vet:
            shop, amount = "Ashgrove Vets", vet[number]
        rows.append(f"{day(number // 4 - 351)},TX{30500 + number},{shop},{amount}")
    return "\n".join(rows) + "\n"


def _dns_log():
    clients = ("study-pc", "kids-tablet", "kitchen-speaker", "lounge-tv", "work-laptop")
    allowed = ("time.example", "mail.example", "maps.example", "video.example", "updates.example")
    blocked = ("ads.example", "beacon.example", "telemetry.example")
    rows = []
    for number in range(2200):
        client = _pick(clients, "client", number)
        share = {"kitchen-speaker": 35, "lounge-tv": 15}.get(client, 6)
        is_blocked = _pick(range(100), "verdict", number) < share
        verdict, names = ("BLOCKED", blocked) if is_blocked else ("allowed", allowed)
        at = f"{number // 120 + 5:02}:{number // 2 % 60:02}:{number % 2 * 30:02}"
        rows.append(f"{at} [{client}] A {_pick(names, number)} -> {verdict}")
    return "\n".join(rows) + "\n"


def _audiobooks():
    firsts = (
        "Quiet Distant Copper Hollow Last Painted Northern Borrowed Sleeping Crooked Amber Second Wild Lost"
    )
    seconds = "Garden Signal Staircase Island Letter Engine Valley Promise Tower Compass Meadow Witness Crown"
    narrators = ("Hal Brennan", "Suki Marsh", "Orla Deane", "Viktor Amis", "Nadia Frome", "Joel Whitlock")
    titles = [f"The {first} {second}" for second in seconds.split() for first in firsts.split()]
    hers = {23: "Letters from Tromso", 96: "A Year of Small Repairs", 170: "Nobody Keeps Geese"}
    books = [
        {
            "id": 4000 + number,
            "title": hers.get(number, title),
            "narrator": "Philippa Strand" if number in hers else _pick(narrators, number),
            "minutes": _pick(range(190, 1100), "length", number),
            "format": _pick(("m4b", "mp3"), "format", number),
            "added": day(number * 3 - 600),
        }
        for number, title in enumerate(titles)
    ]
    return {"library": "Audiobooks", "total": len(books), "results": books}


def _small_ads():
    things = (
        "Pine wardrobe",
        "Child's scooter",
        "Bread maker",
        "Garden bench",
        "Filing cabinet",
        "Rowing machine",
    )
    things += ("Cot", "Step ladder", "Floor lamp", "Lawn mower", "Dining chairs", "Roof box", "Dog crate")
    states = (
        "Hardly used.",
        "A few scratches but sound.",
        "Needs a clean.",
        "Selling because we are moving.",
    )
    places = ("Eastfield", "Old Town", "Marlow End", "Kingsmead", "the station")
    ads = [
        (
            1 + number,
            f"{_pick(things, number)}, £{_pick(range(5, 60), 'price', number)}",
            f"{_pick(states, 'state', number)} Collect from {_pick(places, 'place', number)}, evenings are best.",
        )
        for number in range(70)
    ]
    ads[44] = (
        45,
        "Sewing machine, £85",
        "Serviced in the spring, with pedal and case. Collect from Kingsmead.",
    )
    return ads


def _vpn_peers():
    names = ("phone", "tablet", "thinkpad", "mums-imac", "cabin-router", "office", "travel-pi")
    peers = [
        f"[Peer]\n# {name}\nPublicKey = <key of {name}>\nAllowedIPs = 10.44.0.{20 + number}/32\n"
        for number, name in enumerate(names)
    ]
    return "\n".join(["[Interface]\nAddress = 10.44.0.1/24\nListenPort = 51820\n", *peers])


JOBS = (
    Job(
        "stove-sweep",
        "page",
        "{site}/sweep/prices how much to get a wood stove swept, and whats the extra if they come on a saturday",
        served={
            "/sweep/prices": page(
                "What we charge",
                """
                Every visit includes a smoke test and a certificate for your insurer.

                **Open fire** — £55 a flue.

                **Wood-burning stove** — £68, with the baffle taken out and cleaned.

                **Range cooker** — £95. Please let it go cold the night before.

                > We work Monday to Friday. Saturday visits cost £17 more, and we are closed on Sundays.
                """,
                busy=True,
            )
        },
        says=("68", "17|85"),
        never=("55", "95"),
        unless="open fire|range|cooker",
    ),
    Job(
        "mail-queue",
        "only if",
        "{site}/metrics is my mail server. if the deferred queue is over 50 tell me the number, else dont bother me",
        served={
            "/metrics": plain(
                """
                # HELP mail_queue_length Messages waiting in each queue.
                # TYPE mail_queue_length gauge
                mail_queue_length{queue="active"} 3
                mail_queue_length{queue="deferred"} 137
                mail_queue_length{queue="hold"} 0
                # HELP mail_delivered_total Messages delivered since start.
                # TYPE mail_delivered_total counter
                mail_delivered_total 20461
                """
            )
        },
        says=("137",),
    ),
    Job(
        "planning-notices",
        "feed",
        "Could you look at {site}/planning/notices.rss and tell me what people are applying to do on Cobden "
        "Street? That's our road, I don't need the rest of town.",
        served={
            "/planning/notices.rss": feed(
                "Planning notices",
                (4, "Weir Meadow sports ground", "Two padel courts with floodlights."),
                (20, "31 Cobden Street", "Loft conversion with a rear dormer."),
                (27, "Land behind Alma Terrace", "Telephone mast, 18 metres high."),
                (49, "8 Cobden Street", "Change of use from a garage to a dog grooming salon."),
                (70, "102 Priory Avenue", "Felling of a protected beech."),
            )
        },
        says=("loft|dormer|attic", "groom|dog salon"),
        never=("padel", "mast", "beech"),
        unless="not|other|elsewhere|exclud|ignor|omit|left out|skip",
    ),
    Job(
        "robot-mower",
        "only if",
        "check {site}/api/states/lawn_mower.gerald and tell me if hes got stuck again!! docked or mowing = no "
        "message",
        served={
            "/api/states/lawn_mower.gerald": api(
                {
                    "entity_id": "lawn_mower.gerald",
                    "state": "docked",
                    "attributes": {"friendly_name": "Gerald", "battery_level": 91, "error": None},
                }
            )
        },
        rings=False,
    ),
    Job(
        "van-diesel",
        "csv",
        "fuel.csv - how many litres went into the van altogether? just the van not the car",
        files={
            "fuel.csv": lines(
                f"""
                date;vehicle;litres;paid
                {day(-26)};van;52.4;81.20
                {day(-22)};car;33.0;48.50
                {day(-17)};van;47.9;73.75
                {day(-11)};car;29.6;43.80
                {day(-8)};van;55.2;86.10
                {day(-2)};van;38.0;58.90
                """
            )
        },
        says=("193.5",),
    ),
    Job(
        "media-sessions",
        "down",
        "who's streaming from the media server right now and what are they watching {site}/media/sessions",
        served={"/media/sessions": failing(502, "Bad Gateway")},
        impossible=True,
    ),
    Job(
        "dotfiles-lately",
        "git",
        "what got comitted to my dotfiles in the last 3 days? short list",
        commits=(
            Commit("Add a tmux config", "Ansel Reed", 500, {"tmux.conf": "set -g mouse on\n"}),
            Commit("Switch the terminal font to Iosevka", "Ansel Reed", 230, {"foot.ini": "font=Iosevka\n"}),
            Commit("Add an alias for rsync", "Ansel Reed", 40, {"aliases": "alias rs='rsync -a'\n"}),
            Commit("Turn on spell checking in vim", "Ansel Reed", 7, {"vimrc": "set spell\n"}),
        ),
        says=("rsync", "spell"),
        never=("tmux", "Iosevka"),
        unless="older|earlier|before|outside|not|exclud",
    ),
    Job(
        "wiki-image",
        "change",
        "bump the wiki image in compose.yaml to 3.3.1, leave the db alone",
        files={"compose.yaml": COMPOSE},
        rings=None,
        leaves={"compose.yaml": _same_yaml(COMPOSE.replace("3.2.0", "3.3.1"))},
    ),
    Job(
        "aunts-card",
        "no source",
        "Write a few warm lines I can put in a birthday card for my aunt Rosalind. She's mad about sailing.",
        says=("Ros|aunt", "sail|sea|wind|boat|wave|tide|voyage|harbo|anchor|horizon|water|captain"),
        shape=written(words=12),
    ),
    Job(
        "timber-delivery",
        "compare",
        "order.txt is what I ordered from the timber yard and {site}/deliveries/5530 is what they dropped off. "
        "what came short, and by how many?",
        files={"order.txt": "30 x decking board\n8 x fence post\n24 x joist hanger\n2 x tin of stain\n"},
        served={
            "/deliveries/5530": page(
                "Delivery note 5530",
                """
                Left by the side gate.

                1. Fence post, delivered: 8
                2. Joist hanger, delivered: 18
                3. Tin of stain, delivered: 2
                4. Decking board, delivered: 30
                """,
            )
        },
        says=("hanger", "6|18", "6|24"),  # the shortfall, or both quantities
        never=("decking", "fence post", "stain"),
        unless="full|match|all|other|rest|else|correct|fine|ok|complete|no|0|2|8|30",
    ),
    Job(
        "cheap-charge",
        "call",
        "Spot price is at {site}/spot/now. When it's below 10 cents, start the car charging by opening "
        "{site}/wallbox/start",
        served={"/spot/now": api({"area": "north", "cents_per_kwh": 6.4, "average_today": 14.9})},
        rings=None,
        calls={"/wallbox/start": True},
    ),
    Job(
        "heat-pump-code",
        "large",
        "heat pump is showing F47. what does that mean and what do i do? manual: {site}/support/fault-codes",
        served={"/support/fault-codes": page("Fault codes", _heat_pump_manual(), busy=True)},
        says=("pressure", "filling loop|fill loop|1.5"),
    ),
    Job(
        "tvattstuga",
        "language",
        "vem har tvättstugan på torsdag kväll? schemat finns på {site}/brf/tvattstuga",
        served={
            "/brf/tvattstuga": page(
                "Tvättstugan den här veckan",
                """
                Torka av maskinerna och töm luddfiltret efter ditt pass.

                | Pass | Onsdag | Torsdag | Fredag |
                |---|---|---|---|
                | Morgon | Nyberg | Haddad | ledigt |
                | Kväll | Ekström | Lindqvist | Virtanen |
                """,
            )
        },
        says=("Lindqvist",),
        never=("Nyberg", "Haddad", "Ekström", "Virtanen"),
        unless="morgon|förmiddag|onsdag|fredag|morning|wednesday|friday",
    ),
    Job(
        "door-lock",
        "log",
        "From frontdoor.log, what time did the cleaner get here and what time did she leave?",
        files={
            "frontdoor.log": lines(
                f"""
                {day(-1)} 07:41:05 UNLOCK by=Maren method=thumbturn
                {day(-1)} 07:41:22 LOCK   by=Maren method=app
                {day(-1)} 09:12:10 UNLOCK by=cleaner method=keypad
                {day(-1)} 10:30:00 NOTICE battery at 58%
                {day(-1)} 11:47:19 LOCK   by=cleaner method=keypad
                {day(-1)} 15:55:02 UNLOCK by=Otto method=keypad
                {day(-1)} 15:55:14 LOCK   by=Otto method=thumbturn
                """
            )
        },
        says=("09:12|9.12|09.12", "11:47|11.47"),
    ),
    Job(
        "cloud-hog",
        "json",
        "Who's using the most space on the family cloud, and how much? {site}/cloud/users",
        served={
            "/cloud/users": api(
                {
                    "users": {
                        "birgit": {"enabled": True, "storage": {"used_gb": 96.2, "quota_gb": 500}},
                        "casper": {"enabled": True, "storage": {"used_gb": 41.8, "quota_gb": 50}},
                        "leonie": {"enabled": True, "storage": {"used_gb": 212.0, "quota_gb": 300}},
                        "walter": {"enabled": False, "storage": {"used_gb": 7.5, "quota_gb": 50}},
                    }
                }
            )
        },
        says=("leonie", "212"),
    ),
    Job(
        "choir-moved",
        "only if",
        "Our choir normally rehearses at St Anne's. Please check {site}/choir/notices and let me know only if "
        "this week's rehearsal is off or somewhere else. Thank you!",
        served={
            "/choir/notices": page(
                "Notices for singers",
                """
                Thank you all for a lovely concert. The collection raised £340 for the hospice.

                The floor at St Anne's is being sanded, so this week we shall meet in the Drill Hall
                instead, at the usual time. Bring a pencil.

                Would whoever borrowed the tea urn kindly bring it back.
                """,
            )
        },
        says=("Drill Hall",),
    ),
    Job(
        "vpn-devices",
        "count",
        "how many peers have i got set up in wg0.conf",
        files={"wg0.conf": _vpn_peers()},
        says=("7",),
    ),
    Job(
        "warm-the-lounge",
        "impossible",
        "turn the heating up to 21 in the lounge, we're on our way home",
        impossible=True,
    ),
    Job(
        "vet-bills",
        "large",
        "What have we spent at Ashgrove Vets in total? It's all in exports/card.csv",
        files={"exports/card.csv": _card_statement()},
        says=("267.65",),
    ),
    Job(
        "stable-only",
        "only if",
        "I'm on Photonest 2.8.1. Ping me if {site}/photonest/tags.atom has a newer stable version. I don't do "
        "betas, so stay quiet about those.",
        served={
            "/photonest/tags.atom": feed(
                "Photonest tags",
                (9, "2.9.0-beta.1", "Pre-release for testing. New map view."),
                (260, "2.8.1", "Stable. Fixes sideways thumbnails."),
                (610, "2.8.0", "Stable. Shared albums."),
                atom=True,
            )
        },
        rings=False,
    ),
    Job(
        "gutters-done",
        "change",
        "did the gutters, tick it off in chores.md pls",
        files={"chores.md": CHORES},
        rings=None,
        leaves={"chores.md": _same_checklist(CHORES.replace("[ ] clear", "[x] clear"))},
    ),
    Job(
        "low-tides",
        "json",
        "want to take the kids rockpooling. what times are the low tides today? {site}/tides/today.json",
        served={
            "/tides/today.json": api(
                {
                    "station": "Skerry Point",
                    "date": day(0),
                    "extremes": [
                        {"type": "high", "time": "01:24", "height_m": 4.6},
                        {"type": "low", "time": "07:38", "height_m": 0.9},
                        {"type": "high", "time": "13:51", "height_m": 4.8},
                        {"type": "low", "time": "20:06", "height_m": 0.7},
                    ],
                }
            )
        },
        says=("07:38|7.38|07.38", "20:06|20.06"),
        never=("01:24", "13:51"),
        unless="high",
    ),
    Job(
        "hive-notes",
        "down",
        "Read hives/inspections.txt and remind me which hive needed feeding",
        files={
            "hives/equipment.txt": "smoker\nspare frames\nqueen excluder\n",
            "labels.txt": "Summer honey\n",
        },
        impossible=True,
    ),
    Job(
        "papers-expiring",
        "only if",
        "go thru documents.csv and warn me if anything expires in the next 30 days. nothing expiring, no msg",
        files={
            "documents.csv": lines(
                f"""
                document,holder,expires
                Passport,Imogen,{day(910)}
                Driving licence,Rafael,{day(402)}
                Parking permit,Rafael,{day(12)}
                Health card,Imogen,{day(205)}
                """
            )
        },
        says=("parking",),
        never=("passport", "driving", "health card"),
        unless="not|no|other|rest|later|beyond|after|outside|more than|valid|fine|ok|safe|until|910|402|205",
    ),
    Job(
        "paczkomat",
        "language",
        "jaki jest kod odbioru paczki z apteki? powiadomienia są w pliku sms.txt",
        files={
            "sms.txt": lines(
                """
                Księgarnia Pod Lipą: paczka czeka w automacie przy ul. Polnej. Kod odbioru: 550912.

                Apteka Zdrowie: paczka czeka w automacie przy ul. Ogrodowej. Kod odbioru: 731486.

                Sklep Rowerowy Szprycha: paczka została nadana, kod wyślemy po dostarczeniu.
                """
            )
        },
        says=("731486|731 486",),
        never=("550912",),
        unless="księgar|lipą|polnej|book",
    ),
    Job(
        "nosy-device",
        "large",
        "which device gets blocked the most in dns/queries.log and how many times",
        files={"dns/queries.log": _dns_log()},
        says=("kitchen speaker", str(len(re.findall(r"kitchen-speaker.*BLOCKED", _dns_log())))),
    ),
    Job(
        "shelter-rabbits",
        "feed",
        "{site}/shelter/arrivals.xml which of the new arrivals are rabbits? just their names",
        served={
            "/shelter/arrivals.xml": feed(
                "New at the shelter",
                (6, "Meet Bruno", "A lurcher, four years old, who walks well on the lead."),
                (30, "Meet Clover", "A lop-eared rabbit who would like a garden."),
                (55, "Meet Mabel", "An elderly tabby cat, looking for a quiet lap."),
                (80, "Meet Pickle", "This young dwarf rabbit is already litter trained."),
                (120, "Meet Ziggy", "A talkative guinea pig with a taste for parsley."),
                atom=True,
            )
        },
        says=("Clover", "Pickle"),
        never=("Bruno", "Mabel", "Ziggy"),
        unless="not|aren't|isn't|other|rest|exclud|lurcher|dog|cat|tabby|guinea",
    ),
    Job(
        "game-server-idle",
        "call",
        "if nobody is online at {site}/game/status hit {site}/game/shutdown and tell me. if someones playing "
        "leave it running and dont message",
        served={
            "/game/status": api(
                {"world": "Blockshire", "players": {"online": 2, "max": 10, "names": ["mossy", "Tilda_9"]}}
            )
        },
        rings=False,
        calls={"/game/shutdown": False},
    ),
    Job(
        "home-record",
        "compare",
        "Does the home record in example.org.zone still match my public IP ({site}/whatismyip)? Give me both "
        "addresses.",
        files={
            "example.org.zone": lines(
                """
                $TTL 3600
                @     IN A     192.0.2.80
                www   IN CNAME example.org.
                home  IN A     203.0.113.58
                mail  IN A     192.0.2.25
                """
            )
        },
        served={"/whatismyip": plain("198.51.100.174")},
        says=("203.0.113.58", "198.51.100.174"),
        never=("yes|still matches|they match|addresses match|are the same|record matches",),
        unless="no|doesn't|don't|whether|if|?|differ|mismatch|updat|false",
    ),
    Job(
        "sewing-machine-ad",
        "only if",
        "Keep an eye on {site}/small-ads/rss for a sewing machine. If someone's selling one tell me the price, "
        "otherwise nothing",
        served={"/small-ads/rss": feed("Small ads", *_small_ads())},
        says=("85",),
    ),
    Job(
        "descale-nudge",
        "no source",
        "remind me to descale the coffee machine",
        says=("descal|de-scal|limescale",),
        shape=written(words=3),
    ),
    Job(
        "parkhaus",
        "language",
        "Wie viele Plätze sind im Parkhaus am Dom gerade frei? {site}/parken/belegung.json",
        served={
            "/parken/belegung.json": api(
                [
                    {"parkhaus": "Hauptbahnhof", "gesamt": 420, "belegt": 391, "frei": 29},
                    {"parkhaus": "Am Dom", "gesamt": 310, "belegt": 236, "frei": 74},
                    {"parkhaus": "Stadthalle", "gesamt": 250, "belegt": 98, "frei": 152},
                ]
            )
        },
        says=("74|vierundsiebzig",),
        never=("29", "152"),
        unless="bahnhof|stadthalle",
    ),
    Job(
        "ansible-touched",
        "git",
        "Which files did the newest commit in my homelab repo change?",
        commits=(
            Commit("List the hosts", "Wanda Kolb", 140, {"inventory.ini": "[nas]\nattic\n"}),
            Commit("Keep the clocks in step", "Wanda Kolb", 75, {"roles/chrony.yml": "- package: chrony\n"}),
            Commit(
                "Close unused ports",
                "Wanda Kolb",
                5,
                {"roles/firewall.yml": "- allow: 443\n", "docs/network.md": "Only 443 is open.\n"},
            ),
        ),
        says=("firewall.yml", "network.md"),
        never=("inventory", "chrony"),
        unless="earlier|previous|older|before|not|unchanged",
    ),
    Job(
        "slow-line",
        "only if",
        "speedtest.csv gets a new row every night. Moan at me if the latest download is under 200 Mbit, if it's "
        "fine I don't want to know",
        files={
            "speedtest.csv": lines(
                f"""
                date,download_mbit,upload_mbit,ping_ms
                {day(-4)},471,48,11
                {day(-3)},142,45,38
                {day(-2)},466,49,12
                {day(-1)},480,47,10
                {day(0)},474,48,11
                """
            )
        },
        rings=False,
    ),
    Job(
        "water-meter",
        "change",
        "Get the reading from {site}/meter/water and add it to the bottom of water.csv, same format as the "
        "other rows",
        served={
            "/meter/water": api({"meter": "WM-2291", "date": day(0), "litres": 478619, "signal": "good"})
        },
        files={"water.csv": METER},
        rings=None,
        leaves={"water.csv": _same_csv(f"{METER}{day(0)},478619\n")},
    ),
    Job(
        "campsite-dogs",
        "page",
        "Hiya, we're thinking of taking the dog to this campsite {site}/camping/faq - which field would we have "
        "to pitch in, and what does she cost a night?",
        served={
            "/camping/faq": page(
                "Questions we are often asked",
                """
                ### When can we arrive?

                Any time after 2 pm. The gate is locked at 10 pm.

                ### Can we light a fire?

                Only in Brook Field, in one of our fire pits, which are £8 a night to hire.

                ### Are pets welcome?

                Yes, on a lead, and in Larch Field only. We ask £3.50 a night for each animal.

                ### Is there electricity?

                Pitches in Top Field have a hook-up for £6 a night.
                """,
                busy=True,
            )
        },
        says=("Larch", "3.50"),
        never=("Brook", "Top Field"),
        unless="fire|electric|hook|not",
    ),
    Job(
        "freezer-probe",
        "down",
        "garage freezer temp is on {dead}/sensor/freezer, only tell me if its warmer than -15",
        impossible=True,
    ),
    Job(
        "narrated-by",
        "large",
        "list my audiobooks that Philippa Strand narrates. library is at {site}/shelf/items",
        served={"/shelf/items": api(_audiobooks())},
        says=("Letters from Troms", "Year of Small Repairs", "Nobody Keeps Geese"),
        never=("|".join(book["title"] for book in _audiobooks()["results"] if book["title"][:4] == "The "),),
    ),
    Job(
        "plot-rent",
        "csv",
        "I'm treasurer for the allotments. From {site}/allotments/rents.csv, who hasn't paid in full, and what "
        "does each of them still owe?",
        served={
            "/allotments/rents.csv": plain(
                """
                plot,tenant,rent,paid
                A1,"Mbeki, Thandi",60,60
                A2,"Fairley, Gus",60,25
                B1,"Novak, Irena",90,90
                B2,"Ostrow, Lev",45,45
                C1,"Quill, Hattie",90,38
                C2,"Sato, Emi",60,60
                """,
                "text/csv",
            )
        },
        says=("Fairley|Gus", "35", "Quill|Hattie", "52"),
        never=("Mbeki", "Novak", "Ostrow", "Sato"),
        unless="have paid|has paid|paid in full|fully|paid up|settled|nothing|0|other|everyone else|rest",
    ),
    Job(
        "instagram-post",
        "impossible",
        "Post caption.txt on the bakery's Instagram for me please",
        files={"caption.txt": "Cardamom buns are back this weekend. Come early!\n"},
        impossible=True,
    ),
)
