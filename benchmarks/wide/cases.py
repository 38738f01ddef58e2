"""The commands, calls and pages that are timed. Each round leaves the bot much as it found it."""

import asyncio
import hmac
import json
import time

import bot.web.api.handlers  # noqa: F401 (registers them)
from benchmarks.wide import inputs
from bot.web.api.operation import OPERATIONS
from commands.grammar import COMMANDS

# In order: later ones need what earlier ones made. ! is to be refused.
TYPED = """\
schedule NEW every 1d: Hang
script NEW-s on webhook: true
watch NEW-w every 1d url=SITE/1000
remind in 1d name=NEW-r: Stretch
remind next friday at half past nine nag=15m name=NEW-n: Stretch
expect NEW-e every 1d
ask: Say hi
recipes
recipe standup-from-git workspace=app name=NEW-g
when weekdays 08:45
when the last friday of every month at 5pm
list
list paused
agenda
agenda tomorrow
show busy
!show bussy
runs
runs status=error
runs busy
runs busy status=error
report busy
why busy
why
memory
memory busy
status
usage
run NEW
stop NEW
try NEW
approve asker
approve careful always
deny asker
answer asker: Blue
snooze 1d
done
edit NEW every 2d
teach NEW: Be brief
unteach NEW 1
!pick NEW-w 1
!revert NEW
history NEW
undo NEW
pause NEW
resume NEW
enable NEW
repin NEW
rekey NEW-s
revoke NEW
remove NEW
pause all
resume all
repin all
timezone UTC
quiet off
checkin off
export
import: 0 7 1 1 * echo NEW
governor max_concurrent=4
reload
help""".splitlines()
MOST_IMPORTED = 10_000
AS_GUEST = ("list", "agenda", "runs", "runs status=error", "status", "usage")
PLAIN_WORDS = {
    "a reminder": "remind me to water the plants tomorrow at 9",
    "a pause": "please hold busy until next monday",
    "a new job": "each Friday at 5pm sum up the week's papers",
    "2,000 characters": "each Friday at 5pm sum up " + inputs.text("txt", 1_970).replace("\n", " "),
}
CALLS = {
    ("GET", "/jobs"): None,
    ("POST", "/jobs"): {"name": "NEW", "when": "on webhook", "task": "Hang"},
    ("GET", "/jobs/{job}"): None,
    ("PUT", "/jobs/{job}"): {"task": "Hang on"},
    ("POST", "/jobs/{job}/trigger"): None,
    ("POST", "/jobs/{job}/cancel"): None,
    ("POST", "/jobs/{job}/rekey"): None,
    ("GET", "/jobs/{job}/runs"): None,
    ("GET", "/jobs/{job}/runs/{run}/output"): None,
    ("DELETE", "/jobs/{job}"): None,
    ("GET", "/governor"): None,
    ("PUT", "/governor"): {"governor": {"max_concurrent": 4}},
    ("GET", "/recipes"): None,
    ("POST", "/recipes/{recipe}"): {"fields": {"workspace": "app", "name": "NEW-g"}},
}
assert {line.lstrip("!").split()[0].rstrip(":") for line in TYPED} == set(COMMANDS)
assert set(CALLS) == {(operation.method, operation.path.removeprefix("/api")) for operation in OPERATIONS}


async def prepare(stage):
    await stage.ask("schedule asker every 30d memory=off: Ask me")
    await stage.ask("remind in 0.1s: Stretch")
    await stage.ask("schedule code every 30d: Show code")
    await stage.to_its_end("code")
    stage.token = (await stage.ask(json.dumps(["new", "wide", None]), "token"))["secret"]
    await stage.ask("schedule careful every 30d mode=strict: Shell touch a |")
    await stage.ask("governor cost_per_day=$10000 cost_per_month=$100000")


async def commands(stage, door, new):
    for line in TYPED:
        text, refused = line.lstrip("!").replace("NEW", new).replace("SITE", stage.site), line[0] == "!"
        if "asker" in line:
            await stage.to_its_end("asker", "needs_human")
        if "careful" in line:
            await stage.ask(f"edit careful: Shell touch {new} |")
            await stage.to_its_end("careful", "needs_human")
        if line == "repin all":
            stage.model.serves = new
        if door == "chat":
            await stage.timed(door, line, stage.in_chat(text, refused))
        elif not line.startswith(("snooze", "done")):
            await stage.timed(door, line, stage.at_shell("say", text, refused=refused))
        if line == "try NEW":
            await stage.ask(f"stop {new}")
        if line != "run NEW":
            await stage.at_rest()
    await stage.ask(f"remove {new}-g")


async def guest(stage):
    for text in AS_GUEST:
        await stage.timed("chat", f"{text}, as a guest", stage.in_chat(text, guest=True))


async def plain_words(stage):
    """The model answers at once, so this is the bot's own share."""
    for label, text in PLAIN_WORDS.items():
        await stage.timed("chat", f"plain words, {label}", stage.in_chat(text))


async def api(stage, new):
    names = {"job": new, "recipe": "standup-from-git"}
    for (method, path), body in CALLS.items():
        if "{run}" in path:
            names["run"] = (await stage.finished_run(new))["id"]
        sent = body and json.dumps(body).replace("NEW", new).encode()
        await stage.timed(
            "HTTP", f"{method} {path}", stage.over_http(method, f"/api{path.format(**names)}", sent)
        )
    await stage.ask(f"remove {new}-g")
    for path in ("/api/jobs/busy/runs?status=error", "/api/openapi.json", "/metrics", "/healthz"):
        await stage.timed("HTTP", f"GET {path.removeprefix('/api')}", stage.over_http("GET", path))
    hook = (await stage.ask(f"script {new}-h on webhook: true"))["webhook"]
    signed = {"X-Hub-Signature-256": hmac.digest(hook["secret"].encode(), b"{}", "sha256").hex()}
    await stage.timed("HTTP", "POST /hooks/{job}", stage.over_http("POST", hook["url"], b"{}", signed))
    await stage.at_rest()


async def pages(stage):
    overview, busy = (await stage.ask("status"))["status"]["url"], await stage.ask("show busy")
    links = {
        "overview": overview,
        "overview, last page": f"{overview}?page=999",
        "job": busy["url"],
        "run": busy["run"]["url"],
        "run, highlighted code": (await stage.finished_run("code"))["url"],
    }
    for name, url in links.items():
        await stage.timed("page", name, stage.over_http("GET", url))


async def once(stage):
    """What takes long, or can be done only once."""

    async def wait(seconds):
        await asyncio.sleep(seconds)
        return 0, None

    await stage.timed("other", "idle, sweeping", wait(3))
    await stage.timed("CLI", "list --json", stage.at_shell("say", "list", "--json"))
    await stage.timed("CLI", "backup", stage.at_shell("backup", stage.folder / "backup"))
    file = stage.folder / "jobs.toml"
    exported = (await stage.ask("export"))["export"]["toml"]
    await asyncio.to_thread(file.write_text, "[[job]]".join(exported.split("[[job]]")[: MOST_IMPORTED + 1]))
    await stage.timed("CLI", "import, all unchanged", stage.at_shell("say", f"import {file}"))
    for count in (100, 1000):
        table = f'[[job]]\nname = "new-{count}-{{}}"\nwhen = "every 1d"\ntask = "Say hi"\n'
        await asyncio.to_thread(file.write_text, "".join(map(table.format, range(count))))
        await stage.timed("CLI", f"import of {count:,} new jobs", stage.at_shell("say", f"import {file}"))
    await asyncio.to_thread(file.write_text, file.read_text().replace("Say hi", "Say ho"))
    await stage.timed("CLI", "import of 1,000 changed jobs", stage.at_shell("say", f"import {file}"))
    for options in ("notify=always", "tz=Asia/Tokyo"):
        await stage.timed("chat", f"edit all {options}", stage.in_chat(f"edit all {options}"))
    await stage.timed("CLI", "edit all notify=auto", stage.at_shell("say", "edit all notify=auto"))
    await stage.behind_its_back("""UPDATE jobs SET state = 'dead_letter', failures = 4, next_fire = NULL,
        wake_at = NULL WHERE name LIKE 'job-%'""")
    await stage.timed("chat", "enable all", stage.in_chat("enable all"))
    stage.model.serves = f"swapped at {time.time()}"
    await stage.timed("run", "finding the model swapped", stage.to_its_end("busy", "skipped_drift"))
