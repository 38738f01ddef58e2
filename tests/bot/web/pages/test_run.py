import asyncio
import re
from functools import cache
from itertools import product

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.web.pages.contents import reader
from bot.web.pages.contents.calls import CALLS
from bot.web.pages.contents.changes import COMPARED_LINES, changes
from bot.web.pages.contents.layout import REPORT_CHARS
from runner.workspace.changes import Change, listing
from runner.workspace.index import Entry
from runner.workspace.paths import JobFiles
from tests.support.site import REPORT
from tests.support.waiting import until
from tests.support.world import HOUR, asks, error, hangs, ok


def reader_processes():
    found = []
    for child in psutil.Process().children():
        try:
            found += [child] if "bot.web.pages.contents.reader_process" in child.cmdline() else []
        except psutil.Error:
            continue
    return found


async def test_it_shows_the_report_and_what_the_run_cost(site):
    page = await site.get(await site.ran(ok(REPORT, takes=12, tokens=3400, tokens_out=412)))
    assert page.texts(".heading p") == ["OK today 09:00"]
    assert page.texts(".figures dd") == ["12s", "3.8k", "Qwen3-14B"]
    assert page.texts(".report td")[:3] == ["a41f9c2", "Retry a declined charge once", "48"]
    assert page.texts(".report .highlight .k") == ["def", "assert"]
    assert "Mon 4 Jan 2027, 09:00:12" in page.text
    assert "Times are in Europe/Berlin" in page.text


async def test_headings_go_below_the_pages_own_and_skip_no_level(site):
    page = await site.get(await site.ran(ok("### a\n\n# b\n\n#### c\n\n#### d\n\n# e")))
    assert [each.tag for each in page.find(".report > *")] == ["h2", "h2", "h3", "h3", "h2"]


async def test_the_task_is_as_it_read_then(site, world):
    link = await site.ran(ok())
    await world.say("edit standup: Something else")
    page = await site.get(link)
    assert page.texts("#task .prose") == ["Summarise the commits"]
    assert "Something else" not in page.source
    assert "has been edited since" in page.text


@pytest.mark.parametrize(
    ("plan", "status", "notice"),
    [
        (error("gh is not logged in", retryable=False), "Error", "gh is not logged in"),
        (ok(""), "OK", "It had nothing to report."),
        (asks("rm -r build"), "Needs you", "rm -r build"),
        (hangs(), "Running", "when the run ends"),
    ],
)
async def test_a_run_without_a_report_says_why(site, plan, status, notice):
    page = await site.get(await site.ran(plan))
    assert page.texts(".pill") == [status]
    assert notice in page.texts(".notice")[0]


async def test_a_follow_up_shows_its_question_and_only_its_own_calls(site, world):
    await site.ran(ok("Three commits."))
    (report,) = await world.delivered()
    await world.hear("Who wrote them, then?", reply_to=report)
    await world.advance(5)
    first, follow_up = await world.runs("standup")
    site.journal(first, ("shell", {"command": "git log"}, "private"))
    files = JobFiles(site.config.data_dir, first.job_id)
    files.journal(follow_up.fire).write_bytes(files.journal(first.fire).read_bytes())
    site.journal(follow_up, ("shell", {"command": "git shortlog"}, "one author"))
    page = await site.get(await site.run_link(follow_up.id))
    assert page.texts(".notice") == ["You askedWho wrote them, then?"]
    assert page.texts(".call pre") == ["git shortlog", "one author"]
    assert not page.find("#changes")


async def test_each_tool_call_is_shown_with_its_arguments_and_result(site, world):
    link = await site.ran(hangs())
    site.journal(
        (await world.runs("standup"))[0],
        ("read_file", {"path": "a.md", "lines": [1, 2]}, "half a pair: \ud83d"),
        ("list_files", {}, ""),
        ("shell", {"command": "make"}, None),
    )
    page = await site.get(link)
    assert page.texts(".call summary") == ["read_file a.md", "list_files", "shell not finished · make"]
    assert page.texts(".call dd") == [
        *("a.md", "[1, 2]", "half a pair: ?"),
        "It was empty.",
        *("make", "It has not finished."),
    ]


async def test_it_marks_what_differs_from_the_last_report_that_said_something(site):
    page = await site.get(await site.ran(ok("Prices\nTea is 4 euros"), ok(""), ok("Prices\nTea is 5 euros")))
    assert page.texts("del") == ["Tea is 4 euros"]
    assert page.texts("ins") == ["Tea is 5 euros"]
    assert page.texts("mark") == ["4", "5"]


async def test_a_revoked_report_is_not_quoted_by_the_next(site, world):
    link = await site.ran(ok("The door code is 7391."), ok("Nothing new."))
    assert "door code" in (await site.get(link)).text
    await world.say(f"revoke {(await world.runs('standup'))[0].id}")
    page = await site.get(link)
    assert "Nothing new." in page.text
    assert "door code" not in page.source


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.text("ab é.", min_size=1).map(str.strip).filter(bool), max_size=8)] * 2)
def test_a_comparison_accounts_for_every_line_and_alters_none(old, new):
    found = changes("\n".join(old), "\n".join(new))
    assert len(old) - found["removed"] + found["added"] == len(new)
    assert bool(found["lines"]) == (old != new)
    for kind, *parts in found["lines"]:
        assert kind == "gap" or "".join(parts) in (old if kind == "removed" else new)


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.sampled_from("abc"), max_size=12)] * 2)
def test_a_comparison_shows_no_more_changes_than_it_must(old, new):
    @cache
    def shared(i, j):
        if i == len(old) or j == len(new):
            return 0
        return 1 + shared(i + 1, j + 1) if old[i] == new[j] else max(shared(i + 1, j), shared(i, j + 1))

    assert changes("\n".join(old), "\n".join(new))["removed"] == len(old) - shared(0, 0)


@pytest.mark.parametrize(
    ("kinds", "length"), [(1, 1_000), *product((7, 10**6), (1_000, COMPARED_LINES + 500))]
)
def test_among_many_similar_lines_exactly_the_changed_ones_are_shown(kinds, length):
    old = [f"host {number % kinds} is up" for number in range(length)]
    new = ["A new first line", *old]
    for place in (101, 401, 403):
        new[place] = f"host {place} is down"
    found = changes("\n".join(old), "\n".join(new))
    edited = [(kind, "".join(parts)) for kind, *parts in found["lines"] if kind in ("added", "removed")]
    assert [text for kind, text in edited if kind == "added"] == [new[place] for place in (0, 101, 401, 403)]
    assert found["in_part"] == (length > COMPARED_LINES)
    assert [text for kind, text in edited if kind == "removed"] == [old[place] for place in (100, 400, 402)]


async def test_changed_files_are_listed_and_are_no_change_of_the_report(site, world):
    await site.ran(ok("Tidied."), ok("Tidied."))
    deleted = {"/app/old.log": Change(Entry(*[0] * len(Entry._fields)), None)}
    for run in await world.runs("standup"):
        listed = listing("/app", deleted, [], run.id)
        JobFiles(site.config.data_dir, run.job_id).report(run.id).write_text(f"Tidied.\n\n{listed}")
    page = await site.get(await site.run_link("standup"))
    assert page.texts(".report pre") == ["deleted old.log"]
    assert page.texts("#changes summary") == ["Since the last report the same"]


async def test_a_long_output_keeps_its_end_and_only_its_owner_can_read_all_of_a_call(site, world):
    output = "".join(f"compiling module number {number}\n" for number in range(3000)) + "error: no space"
    link = await site.ran(error(report=f"```\n{output}\n```", retryable=False))
    site.journal((await world.runs("standup"))[0], ("shell", {"command": "make"}, f"[exit 2]\n{output}"))
    page = await site.get(link)
    assert page.texts("#ending pre")[0].endswith("number 2999 error: no space")
    result = page.texts(".call[open] pre")[-1]
    assert result.startswith("[exit 2] compiling module number 0") and result.endswith("error: no space")
    assert output in (await site.get(page.links(".call a")[0])).source
    shared = page.links("#share")[0]
    assert (await site.get(shared)).texts("#ending pre") == page.texts("#ending pre")
    for address in (f"{shared}/calls/1", f"{shared}/calls/all", f"{link}/calls/2"):
        assert (await site.get(address)).status == 404


async def test_of_too_many_calls_the_failed_one_and_both_ends_are_shown(site, world):
    link = await site.ran(error(retryable=False))
    results = ["Error: gone" if number == 150 else "fine" for number in range(300)]
    site.journal(
        (await world.runs("standup"))[0],
        *(("fetch", {"url": str(n)}, text) for n, text in enumerate(results)),
    )
    page = await site.get(link)
    shown = page.texts(".call summary")
    assert (shown[0], shown[-1], len(shown)) == ("fetch 0", "fetch 299", CALLS)
    assert page.texts(".call[open] summary") == ["fetch failed · 150"]
    assert (await site.get(page.links("#calls .notice a")[0])).source.count("=== ") == 300


async def test_an_alerts_link_shows_the_whole_fire_with_the_failed_call_open(site, world):
    await world.say("schedule prs in 1m retries=2: List them")
    world.executor.default = error("gh is not logged in")
    await world.advance(HOUR)
    first, second, third = await world.runs("prs")
    site.journal(
        first, ("list_files", {}, "a"), ("shell", {"command": "gh pr list"}, "[exit 4]\nlog in first")
    )
    (alert,) = await world.bodies()
    page = await site.get(re.search(r"\((http.*)\)", alert)[1])
    assert page.texts(".attempt .rows b") == ["Attempt 1", "Attempt 2", "Attempt 3"]
    assert page.texts(".attempt .side") == ["today 08:01", "today 08:02", "this page"]
    assert page.texts(".call[open] summary") == ["shell failed · gh pr list"]
    assert len(page.find(".attempt")[0].cssselect(".call")) == 2
    await world.say(f"revoke {second.id}")
    assert [(await site.get(link)).status for link in page.links(".attempt .rows a")] == [404] * 3
    await world.advance(1)
    assert (await site.get(await site.run_link(third.id))).find(".call")


async def test_a_retried_fire_has_the_chats_tokens_and_cost_on_every_page(site, world):
    await site.ran(ok(tokens=1000, cost=0.1))
    world.executor.plan(
        "standup", error(tokens_in=700, priced_tokens=700, cost=0.25), ok(tokens=500, cost=0.25)
    )
    await world.say("run standup")
    await world.advance(HOUR)
    assert "1.2k tokens in all · $0.50" in (await world.bodies())[-1]
    page = await site.get(await site.run_link("standup"))
    assert page.texts(".figures dd")[1:3] == ["1.2k in all", "$0.50 in all"]
    captions = (await site.get(await site.job_link("standup"))).texts("figcaption")
    assert captions[1:] == ["Tokens median 1.1k · highest 1.2k", "Cost median $0.30 · highest $0.50"]


@pytest.mark.parametrize(
    ("kind", "command", "pill", "said"),
    [
        ("approval", "approve standup", "Approved", "You approved today 09:00"),
        ("approval", "deny standup", "Denied", "You denied today 09:00"),
        ("question", "answer standup: The blue one", "Answered", "You answered today 09:00 The blue one"),
    ],
)
async def test_a_questions_page_has_its_answer_and_what_followed(site, world, kind, command, pill, said):
    link = await site.ran(asks(kind=kind))
    world.executor.plan("standup", ok("All tidy."))
    await world.say(command)
    await world.advance(5)
    page = await site.get(link)
    assert page.texts(".pill") == [pill]
    assert page.texts("#followed") == [f"{said} What followed: OK · All tidy."]
    assert (await site.get(page.links("#followed a")[0])).texts(".report") == ["All tidy."]


async def test_a_question_that_was_withdrawn_says_so(site, world):
    link = await site.ran(asks())
    (run,) = await world.runs("standup")
    assert (await site.get(link)).texts(".notice .command") == [f"approve {run.id}", f"deny {run.id}"]
    await world.say("edit standup: Something else")
    assert "It got no answer, and waits for none" in (await site.get(link)).text


async def test_a_huge_run_is_cut_with_notice_and_its_markdown_is_whole(site, world):
    report = "A paragraph about the café.\n\n" * 350_000
    link = await site.ran(ok(report))
    site.journal((await world.runs("standup"))[0], *[("fetch", {"url": "u"}, "x" * 50_000)] * 200)
    page = await site.get(link)
    assert len(page.source) < 500_000
    assert "This is the start of a long report. Read all 10 MB" in page.text
    assert REPORT_CHARS / 2 < len(page.texts(".report")[0]) < REPORT_CHARS
    assert page.texts("#calls .notice") == [f"These are {CALLS} of its calls. Read all 200."]
    assert "48,000 characters left out" in page.text
    markdown = await site.get(page.links(".notice a")[0])
    assert markdown.source == report
    assert markdown.headers["Content-Type"] == "text/plain; charset=utf-8"


async def test_a_report_that_takes_too_long_is_shown_as_text_and_the_next_is_laid_out(site, monkeypatch):
    link = await site.ran(ok(REPORT))
    with monkeypatch.context() as patch:
        patch.setattr(reader, "TIME_LIMIT", 0.0001)
        page = await site.get(link)
    assert "shown as plain text" in page.text
    assert page.find(".report pre")[0].text == REPORT
    assert (await site.get(link)).find(".report table")


async def test_a_damaged_journal_leaves_the_report_readable(site, world):
    link = await site.ran(ok("The fact is 42."))
    (run,) = await world.runs("standup")
    site.journal(run)
    JobFiles(site.config.data_dir, run.job_id).journal(run.fire).write_text("not JSON\n")
    assert (await site.get(link)).texts(".report") == ["The fact is 42."]


async def test_pages_opened_together_each_get_their_own_report(site):
    links = [await site.ran(ok(f"```python\nx = {n}\n```")) for n in range(5)]
    pages = await asyncio.gather(*map(site.get, links))
    assert [page.texts(".report .mi") for page in pages] == [[str(n)] for n in range(5)]


async def test_only_a_heavy_report_starts_a_process_and_it_ends_when_idle(site, monkeypatch):
    await site.get(await site.ran(ok("Short and **plain**.")))
    assert not reader_processes()
    link = await site.ran(ok(REPORT))
    await site.get(link)
    assert len(reader_processes()) == 1
    monkeypatch.setattr(reader, "IDLE_LIFE", 0)
    await site.get(link)
    await until(lambda: not reader_processes())
    assert (await site.get(link)).find(".report table")


async def test_an_unconfirmed_run_is_plain_on_no_page_and_its_items_stay_text(site):
    link = "https://made-up.example/a"
    plan = ok(f"See {link}", unverified=(link, "<b>3</b>"), sources=("https://a.example/", "<i>notes.md"))
    page = await site.get(await site.ran(plan, plan))
    assert page.texts(".pill.warn") == ["Unconfirmed"]
    assert page.texts("#doubts") == [f"I could not find {link} or <b>3</b> in what it read."]
    assert page.texts("#sources li") == ["https://a.example/", "<i>notes.md"]
    assert not any(".example" in address for address in page.links())
    for address in (await site.job_link("standup"), await site.overview_link()):
        page = await site.get(address)
        assert "Unconfirmed" in page.text
        assert not page.find(".rows .good, #record .good")
