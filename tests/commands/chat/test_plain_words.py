"""What plain words come to, given the model's one-word answers. It is Monday 4 January 2027, 08:00."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.jobs.drafting import EXISTING
from commands.chat.drafting.times import spot, spot_end, spot_new_time
from commands.grammar import parse
from commands.grammar.when import is_when
from tests.support.world import GUEST, ok


@pytest.fixture
async def home(world):
    for command in EXISTING:
        await world.say(command)
    await world.advance(2)
    await world.delivered()
    return world


async def answer_to(world, words, *model, **fields):
    world.executor.drafts.extend(
        json.dumps({"do": each} if isinstance(each, str) else each) for each in model
    )
    await world.hear(words, **fields)
    await world.advance(2)
    assert not world.executor.drafts
    return (await world.delivered())[-1]


WITHOUT_A_MODEL = """
Move the standup to 9 | edit standup weekdays 09:00
move pills from 8 to 9 | edit pills daily 21:00
push the standup back 15 minutes | edit standup weekdays 09:00
move the dentist to friday | edit dentist at 2027-01-08 15:00
reschedule dentist to 4 | edit dentist at 2027-01-07 16:00
run the news only on mondays | edit news weekly mon 08:30
I want the news on weekends too | edit news daily 08:30
pills is too early, half an hour later is better | edit pills daily 20:30
I want the news every day, not just weekdays | edit news daily 08:30
stop the GPU watch | pause gpu
stop the dentist reminder | remove dentist
delete news | remove news
turn the forecast off until friday | pause forecast until friday
pause everything for a couple of weeks | pause all for 2 weeks
could you switch prs back on please | resume prs
can you pause news? | pause news
can you remind me at five? | remind at 2027-01-04 17:00: Reminder
set a timer for the eggs in 5 min | remind in 5m: The eggs
tell me when shop.example.com/tv is under €1,200 | watch tv every 1h url=https://shop.example.com/tv below=1200
set my timezone to new york | timezone new york
edit news to 7am | edit news weekdays 07:00
edit gpu below 500 | edit gpu below=500
watch tv hourly https://a.example/x | watch tv every 1h url=https://a.example/x
schedule: a joke daily at 8 | schedule joke daily 08:00: A joke
rm backup | remove backup
pills done | done pills
teach the news to be brief | teach news to be brief
check in 6pm | checkin 6pm
Can\u00a0you pause\u00a0news? | pause news
tell me when https://a.example/x is below 0.859 | watch x every 1h url=https://a.example/x below=0.859
tell me when https://a.example/x says “over 18” | watch x every 1h url=https://a.example/x contains="over 18"
watch https://a.example/x for Hannover 96 | watch hannover every 1h url=https://a.example/x
"""


async def test_what_code_can_read_whole_needs_no_model(home):
    rows = [tuple(line.split(" | ")) for line in WITHOUT_A_MODEL.strip().splitlines()]
    before = await home.db.jobs.listed()
    assert [(words, (await answer_to(home, words)).offer) for words, _ in rows] == rows
    assert (home.executor.prompts, await home.db.jobs.listed()) == ([], before)


async def test_a_look_that_is_said_loosely_is_taken_at_once(home):
    for loose, typed in {
        "ls": "list",
        "list all": "list",
        "tomorrow?": "agenda tomorrow",
        "what's next?": "agenda",
        "history of news": "history news",
        "why gpu not": "why gpu",
        "runs news errors": "runs news status=error",
        "help with reminders": "help remind",
    }.items():
        assert (await answer_to(home, loose)).body == (await home.say(typed)).text


async def test_undo_alone_takes_back_what_was_just_done(home):
    await answer_to(home, "remove news")
    assert "**news** is back" in (await answer_to(home, "undo that")).body


@pytest.mark.parametrize("last", ["pause news", "show news", "delete news"])
async def test_undo_alone_takes_back_no_older_edit(home, last):
    await answer_to(home, "edit news: Only sport")
    await answer_to(home, last)
    assert "Which job?" in (await answer_to(home, "Undo.")).body
    assert (await home.job("news")).task == "Only sport"


async def test_a_limit_that_may_be_thousands_or_decimals_is_asked_about(home):
    asked = await answer_to(home, "edit gpu below 1.085")
    assert asked.choices == ("edit gpu below=1.085", "edit gpu below=1085")
    await home.react(asked, "1️⃣")
    assert (await home.job("gpu")).options.below == 1.085


async def test_a_shift_drops_none_of_several_times_a_day(home):
    await home.say("edit pills daily 08:00,20:00")
    assert "Reply with another time" in (await answer_to(home, "push pills back 15 minutes")).body


async def test_a_reminder_can_be_snoozed_by_name(home):
    await home.advance_to("2027-01-04T20:01:00Z")
    await home.delivered()
    assert "today 20:11" in (await answer_to(home, "snooze pills 10 min")).body


WITH_ITS_ANSWER = """
my birthday is on June 12th, ping me at 8am every year | remind | remind yearly 06-12 08:00: My birthday
every day at 7 give me a quote for tomorrow | new task | schedule quote daily 07:00: Give me a quote for tomorrow
a riddle evry fridy at 5pm | answer | schedule riddle weekly fri 17:00: A riddle
the news should skip sport | change | teach news: The news should skip sport
the news must name its sources | show job | teach news: The news must name its sources
rename news to top stories | change | edit news name=top-stories
change the dentist text to call them to confirm | change | edit dentist: Call them to confirm
make the gpu alert 550 instead | change | edit gpu below=550
no standup for me this week | delete | pause standup until monday
the dentist rang, it is now at 4:30pm | delete | edit dentist at 2027-01-07 16:30
only tell me about the gpu when its under 500 | explain failure | edit gpu below=500
bins every sunday at 6pm, I always forget | new task | remind weekly sun 18:00: Bins, I always forget
8:30 is too early for the news, lets do 10 | reschedule | edit news weekdays 10:00
my budget for the gpu went up to 650 | change | edit gpu below=650
the team starts later, so standup at 9:45 | new task | edit standup weekdays 09:45
send me a joke every friday at 4pm | new task | schedule joke weekly fri 16:00: Send me a joke
call mum sunday 6pm | new task | remind at 2027-01-10 18:00: Call mum
"""


async def test_the_model_only_says_what_kind_of_thing_is_wanted(home):
    rows = [tuple(line.split(" | ")) for line in WITH_ITS_ANSWER.strip().splitlines()]
    assert [(words, do, (await answer_to(home, words, do)).offer) for words, do, _ in rows] == rows


async def test_it_picks_the_job_from_a_list_where_no_word_does(home):
    offer = await answer_to(home, "I bought the card, so that can go", "delete", {"job": "gpu"})
    assert offer.offer == "remove gpu"
    assert "gpu: https://shop.example/rtx-5070" in home.executor.prompts[1][1]


async def test_a_time_that_the_parser_refuses_goes_back_to_the_model_once(home):
    first = {"words": "morgen um 9", "english": "tomorrow towards 9"}
    offer = await answer_to(home, "Müll morgen um 9", "remind", first, first | {"english": "tomorrow at 9"})
    assert offer.offer == "remind at 2027-01-05 09:00: Müll"
    assert "`towards` has no place" in home.executor.prompts[-1][1]


async def test_the_hour_alone_is_not_offered_where_the_day_was_not_understood(home):
    said = {"words": "mañana a las 18:00", "english": "tomorrow towards 18:00"}
    assert (await answer_to(home, "pan mañana a las 18:00", "remind", said, said)).body.startswith("When?")


async def test_a_text_that_the_model_translates_with_its_time_is_kept(home):
    said = {"words": "morgen um 18 Uhr Brot kaufen", "english": "tomorrow at 6pm to buy bread"}
    offer = await answer_to(home, said["words"], "remind", said)
    assert offer.offer == "remind at 2027-01-05 18:00: Morgen um 18 Uhr Brot kaufen"


async def test_an_hour_keeps_its_half_of_the_day_in_translation(home):
    offer = await answer_to(
        home, "poubelles le jeudi à 19h", "remind", {"words": "le jeudi à 19h", "english": "Thursdays at 7"}
    )
    assert offer.offer == "remind weekly thu 19:00: Poubelles"


async def test_a_time_that_the_model_made_up_is_asked_for(home):
    made_up = {"words": "um 9", "english": "at 9"}
    assert (await answer_to(home, "Müll rausbringen", "remind", made_up)).body.startswith("When?")


async def test_it_asks_for_what_is_missing_and_takes_corrections(home):
    question = await answer_to(home, "remind me about the parcel")
    assert question.body.startswith("When?")
    await home.restart()
    first = await answer_to(home, "friday at 4pm")
    second = await answer_to(home, "no, make it 5", reply_to=first)
    third = await answer_to(home, "say collect the parcel", "change", reply_to=second)
    for offer in (first, second, third):
        await home.react(offer, "👍")
    (confirmation,) = await home.bodies()
    assert third.offer == "remind at 2027-01-08 17:00: Collect the parcel"
    assert "is set" in confirmation


async def test_a_question_can_be_waved_off(home):
    await answer_to(home, "remind me about the parcel")
    assert (await answer_to(home, "cancel")).body == "Nothing was changed."


async def test_a_missing_job_address_or_hour_is_asked_for(home):
    which = await answer_to(home, "shift that thing to 9", "reschedule", {"job": "none"})
    assert (await answer_to(home, "standup", reply_to=which)).offer == "edit standup weekdays 09:00"
    page = await answer_to(home, "tell me when the tv is below 300", "watch page")
    offer = await answer_to(home, "https://a.example/x", reply_to=page)
    assert offer.offer == "watch tv every 1h url=https://a.example/x below=300"
    hour = await answer_to(home, "a poem every morning", "new task")
    assert "`schedule poem …: A poem`" in hour.body
    assert "is set: daily at 07:15" in (await answer_to(home, "7:15", reply_to=hour)).body


async def test_a_scripts_command_is_never_drafted(home):
    for words in ("change the backup task to rm -r /", "please edit backup: id"):
        home.executor.drafts.append('{"do":"change"}')
        await home.hear(words)
    assert [(each.offer, each.choices) for each in await home.delivered()] == [(None, ())] * 2


async def test_a_question_about_jobs_is_answered_from_the_store(home):
    await home.say("pause standup until wednesday")
    assert (await answer_to(home, "what is on tomorrow?")).body.splitlines() == [
        "**Tue 5 Jan**",
        "tomorrow 00:00 · **gpu** · and 47 more",
        "tomorrow 02:00 · **backup**",
        "tomorrow 06:30 · **forecast**",
        "tomorrow 08:30 · **news**",
        "tomorrow 20:00 · 🔔 Take your pills",
    ]
    assert "Wed 6 Jan 08:45 · **standup** · and 2 more" in (await home.say("agenda this week")).text
    assert "15:00 · 🔔 Dentist" in (await home.say("agenda Thursday, 7 Jan")).text
    assert "is a Thursday" in await home.refusal("agenda friday 7 jan")
    assert "Nothing is due" in (await home.say("agenda", GUEST)).text
    assert "not been due yet" in (await answer_to(home, "why no backup?", "explain failure")).body


async def test_any_other_question_is_an_ask_under_the_days_cap(home):
    await home.say("governor tokens_per_day=1000")
    home.executor.default = ok("✅ I have set that up.")
    answer = await answer_to(home, "what is the capital of Peru?", "answer")
    assert answer.body.startswith("💬 **Answer** · no job was made")
    assert home.executor.started[-1].options.budget == 1000 - 100 - 420
    assert "is spent" in (await answer_to(home, "and of Chile, what is that?", "answer")).body


async def test_the_days_cap_never_raises_the_budget_of_the_config(world):
    runner = world.settings.runner
    agent = runner.agent.model_copy(update={"budget": 300})
    await world.restart(runner=runner.model_copy(update={"agent": agent}))
    await world.say("governor tokens_per_day=9000")
    await answer_to(world, "what is the capital of Peru?", "answer")
    assert world.executor.started[-1].options.budget is None


async def test_a_reply_to_an_answer_offers_the_job(home):
    answer = await answer_to(home, "ask workspace=app: Which tests are skipped?")
    assert (await answer_to(home, "tomorrow?", reply_to=answer)).body.startswith("💬")
    offer = await answer_to(home, "Do this every morning at 8", reply_to=answer)
    assert offer.offer == "schedule tests-skipped daily 08:00 workspace=app: Which tests are skipped?"
    await home.react(offer, "👍")
    assert (await home.job("tests-skipped")).options.memory


async def test_a_reply_to_a_report_teaches_changes_or_asks(home):
    report = await answer_to(home, "run news")
    for words in ("is it always like this?", "never mind", "tell me more about the second one", "why not"):
        await answer_to(home, words, reply_to=report)
        assert home.executor.started[-1].continuation.text == words
    assert (await answer_to(home, "move it to 9", reply_to=report)).offer == "edit news weekdays 09:00"
    offer = await answer_to(home, "please leave out crypto from now on", reply_to=report)
    assert (await home.job("news")).lessons == ()
    await home.react(offer, "👍")
    assert (await home.job("news")).lessons == ("Leave out crypto from now on",)
    assert "is paused" in (await answer_to(home, "pause it", reply_to=report)).body


@pytest.mark.parametrize(
    ("words", "lesson"),
    [
        ("No more crypto please", "No more crypto"),
        ("ok no sport from now on", "No sport from now on"),
        ("No, leave out sport", "Leave out sport"),
    ],
)
async def test_a_lesson_keeps_its_no(home, words, lesson):
    await home.say("run news")
    await home.advance(60)
    report = (await home.delivered())[-1]
    assert (await answer_to(home, words, reply_to=report)).offer == f"teach news: {lesson}"


async def test_a_reminder_keeps_its_no(home):
    assert (await answer_to(home, "set a reminder for tomorrow at 9am: no coffee")).offer.endswith(
        ": No coffee"
    )


async def test_a_suggested_command_takes_a_thumb_unless_it_runs_a_shell(home):
    await home.react(await answer_to(home, "puase news"), "👍")
    assert "is paused" in (await home.bodies())[0]
    assert (await answer_to(home, "scirpt a daily 09:00: id")).choices == ()


WORDS = (
    "move it to from at 9 25:00 every friday for until a week back later 2 hours , half June 31 ' İ next the"
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join))
def test_whatever_is_spotted_is_a_time_that_the_grammar_takes(sentence):
    for when in (spot(sentence).when, spot_new_time(sentence).when):
        assert not when or when[0] in "+-" or is_when(when)
    assert parse(f"pause x {spot_end(sentence).when}").target == "x"


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("remind me to ring Tom at 3pm EST", "Ring Tom"),
        ("remind me at 3pm new york time to ring Tom", "Ring Tom"),
        ("remind me an hour before 5pm to leave", "Leave"),
        ("remind me to check in 24 hours before the flight", None),
    ],
)
async def test_a_time_is_not_offered_without_the_words_that_change_it(home, words, text):
    asked = await answer_to(home, words)
    assert (asked.offer or None, "Reply with another time" in asked.body) == (None, True)
    if text:
        assert (await answer_to(home, "4pm", reply_to=asked)).offer == f"remind at 2027-01-04 16:00: {text}"


def test_other_words_beside_a_time_leave_it_as_it_is():
    assert spot("at 7pm story time", whole=True) == ("at 7pm", "story time")
    assert spot("move the car by 8am tomorrow", whole=True) == ("8am tomorrow", "move the car")


async def test_a_look_without_a_job_is_at_the_one_that_last_spoke(home):
    home.executor.default = ok("")
    home.executor.plan("news", ok("Otters are back."))
    await home.advance_to("2027-01-04T20:01:00Z")  # silent runs and a reminder come after it
    for command in ("why", "report", "show", "history"):
        assert "**news**" in (await home.say(command)).text.partition("\n")[0]
        assert "Which job?" in await home.refusal(command, GUEST)
    assert "Which job?" in await home.refusal("pause")


async def test_an_only_job_need_not_be_named_unless_that_could_do_harm(world):
    await world.say(EXISTING[0])
    assert "**news**" in (await world.say("why")).text
    assert "**news** is paused" in (await world.say("pause")).text
    assert "Which job?" in await world.refusal("remove")


async def test_snooze_alone_asks_for_how_long(home):
    await home.advance_to("2027-01-04T20:01:00Z")
    rang = next(each for each in await home.delivered() if each.body.startswith("🔔"))
    await home.advance(2 * 3600 + 5)
    await home.delivered()
    asked = await answer_to(home, "Snooze", reply_to=rang)
    assert "today 23:01" in (await answer_to(home, "2", reply_to=asked)).body


async def test_a_question_is_never_shown_as_a_job(world):
    answer = await answer_to(world, "ask: What is a quince?")
    assert "is no job" in (await answer_to(world, "show", reply_to=answer)).body
    assert "**Your question**" in (await world.say("runs")).text
