"""Times in everyday words. What each means is model-labelled."""

import re
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commands.grammar import parse, parse_moment, parse_when, when_text
from commands.grammar.mistake import Unclear
from scheduler.model.refusal import Refusal
from scheduler.schedules.schedule import Every, describe, upcoming

TZ = "Europe/Berlin"


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(TZ)).timestamp()


NOW = local("2031-03-05 11:20")  # a Wednesday


def rows(table):
    return [tuple(cell.strip() for cell in line.split("|")) for line in table.strip().splitlines()]


def meaning(text, now=NOW):
    return when_text(parse_when(text, TZ, now), TZ)


ONCE = """
in three quarters of an hour | 2031-03-05 12:05
in two and a half hours | 2031-03-05 13:50
after 10 minutes | 2031-03-05 11:30
an hour from now | 2031-03-05 12:20
in 1 1/2 hours | 2031-03-05 12:50
+20m | 2031-03-05 11:40
for tomorrow - 9am | 2031-03-06 09:00
in 1h30 | 2031-03-05 12:50
in 2 months | 2031-05-05 11:20
Tmrw @ 4 P.M. | 2031-03-06 16:00
tomorrow 9:00 | 2031-03-06 09:00
tomorrow at half past nine | 2031-03-06 09:30
tomorrow at quarter to 12pm | 2031-03-06 11:45
tomorrow at 12:30am | 2031-03-06 00:30
tomorrow at 0730 | 2031-03-06 07:30
at 7 tomorrow evening | 2031-03-06 19:00
tonight at 10:30 | 2031-03-05 22:30
tonight at 1 | 2031-03-06 01:00
today at midnight | 2031-03-06 00:00
today at 9 | 2031-03-05 21:00
at five | 2031-03-05 17:00
at 10:30 | 2031-03-06 10:30
a week from friday at noon | 2031-03-14 12:00
in 30 days at 8am | 2031-04-04 08:00
wednesday 9am | 2031-03-12 09:00
this wednesday 5pm | 2031-03-05 17:00
next monday at 10 | 2031-03-10 10:00
friday next week 11:00 | 2031-03-14 11:00
june 12 10 am | 2031-06-12 10:00
the 3rd of March, 10:00 | 2032-03-03 10:00
feb 29 at noon | 2032-02-29 12:00
25/12 8am | 2031-12-25 08:00
on the twenty-second at 6pm | 2031-03-22 18:00
the last day of next month at 9am | 2031-04-30 09:00
first monday of june at 9am | 2031-06-02 09:00
"""


@pytest.mark.parametrize(("text", "wall"), rows(ONCE))
def test_a_phrase_names_one_moment(text, wall):
    assert upcoming(parse_when(text, TZ, NOW), TZ, NOW, 2) == [local(wall)]


REPEATING = """
once an hour | every 1h
every hour and a half | every 1h30m
every week | every 7d
every 48 hours | every 48h
daily 3:30 | daily 03:30
daily at 7 | daily 07:00
nightly at 2 | daily 02:00
twice a day at 8 and 8 | daily 08:00,20:00
daily 8:15,17:45 | daily 08:15,17:45
every day except sat & sun at 6pm | weekdays 18:00
friday through monday at noon | weekly sun,mon,fri,sat 12:00
sunday evenings at 7 | weekly sun 19:00
1st and 15th of every month at noon | monthly 1,15 12:00
end of each month at 6pm | monthly last 18:00
monthly 31 09:00 | monthly last 09:00
monthly 30 09:00 | monthly 30 09:00
cron 0 9 31 * * | cron 0 9 31 * *
first and third monday of the month at 9am | monthly first mon,third mon 09:00
every month on the last sunday at 10am | monthly last sun 10:00
every 4th of july at 8pm | yearly 07-04 20:00
every third day at 9am | every 3 days 09:00 from 2031-03-06
every third day of the month at 9am | monthly 3 09:00
hourly at half past | cron 30 * * * *
daily 08:00 20:00 | daily 08:00,20:00
every other day at 8am | every 2 days 08:00 from 2031-03-06
fortnightly on wednesday at 8pm | every 2 weeks on wed 20:00 from 2031-03-05
every 3 months on the 1st at 9am | every 3 months on 1 09:00 from 2031-04-01
every other friday at 9am starting next month | every 2 weeks on fri 09:00 from 2031-04-04
daily starting monday at 9am | daily 09:00 from 2031-03-10
every 30m between 9 and 5 on mon,wed | every 30m between 09:00 and 17:00 on mon,wed
every 50m from 10pm to 2am | every 50m between 22:00 and 01:20
every 15 minutes on weekdays | cron */15 * * * 1-5
every hour at :15 | cron 15 * * * *
@weekly | weekly sun 00:00
*/10 * * * * | cron */10 * * * *
cron 30 8 ? * FRI#3 from 2031-06-01 | monthly third fri 08:30 from 2031-06-01
"""


@pytest.mark.parametrize(("text", "form"), rows(REPEATING))
def test_a_phrase_becomes_a_structured_form_that_means_the_same(text, form):
    assert meaning(text) == form
    assert parse_when(form, TZ, NOW) == parse_when(text, TZ, NOW)


def test_an_interval_starts_when_it_is_told_to():
    schedule = parse_when("every 5h starting tomorrow at 9am", TZ, NOW)
    assert upcoming(schedule, TZ, NOW, 2) == [local("2031-03-06 09:00"), local("2031-03-06 14:00")]


UNCLEAR = """
sunday at 2 | at 2031-03-09 14:00; at 2031-03-09 02:00
tomorrow at 3:30 | at 2031-03-06 15:30; at 2031-03-06 03:30
at 9 | at 2031-03-05 21:00; at 2031-03-06 09:00
next friday 9am | at 2031-03-07 09:00; at 2031-03-14 09:00
wednesday 5pm | at 2031-03-05 17:00; at 2031-03-12 17:00
friday at midnight | at 2031-03-08 00:00; at 2031-03-07 00:00
04/05 at 9am | at 2031-05-04 09:00; at 2031-04-05 09:00
tomorrow | at 2031-03-06 09:00; at 2031-03-06 12:00; at 2031-03-06 18:00
every day at 5 | daily 17:00; daily 05:00
every sunday at midnight | weekly mon 00:00; weekly sun 00:00
mon and thu 9am | weekly mon,thu 09:00
every second tuesday at 9am | monthly second tue 09:00; every 2 weeks on tue 09:00 from 2031-03-11
"""


@pytest.mark.parametrize(("text", "readings"), rows(UNCLEAR))
def test_a_phrase_with_several_meanings_gets_its_readings(text, readings):
    with pytest.raises(Unclear) as caught:
        parse_when(text, TZ, NOW)
    assert [reading.text for reading in caught.value.readings] == readings.split("; ")


REFUSED = """
today at 8am | has passed
after 5pm | no place
in a sec | no place
last friday at 5pm | Of which month
tomorrow morning at 5pm | not in the morning
tomorrow 9am EST | `est` has no place
tomorrow before 9am | `before` has no place
tomorrow 9-10am | more than one time
tomorrow friday 9am | do not agree
monday 5 march 2031 at 9pm | is a Wednesday
jan 5 in 10 minutes | one day
in 2 weeks on friday at 9am | one day
april 31 at 9am | not on the calendar
weekly at 9am | which day
twice a day at 9am | Name each
daily at 9am until friday | expires=
every monday at 9am and friday at 5pm | no place
every 2 days on monday at 9am | not both
every 30m between 22:00 and 02:00 on fri | past midnight
last weekday of the month at 5pm | one day
"""


@pytest.mark.parametrize(("text", "cause"), rows(REFUSED))
def test_a_phrase_that_is_not_wholly_understood_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause) as caught:
        parse_when(text, TZ, NOW)
    assert "Try:" not in caught.value.message


@pytest.mark.parametrize(
    ("text", "wall"),
    [
        ("monday", "2031-03-10"),
        ("wednesday", "2031-03-12"),
        ("next month", "2031-04-01"),
        ("6pm", "2031-03-05 18:00"),
    ],
)
def test_the_end_of_a_pause_may_be_a_whole_day(text, wall):
    assert parse_moment(text, TZ, NOW) == local(wall)


SENTENCES = """
remind me in 20 minutes to take the bread out | in 20 minutes | take the bread out
Can you remind me at five to leave | at five | leave
remind at 18:30:bread | at 18:30 | bread
remind 9am tomorrow Call Bob | 9am tomorrow | Call Bob
remind me every monday at 8am about the bins | every monday at 8am | the bins
remind me to send the money friday at 5pm | friday at 5pm | send the money
remind me to turn the oven on at 6pm | at 6pm | turn the oven on
remind me: stretch every 2 hours | every 2 hours | stretch
schedule news daily 8am Read https://a.example/b | daily 8am | Read https://a.example/b
"""


@pytest.mark.parametrize(("text", "when", "body"), rows(SENTENCES))
def test_the_colon_may_be_left_out(text, when, body):
    assert (parse(text).when, parse(text).body) == (when, body)


@pytest.mark.parametrize(
    "rest",
    [
        "at 9am to take pills every day",
        "at 9am daily standup",
        "tomorrow at 9am EST call bob",
        "tomorrow 10 pushups",
        "to book a table for 8pm",
        "to take bus 5 tomorrow",
        "that the shop shuts at 6pm",
        "10 minutes before 5pm to leave",
        "to call on christmas eve at 5pm",
        "to water plants biweekly at 9am",
        "to call bob on thrusday at 5pm",
        "at 5pm to call mum on sun",
        "at 9am to call bob on the 5th about rent",
        "at 9am to pay on 5.3.",
        "at 9am to pay rent end of month",
        "at 9am to book it late august",
        "after lunch to call bob",
        "at 1pm to call bob after lunch",
        "at 9am to light candles on Diwali",
        "at 9am to call bob tmoz",
        "at 9am overmorrow call bob",
        "tomorrow at 9am Sydney to call bob",
        "at 9am to stretch and again at lunchtime",
        "at 9am to sow beans in spring",
        "to book a table tomorrow at 8pm",
        "to ask if we can meet tomorrow at 2pm",
        "at 9am to send cards at Hanukkah",
        "at 6pm to train MWF",
        "the bus leaves at 4pm",
        "at 5pm to phone the office in a bit",
        "to tell Ana we meet friday at 2pm",
        "every hour to stand up 9-5",
        "to buy tickets for the game on friday at 7pm",
    ],
)
def test_without_the_colon_a_doubt_is_never_settled_by_a_guess(rest):
    with pytest.raises(Refusal):
        parse_when(parse(f"remind me {rest}").when, TZ, NOW)


def test_the_manual_is_right_about_each_phrase():
    page = (Path(__file__).parents[3] / "docs" / "times.md").read_text(encoding="utf-8")
    _, once, repeating, *_ = page.split("\n## ")
    for phrase in re.findall("`(.+?)`", once):
        assert len(upcoming(parse_when(phrase, TZ, NOW), TZ, NOW, 2)) == 1
    pairs = re.findall(r"\| `(.+?)` \| `(.+?)` \|", repeating)
    assert pairs
    assert [(typed, meaning(typed)) for typed, _ in pairs] == pairs


PIECES = sorted(
    {
        *(
            word
            for table in (ONCE, REPEATING, UNCLEAR, REFUSED)
            for row in rows(table)
            for word in row[0].split()
        ),
        *(
            "every 2 weeks",
            "every 3 months",
            "every 2 years",
            "every 40m",
            "at 9am",
            "08:15,17:45",
            "on the 30th",
        ),
        *(
            "between 9am and 5pm",
            "starting june",
            "in feb",
            "29 feb",
            "5th friday",
            "0",
            "99",
            ",",
            "in 0 months",
        ),
    }
)
PHRASES = [row[0] for table in (ONCE, REPEATING, UNCLEAR) for row in rows(table)]


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(
    st.sampled_from(["", *PHRASES]),
    st.lists(
        st.tuples(st.integers(0, 8), st.integers(0, 2), st.sampled_from(PIECES)), min_size=1, max_size=3
    ),
    st.integers(0, 400),
)
def test_any_words_are_refused_or_written_back_as_what_they_meant(phrase, edits, days):
    words, now = phrase.split(), NOW + days * 90_000
    for place, replaced, piece in edits:
        words[place : place + replaced] = [piece]
    try:
        schedule = parse_when(" ".join(words), TZ, now)
    except Refusal:
        return
    assert describe(schedule, TZ)
    assert isinstance(schedule, Every) or parse_when(when_text(schedule, TZ), TZ, now) == schedule


@pytest.mark.parametrize("address", ["http://nas:8080/news", "https://a.example/weekly/2031-03-05"])
def test_an_address_in_a_sentence_is_no_time(address):
    request = parse(f"schedule news every weekday at 8:30 summarise the stories on {address}")
    assert request.body == f"summarise the stories on {address}"
