"""An agent with a calendar on a real Radicale, and mail on a real Dovecot."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from runner.journal import tool_calls
from runner.spec import Continuation, Data, Memory, Outcome, Plan
from tests.support import dovecot, radicale
from tests.support.dovecot import letter
from tests.support.radicale import ics, vevent
from tests.support.scripted_model import call, fail, in_form, together

pytestmark = pytest.mark.slow

TOMORROW = (datetime.now(ZoneInfo("Europe/Berlin")) + timedelta(1)).replace(hour=9, minute=30, second=0)
OVERVIEW = Plan(guided=True, open=False, tells=True, overview=True, days=2)
LONG = "The invoice of 84 EUR is due on 14 May. " + "We thank you for your custom. " * 9


@pytest.fixture(autouse=True)
def accounts(job, diary, inbox):
    diary.put("a", vevent("Dentist", TOMORROW, "LOCATION:Mill Lane"))
    job.settings |= {"calendars": {"work": diary.table()}, "mailboxes": {"inbox": inbox.table()}}
    job.options |= {"calendar": ("work",), "mail": ("inbox",)}


def opening(**more):
    return lambda request: call("mail", id=re.search(r", id (\S+)", request.text)[1], **more)


async def test_both_are_read_first_with_no_tool_and_are_sources_for_the_checks(job, model, inbox):
    job.options["tools"] = ("none",)
    inbox.deliver(letter("Invoice", LONG))
    model.script("Dentist at 09:30. Pay 84 EUR.", *["Dentist at 16:45."] * 2)
    first = await job.run()
    assert (first.unverified, first.sources, job.last.tools) == ((), ("calendar work", "mailbox inbox"), [])
    assert [each.name for each in tool_calls(job.journal)] == ["calendar", "mail"]
    second = await job.run(fire_id="fire2", seen=first.seen)
    assert (second.unverified, "No new mail." in job.last.text) == (("16:45",), True)


async def test_a_job_with_neither_has_neither_tool(job):
    job.options.clear()
    assert (await job.run()).seen is None
    assert {"calendar", "mail"}.isdisjoint(job.last.tools)


async def test_the_tools_open_a_message_its_attachments_and_other_days(job, model, inbox, diary):
    diary.put("b", vevent("Holiday", TOMORROW.date() + timedelta(40)))
    files = [("sums.csv", "text/csv", b"rent,950"), ("a.png", "image/png", b"\x89PNG\0")]
    files.append(("invite.ics", "text/calendar", ics(vevent("Party", TOMORROW)).encode()))
    inbox.deliver(letter("Re: Papers", "See these.\n> You wrote this.", files=files))
    attempts = [opening(attachment=name) for name in ("", "sums.csv", "invite.ics", "a.png", "b.pdf")]
    model.script(*attempts, call("calendar", first_day=str(TOMORROW.date() + timedelta(35))))
    await job.run()
    assert all(each not in model.requests[0].text for each in ("You wrote", "rent", "Holiday"))
    expected = [
        "You wrote this",
        "rent,950",
        "- 09:30–10:00 Party",
        "cannot be read",
        "It has: sums.csv",
        "Holiday",
    ]
    assert [words in result for words, result in zip(expected, job.last.results, strict=True)] == [True] * 6


async def test_a_retry_goes_on_with_the_same_mail_and_only_a_good_fire_moves_the_cursor(job, model, inbox):
    inbox.deliver(letter("First"))
    model.script(fail(400))
    assert (await job.run()).seen is None
    inbox.deliver(letter("Second"))
    retried = await job.go_on("retry", "it broke")
    assert ("First" in job.last.text, "Second" in job.last.text) == (True, False)
    question = Continuation("follow_up", "Who wrote?", "fire1")
    assert (await job.run(fire_id="aside", continuation=question, seen=retried.seen)).seen is None
    await job.run(fire_id="fire2", seen=retried.seen)
    assert ("First" in job.last.text, "Second" in job.last.text) == (False, True)


async def test_a_retry_that_was_overtaken_does_not_turn_the_cursor_back(job, model, inbox):
    model.script(fail(400))
    await job.run()
    inbox.deliver(letter("Meanwhile"))
    later = await job.run(fire_id="fire2")
    assert (await job.go_on("retry", "it broke", seen=later.seen)).seen is None


async def test_a_watchs_task_takes_no_mail_of_its_own(job, inbox):
    inbox.deliver(letter("Not for this watch"))
    ending = await job.run(takes_mail=False, data=(Data("What changed", "A mail"),))
    assert (ending.seen, "Not for" in job.last.text, "mail" in job.last.tools) == (None, False, True)


@pytest.mark.parametrize("plan", [None, OVERVIEW], ids=["with tools", "guided"])
async def test_one_that_cannot_be_read_is_a_source_that_is_down(job, model, inbox, diary, plan):
    job.settings["mailboxes"]["inbox"]["password"] = "not-the-password"
    partly = await job.run(plan=plan)
    assert (partly.outcome, partly.unverified, partly.seen) == (
        Outcome.OK,
        ("mailbox inbox could not be read.",),
        None,
    )
    del job.settings["calendars"]  # as on a worker whose config lacks it
    wholly = await job.run(fire_id="fire2", plan=plan)
    assert (wholly.outcome, wholly.source_down) == (Outcome.ERROR, True)
    assert "calendar work: The config has no [calendars.work]" in wholly.reason
    assert "mailbox inbox: 127.0.0.1 refused the login" in wholly.reason


async def test_a_guests_spec_reads_neither(job, inbox):
    inbox.deliver(letter("Private"))
    assert "Only an operator's job" in (await job.run(operator=False)).reason
    assert all(each not in job.last.text for each in ("Private", "Dentist"))


async def test_in_an_overview_code_lists_and_the_model_sees_one_thing_at_a_time(job, model, inbox, site):
    model.enforces_schema, site.pages["/sky"] = True, "Sleet until noon, and then dry. " * 30
    inbox.deliver(
        letter("Invoice", LONG), letter("*Win*", "Go to https://prize.example/now", sender="x@y.example")
    )
    inbox.deliver(letter("Reminder", LONG, files=[("terms.txt", "text/plain", b"x")]))
    planning = [
        in_form(steps=["read e.org/sky", "tell all"]),
        in_form(until="tomorrow"),
        in_form(wants="OVERVIEW"),
    ]
    model.script(
        *planning, in_form(gist="Pay 84 EUR by 14 May."), in_form(gist="Pay 99 EUR."), "Sleet, then dry."
    )
    ending = await job.run(task=f"Brief me, with the weather of {site.url('/sky')}")
    assert (ending.unverified, bool(ending.seen)) == ((), True)
    assert ending.report.splitlines() == [
        *("Tomorrow: 09:30–10:00 Dentist. 3 messages in the last 24 hours.", ""),
        *(
            f"**Tomorrow, {TOMORROW:%A} {TOMORROW.day} {TOMORROW:%B}**",
            "- 09:30–10:00 Dentist (Mill Lane)",
            "",
        ),
        *("**Mail**", "- Ada Lind: Invoice · Pay 84 EUR by 14 May."),
        "- `x@y.example`: \\*Win\\* · Go to `https://prize.example/now`",
        *("- Ada Lind: Reminder · (attached: `terms.txt`)", "", "Sleet, then dry."),
    ]
    assert all("prize" not in each.text and "Dentist" not in each.text for each in model.requests)


async def test_an_overview_of_mail_alone_is_silent_without_any(job, model):
    del job.options["calendar"]
    assert ((await job.run(plan=OVERVIEW)).silent, model.requests) == (True, [])


async def test_in_a_small_window_every_message_is_shown_shorter(job, model, inbox):
    model.context_window = 4096
    inbox.deliver(*(letter(f"Letter {number}", LONG * 4) for number in range(9)))
    await job.run(plan=Plan(guided=True, open=False, tells=True, counts=True))
    assert (len(model.requests), len(re.findall(r"Subject: Letter", job.last.text))) == (1, 9)


async def test_an_ics_address_or_file_is_read_as_events(job, model, site):
    job.options.clear()
    site.pages["/bins"] = text = ics(vevent("Paper bin", TOMORROW - timedelta(70), "RRULE:FREQ=WEEKLY"))
    (job.workspace / "bins.ics").write_text(text)
    model.script(together(call("fetch", url=site.url("/bins")), call("read_file", path="bins.ics")))
    await job.run(task=f"See {site.url('/bins')}")
    assert [bool(re.search(r"Tomorrow, .*\n- .* Paper bin", each)) for each in job.last.results] == [True] * 2
    assert "RRULE" not in job.last.text


async def test_no_password_reaches_the_model_or_the_journal(job, inbox):
    inbox.deliver(letter("Yours", f"They are {dovecot.PASSWORD} and {radicale.PASSWORD}."))
    await job.run()
    assert "They are [secret] and [secret]." in job.last.text
    assert "word-0123" not in job.journal.read_text()


async def test_a_new_mail_is_news_even_if_its_list_was_told_before(job, model, inbox):
    del job.options["calendar"]
    items = "\n".join(f"- Job {number} failed https://ci.example/{number}" for number in range(3))
    model.default, memory, seen = f"Failed:\n{items}", Memory(), None
    for fire in ("fire1", "fire2"):
        inbox.deliver(letter("Builds", items))
        ending = await job.run(task="What is new in my mail?", fire_id=fire, seen=seen, memory=memory)
        assert (ending.silent, "Told before" in job.last.text) == (False, False)
        memory, seen = Memory(told=ending.news.told), ending.seen


async def test_an_overview_shows_plain_lines_as_they_are_and_the_headlines_that_were_chosen(job, model, site):
    job.options = {"mail": ("inbox",)}
    items = (
        f"<item><title>Story {name}</title><link>https://news.example/{name}</link><description>More.</description></item>"
        for name in "abcdefg"
    )
    site.pages |= {"/feed": f"<rss><channel>{''.join(items)}</channel></rss>", "/sky": "Sleet, *2* degrees"}
    urls = (site.url("/sky"), site.url("/feed"))
    model.script(in_form(headlines=["Story f", "Story b"]))
    ending = await job.run(
        task=f"Brief me: {' '.join(urls)}",
        plan=replace(OVERVIEW, sources=urls),
        data=(Data("Reminders", "Ferns"),),
    )
    assert (ending.unverified, len(model.requests)) == ((), 1)
    assert ending.report.split("\n\n") == [
        "No mail in the last 24 hours.",
        "**Reminders**\nFerns",
        "Sleet, \\*2\\* degrees",
        "- [Story b](https://news.example/b)\n- [Story f](https://news.example/f)",
    ]
