"""Runs, pages and requests, each with a small input and a large one. A run's time is from `run` to its end."""

import asyncio
import json
import time
from functools import partial

from benchmarks.wide.inputs import in_words
from scheduler.engine.kept.watch_numbers import MOST_CHANGES
from tests.support.dovecot import Account

KB, MB = 1_000, 1_000_000
# By what is timed: the kind of its input, and its command on both sides of the name and the time.
PLAIN = {
    "watched page": ("html", "watch", "url=URL"),
    "fetched page": ("html", "schedule", ": Fetch URL |"),
    "tool output": ("md", "schedule", "workspace=app: Shell cat FILE |"),
    "shuffled report": ("md", "script", "workspace=app: shuf FILE"),
    "sent file": ("md", "script", "workspace=app: cp FILE $NIGHTBELL_OUT"),
    "report": ("md", "script", "workspace=app: cat FILE"),
}
# The same, with the largest size.
READ = {
    "price watch": ("shop.html", MB, "watch", "url=URL below=40"),
    "feed watch": ("xml", MB, "watch", "url=URL"),
    "guided sum, CSV": ("csv", MB, "schedule", "model=guided workspace=app: Total the amounts in FILE"),
    "guided sum, JSON": ("json", MB, "schedule", "model=guided: Total the amounts in URL"),
    "guided count, log": ("log", MB, "schedule", "model=guided workspace=app: Total the errors in FILE"),
    "guided condition": ("txt", MB, "schedule", "model=guided: Warn me if URL mentions a refund this week"),
    "guided comparison": ("txt", MB, "schedule", "model=guided workspace=app: Compare FILE and URL?again"),
    "guided digest, feed": ("xml", 2 * MB, "schedule", "model=guided: Digest URL"),
    "calendar": ("ics", 2 * MB, "schedule", "model=guided calendar=cSIZE: Digest my week"),
    "mail": ("mbox", 2 * MB, "schedule", "model=guided mail=mSIZE: Digest my mail"),
}


def sizes_to(largest):
    """With a tenth of it, which shows what grows faster than its input."""
    return KB, largest // 10, largest


async def _made(stage, name, kind, size, verb, rest):
    file = await stage.input(kind, size)
    rest = rest.replace("URL", f"{stage.site}/{file}").replace("FILE", file).replace("SIZE", str(size))
    await stage.ask(f"{verb} {name} every 1d {rest}")
    await stage.at_rest()
    return name


async def _timed_run(stage, name, label):
    await stage.timed("run", label, stage.to_its_end(name))
    run = await stage.finished_run(name)
    await stage.timed("page", f"run, {label}", stage.over_http("GET", run["url"]))
    return run


async def plain(stage, new):
    for size in (KB, 10 * MB):
        runs, of = {}, f"of {in_words(size)}"
        for number, (what, (kind, *job)) in enumerate(PLAIN.items()):
            name = await _made(stage, f"{new}-{size}-{number}", kind, size, *job)
            if what == "shuffled report":  # its page compares it with the one before
                await stage.to_its_end(name)
            runs[what] = await _timed_run(stage, name, f"{what} {of}")
        for what, path in (("tool output", "calls/all"), ("sent file", f"files/{size}.md")):
            await stage.timed(
                "page", f"whole {what} {of}", stage.over_http("GET", f"{runs[what]['url']}/{path}")
            )
        run, timed = runs["report"], partial(stage.timed, label=f"report {of}")
        await timed("chat", work=stage.in_chat(f"report {name}"))
        await timed("CLI", work=stage.at_shell("say", f"report {name}"))
        await timed("HTTP", work=stage.over_http("GET", f"/api/jobs/{name}/runs/{run['id']}/output"))
        await timed("page", work=stage.over_http("GET", f"{run['url']}/report.md"))


async def sent_in(stage, new):
    hook = (await stage.ask(f"remind on webhook auth=token name={new}-t: {{{{ items.0.name }}}}"))["webhook"]
    ping = (await stage.ask(f"expect {new}-p every 1d"))["webhook"]
    await stage.ask(f"schedule {new}-a every 1d: Sum this up")
    for size in (KB, MB):
        body, of = await stage.read("json", size - 100), f"of {in_words(size)}"
        bearer = {"Authorization": f"Bearer {hook['secret']}"}
        await stage.timed(
            "HTTP", f"webhook with a token, {of}", stage.over_http("POST", hook["url"], body, bearer)
        )
        await stage.timed(
            "HTTP",
            f"trigger with a payload {of}",
            stage.over_http("POST", f"/api/jobs/{new}-a/trigger", body),
        )
        await stage.at_rest()
        file = stage.folder / "app" / await stage.input("csv", size)
        await stage.timed("chat", f"a question on a file {of}", stage.in_chat("What is in it?", file=file))
        await stage.timed("run", f"answering on a file {of}", stage.at_rest())
    for size in (KB, 10 * MB):
        log = await stage.read("md", size)
        await stage.timed(
            "HTTP", f"ping with a log of {in_words(size)}", stage.over_http("POST", ping["url"], log)
        )


async def accounts(stage, mail):
    """Adds a calendar and a mailbox of each size to the config."""
    for size in sizes_to(READ["calendar"][1]):
        stage.configure(calendars={f"c{size}": {"url": f"{stage.site}/{await stage.input('ics', size)}"}})
    for size in sizes_to(READ["mail"][1]):
        account = Account(mail)
        account.start_with(await stage.read("mbox", size))
        stage.configure(mailboxes={f"m{size}": account.table()})
    await stage.timed("CLI", "reload, changed", stage.at_shell("say", "reload"))


async def read(stage):
    """An agent's first fire makes its plan, and its second has what it has learnt and told."""
    for number, (what, (kind, largest, *job)) in enumerate(READ.items()):
        for size in sizes_to(largest):
            name, label = (
                await _made(stage, f"read-{number}-{size}", kind, size, *job),
                f"{what} of {in_words(size)}",
            )
            await stage.timed("run", label, _anew(stage, name, kind, size))
            await stage.timed("run", label, _anew(stage, name, kind, size))
    await _plot(stage, f"read-0-{KB}")
    for size in sizes_to(READ["calendar"][1]):
        text = f"remind calendar=c{size} before=15m name=rings-{size}"
        await stage.timed("chat", f"remind calendar= of {in_words(size)}", stage.in_chat(text))


async def _anew(stage, name, kind, size):
    """A watch parses nothing of a page that is the same as last time."""
    with (stage.folder / "app" / await stage.input(kind, size)).open("a") as file:
        file.write("\n")
    return await stage.to_its_end(name)


async def _plot(stage, watch):
    job, now = await stage.ask(f"show {watch}"), time.time()
    changes = json.dumps([(now - 3600 * hours, 40 + hours % 17) for hours in range(MOST_CHANGES, 0, -1)])
    await stage.behind_its_back("UPDATE watch_numbers SET changes = ?", changes)
    await stage.timed("page", f"job, a plot of {MOST_CHANGES} prices", stage.over_http("GET", job["url"]))


async def changed_files(stage):
    """A run that rewrites every file of its workspace, and taking that back."""
    await stage.ask("schedule writer every 1d workspace=tree: Shell sed -i s/a/b/ * |")
    for many in (10, 2_000):

        def fill(many=many):
            for number in range(many):
                (stage.folder / "tree" / f"{number}.txt").write_text("a line\n" * 100)

        await asyncio.to_thread(fill)
        run = await _timed_run(stage, "writer", f"changing {many:,} files")
        await stage.timed("other", f"revert of {many:,} files", stage.in_chat(f"revert {run['id']}"))


async def many_calls(stage):
    await stage.input("txt", KB)
    await stage.ask("schedule caller every 1d workspace=app: Call often")
    await _timed_run(stage, "caller", "90 tool calls")
