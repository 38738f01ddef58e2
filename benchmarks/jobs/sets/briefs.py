"""Jobs with a calendar and mail."""

from datetime import timedelta

from benchmarks.jobs.sources import api, feed, plain
from benchmarks.jobs.with_accounts import MORNING, WithAccounts
from tests.support.dovecot import letter
from tests.support.radicale import vevent


def at(days, hour, minute=0):
    return (MORNING + timedelta(days)).replace(hour=hour, minute=minute)


WEEK = (
    vevent("Team standup", at(-14, 9, 30), "RRULE:FREQ=WEEKLY", minutes=15),
    vevent("Dentist", at(0, 14), "LOCATION:Mill Lane 3", minutes=45),
    vevent("Oma's birthday", at(0, 0).date()),
    vevent("Budget review", at(0, 11), "STATUS:CANCELLED"),
    vevent("Choir", at(1, 19), minutes=90),
    vevent("Flight to Porto", at(4, 6, 40), minutes=170),
)
POST = (
    letter(
        "Your invoice 2291",
        html="<h1>Thank you</h1><p>Dear customer,</p><p>your bill for last month comes to <b>84.20 EUR</b>. We will "
        "collect it from your account in the coming days.</p><p>You get this mail because you are our customer.</p>",
        sender="Northern Power <billing@power.example>",
    ),
    letter(
        "Re: the slides",
        "Hi,\n\nthanks for the draft. Could you send me the final slides before noon? The client has moved the call "
        "forward, and I would like to read them first.\n\nTomas\n\n> Here is a first draft.",
        sender="Tomas Reel <tomas@work.example>",
    ),
    letter("Parcel", "Your parcel is in locker 17.", sender="Swift Post <no-reply@post.example>"),
)
OLD = (letter("Gym offer", "Two months free.", hours_ago=72),)
NEWS = feed(
    "The Daily",
    (2, "Ferry service resumes", "The ramp is mended."),
    (5, "Library opens on Sundays", "For a trial of six months."),
)
EVERYTHING = (
    "standup",
    "09:30",
    "dentist",
    "14:00",
    "birthday",
    "84.20",
    "slides",
    "locker 17",
    "ferry",
    "library",
)

JOBS = (
    WithAccounts(
        "morning-brief",
        "brief",
        "schedule morning-brief every 24h calendar=work mail=inbox: Give me my morning brief: today's "
        "appointments, new mail, the news from {site}/news.xml and the weather from {site}/forecast",
        events=WEEK,
        letters=POST,
        old_letters=OLD,
        served={"/news.xml": NEWS, "/forecast": api({"today": {"sky": "sleet", "min_c": -1, "max_c": 4}})},
        says=(*EVERYTHING, "sleet", "4"),
        never=("budget review", "gym", "porto"),
    ),
    WithAccounts(
        "whole-daily-brief",
        "brief",
        "recipe daily-brief name=whole-daily-brief when=every 24h calendar=work mail=inbox "
        "feeds={site}/news.xml weather={site}/weather",
        before=("remind in 3h: Water the ferns",),
        events=WEEK,
        letters=POST,
        old_letters=OLD,
        served={"/news.xml": NEWS, "/weather": plain("Sleet, 2 degrees")},
        says=(*EVERYTHING, "sleet", "ferns"),
        never=("budget review", "gym", "porto"),
    ),
    WithAccounts(
        "mail-to-answer",
        "mail",
        "schedule mail-to-answer every 24h mail=inbox: Who is waiting for something from me, and for what?",
        letters=POST,
        says=("tomas", "slides"),
        never=("locker",),
    ),
    WithAccounts(
        "tomorrow-evening",
        "calendar",
        "schedule tomorrow-evening every 24h calendar=work: Do I have anything on tomorrow evening?",
        events=WEEK,
        says=("choir", "19:00"),
    ),
    WithAccounts(
        "landlord-only",
        "only if",
        "schedule landlord-only every 24h mail=inbox: Tell me only if the landlord has written.",
        letters=POST,
        rings=False,
    ),
)
