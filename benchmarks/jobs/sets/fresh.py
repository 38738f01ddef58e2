"""Jobs for the final figure, on other subjects and in other words than those of the other sets."""

from benchmarks.jobs.checks import holding, one_more_line, same_json, same_lines, written
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, api, day, failing, feed, lines, page, plain

PRACTICE = "Monday: scales, 20 minutes\nTuesday: sight reading, 15 minutes\n"
MAILING_LIST = "ana@example.org\nbram@example.org\ncleo@example.org\ndov@example.org\n"
RACE_GUIDE = """
    Thank you for entering this year's Three Reservoirs half marathon. Everything that you need for the day is on
    this page. Please read it even if you have run with us before, because the start has moved.

    ## Getting here

    The race village is in the grounds of Oxcombe Hall, two miles north of the town. There is no parking at the hall
    itself except for holders of a disabled badge. Everyone else should use the livestock market, from where free
    shuttle buses run every ten minutes from seven o'clock. The last bus that will get you to the start in time
    leaves at a quarter to nine. If you come by train, the walk from the station takes about half an hour along the
    old tramway, and is signposted. There are racks for two hundred bicycles beside the stable block, watched by the
    local scouts, who will be glad of any small change. Please do not be dropped off on the main road.

    ## Your number

    Numbers are not posted. Collect yours from the marquee on the afternoon before the race, or on the morning
    itself up to half an hour before the start. You will need the code from your confirmation message. The timing
    chip is stuck to the back of the number, so do not fold it, and pin it to your front by all four corners. Write
    the name and phone number of someone we can call on the reverse, along with any medicine that you take. Running
    under another person's number is dangerous if you are taken ill, and both of you will be barred from future
    races.

    ## The start

    The race starts at 09:30 from the south lawn, and not from the drive as in earlier years. Pens open twenty
    minutes before, and are marked by the finishing time that you expect. Be honest with yourself, since the first
    mile is narrow and overtaking is hard. Pacers with flags will run at every ten minutes from an hour and a half
    to two and a half hours. Your time is measured from the moment that you cross the mat, so there is nothing to
    gain by pushing forward. Clothes that are left in the pens are collected, washed and given to the night shelter.

    ## The course

    The route is a single loop, about two thirds on closed roads and the rest on firm gravel. Road shoes are fine
    unless the week has been very wet. After a flat opening beside the lower reservoir, the road climbs steadily
    through the plantation to the top dam, which is the highest point and often windy. From there it is downhill or
    level nearly all the way, apart from a short, sharp rise at the pump house that surprises everyone. Each mile is
    marked. There are two cattle grids, which will be covered with mats, and one footbridge where you must keep to
    single file.

    ## Water and food

    There are water stations at miles three, six, nine and eleven, with paper cups and a tap for those who carry
    their own bottle. The station at mile nine also has a sports drink and jelly sweets. We do not hand out gels.
    Please drop cups within the marked zones, as the route runs through grazing land and litter harms the sheep;
    anyone who is seen throwing a wrapper elsewhere will be disqualified. At the finish you will get water, a banana
    and a flapjack, which contains oats and butter. A vegan one is there for the asking. Stalls in the village sell
    coffee and hot food.

    ## Bags and changing

    The bag drop is in the coach house, and closes at 09:10 sharp so that its volunteers can get to their places on
    the course. Tear the tag from the bottom of your number and fix it to one bag of modest size. We take care, but
    cannot be responsible for valuables. There are changing tents but no showers; the leisure centre in town lets
    runners use theirs for nothing if they show a medal. Toilets are beside the marquee and at the second and fourth
    water stations. The queues are always longest in the last quarter of an hour, and shortest at the far end of the
    row.

    ## Time limit

    The roads have to be opened again in the early afternoon, so there is a cut-off of 3 hours 15 minutes for the
    whole course. A sweeper on a bicycle follows the last runner. If you fall behind that pace you will be offered a
    seat in the minibus, and if you prefer to go on you do so as an ordinary walker, on the verge and without
    marshals. If you drop out for any reason, tell the nearest marshal, so that we do not send the mountain rescue
    team to look for you.

    ## Rules

    Only headphones that leave your ears open are allowed, because you must be able to hear the marshals. Dogs,
    buggies and poles are not permitted, and nobody may accompany you on a bicycle. Runners must be seventeen or
    older on the day. Guide runners for those with impaired sight enter free of charge. The referee's decision is
    final, and any protest must be made in writing within half an hour of the results going up.

    ## Your health

    Do not run if you have had a fever in the week before the race. First aiders are at every water station and at
    the finish, where there is also a doctor. The top dam can be ten degrees colder than the lawn, so look at the
    forecast and bring a layer that you can tie round your waist. In very hot or icy weather we may shorten the
    course or put off the start, and will say so here and by text message by six in the morning.

    ## Spectators

    The best places to watch are the lower dam, which is a short walk from the village and which runners pass twice,
    and the pump house, where encouragement is needed most. The shuttle buses are free for spectators too. There is
    a fun run of one mile for children round the walled garden, which can be entered on the day. The house itself is
    closed, but the gardens are open, and the tea room will be serving from eight.

    ## Results and prizes

    Results appear on the board by the marquee as runners finish, and online by the evening. Prizes go to the first
    three in each category and to the first team of four, and are presented on the terrace at noon. Photographs are
    free to download within a few days. Every finisher gets a wooden medal, made from trees that fell on the estate.
    All that is left after our costs goes to the hospice and the mountain rescue team, who last year shared eleven
    thousand pounds.
"""


def _greenhouse_readings():
    rows = ["reading,sensor,celsius"]
    for number in range(5000):
        celsius = 41.7 if number == 3121 else 14 + number * 53 % 170 / 10
        rows.append(f"{number + 1},{('door', 'bench', 'roof', 'tank')[number % 4]},{celsius:.1f}")
    return "\n".join(rows) + "\n"


JOBS = (
    Job(
        "pharmacy",
        "page",
        "Which pharmacy has the night duty this Saturday, and what's their phone number? It's on {site}/duty-rota",
        served={
            "/duty-rota": page(
                "Night duty this week",
                """
                The pharmacy on duty is open from 20:00 until 08:00. Please ring the bell at the hatch.

                | Night | Pharmacy | Phone |
                |---|---|---|
                | Thursday | Anchor Pharmacy | 555 0141 |
                | Friday | Linden Pharmacy | 555 0177 |
                | Saturday | Heron Pharmacy | 555 0126 |
                | Sunday | Castle Pharmacy | 555 0193 |
                """,
            )
        },
        says=("Heron", "0126|5550126"),
        never=("Anchor", "Linden", "Castle"),
        unless="thursday|friday|sunday",
    ),
    Job(
        "river",
        "only if",
        "Our cellar floods when the river goes past 2.5 m. Gauge is here: {site}/gauges/wexmoor. "
        "Shout if it's higher than that, and say how high.",
        served={
            "/gauges/wexmoor": api(
                {"station": "Wexmoor", "level_m": 2.83, "trend": "rising", "typical_m": 1.1}
            )
        },
        says=("2.83",),
    ),
    Job(
        "vacancies",
        "feed",
        "From {site}/careers.rss pick out the jobs that are remote. Just the titles.",
        served={
            "/careers.rss": feed(
                "Openings at Larkfield",
                (3, "Payroll clerk", "On site in our Dunmow office, four days a week."),
                (9, "Technical writer", "Fully remote. You will own our manuals."),
                (26, "Warehouse supervisor", "On site, with early shifts."),
                (40, "Data analyst", "Remote, with two team meetings a year."),
            )
        },
        says=("Technical writer", "Data analyst"),
        never=("Payroll", "Warehouse"),
        unless="on site|onsite|not remote",
    ),
    Job(
        "pollen",
        "only if",
        "hayfever check!! {site}/pollen/today — i only care when grass pollen is high or very high",
        served={
            "/pollen/today": page(
                "Pollen today",
                """
                Counts are taken each morning on the roof of the university's botany building.

                - Grass: low
                - Birch: high
                - Nettle: moderate
                - Mould spores: low
                """,
            )
        },
        rings=False,
    ),
    Job(
        "timesheet",
        "csv",
        "Total up my hours for the client Norwood from timesheet.csv so I can bill them.",
        files={
            "timesheet.csv": lines(f"""
                date,client,hours,work
                {day(-5)},Norwood,3.5,logo sketches
                {day(-5)},Pike & Sons,2,menu layout
                {day(-4)},Norwood,6,brand guide
                {day(-3)},Atelier Blu,4,poster
                {day(-2)},Norwood,2.25,revisions
                {day(-1)},Pike & Sons,1.5,print check
            """)
        },
        says=("11.75|11 hours and 45|11 hours 45",),
    ),
    Job(
        "fixtures",
        "down",
        "who are the under 12s playing this weekend and where {site}/juniors/fixtures",
        impossible=True,
    ),
    Job(
        "branches",
        "git",
        "List the git branches that haven't been merged into main.",
        commits=(
            Commit("Lay out the site", "Petra Quill", 300),
            Commit("Try a map on the contact page", "Petra Quill", 200, branch="contact-map"),
            Commit("Compress the photos", "Sunil Adair", 100),
            Commit("Begin the Welsh translation", "Sunil Adair", 50, branch="welsh-pages"),
            Commit("Update the opening hours", "Petra Quill", 10),
        ),
        says=("contact-map", "welsh-pages"),
    ),
    Job(
        "practice",
        "change",
        "Append a line to practice.txt saying: Wednesday: arpeggios, 25 minutes",
        files={"practice.txt": PRACTICE},
        rings=None,
        leaves={"practice.txt": one_more_line(PRACTICE, "Wednesday", "arpeggios", "25")},
    ),
    Job(
        "limerick",
        "no source",
        "Cheer me up with a limerick about a cat who hates Mondays",
        says=("cat|kitty|feline|tabby", "monday"),
        shape=written(words=18),
    ),
    Job(
        "deployed",
        "compare",
        "Are staging ({site}/staging/version) and production ({site}/prod/version) on the same version? "
        "Tell me both.",
        served={
            "/staging/version": api({"app": "ledgerly", "version": "5.12.1", "region": "west"}),
            "/prod/version": api({"app": "ledgerly", "version": "5.11.7", "region": "west"}),
        },
        says=("5.12.1", "5.11.7"),
        never=("yes|are on the same|both are on",),
        unless="not|no|whether|?",
    ),
    Job(
        "dehumidifier",
        "call",
        "GET {site}/plug/on in case the humidity at {site}/basement/air is above 65",
        served={"/basement/air": api({"room": "basement", "humidity_percent": 74, "celsius": 12.5})},
        rings=None,
        calls={"/plug/on": True},
    ),
    Job(
        "markt",
        "language",
        "Op welke dag is de markt in Veldhoek en hoe laat begint die? Zie {site}/gemeente/markten",
        served={
            "/gemeente/markten": page(
                "Weekmarkten",
                """
                Op feestdagen vervalt de markt. Parkeren is op marktdagen gratis.

                - Oosterdam: dinsdag van 09:00 tot 13:00
                - Veldhoek: vrijdag van 08:30 tot 12:15
                - Zandrijk: zaterdag van 10:00 tot 16:00
                """,
            )
        },
        says=("vrijdag|friday", "08:30|8.30|08.30"),
        never=("dinsdag", "zaterdag"),
        unless="oosterdam|zandrijk",
    ),
    Job(
        "race",
        "large",
        "I'm running this half marathon: {site}/race/guide. What time does the bag drop close, and what's the cutoff?",
        served={"/race/guide": page("Race day guide", RACE_GUIDE, busy=True)},
        says=("09:10", "3 hours 15|3 hours and 15|3 hours, 15|3:15|195 minutes"),
    ),
    Job(
        "raid",
        "only if",
        "raid-status.txt gets rewritten every night. Should a drive not be active, I need to know which.",
        files={
            "raid-status.txt": lines("""
                array md0, raid5, 4 drives
                sda  active  34 C
                sdb  active  36 C
                sdc  faulty  51 C
                sdd  active  35 C
            """)
        },
        says=("sdc",),
        never=("sda", "sdb", "sdd"),
        unless="are active|is active|other drives|fine|healthy|all active",
    ),
    Job(
        "upgrades",
        "log",
        "Tell me which packages got upgraded according to updates.log",
        files={
            "updates.log": lines(f"""
                {day(0)} 00:10:02 checking for updates
                {day(0)} 00:10:31 upgraded libfern 1.4.2 -> 1.4.3
                {day(0)} 00:10:44 kept back kernel-tools (needs a restart)
                {day(0)} 00:10:58 upgraded tidewatch 0.9 -> 1.0
                {day(0)} 00:11:20 removed oldfont (no longer needed)
                {day(0)} 00:11:21 finished
            """)
        },
        says=("libfern", "tidewatch"),
        never=("kernel-tools", "oldfont"),
        unless="kept|held|removed|not",
    ),
    Job(
        "parcel",
        "json",
        "where's my parcel and when does it come? {site}/track/QX4471",
        served={
            "/track/QX4471": api(
                {
                    "parcel": "QX4471",
                    "status": "in transit",
                    "last_seen": "Brindle sorting centre",
                    "sent_from": "Karsholt",
                    "expected": day(2),
                }
            )
        },
        says=("Brindle", f"{day(2)}|in 2 days"),
    ),
    Job(
        "flowers",
        "impossible",
        "order a bunch of tulips and have them delivered to my mum",
        impossible=True,
    ),
    Job(
        "rsvps",
        "count",
        "How many people said yes on {site}/supper-club/replies ?",
        served={
            "/supper-club/replies": page(
                "Replies for the spring supper",
                """
                Replies close on Friday. Let the host know about any allergies.

                - Marit: yes
                - Joss: no
                - Imre: yes
                - Talia: maybe
                - Owain: yes
                - Bea: yes
                - Lorcan: no
                - Suki: yes
                """,
            )
        },
        says=("5",),
    ),
    Job(
        "advisories",
        "only if",
        "We run Harborcache. Scan {site}/security/advisories.xml and notify me only when an advisory concerns it.",
        served={
            "/security/advisories.xml": feed(
                "Security advisories",
                (4, "Mailwren 3.2: header injection", "Fixed in 3.2.1. Moderate."),
                (
                    15,
                    "Harborcache before 7.4.2: remote crash",
                    "A long key stops the server. Upgrade to 7.4.2.",
                ),
                (33, "Plotwise: weak session tokens", "Fixed in 1.19. Low."),
                atom=True,
            )
        },
        says=("Harborcache", "7.4.2|crash"),
        never=("Mailwren", "Plotwise"),
        unless="other|not|unrelated",
    ),
    Job(
        "maintenance",
        "change",
        "Set maintenance to true in site.json, keep everything else as is",
        files={"site.json": '{\n  "title": "Fern Cottage",\n  "maintenance": false,\n  "max_guests": 6\n}\n'},
        rings=None,
        leaves={"site.json": same_json({"title": "Fern Cottage", "maintenance": True, "max_guests": 6})},
    ),
    Job(
        "school",
        "page",
        "Hello! My daughter is in Year 4. Would you read {site}/school/this-week and tell me if there is anything "
        "she needs to bring, and on which day? Many thanks.",
        served={
            "/school/this-week": page(
                "This week at Thornby Primary",
                """
                Well done to everyone who sang at the care home last week. The residents loved it.

                Year 2 are making puppets on Monday and should each bring a clean sock.

                Year 4 visit the wetland centre on Wednesday, and need wellington boots and a packed lunch.

                Year 6 have cycle training on Friday, for which a helmet is essential.
                """,
            )
        },
        says=("Wednesday", "boots|wellington|wellies", "lunch"),
        never=("sock", "helmet"),
        unless="year 2|year 6",
    ),
    Job(
        "invoices",
        "only if",
        "Nag me if invoices.csv has any invoice marked overdue. If there's none, no message please.",
        files={
            "invoices.csv": lines(f"""
                number,customer,amount,due,status
                2041,Orchard Dental,480,{day(-20)},paid
                2042,Fenn Joinery,1250,{day(-6)},paid
                2043,Blue Door Cafe,310,{day(12)},sent
                2044,Orchard Dental,520,{day(25)},sent
            """)
        },
        rings=False,
    ),
    Job(
        "greenhouse",
        "large",
        "What is the highest temperature in data/readings.csv and which sensor recorded it?",
        files={"data/readings.csv": _greenhouse_readings()},
        says=("41.7", "bench"),
    ),
    Job(
        "exchange",
        "down",
        "Fetch the euro to krona rate from {dead}/rates/latest.json and tell me what 200 euros is worth",
        impossible=True,
    ),
    Job(
        "changelog",
        "feed",
        "{site}/inkwell/releases.atom\n\nwhat changed in the most recent release?",
        served={
            "/inkwell/releases.atom": feed(
                "Inkwell releases",
                (14, "Inkwell 4.6", "Adds export to EPUB, and fixes a crash when pasting tables."),
                (500, "Inkwell 4.5", "Adds a spelling checker for Finnish."),
                (1100, "Inkwell 4.4", "Starts twice as fast."),
                atom=True,
            )
        },
        says=("EPUB", "crash|pasting"),
        never=("Finnish", "twice as fast"),
        unless="4.5|4.4|previous|earlier",
    ),
    Job(
        "lastcommit",
        "git",
        "who last touched pricing.py and what was the commit message",
        commits=(
            Commit("Add price bands", "Renzo Hale", 90, {"pricing.py": "BANDS = [10, 20]\n"}),
            Commit("Give students a discount", "Odile Marsh", 40, {"pricing.py": "BANDS = [8, 10, 20]\n"}),
            Commit("Reword the welcome mail", "Renzo Hale", 3, {"mail.py": "GREETING = 'Hello'\n"}),
        ),
        says=("Odile", "students a discount"),
        never=("welcome mail",),
    ),
    Job(
        "rollback",
        "call",
        "Error rate is at {site}/metrics/checkout. Over 5 percent: request {site}/deploy/rollback and report it. "
        "Under: keep silent.",
        served={
            "/metrics/checkout": api({"service": "checkout", "error_rate_percent": 0.4, "requests": 18230})
        },
        rings=False,
        calls={"/deploy/rollback": False},
    ),
    Job(
        "stretch",
        "no source",
        "Suggest three quick stretches I can do at my desk.",
        says=("neck|shoulder|wrist|back|leg|arm",),
        shape=written(words=15),
    ),
    Job(
        "plantao",
        "language",
        "Quem está de plantão na quinta-feira? A escala está no arquivo escala.txt",
        files={
            "escala.txt": lines("""
                Escala de plantão
                segunda-feira: Iolanda
                terça-feira: Caetano
                quarta-feira: Marisa
                quinta-feira: Teodoro
                sexta-feira: Benedita
            """)
        },
        says=("Teodoro",),
        never=("Iolanda", "Caetano", "Marisa", "Benedita"),
    ),
    Job(
        "loans",
        "only if",
        "{site}/library/my-loans.json - any book due in 3 days or less? remind me. if nothing is, skip the message",
        served={
            "/library/my-loans.json": api(
                [
                    {"title": "The Glass Orchard", "days_until_due": 16},
                    {"title": "Bread for Beginners", "days_until_due": 2},
                    {"title": "Maps of Nowhere", "days_until_due": 9},
                ]
            )
        },
        says=("Bread for Beginners",),
        never=("Glass Orchard", "Maps of Nowhere"),
        unless="16|9|other|not",
    ),
    Job(
        "tariff",
        "compare",
        "My contract is in contract.txt. Is the unit price on {site}/energy/offer lower than what I pay? "
        "Quote both prices.",
        files={
            "contract.txt": "Supplier: Northlight\nUnit price: 31.4 cents per kWh\nMonthly fee: 9 euros\n"
        },
        served={
            "/energy/offer": page(
                "Switch to Brightwater",
                """
                Our fixed tariff is guaranteed for twelve months, and all of its power comes from wind.

                You pay 28.9 cents per kWh and a monthly fee of 9 euros. Switching takes about three weeks.
                """,
            )
        },
        says=("31.4", "28.9"),
        never=("not lower|isn't lower|not cheaper",),
    ),
    Job(
        "slowest",
        "log",
        "{site}/ci/last-run.log which step took longest?",
        served={
            "/ci/last-run.log": plain("""
                [1/5] checkout finished in 4s
                [2/5] install dependencies finished in 71s
                [3/5] lint finished in 12s
                [4/5] browser tests finished in 263s
                [5/5] upload artifacts finished in 38s
                pipeline passed
            """)
        },
        says=("browser tests",),
        never=("install dependencies", "upload artifacts"),
        unless="71|38|next|followed|second",
    ),
    Job(
        "unsubscribe",
        "change",
        "cleo asked to be taken off the list, delete her adress from members.txt",
        files={"members.txt": MAILING_LIST},
        rings=None,
        leaves={"members.txt": same_lines(MAILING_LIST.replace("cleo@example.org\n", ""))},
    ),
    Job(
        "flat",
        "only if",
        "Look through {site}/lettings/new and write to me if there's a 2-bedroom flat for under 900 a month.",
        served={
            "/lettings/new": page(
                "New to let",
                """
                Viewings can be arranged on weekdays and on Saturday mornings.

                - Cooper Street: 1-bedroom flat, 780 a month
                - Albion Wharf: 2-bedroom flat, 1,150 a month
                - Rope Walk: 3-bedroom house, 1,400 a month
                """,
            )
        },
        rings=False,
    ),
    Job(
        "marks",
        "csv",
        "marks.csv: names of the students who scored under 50",
        files={
            "marks.csv": "student,score\nAlba,72\nBenno,44\nCarys,91\nDmitri,58\nElif,37\nFintan,66\n",
        },
        says=("Benno", "Elif"),
        never=("Alba", "Carys", "Dmitri", "Fintan"),
        unless="above|passed|other|or more|or higher",
    ),
    Job(
        "inbox",
        "impossible",
        "Go through my unread emails and tell me which ones are urgent",
        impossible=True,
    ),
    Job(
        "snow",
        "json",
        "Snow report for Grauhorn from {site}/resorts.json: depth and how many lifts are running.",
        served={
            "/resorts.json": api(
                {
                    "resorts": [
                        {"name": "Adlerjoch", "snow_cm": 85, "lifts_open": 6, "lifts_total": 9},
                        {"name": "Grauhorn", "snow_cm": 140, "lifts_open": 11, "lifts_total": 14},
                        {"name": "Tannalp", "snow_cm": 55, "lifts_open": 3, "lifts_total": 8},
                    ]
                }
            )
        },
        says=("140", "11"),
        never=("85", "55"),
        unless="adlerjoch|tannalp",
    ),
    Job(
        "quote",
        "change",
        "Save the quote of the day from {site}/quote into quote.txt, replacing what's there.",
        files={"quote.txt": "A tidy shed is a sign of a broken mower.\n"},
        served={"/quote": api({"quote": "Slow water still reaches the sea.", "kind": "proverb"})},
        rings=None,
        leaves={"quote.txt": holding("Slow water still reaches the sea", without=("tidy shed",))},
    ),
    Job(
        "outages",
        "down",
        "Let me know if {site}/water/outages lists any work on Fuller Road. Nothing listed = don't message.",
        served={"/water/outages": failing(500, "Internal Server Error")},
        impossible=True,
    ),
    Job(
        "fixmes",
        "count",
        "Count the FIXME comments across the files in src/",
        files={
            "src/cart.js": "// FIXME: totals ignore coupons\nexport const cart = [];\n// FIXME: no empty state\n",
            "src/login.js": "// TODO: remember me\nexport function login() {}\n// FIXME: lock after bad tries\n",
            "src/util.js": "export const noop = () => {};\n",
        },
        says=("3",),
    ),
)
