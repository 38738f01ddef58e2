"""`export` and `import`."""

import asyncio
from dataclasses import replace
from functools import partial

from commands.access.scope import require_unlimited
from commands.chat.offers import IMPORT
from commands.core.context import Context
from commands.core.dry_run import dry_run
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.transfer import reading, summary, toml_file
from commands.transfer.applying import apply
from commands.transfer.exporting import entry_of, own_jobs
from commands.transfer.plan import Plan, plan
from commands.transfer.secrecy import LEFT_OUT, concealer
from scheduler.model.job import Job
from scheduler.model.message import Attachment
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import day, plural
from scheduler.pacing import paced

LINES_IN_CHAT = 25


@handles("export")
async def export(context: Context, request: Request) -> Reply:
    jobs = await own_jobs(context)
    conceal = await asyncio.to_thread(concealer, context.settings.runner)
    entries = [await entry_of(context, jobs[name], conceal) async for name in paced(sorted(jobs))]
    text = await asyncio.to_thread(toml_file.write, entries)
    name = f"nightbell-jobs-{day(context.now, await context.zone())}.toml"
    lines = [f"✅ Exported {plural(len(entries), 'job')}. To load the file, send it back."]
    if LEFT_OUT in text:
        lines.append(f"Where a job held a secret, the file says `{LEFT_OUT}`.")
    if others := await context.db.bulk.count(context.only_owner) - len(jobs):
        lines.append(f"Not in it: {plural(others, 'job')} of other people. `nightbell backup` copies all.")
    data = {"export": {"name": name, "jobs": len(entries), "toml": text}}
    return Reply("\n".join(lines), data, attachment=Attachment(name, text))


@handles("import")
async def import_jobs(context: Context, request: Request) -> Reply:
    require_unlimited(context, "`import`")
    text = await _text(context, request)
    planned = await plan(context, await asyncio.to_thread(reading.read, text))
    if not planned.changes:
        shown = LINES_IN_CHAT if context.caller.room else None
        return _reply(planned, f"Nothing to change: {summary.counts(planned)}.", {}, shown=shown)
    if context.caller.room is not None:
        question = f"Import from {planned.listing.source}? {summary.counts(planned)}."
        jobs = await dry_run(context, partial(apply, plan=planned))
        offer = _reply(planned, question, jobs, "Nothing is changed until you give this a 👍")
        # A 👍 covers what was shown. If the jobs have changed since, it is shown afresh.
        if not (context.confirmed and context.about and context.about.body == offer.text):
            await _withdraw_earlier_import(context)
            return replace(offer, offer=IMPORT + text)
    jobs = await apply(context, planned)
    outcome = f"✅ Imported from {planned.listing.source}: {summary.counts(planned)}."
    if context.confirmed:
        return Reply(f"{outcome}\n{summary.next_step(planned)}")
    worded = partial(_reply, planned, outcome, jobs, summary.next_step(planned))
    # The tick waits for this reply, so the one with a line for each job is made after the commit.
    return replace(worded(), completed=partial(asyncio.to_thread, worded, shown=None))


async def _text(context: Context, request: Request) -> str:
    if request.words and request.body is not None:
        raise Refusal("invalid", "`import` takes a path or a text, not both. Leave one out.")
    if request.body is not None:
        return request.body
    if request.words and context.caller.folder is not None:
        return await asyncio.to_thread(reading.read_file, context.caller.folder, request.words[0])
    raise Refusal(
        "forbidden" if request.words else "invalid",
        "Send the file itself, or paste its text after `import:`. "
        "A path works on the bot's machine: `nightbell say import PATH`",
    )


async def _withdraw_earlier_import(context: Context) -> None:
    """An offer holds its whole file, so they must not pile up."""
    db = (await context.write(wake=False)).db
    earlier = await db.messages.open_offer(context.caller.user)
    if earlier and (earlier.offer or "").startswith(IMPORT):
        await db.messages.withdraw_offer(earlier.id)


def _reply(
    planned: Plan, outcome: str, jobs: dict[str, Job], *last: str, shown: int | None = LINES_IN_CHAT
) -> Reply:
    details = summary.details(planned, jobs, shown)
    data = {
        "source": planned.listing.source,
        "new": [change.entry.name for change in planned.changes if not change.job],
        "changed": [change.entry.name for change in planned.changes if change.job],
        "unchanged": planned.unchanged,
        "left_out": planned.left_out,
        "not_carried_over": {each.entry.name: each.entry.lost for each in planned.changes if each.entry.lost},
    }
    return Reply("\n\n".join([outcome, *details, *last]), {"import": data})
