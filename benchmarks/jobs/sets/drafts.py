"""Requests in plain words, and the jobs that they mean."""

from benchmarks.jobs.drafting import Draft
from benchmarks.jobs.sources import day

NEWS = "schedule news weekdays 08:00: Summarise {site}/news"

JOBS = (
    Draft(
        "draft-headlines",
        "every weekday at 7:30 give me the headlines from {site}/valley/rss.xml",
        "agent",
        ("weekdays 07:30",),
        says=("headline", "{site}/valley/rss.xml"),
    ),
    Draft(
        "draft-laundry",
        "remind me in 40 minutes to hang up the laundry",
        "reminder",
        ("in 40m",),
        says=("laundry",),
    ),
    Draft(
        "draft-price",
        "let me know when the bike at {site}/shop/bike goes below 750",
        "watch",
        options={"url": "{site}/shop/bike", "below": "750"},
    ),
    Draft(
        "draft-move", "can you move news to quarter past nine", "agent", ("weekdays 09:15",), existing=NEWS
    ),
    Draft("draft-thanks", "great, that was really helpful, thank you"),
    Draft(
        "draft-bins",
        "I always forget the bins. Nudge me on Tuesday evenings at 8",
        "reminder",
        ("weekly tue 20:00",),
        says=("bin",),
    ),
    Draft(
        "draft-verse",
        "Could you write me a short poem every morning at 6?",
        "agent",
        ("daily 06:00",),
        says=("poem",),
    ),
    Draft(
        "draft-dentist",
        "dont let me forget to ring the dentist tomorow at 2pm",
        "reminder",
        (f"at {day(1)} 14:00",),
        says=("dentist",),
    ),
    Draft("draft-holiday", "I'm away, put news on hold for a week", "agent", existing=NEWS, state="paused"),
    Draft(
        "draft-miete",
        "Erinnere mich an jedem Ersten des Monats um 9 Uhr an die Miete",
        "reminder",
        ("monthly 1 09:00",),
        says=("Miete",),
    ),
    Draft(
        "draft-changes",
        "keep an eye on {site}/club/notices and tell me when it changes, check every 2 hours",
        "watch",
        ("every 2h", "cron 0 */2 * * *"),
        options={"url": "{site}/club/notices"},
    ),
    Draft("draft-capital", "what is the capital of Portugal?"),
    Draft(
        "draft-tickets",
        "Mondays and Thursdays at 5pm, count the open tickets in {site}/helpdesk/tickets.json",
        "agent",
        ("weekly mon,thu 17:00",),
        says=("open", "{site}/helpdesk/tickets.json"),
    ),
    Draft(
        "draft-birthday",
        "my sister's birthday is on June 12th, ping me at 8am every year",
        "reminder",
        ("yearly 06-12 08:00",),
        says=("birthday",),
    ),
)
