import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from runner.reports import summarise
from runner.spec import Outcome, RunResult
from scheduler.notifications.voice.head import HEAD_CHARS, head
from scheduler.notifications.voice.reports import body
from scheduler.upkeep.checkin import send_checkins
from tests.support.world import GUEST, HOUR, MINUTE, ROOM, asks, error, instant, ok


async def test_a_report_is_a_title_a_status_line_a_head_and_a_link(world):
    world.executor.plan("standup", ok("# 3 commits\n\n- fix the login", takes=12, tokens=1200))
    await world.hear("schedule standup in 1m: x")
    await world.advance(2 * MINUTE)
    _, report = await world.delivered()
    assert report.body.startswith(
        "✅ **standup** · 3 commits\nok · 12s · 1.2k tokens\n\n- fix the login\n\n[Open the report](http"
    )
    assert (report.room, report.has_more, report.mentions_user) == (ROOM, False, False)


async def test_a_long_report_is_cut_between_paragraphs_and_marked_as_having_more(world):
    world.executor.plan("a", ok("\n\n".join(f"Paragraph {n} {'word ' * 60}ends." for n in range(40))))
    await world.say("schedule a in 1m: x")
    await world.advance(2 * MINUTE)
    (report,) = await world.delivered()
    assert report.has_more
    assert "ends.\n\n…\n\n[Open" in report.body


@pytest.mark.parametrize("headings", ["## Tests", "# Part two\n\n## Tests", "Tests\n-----"])
def test_a_head_does_not_end_on_a_heading_whose_text_was_cut(headings):
    first = f"{'word ' * 250}ends."
    assert head(f"{first}\n\n{headings}\n\n{'more ' * 100}") == (f"{first}\n\n…", True)


@pytest.mark.parametrize(
    ("report", "shown"),
    [
        ("# Review\n\nA **busy** week.\n\n- one", "# Review\n\n- one"),
        ("# Review\nA busy week.\n\n## App\n\nFine", "# Review\n\n## App\n\nFine"),
        ("## App\n\nA busy week.\n\n## Site\n\nIdle", None),
        ("# Review\n\nA busy week.", None),
        ("# Review\n\nA busy week.\nAnd a long one.\n\n- one", None),
        ("# Review\n\n- A busy week.\n\n- one", None),
    ],
)
def test_a_summary_under_a_heading_is_not_said_twice_unless_its_section_needs_it(report, shown):
    result = RunResult(outcome=Outcome.OK, summary=summarise(report), excerpt=report)
    assert result.summary == "A busy week."
    assert body(result) == (f"\n\n{shown or report}", False)


LINES = st.sampled_from(
    ["```", "````", "~~~", "- item", "> quote", "", "# title", "|a|b|", "word " * 90, "x" * 900, "<!--"]
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(LINES, max_size=30))
def test_a_head_fits_and_never_swallows_the_link_after_it(lines):
    text, cut = head("\n".join(lines))
    assert len(text) <= HEAD_CHARS + 5
    assert cut == (len("\n".join(lines).strip("\n").rstrip()) > HEAD_CHARS)
    html = MarkdownIt("commonmark", {"html": False}).render(f"{text}\n\n[Open](http://x.test)")
    assert '<a href="http://x.test">' in html


@pytest.mark.parametrize(
    ("notify", "told"),
    [
        ("auto", [1, 1, 0, 1]),
        ("always", [1, 1, 1, 1]),
        ("changes", [1, 0, 0, 1]),
        ("failures", [0] * 4),
        ("never", [0] * 4),
    ],
)
async def test_notify_chooses_among_reports_and_never_silences_an_alert(world, notify, told):
    world.executor.plan("a", ok("Same."), ok("Same."), ok(""), ok("New."), error())
    await world.say(f"schedule a every 1h retries=0 notify={notify}: x")
    await world.advance(MINUTE)
    counts = []
    for _ in range(5):
        await world.advance(HOUR)
        counts.append(len(await world.bodies()))
    assert counts == [*told, 1]


async def test_the_default_room_is_fixed_when_the_job_is_made_and_alerts_stay_private(world):
    await world.restart(default_room="!team")
    world.executor.plan("a", ok(), error())
    await world.hear("schedule a every 1h retries=0: x")
    await world.hear("schedule g in 1m: x", user=GUEST, room="!guests-dm")
    await world.delivered()
    await world.restart(default_room="!elsewhere")
    await world.advance(2 * HOUR + MINUTE)
    places = [(message.room, message.named_room) for message in await world.delivered()]
    assert places == [("!guests-dm", False), ("!team", True), (ROOM, False)]


async def test_a_first_look_is_private_even_if_the_watch_reports_to_a_named_room(world):
    await world.hear("watch a every 1h url=https://example.org to=!team:test", room="!crowd")
    await world.advance(MINUTE)
    *_, look = await world.delivered()
    assert (look.purpose, look.room, look.named_room) == ("report", "!crowd", False)


async def test_quiet_hours_hold_reports_and_alerts_as_one_bundle_while_others_ring_through(world):
    await world.say("timezone Europe/Berlin")
    await world.say("quiet 22:00-07:00")
    world.executor.plan("bad", error())
    world.executor.plan("curious", asks())
    for command in (
        "schedule a {}",
        "schedule bad {} retries=0",
        "schedule loud {} urgent=on",
        "schedule curious {}",
    ):
        await world.say(f"{command.format('at 23:00')}: x")
    await world.say("remind at 23:30: pills")
    await world.advance_to("2027-01-05T05:59Z")
    await world.restart()
    await world.hear("timezone")
    assert [body[:6] for body in await world.bodies()] == ["✅ **lo", "🔔 pill", "Your z"]
    await world.advance(2 * MINUTE)
    question, bundle = await world.delivered()
    assert question.purpose == "question"
    assert bundle.created_at == instant("2027-01-05T06:00Z")
    assert bundle.body.startswith("🌅 From your quiet hours: 1 alert and 1 report · a, bad")
    assert "`enable bad`" in bundle.body


async def test_ending_quiet_hours_lets_go_of_what_was_held(world):
    await world.say("quiet 07:00-12:00")
    await world.say("schedule a in 1m: x")
    await world.advance(HOUR)
    assert await world.bodies() == []
    await world.say("quiet off")
    assert len(await world.bodies()) == 1


async def test_the_daily_line_comes_once_a_day(world):
    world.executor.plan("a", ok(""), ok(""))
    await world.say("schedule a every 3h notify=never: x")
    await world.say("checkin 18:00")
    for _ in range(12):
        await world.advance(HOUR)
        await send_checkins(world.scheduler, world.core.verdict)
    assert await world.bodies() == ["✅ All is well: 3 runs in 24 hours, 2 with nothing to say, 300 tokens."]


async def test_without_matrix_messages_are_kept_and_status_shows_the_alerts(world):
    await world.restart(delivers=False)
    world.executor.default = error("no luck")
    await world.say("schedule a in 1m retries=0: x")
    await world.advance(HOUR)
    assert await world.bodies() == []
    assert "no luck" in (await world.say("status")).text
