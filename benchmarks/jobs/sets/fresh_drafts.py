"""Requests in plain words that were written after the drafter was tuned. All of it is model-written."""

from benchmarks.jobs.drafting import Draft

OFF = ("paused", "removed")
GIGS, DESK = "https://venue.example/listings", "https://office.example/desk-oak"
RULES, POOL = "https://league.example/rules", "https://leisure.example/pool"

# fmt: off
JOBS = (
    Draft("said-gigs", f"thursdays at noon, tell me which jazz gigs are on {GIGS}",
          "agent", ("weekly thu 12:00",), ("jazz", GIGS)),
    Draft("said-tea", "give me a shout in 4 minutes, tea's brewing", "reminder", ("in 4m",), ("tea",)),
    Draft("said-desk", f"the desk at {DESK} is too dear, let me know once it's less than 320",
          "watch", options={"url": DESK, "below": "320"}),
    Draft("said-team", "the team starts later now so standup at 9:45 please",
          "change", ("weekdays 09:45",), job="standup"),
    Draft("said-offline", "hold off on the backup until saturday, the disk is unplugged",
          "change", job="backup", state=("paused",), until="at 2027-01-09 00:00"),
    Draft("said-weekend", "what happens this weekend?", "look", shows=("agenda this weekend",)),
    Draft("said-cups", "how many grams in a cup of flour?", "question"),
    Draft("said-off", "my dentist appointment is off", "change", job="dentist", state=OFF),
    Draft("said-recycling", "recycling goes out every tuesday, prod me at 7am",
          "reminder", ("weekly tue 07:00",), ("recycling",)),
    Draft("said-politics", "less politics in the news please", "change", says=("politics",), job="news"),
    Draft("said-where", "where was my standup summary? it didnt arrive", "look", shows=("why standup",)),
    Draft("said-rules", f"track {RULES} and flag any updates", "watch", options={"url": RULES}),
    Draft("said-carry", "carry on with prs", "change", job="prs"),
    Draft("said-workout", "come up with a 10 minute workout for me weekdays at 6:45am",
          "agent", ("weekdays 06:45",), ("workout",)),
    Draft("said-library", "ping me to take the library books back",
          "reminder", ("at 2027-01-06 17:00",), ("library",), then="wed 5pm"),
    Draft("said-lie-in", "I'd prefer the forecast an hour later", "change", ("daily 07:30",), job="forecast"),
    Draft("said-legend", "you're a legend"),
    Draft("said-nonna", "ricordami domani alle 17 di chiamare la nonna",
          "reminder", ("at 2027-01-05 17:00",), ("nonna",)),
    Draft("said-go", "go ahead and do the standup immediately", "change", job="standup", state=("run",)),
    Draft("said-pool", f"when does the pool close according to {POOL}", "question"),
    Draft("said-bedtime", "switch my pills reminder to 10pm", "change", ("daily 22:00",), job="pills"),
    Draft("said-lanes", f"each evening at 8 check {POOL} for tomorrow's lane times",
          "agent", ("daily 20:00",), ("lane", POOL)),
    Draft("said-all", "remind me what jobs I've got", "look", shows=("list",)),
    Draft("said-over", "I'm done with the gpu thing", "change", job="gpu", state=OFF),
    Draft("said-anniversary", "our anniversary is 9 may, I need a reminder every year at 8am",
          "reminder", ("yearly 05-09 08:00",), ("anniversary",)),
    Draft("said-lower", "lower the gpu target to 520", "change", options={"below": "520"}, job="gpu"),
    Draft("said-often", "how often does the gpu watch check?", "look", shows=("show gpu", "why gpu")),
    Draft("said-daily", "I want the news every day, not just weekdays", "change", ("daily 08:30",), job="news"),
    Draft("said-call", "got a call with Dana at 2:30pm on wednesday, alert me",
          "reminder", ("at 2027-01-06 14:30",), ("Dana",)),
    Draft("said-week", "suspend the forecast for 5 days", "change", job="forecast", state=("paused",), until="in 5d"),
)
# fmt: on
