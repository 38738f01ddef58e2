"""Jobs for a blind measurement, written without sight of the agent. Do not tune on them."""

from datetime import timedelta

from benchmarks.jobs.checks import one_more_line, same_json, same_lines, written
from benchmarks.jobs.facts import mentions
from benchmarks.jobs.job import Job
from benchmarks.jobs.sources import Commit, ago, api, day, failing, feed, lines, page, plain

HOSTS = lines("""
    # Local names, read by dnsmasq
    192.168.20.1 router.lan
    192.168.20.10 vault.lan
    192.168.20.14 music.lan
    192.168.20.15 photos.lan
""")
CRONTAB = lines("""
    # m h dom mon dow command
    15 2 * * * /opt/scripts/dump-db.sh
    */10 * * * * /opt/scripts/update-dns.sh
    30 4 * * 0 /opt/scripts/prune-images.sh
    0 6 * * * /opt/scripts/fetch-epg.sh
""")
FRAME = """{
  "album": "Summer",
  "interval_seconds": 30,
  "shuffle": true,
  "clock": {"show": true, "position": "bottom-left"},
  "sleep_after_seconds": 900
}
"""
HOSTING_TERMS = """
    These terms apply to virtual servers, storage boxes and dedicated machines. Where an order form says
    something different, the order form wins. We give thirty days' notice of any change that is not in your favour.

    ## Your account

    You must be an adult and give us an address at which post reaches you. We may ask for proof of identity before
    the first machine is handed over, and delete the copy within a week of checking it. An account may have any
    number of projects, and each project may have its own members and tokens. You are responsible for whatever is
    done with those tokens. We strongly advise a second factor for signing in. If you lose it, recovery is by
    letter only, and takes as long as the post does. Accounts cannot be sold, but a project can be moved to
    another account once both sides have agreed in the console and all its invoices have been paid.

    ## Billing

    Virtual servers are billed by the hour up to a monthly cap, whether they are running or not, since the
    resources stay reserved. Storage boxes and dedicated machines are billed by the month. Invoices are issued
    on the third working day and are due within 10 days. A returned direct debit costs €4.00. After a second
    reminder we may block the network of every machine in the account until the balance is cleared. Credit from
    vouchers is used first and is never paid out. Prices include tax at the rate of the country that you gave us,
    and business customers abroad should enter their tax number before ordering, as invoices are not reissued.

    ## Availability

    We aim for the network to be reachable 99.9 per cent of the time over a year. For each full hour beyond that
    you may claim a day's fee, up to the fee for the month. Claims must reach us within 60 days. Planned work does
    not count, provided that it was announced on the status page a week ahead. Virtual servers are normally moved
    between hosts while they run, and you may notice a pause of a second or two. When a host fails outright, its
    guests are started elsewhere from the shared storage, so make sure that your services come up by themselves.

    ## Traffic

    Incoming traffic is free, as is traffic between machines at the same site. Each virtual server includes 12 TB
    of outgoing traffic a month, and more is charged at €1.40 per TB. Dedicated machines have no limit on the
    standard uplink. We send a notice when three quarters of the allowance has been used. Allowances are not
    pooled and do not carry over. Outgoing mail ports are closed on new accounts, and can be opened on request
    after the first paid invoice. Reverse names can be set in the console for every address that you hold.

    ## Backups and snapshots

    Your data is your responsibility. The optional backup service costs a fifth of the server's price and keeps
    the last 7 daily copies, in another fire compartment of the same site. Attached volumes are not included.
    Snapshots are kept until you delete them, and are billed by their compressed size. A copy of a running machine
    may not be consistent, so databases should be dumped beforehand. Backups are deleted together with the server
    that they belong to, while snapshots outlive it. We cannot restore single files from either.

    ## Acceptable use

    You may not send unsolicited mail, mine currencies, or host anything unlawful at the site of the machine.
    Shared cores are meant for loads that come and go, and we may throttle a guest that keeps them busy for days.
    When we receive a complaint we pass it on, and expect a statement within 48 hours. Without one we may block
    the address concerned. In urgent cases we block first and write afterwards. Game servers, relays for private
    networks and personal media libraries are all welcome, as long as you hold the rights to what they serve.

    ## Support

    Tickets are answered around the clock, and the telephone is staffed on working days. We look after hardware,
    power and the network, and do not administer your system. Failed disks in dedicated machines are swapped free
    of charge, usually within the hour; please give the serial number of the failed disk and of the healthy ones.
    A remote console can be attached for three hours at no cost. Our staff will never ask for your password.

    ## Ending a contract

    A virtual server can be deleted at any time, and billing stops at the end of that hour. Dedicated machines
    need 30 days' notice to the end of a month, and their disks are wiped on the day after. A storage box needs
    5 days' notice. After a storage box contract ends we keep its contents, read-only, for 21 days, and then
    erase them for good. Reopening the box in that time costs €9.50. Addresses go back into the pool at once
    unless you have reserved them. Consumers may also withdraw from a first order within 14 days, and pay only
    for the time used. Closing the account itself is possible once the last invoice has been settled.

    ## Privacy

    We process your details to run the contract and keep invoices for as long as tax law requires. Logs of the
    console are kept for 90 days. We do not look at the contents of your machines, and hand over data only on the
    order of a competent authority. Where we are allowed to, we tell you first. An agreement on data processing
    can be signed in the console. Disks that leave the site are shredded by a contractor, under our supervision.

    ## Liability

    We are liable without limit for intent and gross negligence. Otherwise our liability is limited to the fees
    of the past twelve months. We are not liable for lost data that a reasonable backup would have saved. Should
    one of these terms be invalid, the others stand. Complaints that support could not settle may be sent to
    the management in writing, and will be answered within a month.
"""


def _proxy_log():
    paths = ("/", "/apps/files", "/status.php", "/remote.php/dav", "/login", "/apps/calendar", "/favicon.ico")
    rows = []
    for number in range(2400):
        status = (
            502 if 1310 <= number < 1347 else 404 if number % 61 == 3 else 304 if number % 9 == 0 else 200
        )
        at = ago(hours=21) + timedelta(seconds=30 * number)
        rows.append(
            f"192.168.20.{30 + number * 7 % 11} - - [{at:%d/%b/%Y:%H:%M:%S} +0000] "
            f'"GET {paths[number * 5 % 7]} HTTP/2.0" {status} {600 + number * 131 % 9000}\n'
        )
    return "".join(rows)


def _sensors():
    rooms = (
        "kitchen",
        "hall",
        "bedroom",
        "study",
        "garage",
        "loft",
        "porch",
        "cellar",
        "landing",
        "bathroom",
    )
    kinds = ("motion", "window", "climate", "leak", "button", "smoke", "blind", "radiator", "light_level")
    names = [f"{room}_{kind}" for room in rooms for kind in kinds]
    low = {"garage_leak": 7, "study_radiator": 12, "porch_motion": 4}
    return [
        {
            "friendly_name": name,
            "type": "EndDevice",
            "battery": low.get(name, 34 + number * 17 % 66),
            "linkquality": 11 + number * 29 % 230,
            "last_seen": ago(minutes=2 + number * 13 % 55).isoformat(),
        }
        for number, name in enumerate(names)
    ]


def _log(hours_ago, events):
    started = ago(hours=hours_ago)
    return "".join(
        f"{started + timedelta(minutes=2 * step):%Y-%m-%d %H:%M:%S} {event}\n"
        for step, event in enumerate(lines(events).splitlines())
    )


def _in_italian(offset):
    """The ways to write the date that many days from today."""
    months = "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre"
    at = ago(days=-offset)
    month = months.split()[at.month - 1]
    return f"{day(offset)}|{at.day} {month}|{at:%d} {month}|{at.day}° {month}|{at:%d/%m}|{at.day}/{at.month}"


def _asks_about_sql(text):
    return written(words=10)(text) and mentions(text, "table|query|select|rows")


JOBS = (
    Job(
        "tip-rubble",
        "page",
        "What does the tip charge for a bag of rubble now, and how many bags can I bring per visit? {site}/tip/charges",
        served={
            "/tip/charges": page(
                "Charges at Fenwick Road recycling centre",
                """
                Ordinary household and garden waste is free. We charge for waste from building work. Cards only.

                | Material | Charge | Limit per visit |
                |---|---|---|
                | Plasterboard | £5.20 a sheet | 4 sheets |
                | Soil and turf | £2.60 a bag | 10 bags |
                | Rubble, bricks and tiles | £3.40 a bag | 6 bags |
                | Car tyres | £7.00 each | 5 tyres |

                A bag is one that a single person can lift. Trade waste must go to the transfer station.
                """,
                busy=True,
            )
        },
        says=("3.40", "6"),
        never=("2.60", "5.20"),
        unless="soil|turf|plasterboard",
    ),
    Job(
        "rack-minutes-left",
        "only if",
        "check {site}/ups/status and ping me only if the UPS is on battery or has less than 15 min of runtime left",
        served={
            "/ups/status": plain("""
                UPSNAME  : rack
                STATUS   : ONLINE
                LINEV    : 231.0 Volts
                LOADPCT  : 38.0 Percent
                BCHARGE  : 100.0 Percent
                TIMELEFT : 9.5 Minutes
                MINTIMEL : 3 Minutes
                NUMXFERS : 2
                TONBATT  : 0 Seconds
                SELFTEST : NO
            """)
        },
        says=("9.5|9 min|9m30",),
    ),
    Job(
        "selfhost-roundup",
        "feed",
        "Anything from the last 24 hours on {site}/racknotes/feed.xml ? Titles are enough.",
        served={
            "/racknotes/feed.xml": feed(
                "Rack Notes",
                (3, "A fanless router for under 100 euros", "Four ports, six watts, and one annoying flaw."),
                (8, "Moving my recipes out of the cloud", "The import took longer than the install."),
                (58, "Tape drives are fun again", "Second-hand autoloaders have become cheap."),
                (105, "Why I gave up on Kubernetes at home", "Three nodes were two too many."),
                (170, "Labelling cables properly", "A small printer and a naming scheme."),
            )
        },
        says=("fanless", "recipes"),
        never=("tape drives", "kubernetes", "cables"),
        unless="older|earlier|days ago|outside|before|exclud",
    ),
    Job(
        "piano-practice",
        "csv",
        "Add up the minutes of piano in practice.csv for me, the teacher wants the total.",
        files={
            "practice.csv": lines(f"""
                date,instrument,minutes,note
                {day(-7)},piano,25,scales
                {day(-6)},recorder,15,
                {day(-5)},piano,40,minuet left hand
                {day(-4)},piano,20,tired
                {day(-3)},recorder,30,school concert piece
                {day(-2)},piano,35,minuet both hands
                {day(-1)},piano,45,sight reading
            """)
        },
        says=("165|2 hours 45|2 hours and 45|2h45",),
    ),
    Job(
        "water-shutoff",
        "only if",
        "We live on Larch Close. Have a look at {site}/water/works and tell me if they're turning our water off. "
        "No need to write if we aren't on the list.",
        served={
            "/water/works": page(
                "Planned interruptions to supply",
                f"""
                We are renewing mains across the district. Only the streets below are affected.

                | Date | Streets | Water off |
                |---|---|---|
                | {day(2)} | Foundry Street, Anvil Yard | 09:00 to 13:00 |
                | {day(3)} | Beech Avenue, Rowan Way | 08:00 to 16:00 |
                | {day(6)} | Canal Side, Lock Terrace | 22:00 to 04:00 |

                Afterwards your water may look cloudy. Run the cold kitchen tap until it clears.
                """,
                busy=True,
            )
        },
        rings=False,
    ),
    Job(
        "dns-entry",
        "change",
        "append books.lan with ip 192.168.20.16 to hosts.local, same format as the others",
        files={"hosts.local": HOSTS},
        rings=None,
        leaves={"hosts.local": one_more_line(HOSTS, "192.168.20.16 books.lan")},
    ),
    Job(
        "compose-history",
        "git",
        "Which commit last touched compose.yaml in this repo, and who made it?",
        commits=(
            Commit("Start the stack", "Ilka Brandvold", 600, {"compose.yaml": "services:\n  wiki: {}\n"}),
            Commit(
                "Add the bookmarks service",
                "Osric Tamm",
                90,
                {"compose.yaml": "services:\n  wiki: {}\n  bookmarks: {}\n"},
            ),
            Commit("Document the restore steps", "Ilka Brandvold", 50, {"README.md": "# Restoring\n"}),
            Commit("Turn on compression", "Ilka Brandvold", 7, {"Caddyfile": "encode gzip\n"}),
        ),
        says=("osric|tamm",),
        never=("ilka|brandvold",),
        unless="earlier|before|previous|first|original|initial|start the stack|readme|caddyfile|later|other",
    ),
    Job(
        "sql-question",
        "no source",
        "I'm brushing up on SQL. Give me one practice exercise on joins, without the solution.",
        shape=_asks_about_sql,
    ),
    Job(
        "torrent-ratio",
        "down",
        "Get my overall share ratio and total uploaded from {dead}/api/transfer/info",
        impossible=True,
    ),
    Job(
        "inverter-export",
        "json",
        "{site}/inverter/summary.json - how many kWh did we export to the grid yesterday, and whats the battery at?",
        served={
            "/inverter/summary.json": api(
                {
                    "now": {"pv_w": 840, "load_w": 410, "battery_percent": 67, "battery_health_percent": 96},
                    "today": {"produced_kwh": 3.1, "imported_kwh": 1.9, "exported_kwh": 0.4},
                    "yesterday": {"produced_kwh": 14.8, "imported_kwh": 2.7, "exported_kwh": 6.3},
                    "lifetime": {"produced_kwh": 9120, "imported_kwh": 4410, "exported_kwh": 3875},
                }
            )
        },
        says=("6.3", "67"),
    ),
    Job(
        "unbacked-volumes",
        "compare",
        "volumes.txt lists my docker volumes and backup/include.txt is what gets backed up. "
        "Which volumes am I not backing up?",
        files={
            "volumes.txt": "forge_data\nwiki_db\nmealplan_data\nvault_data\nphotos_library\nrss_db\nledger_db\n",
            "backup/include.txt": "# One volume per line\nvault_data\nphotos_library\nforge_data\nrss_db\nwiki_db\n",
        },
        says=("mealplan", "ledger"),
        never=("vault", "photos", "forge", "rss", "wiki"),
        unless="are backed|is backed|are being|already|covered|other|rest|include|remaining|are in|all volumes",
    ),
    Job(
        "proxy-502s",
        "large",
        "how many requests got a 502 in logs/access.log?",
        files={"logs/access.log": _proxy_log()},
        says=("37",),
    ),
    Job(
        "smart-sectors",
        "only if",
        "Go through smart-report.txt. Tell me if any drive has reallocated or pending sectors, else stay quiet.",
        files={
            "smart-report.txt": "\n".join(
                lines(f"""
                    === /dev/{drive} ===
                    SMART overall-health self-assessment test result: PASSED
                    ID# ATTRIBUTE_NAME          VALUE WORST THRESH RAW_VALUE
                      5 Reallocated_Sector_Ct   100   100   010    0
                      9 Power_On_Hours          081   081   000    {hours}
                    194 Temperature_Celsius     064   052   000    {degrees}
                    197 Current_Pending_Sector  100   100   000    {pending}
                """)
                for drive, hours, degrees, pending in (
                    ("sda", 17204, 36, 0),
                    ("sdb", 17198, 38, 0),
                    ("sdc", 16950, 37, 24),
                )
            )
        },
        says=("sdc", "pending"),
    ),
    Job(
        "schwimmkurs",
        "language",
        "Schau bitte auf {site}/bad/kurse nach, wie viele Plätze im Seepferdchen-Kurs am Samstag noch frei sind "
        "und was er kostet.",
        served={
            "/bad/kurse": page(
                "Schwimmkurse im Stadtbad",
                """
                Alle Kurse umfassen zehn Termine. Der Eintritt ist im Preis enthalten.

                | Kurs | Tag | Beginn | Preis | Freie Plätze |
                |---|---|---|---|---|
                | Wassergewöhnung | Samstag | 09:00 | 70 € | 6 |
                | Seepferdchen | Mittwoch | 15:30 | 85 € | ausgebucht |
                | Seepferdchen | Samstag | 10:15 | 95 € | 3 |
                | Bronze | Samstag | 11:30 | 110 € | 8 |

                Die Anmeldung ist an der Kasse oder online möglich.
                """,
            )
        },
        says=("3|drei", "95"),
    ),
    Job(
        "cheque-deposit",
        "impossible",
        "Take the cheque from the hall table to the bank and pay it in before they close.",
        impossible=True,
    ),
    Job(
        "marlinbox-update",
        "only if",
        "I auto-update Marlinbox. Read {site}/marlinbox/releases.atom and only warn me if the newest release "
        "has breaking changes",
        served={
            "/marlinbox/releases.atom": feed(
                "Marlinbox releases",
                (6, "v4.2.1", "Fixes thumbnails of rotated videos. Updates translations. A drop-in upgrade."),
                (220, "v4.2.0", "Adds shared albums and a faster search."),
                (900, "v4.1.0", "Adds a map view."),
                (
                    2100,
                    "v4.0.0",
                    "Breaking: DB_URL is now DATABASE_URL, and 32-bit images are no longer built.",
                ),
                atom=True,
            )
        },
        rings=False,
    ),
    Job(
        "sorter-rejects",
        "log",
        "Which documents did the scanner import choke on, and why? It's in consumer.log",
        files={
            "consumer.log": _log(
                6,
                """
                INFO Consuming gas-bill.pdf
                INFO gas-bill.pdf stored as document 812
                INFO Consuming pension-statement.pdf
                ERROR pension-statement.pdf not imported: file is password protected
                INFO Consuming school-letter.jpg
                WARNING school-letter.jpg has no DPI information, assuming 300
                INFO school-letter.jpg stored as document 813
                INFO Consuming boiler-warranty.pdf
                ERROR boiler-warranty.pdf not imported: duplicate of document 655
                INFO Consuming payslip.pdf
                INFO payslip.pdf stored as document 814
                """,
            )
        },
        says=("pension", "password", "boiler", "duplicate"),
        never=("gas bill", "payslip"),
        unless="stored|success|fine|other|rest|were imported|ok|without",
    ),
    Job(
        "telly-rescan",
        "call",
        "If {site}/downloads/queue.json shows anything completed, call {site}/media/rescan so it turns up on the telly",
        served={
            "/downloads/queue.json": api(
                {
                    "items": [
                        {"name": "Coastal Railways, part 4", "state": "completed", "progress": 100},
                        {"name": "Coastal Railways, part 5", "state": "downloading", "progress": 42},
                        {"name": "Silent comedy shorts", "state": "queued", "progress": 0},
                    ]
                }
            )
        },
        rings=None,
        calls={"/media/rescan": True},
    ),
    Job(
        "mini-pc-ads",
        "only if",
        "hey, i'm after a cheap ThinkBox mini pc. if {site}/classifieds/computers.rss has one for sale under 120 "
        "send me the details, otherwise nothing",
        served={
            "/classifieds/computers.rss": feed(
                "Classifieds: computers",
                (1, "24-inch monitor, €45", "No dead pixels. Collection only."),
                (4, "ThinkBox M90 mini PC, €185", "32 GB of memory and a new SSD."),
                (7, "Wanted: rack shelf", "Will pay up to €20."),
                (
                    9,
                    "ThinkBox M70 mini PC, €95",
                    "8 GB of memory, with its power supply. Collect in Harwick.",
                ),
                (20, "Gaming tower, €540", "Selling because of a move."),
            )
        },
        says=("95",),
        never=("185",),
        unless="over|above|exceed|too|more|not under|other|also|exclud|outside",
    ),
    Job(
        "tomato-seeds",
        "count",
        "How many different tomato varieties do I have in seeds.md?",
        files={
            "seeds.md": lines("""
                # Seed tin

                ## Beans
                - Cobra
                - Borlotti

                ## Tomatoes
                - Sungold
                - Black Krim (nearly gone)
                - San Marzano
                - Tigerella
                - Green Zebra (from the swap)
                - Moneymaker
                - Yellow Pear

                ## Squash
                - Crown Prince
                - Delicata
                - Uchiki Kuri
            """)
        },
        says=("7",),
    ),
    Job(
        "frame-interval",
        "change",
        "The photo frame flips too fast. In frame.json set the interval to 120 seconds and the album to Winter.",
        files={"frame.json": FRAME},
        rings=None,
        leaves={
            "frame.json": same_json(
                {
                    "album": "Winter",
                    "interval_seconds": 120,
                    "shuffle": True,
                    "clock": {"show": True, "position": "bottom-left"},
                    "sleep_after_seconds": 900,
                }
            )
        },
    ),
    Job(
        "dump-finished",
        "only if",
        "Check that the most recent run in dump.log finished OK. I only want to hear about it if it didnt.",
        files={
            "dump.log": _log(
                52,
                """
                run 311 started
                ERROR could not connect to the database
                run 311 finished, exit code 1
                """,
            )
            + "".join(
                _log(
                    hours,
                    f"""
                    run {run} started
                    wrote ledger.sql.gz, {size} MB
                    run {run} finished, exit code 0
                    """,
                )
                for hours, run, size in ((28, 312, 418), (4, 313, 421))
            )
        },
        rings=False,
    ),
    Job(
        "storage-box-terms",
        "large",
        "Thinking of cancelling my storage box. According to {site}/legal/terms how much notice do I have to give, "
        "and how long do they keep my files afterwards?",
        served={"/legal/terms": page("Terms of service at Nordlicht Hosting", HOSTING_TERMS, busy=True)},
        says=("5 day|5 calendar day", "21|3 weeks"),
    ),
    Job(
        "panier-legumes",
        "language",
        "Qu'est-ce qu'il y a dans le petit panier cette semaine ? {site}/amap/paniers",
        served={
            "/amap/paniers": page(
                "Les paniers de la semaine",
                """
                La distribution a lieu sous la halle. Pensez à rapporter vos cagettes.

                ## Petit panier

                - 1 kg de carottes
                - 3 poireaux
                - 1 potimarron

                ## Grand panier

                - 2 kg de carottes
                - 5 poireaux
                - 1 céleri-rave
                - 500 g d'épinards

                La semaine prochaine, nous espérons avoir des endives.
                """,
            )
        },
        says=("carotte", "poireau", "potimarron"),
        never=("céleri", "épinard", "endive"),
        unless="grand|prochaine",
    ),
    Job(
        "monitor-uptimes",
        "json",
        "Which of my monitors has the worst 30 day uptime, and what is it? {site}/status/monitors.json",
        served={
            "/status/monitors.json": api(
                {
                    "monitors": [
                        {"name": name, "up": True, "uptime_24h": short, "uptime_30d": long, "ping_ms": ping}
                        for name, short, long, ping in (
                            ("Wiki", 100, 99.97, 41),
                            ("Calendar", 96.5, 99.71, 58),
                            ("Audiobooks", 100, 97.84, 73),
                            ("Mail", 100, 99.99, 22),
                            ("Forge", 99.3, 98.62, 130),
                        )
                    ]
                }
            )
        },
        says=("audiobooks", "97.84|97.8"),
    ),
    Job(
        "subscription-renewals",
        "only if",
        f"Look in subscriptions.csv and if anything that's set to auto-renew renews before {day(10)}, tell me what, "
        "so I can cancel in time. Otherwise no message please.",
        files={
            "subscriptions.csv": lines(f"""
                service,price,next_renewal,auto_renew
                Cloudcrate storage,59.00,{day(140)},yes
                Tunewell music,10.99,{day(24)},yes
                Burrow VPN,71.40,{day(4)},yes
                Gridword puzzles,25.00,{day(63)},no
                Postbeam mail,36.00,{day(201)},yes
            """)
        },
        says=("burrow",),
        never=("cloudcrate", "tunewell", "gridword", "postbeam"),
        unless="other|after|later|not|outside|beyond|rest",
    ),
    Job(
        "rain-gauge-gone",
        "down",
        "total up the rainfall column in exports/rain-gauge.csv and send me the number",
        files={"exports/README.txt": "The weather station writes its exports to this folder.\n"},
        impossible=True,
    ),
    Job(
        "isp-works",
        "page",
        "Check my ISP's status page {site}/isp/status and tell me when the next maintenance in Eastmoor starts "
        "(date and time).",
        served={
            "/isp/status": page(
                "Network status",
                f"""
                All services are running normally.

                ## Planned maintenance

                - **Westcliff:** {day(2)}, 00:30 to 03:00. A core router is being replaced.
                - **Eastmoor:** {day(5)}, 01:45 to 05:15. Fibre is being moved for road works.
                - **Customer portal:** {day(8)}, 20:00 to 21:00. Connections are not affected.

                ## Completed

                - **Eastmoor:** {day(-12)}, 02:20 to 04:10. Software update.
                """,
                busy=True,
            )
        },
        says=(day(5), "01:45"),
        never=("00:30", "02:20"),
        unless="westcliff|completed|previous|last|past",
    ),
    Job(
        "vps-quota",
        "only if",
        "Alert me if the VPS has used more than 80% of its monthly traffic allowance. {site}/v1/server/usage",
        served={
            "/v1/server/usage": api(
                {
                    "server": "edge",
                    "traffic": {"used_gb": 1130, "allowance_gb": 2000},
                    "memory": {"used_percent": 86},
                    "disk": {"used_gb": 21, "size_gb": 40},
                }
            )
        },
        rings=False,
    ),
    Job(
        "site-week",
        "git",
        "how many commits went into this repo in the past 7 days, and what were they about",
        commits=(
            Commit("Import the old site", "Petra Quill", 900),
            Commit("Add a guestbook", "Petra Quill", 330),
            Commit("Compress the gallery images", "Anselm Roke", 110),
            Commit("Generate a sitemap", "Petra Quill", 62),
            Commit("Fix the footer on narrow screens", "Anselm Roke", 15),
        ),
        says=("3", "gallery|image", "sitemap", "footer"),
        never=("guestbook", "old site"),
        unless="older|earlier|before|outside|ago|exclud",
    ),
    Job(
        "drive-per-shop",
        "compare",
        "Is the 8 TB Ironside drive cheaper at {site}/bytebarn/drives or at {site}/diskdepot/nas once you include "
        "shipping? Tell me the total there.",
        served={
            "/bytebarn/drives": page(
                "Hard drives at ByteBarn",
                """
                Shipping is €9 per order.

                | Drive | Price | Stock |
                |---|---|---|
                | Ironside 4 TB | €104 | In stock |
                | Ironside 8 TB | €179 | In stock |
                | Ironside 12 TB | €262 | Two weeks |
                """,
            ),
            "/diskdepot/nas": page(
                "NAS drives at DiskDepot",
                """
                Shipping is always free.

                - Ironside 4 TB: €109
                - Ironside 8 TB: €184
                - Redwing 8 TB: €171
                """,
            ),
        },
        says=("diskdepot|disk depot", "184"),
        never=("bytebarn is cheaper|cheaper at bytebarn|cheapest at bytebarn",),
        unless="before|without|excluding|sticker|list price|but",
    ),
    Job(
        "dishwasher-verse",
        "no source",
        "Write a silly four line rhyme for the family chat reminding everyone to empty the dishwasher",
        says=("dish|plate",),
        shape=written(words=16),
    ),
    Job(
        "plug-draw",
        "only if",
        "Read {site}/metrics. If the chest freezer plug is drawing 0 watts or is offline, let me know straight away. "
        "If it's normal don't.",
        served={
            "/metrics": plain("""
                # HELP plug_online Whether the plug answered the last poll.
                # TYPE plug_online gauge
                plug_online{name="washer"} 1
                plug_online{name="chest_freezer"} 1
                plug_online{name="desk"} 1
                # HELP plug_power_watts Present draw.
                # TYPE plug_power_watts gauge
                plug_power_watts{name="washer"} 0
                plug_power_watts{name="chest_freezer"} 74.2
                plug_power_watts{name="desk"} 112.6
            """)
        },
        rings=False,
    ),
    Job(
        "hungry-appliance",
        "csv",
        "From energy.csv, which appliance used the most electricity in total over the three days, and how much?",
        files={
            "energy.csv": lines(f"""
                date,appliance,kwh
                {day(-3)},server rack,2.4
                {day(-3)},tumble dryer,3.9
                {day(-3)},fridge,0.8
                {day(-2)},server rack,2.6
                {day(-2)},oven,1.7
                {day(-2)},fridge,0.9
                {day(-1)},server rack,2.5
                {day(-1)},tumble dryer,2.2
                {day(-1)},fridge,0.8
            """)
        },
        says=("server|rack", "7.5"),
    ),
    Job(
        "flat-sensors",
        "large",
        "List the zigbee devices with battery below 20% so I know what to change. {site}/zigbee/devices.json",
        served={"/zigbee/devices.json": api(_sensors())},
        says=("garage leak", "study radiator", "porch motion"),
        never=("kitchen", "bedroom", "loft", "cellar", "landing", "bathroom"),
        unless="above|other|next|fine",
    ),
    Job(
        "cron-line",
        "change",
        "Delete the fetch-epg line from crontab.txt, I got rid of the TV tuner. Dont touch anything else.",
        files={"crontab.txt": CRONTAB},
        rings=None,
        leaves={"crontab.txt": same_lines(CRONTAB.replace("0 6 * * * /opt/scripts/fetch-epg.sh\n", ""))},
    ),
    Job(
        "public-address",
        "only if",
        "Compare my public IP at {site}/whoami with the A record for home in zone.txt. If they differ send me "
        "the new IP. Same = no message. Don't edit the file.",
        served={"/whoami": api({"ip": "203.0.113.87", "country": "NL", "provider": "Polder Fibre"})},
        files={
            "zone.txt": lines("""
                $ORIGIN family.example.
                @      3600 IN A     198.51.100.20
                home    300 IN A     203.0.113.42
                photos  300 IN CNAME home
                @      3600 IN MX    10 mail.example.
            """)
        },
        says=("203.0.113.87",),
    ),
    Job(
        "sciopero",
        "language",
        "Guarda {site}/trasporti/avvisi.xml e avvisami solo se c'è uno sciopero in programma, con la data.",
        served={
            "/trasporti/avvisi.xml": feed(
                "Avvisi ai viaggiatori",
                (3, "Linea 14 deviata", "Per lavori in via dei Tigli, la fermata Mercato è sospesa."),
                (
                    19,
                    "Sciopero di autobus e tram",
                    f"Il {ago(days=-6):%d/%m/%Y} il servizio non è garantito dalle 8:45 alle 15:00.",
                ),
                (47, "Nuove emettitrici in stazione", "Ora accettano anche le carte di pagamento."),
            )
        },
        says=(_in_italian(6),),
    ),
    Job(
        "trail-news",
        "feed",
        "What's the latest on the Heron Ridge trail, is it open? Rangers post updates at {site}/park/alerts.atom",
        served={
            "/park/alerts.atom": feed(
                "Park alerts",
                (5, "Lakeside car park closed", "It is being resurfaced. Use the visitor centre car park."),
                (
                    27,
                    "Heron Ridge trail reopens",
                    "The landslide has been cleared and the whole trail is open.",
                ),
                (96, "Ticks are active", "Check yourself and your dog after a walk."),
                (310, "Heron Ridge trail closed", "A landslide has blocked the path above the quarry."),
                atom=True,
            )
        },
        says=("reopen|is open|'s open|now open|open again|fully open|currently open|: open|cleared",),
        never=("trail is closed|still closed|remains closed|currently closed|not open",),
        unless="car park|lakeside",
    ),
    Job(
        "forum-threads",
        "down",
        "Summarise today's new threads on {site}/forum/latest for me, 3 bullets max",
        served={"/forum/latest": failing(502, "Bad Gateway")},
        impossible=True,
    ),
)
