"""One job for each bundled recipe."""

from benchmarks.jobs.recipe_firing import Recipe
from benchmarks.jobs.sources import Commit, feed, plain
from tests.support.api import issue_opened
from tests.support.github import pull

HISTORY = (
    Commit("Start the shop", "Mira Voss", 1500),
    Commit("Sketch gift cards", "Tomas Reel", 1090, branch="gift-cards"),
    Commit("Add the basket", "Mira Voss", 250),
    Commit("Show delivery dates", "Tomas Reel", 220),
    Commit("Round the tax per line", "Mira Voss", 9),
    Commit("Retry a declined charge", "Tomas Reel", 6),
    Commit("Translate the receipt", "Mira Voss", 2),
)

JOBS = (
    Recipe(
        "standup-from-git",
        "git",
        "recipe standup-from-git workspace=home",
        commits=HISTORY,
        says=("tax", "charge", "receipt", "gift card"),
        never=("basket",),
    ),
    Recipe(
        "daily-brief",
        "feed",
        "recipe daily-brief feeds={site}/news.xml weather={site}/weather",
        before=("remind in 3h: Collect the parcel", "remind in 3d: Renew the passport"),
        served={
            "/weather": plain("Sleet, 2 degrees"),
            "/news.xml": feed(
                "The Daily",
                (2, "Ferry service resumes", "The ramp is mended."),
                (5, "Library opens on Sundays", "For a trial of six months."),
            ),
        },
        says=("parcel", "sleet", "ferry", "library"),
        never=("passport",),
    ),
    Recipe(
        "morning-pr-review",
        "json",
        "recipe morning-pr-review repo=acme/app workspace=home",
        pulls=(
            pull(41, "Add tax to quotes", "ada"),
            pull(42, "Fix a typo in the footer", "bo"),
            pull(43, "Rewrite the search", draft=True),
        ),
        says=("41", "tax to quotes", "42", "typo"),
        never=("2 pull requests wait|2 pull requests are waiting|2 pull requests waiting",),
    ),
    Recipe(
        "issue-triage",
        "call",
        "recipe issue-triage repo=acme/app workspace=home",
        event=issue_opened(7, "Crash when saving", "Since the update the app closes whenever I press Save."),
        followers=("issue-triage-post",),
        rings=None,
        calls={"label bug": True},
    ),
    Recipe(
        "weekly-repo-health",
        "git",
        "recipe weekly-repo-health workspace=home",
        commits=HISTORY,
        says=("3", "2", "gift-cards"),
    ),
    Recipe(
        "daily-digest",
        "log",
        "recipe daily-digest",
        before=(
            "script photos every 24h: echo 'the disk is full' >&2; exit 1",
            "script orders every 24h: echo 17 new orders",
            "run photos",
            "run orders",
        ),
        says=("photos", "disk", "17"),
    ),
)
