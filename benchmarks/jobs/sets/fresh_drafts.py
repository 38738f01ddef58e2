"""Requests in plain words that were written after the drafter was tuned. All of it is model-written."""

from benchmarks.jobs.drafting import Draft

OFF = ("paused", "removed")
FILMS, PRAM = "https://cinema.example/programme", "https://baby.example/p/pram-lite"
ROADS, VISA = "https://council.example/roadworks", "https://embassy.example/slots"

# fmt: off
JOBS = (
    Draft("told-films", f"every friday at 5pm send me what's showing on {FILMS}",
          "agent", ("weekly fri 17:00",), ("showing", FILMS)),
    Draft("told-pasta", "ping me in 9 mins so the pasta doesn't overcook", "reminder", ("in 9m",), ("pasta",)),
    Draft("told-pram", f"alert me if the pram on {PRAM} drops under 240",
          "watch", options={"url": PRAM, "below": "240"}),
    Draft("told-later", "could the news come at 7:15 instead", "change", ("weekdays 07:15",), job="news"),
    Draft("told-leave", "I'm off work until thursday, no standups till then",
          "change", job="standup", state=("paused",), until="at 2027-01-07 00:00"),
    Draft("told-thursday", "anything lined up for thursday?", "look", shows=("agenda thursday",)),
    Draft("told-miles", "how far is 10k in miles", "question"),
    Draft("told-course", "finished my antibiotics, no need for the pills reminder", "change", job="pills", state=OFF),
    Draft("told-timesheet", "I keep forgetting my timesheet, bug me fridays at 4:30pm",
          "reminder", ("weekly fri 16:30",), ("timesheet",)),
    Draft("told-celsius", "the forecast should give temperatures in celsius",
          "change", says=("celsius",), job="forecast"),
    Draft("told-missing", "how come I got no forecast this morning", "look", shows=("why forecast",)),
    Draft("told-visa", f"tell me whenever {VISA} gets updated", "watch", options={"url": VISA}),
    Draft("told-back", "I'm back, switch the pull request reviews back on", "change", job="prs"),
    Draft("told-spanish", "teach me one new spanish word each day at 8am", "agent", ("daily 08:00",), ("spanish",)),
    Draft("told-boiler", "I need a reminder to book the boiler service",
          "reminder", ("at 2027-01-05 10:00",), ("boiler",), then="tomorrow 10am"),
    Draft("told-sooner", "run the backup 30 minutes earlier", "change", ("daily 01:30",), job="backup"),
    Draft("told-bye", "brilliant, that's all for today"),
    Draft("told-pan", "recuérdame mañana a las 18:00 comprar pan", "reminder", ("at 2027-01-05 18:00",), ("pan",)),
    Draft("told-kick", "kick off a backup now", "change", job="backup", state=("run",)),
    Draft("told-closed", f"is the high street closed? check {ROADS}", "question"),
    Draft("told-dentist", "dentist is now wednesday at 11am", "change", ("at 2027-01-06 11:00",), job="dentist"),
    Draft("told-roads", f"monday mornings at 7 look at {ROADS} and sum up the closures",
          "agent", ("weekly mon 07:00",), ("closures", ROADS)),
    Draft("told-set", "what have I got set up", "look", shows=("list",)),
    Draft("told-bin", "bin the forecast, I never read it", "change", job="forecast", state=OFF),
    Draft("told-card", "credit card bill is due on the 25th of each month, remind me at 9am",
          "reminder", ("monthly 25 09:00",), ("bill",)),
    Draft("told-price", "for the gpu I'd only pay 575 now", "change", options={"below": "575"}, job="gpu"),
    Draft("told-again", "show me the last news report again", "look", shows=("report news",)),
    Draft("told-hourly", "checking the gpu every 2 hours is enough", "change", ("every 2h",), job="gpu"),
    Draft("told-airport", "pick up Leo from the airport saturday 6:20pm, don't let me forget",
          "reminder", ("at 2027-01-09 18:20",), ("Leo",)),
    Draft("told-break", "give the news a rest for 10 days", "change", job="news", state=("paused",), until="in 10d"),
)
# fmt: on
