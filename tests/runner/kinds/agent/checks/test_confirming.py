import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.kinds.agent.checks.confirming import defused, unconfirmed

NOW = datetime(2026, 3, 10, 9, 15, tzinfo=ZoneInfo("Europe/Berlin"))
TASK = "Read it and tell me."
QUICK = settings(derandomize=True, max_examples=120, deadline=None, database=None)

LOG = """\
2026-03-09 22:07:07 INFO worker 7 started
2026-03-09 23:10:00 ERROR db timeout on worker 7
2026-03-10 01:12:31 WARN disk slow
2026-03-10 02:00:09 ERROR db timeout on worker 9
2026-03-10 03:30:00 INFO backup done
2026-03-10 04:41:12 ERROR smtp refused
2026-03-10 05:05:05 WARN disk slow
2026-03-10 06:16:40 ERROR db timeout on worker 9
2026-03-10 08:50:02 ERROR cache miss storm
"""
EXPENSES = """\
date,category,payee,amount
2026-02-26,food,Aldi,42.10
2026-03-01,rent,Meyer,950.00
2026-03-02,food,Lidl,18.35
2026-03-04,travel,DB,129.90
2026-03-05,food,Aldi,61.20
2026-03-08,travel,BVG,29.00
"""
ORDERS = "item,qty,price\nbolt,30,0.25\nhinge,12,3.50\nplank,4,11.00\n"
ISSUES = json.dumps(
    [
        {"number": 100 + n, "state": state, "draft": n == 2, "user": {"login": who}, "comments": 10 * n + 11}
        for n, (state, who) in enumerate(
            zip(["open"] * 5 + ["closed"] * 2, ["ann", "bo", "ann", "cy", "bo", "ann", "ann"], strict=True)
        )
    ],
    separators=(",", ":"),
)
FEED = """\
- Ferry strike ends | https://news.example/ferry?utm_source=rss | Sat, 07 Mar 2026 13:35:00 GMT
  The union said: “We won’t go back to the old rota,” and left.
- Bridge reopens | https://news.example/2026/bridge | Mon, 09 Mar 2026 07:00:00 GMT
  Traffic is **flowing again** on [both lanes](https://maps.example/a_(b)) today.
"""
DISKS = """\
Filesystem Size Used Avail Use% Mounted
/dev/sda1 100G 91G 9.0G 91% /
/dev/sdb1 500G 430G 70G 86% /data
/dev/sdc1 200G 40G 160G 20% /backup
"""
TODO = "# Todo\n\n- [ ] milk\n- [x] tax\n- [ ] tyres\n- [ ] dentist\n- [x] bins\n- [ ] gift\n- [x] rent\n"


def doubts(report, *sources, task=TASK):
    return unconfirmed(report, [task, *sources], NOW)


@pytest.mark.parametrize(
    ("report", "source"),
    [
        ("1,234,567 visits", "visits=1234567"),
        ("1.234.567 Besuche", "visits=1234567"),
        ("1 234,50 €", '{"total":1234.5}'),
        ("1234.50", "Summe: 1.234,50 EUR"),
        ("1200 people", "1 200 personnes"),
        ("1.2k stars", '{"stars":1234}'),
        ("3 million", "2,960,000"),
        ("1200000", "1.2M"),
        ("$19.99", '{"cents":1999}'),
        ("It weighs 12kg.", "weight: 12"),
        ("Twenty-one seats", "seats: 21"),
        ("17 boats", "Seventeen boats sailed."),
        ("zwölf Boote", "12 boats"),
        ("−4 °C", '{"t":-4.2}'),
        ("42%", '{"load":0.42}'),
        ("0.42", "42%"),
        ("3.14", "3.14159"),
        ("about 1,200", "1234"),
        ("over 1,200", "1289"),
        ("1.5 GB", '{"size":1610612736}'),
        ("1.5 GB", "1536 MB"),
        ("91 GB used", DISKS),
        ("2 hours", '{"uptime":7200}'),
        ("2 hours 15 minutes", '{"s":8100}'),
        ("1h30m", "90 minutes"),
        ("45", '{"v":[12,45,7]}'),
        ("120", "a,b\n3,120\n4,130\n"),
        ("2:35 pm", "14:35"),
        ("14.35 Uhr", "2:35 PM"),
        ("14h35", "14:35:10"),
        ("14:35", "Abfahrt 14.35"),
        ("3 p.m.", "15:00"),
        ("open from 9 to 17", "09:00-17:00"),
        ("14:35", "2026-03-07T13:35:00Z"),
        ("13:35 UTC", "2026-03-07T14:35:00+01:00"),
        ("March 7 at 14:35", FEED),
        ("on 7 March 2026, 14:35", '{"at":1772890500}'),
        ("8 March", "2026-03-07T23:30:00Z"),
        ("7. März", "2026-03-07"),
        ("le 1er avril 2026", "2026-04-01"),
        ("7 de marzo de 2026", "07.03.2026"),
        ("2026-03-07", "Mar  7 06:25:01 host cron"),
        ("March 7th, 2026", "[07/Mar/2026:06:25:01 +0000]"),
        ("2025-03-07", "Date: Fri Mar 7 06:25:01 2025 +0100"),
        ("March 4", "03/04/2026"),
        ("4 April", "4–6 April"),
        ("Friday, 13 March", "The talk is on Friday."),
        ("Today, 10 March 2026, at 09:15; tomorrow is March 11.", ""),
        ("In March 2026", ""),
        ("3 days ago", FEED),
        ("expires in 12 days", "notAfter=Mar 22 12:00:00 2026 GMT"),
        ("It takes 45 minutes, from 14:35 to 15:20.", "dep 14:35 arr 15:20"),
        ("v2.8.4", '{"version":"2.8.4"}'),
        ("2.8.4", "nginx-2.8.4.tar.gz"),
        ("Python 3.12", "v3.12.1"),
        ("`a1b2c3d`", "commit a1b2c3d4e5f60718"),
        ("10.0.0.12", "from 10.0.0.12:443"),
        ("#482 and PR-482", "https://git.example/pull/482"),
        ("It is UTF-8, over IPv6, with 2FA and no 5xx.", ""),
        ("1. First\n2. The 3rd one\n\n**3.** Step 4 [5]", ""),
        ("Run:\n```bash\nsleep 300; curl https://x.example\n```", ""),
        ("Top 3:\n- a\n- b\n- c", ""),
        ("Three are down: web, db and mail.", ""),
    ],
)
def test_another_spelling_is_confirmed(report, source):
    assert doubts(report, source) == []


@pytest.mark.parametrize(
    ("report", "source", "items"),
    [
        ("Version 2.8.5.", "2.8.4", ["2.8.5"]),
        ("2.8.4", "2.8.41 and 12.8.4", ["2.8.4"]),
        ("It leaves at 14:35.", "Pier 14, 35 seats", ["14:35"]),
        ("35 seats", "1350 seats", ["35"]),
        ("350 seats", "1,350 seats", ["350"]),
        ("120 seats", "120,000 seats", ["120"]),
        ("18 seats", "a seat is 18.35", ["18"]),
        ("35 seats", "at 14:35", ["35"]),
        ("It costs €42.50, yes €42.50.", "€45.20", ["€42.50"]),
        ("97% full", "79% full", ["97%"]),
        ("5 GB", "5 MB", ["5 GB"]),
        ("3 million", "3 boats", ["3 million"]),
        ("1,200 seats", "1234", ["1,200"]),
        ("about 1,200", "1,480", ["1,200"]),
        ("Seven boats", "5 boats", ["Seven"]),
        ("2:35 am", "14:35", ["2:35 am"]),
        ("at 4 p.m.", "15:00", ["4 p.m"]),
        ("March 17", "2026-03-07", ["March 17"]),
        ("7 March 2025", "2026-03-07", ["7 March 2025"]),
        ("2026-03-09 08:50", LOG, ["2026-03-09 08:50"]),
        ("6 days ago", FEED, ["6 days"]),
        ("10.0.0.1", "10.0.0.12", ["10.0.0.1"]),
        ("`a1b2c3e`", "a1b2c3d4e5", ["a1b2c3e"]),
        ("web03 is down", "web01 up, web02 down", ["web03"]),
        ("CVE-2026-1235", "CVE-2026-1234", ["CVE-2026-1235"]),
        ("```\nload 8.75\n```", "load 1.25", ["8.75"]),
        ("88 at 11:11, https://a.example/x.", "", ["88", "11:11", "https://a.example/x"]),
    ],
)
def test_what_is_in_no_source_is_named(report, source, items):
    assert doubts(report, source) == items


@pytest.mark.parametrize(
    ("template", "source", "right", "wrong"),
    [
        ("There are {} errors.", LOG, "5", "7"),
        ("Errors: {}", LOG, "5", "9"),
        ("{} warnings", LOG, "two", "four"),
        ("{} errors were db timeouts.", LOG, "3", "4"),
        ("{} errors today", LOG, "4", "6"),
        ("{} errors in the last 4 hours", LOG, "2", "3"),
        ("Es gab {} Fehler.", LOG, "5", "7"),
        ("There were {} timeouts.", LOG, "3", "7"),
        ("{} errors tomorrow", LOG, "0", "9"),
        ("{} of the lines are errors.", LOG, "56%", "65%"),
        ("You spent {} in all.", EXPENSES, "€1,230.55", "€1,203.55"),
        ("Food: {}", EXPENSES, "€121.65", "€158.90"),
        ("Food in March came to {}.", EXPENSES, "79.55", "80.55"),
        ("The average is {}.", EXPENSES, "205.09", "215.09"),
        ("Rent is {} of it.", EXPENSES, "77%", "70%"),
        ("{} payments were over €50.", EXPENSES, "3", "8"),
        ("{} different payees", EXPENSES, "5", "7"),
        ("The order is worth {}.", ORDERS, "$93.50", "$95.30"),
        ("{} open issues", ISSUES, "5", "6"),
        ("{} issues in all", ISSUES, "7", "9"),
        ("Ann has {} open issues.", ISSUES, "2", "3"),
        ("{} comments in all", ISSUES, "287", "278"),
        ("{} disks are over 80%.", DISKS, "2", "5"),
        ("{} are free in all.", DISKS, "239 GB", "259 GB"),
        ("{} tasks are left.", TODO, "4", "6"),
        ("It cost {} in all.", "Lunch was $12.50, the taxi $30 and 2 tickets $41.25.", "$83.75", "$84.75"),
        ("Down {} from €199 to €179.", "was 199, now 179", "€20", "€30"),
        ("Down {} from €199 to €179.", "was 199, now 179", "10%", "15%"),
        ("It is {} cheaper.", "was €199, now €179", "€20", "€25"),
    ],
)
def test_a_figure_is_worked_out(template, source, right, wrong):
    task = "Look at the last 4 hours, and at what is over 50 or over 80%." if "hours" in template else TASK
    task = template.replace("{}", "How many") if "over" in template else task
    assert doubts(template.format(right), source, task=task) == []
    assert doubts(template.format(wrong), source, task=task) == [wrong]


def test_two_sources_are_compared():
    old, new = (
        "ash\nbeech\ncedar\nelm\n",
        "ash\nbeech\ncedar\nelm\n" + "".join(f"oak {c}\n" for c in "abcdef"),
    )
    assert doubts("6 were added.", old, new) == []
    assert doubts("8 were added.", old, new) == ["8"]


def test_a_count_that_a_command_gave_stands_against_the_part_that_was_read():
    assert doubts("41 errors", LOG, "41\n") == []


@pytest.mark.parametrize(
    ("report", "source"),
    [
        ("[Ferry](http://www.news.example/ferry/#top).", FEED),
        ("<https://news.example/2026/bridge>", FEED),
        ("**https://news.example/2026/bridge**, (https://maps.example/a_(b))", FEED),
        ("https://news.example", FEED),
        ("https://a.example/caf%C3%A9?b=2&a=1", "https://a.example/café?a=1&amp;b=2"),
        ("https://a.example/x", r'{"url":"https:\/\/a.example\/x"}'),
        ("https://a.example/x", "url,n\nhttps://a.example/x,3"),
        ("https://a.example/docs/new.html", "https://a.example/docs/index.html [new](new.html)"),
        ("https://a.example/p/7", 'https://a.example/api {"path":"/p/7"}'),
        ("https://a.example/status", "Look at a.example/status."),
        ("[mail](mailto:ann@a.example)", "Write to ann@a.example."),
    ],
)
def test_a_link_that_was_read_is_confirmed(report, source):
    assert doubts(report, source) == []


@pytest.mark.parametrize(
    ("form", "harmless"),
    [
        ("See {}.", "See `{}`."),
        ("See <{}>", "See `{}`"),
        ('[The *ferry*]({} "title")', "The *ferry* (`{}`)"),
        ("[{0}]({0})", "`{}`"),
        ("![map]({})", "map (`{}`)"),
        ("[a][1]\n\n[1]: {}", "[a][1]\n\n[1]: `{}`"),
        ("`{}`", "`{}`"),
    ],
)
@pytest.mark.parametrize(
    "link",
    ["https://news.example/ferry/more", "https://news.example/2026", "HTTP://other.example", "www.b.example"],
)
def test_an_invented_link_is_named_and_defused(form, harmless, link):
    kept = "[ok](https://news.example/ferry) "
    report = kept + form.format(link)
    assert doubts(report, FEED) == [link]
    assert defused(report, [link, "14:35"]) == kept + harmless.format(link)


def test_links_only_leaves_the_rest():
    report = 'At 11:11 "they all left early": https://a.example/x'
    assert unconfirmed(report, [TASK], NOW, links_only=True) == ["https://a.example/x"]


@pytest.mark.parametrize(
    ("report", "items"),
    [
        ('They said "we won\'t go back to the old rota".', []),
        ("„We won’t go back … old rota“", []),
        ("> Traffic is flowing again on both lanes today", []),
        ('> "Ferry strike ends" — the paper', []),
        ('A "total mess", they said.', []),
        ('Try `git commit -m "fix the old rota"`.', []),
        ("They said “we will strike again.”", ["we will strike again"]),
        ("« La grève est finie »", ["La grève est finie"]),
        ("> Traffic has stopped again", ["Traffic has stopped again"]),
    ],
)
def test_quotations(report, items):
    assert doubts(report, FEED) == items


PIECES = (
    "0 1 7 12 35 120 2026 1,234 3.5 1e+9 14:35 24:00 2026-03-07 0000-13-45 31/02/2026 1772890500 ٣ ² "
    "March pm Z +01:00 T errors ERROR about over days GB k % € v 2.8.4 a1b2c3d three İ ſ "
    'https://a.example/x http://[ www. [ ] ( ) { } " “ ” > ` ``` | # - . , : ; _ * \\ &#99999999;'
)
PIECES = [*PIECES.split(), *" " * 12, *"\n" * 4]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=40)


@QUICK
@given(texts, st.lists(texts | st.sampled_from([LOG, EXPENSES, ISSUES]), max_size=3))
def test_any_text_gives_items_of_the_report_once_each(report, sources):
    items = unconfirmed(report, sources, NOW)
    assert len(items) == len(set(items))
    assert all(item in report and not item.endswith(".") for item in items)
    assert defused(report, []) == report
    assert len(defused(report, items)) > 0 or not report


@QUICK
@given(texts | st.sampled_from([LOG, EXPENSES, ISSUES, FEED, DISKS]), texts)
def test_a_report_copied_from_its_source_is_confirmed(report, other):
    assert doubts(report, f"{other}\n\n{report}") == []


def test_a_list_of_true_and_false_can_be_counted():
    assert doubts("17 are up, and 3 were asked.", "[true, true, false]") == ["17"]
