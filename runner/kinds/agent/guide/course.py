"""The way through a task: read, work out, decide, act, report."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from runner.journal import since_last_prompt
from runner.kinds.agent.accounts.ahead import read_ahead
from runner.kinds.agent.accounts.guiding import fit
from runner.kinds.agent.accounts.overview import overview
from runner.kinds.agent.checks.evidence import only_looks
from runner.kinds.agent.checks.review import NO_MEANS
from runner.kinds.agent.checks.verdict import verdict
from runner.kinds.agent.conversation import Call
from runner.kinds.agent.guide import editing, reporting, second_opinion
from runner.kinds.agent.guide.desk import Desk, Fumbled, HandOver
from runner.kinds.agent.guide.facts import comparing, dating, exploring, following, gathering, history
from runner.kinds.agent.guide.facts.condition import Finding, decide
from runner.kinds.agent.guide.looking_back import looks_back
from runner.kinds.agent.guide.material import Item, Material
from runner.kinds.agent.guide.named import files_in
from runner.kinds.agent.prompt import is_recent
from runner.run import Ending, Run, Stop
from runner.spec import Outcome, Plan
from runner.words import code, one_line

SILENT = "[SILENT]"
BECAUSE_CHARS = 300
_READ_ON = "[That may not be enough. Read more if you can, or say that it cannot be done.]"


@dataclass(frozen=True, slots=True)
class Conclusion:
    report: str
    doubts: tuple[str, ...] = ()
    by_code: bool = False  # it tells of what the guide decided or did, so the model is not asked to mend it
    again: Callable[[str], Awaitable[str]] | None = None  # asks for the report once more, with a note


async def follow(desk: Desk, plan: Plan) -> Conclusion:
    """Raises `HandOver` where the model is to go on by itself."""
    material = Material(desk)
    accounts = await read_ahead(desk.run, desk.conversation, plan.days)
    listing, reads = await _read_ahead(desk, plan)
    reads = [*accounts, *reads]
    if plan.needs == "action" and not _can_act(desk, plan):
        raise Stop(Outcome.ERROR, NO_MEANS, retryable=False)
    if plan.open:
        raise HandOver
    await desk.link.prepare()
    if plan.needs == "nothing":
        return Conclusion(await reporting.compose(material))
    if not (plan.recalls or looks_back(desk.run.spec.task)):
        material.memory = [each for each in material.memory if not is_recent(each.label)]
    files = {call.label: material.add(call) for call in reads if not call.failed}
    if _lacks_its_sources(material, plan, reads):
        return Conclusion(SILENT)  # the review tells of those that are down
    if desk.learner.has_nothing_new() and not desk.run.spec.rehearsal:
        return Conclusion(SILENT)
    if plan.overview:
        report = await overview(material, accounts, plan)
        return Conclusion(report, by_code=True) if report else Conclusion(SILENT)
    fit(material, accounts)
    await _look_further(material, plan, listing, reads)
    await _work_out(material, plan)
    return await _conclude(material, plan, listing, files)


def _lacks_its_sources(material: Material, plan: Plan, reads: list[Call]) -> bool:
    if not any(call.failed and call.label not in plan.changes for call in reads):
        return False
    if plan.calls or plan.changes:  # that a source is down may be just what it is to act on
        raise HandOver
    return not material.items or bool(plan.condition)


async def _look_further(material: Material, plan: Plan, listing: str, reads: list[Call]) -> None:
    """In the workspace, or in its history."""
    acts = plan.calls or plan.changes
    if listing and not material.items and (plan.condition or not acts):
        await exploring.explore(material, listing, plan)
    elif plan.history and not acts:
        paths = [call.arguments["path"] for call in reads if "path" in call.arguments]
        await history.of_files(material, paths)


async def _work_out(material: Material, plan: Plan) -> None:
    if plan.changes:  # an edit needs the lines as they are
        return
    if plan.compares and len(material.items) > 1:
        await comparing.side_by_side(material, plan)
    else:
        await gathering.work_out(material, plan)
    dating.place_in_time(material, plan)


def _can_act(desk: Desk, plan: Plan) -> bool:
    """Whether anything could reach outside. With a condition, there may be no need today."""
    options = desk.run.spec.options
    return bool(options.net or options.hosts or plan.calls or plan.unclear or plan.condition)


async def _read_ahead(desk: Desk, plan: Plan) -> tuple[str, list[Call]]:
    """The workspace's listing, if it is needed, and a read of each source."""
    made = {call.id: call for call in desk.conversation.calls if call.label}
    if not all(
        call.repeatable for call in made.values()
    ):  # it has changed things since: go by what it saw then
        listing = desk.conversation.result_of(made["list"]) if "list" in made else ""
        return listing, [call for name, call in made.items() if name.startswith("read ")]
    files, listing = files_in(desk.run), ""
    named = bool(plan.sources or files) and all(files.values()) and "" not in plan.changes
    if desk.run.spec.options.workspace and "list_files" in desk.tools and (plan.open or not named):
        listing = desk.conversation.result_of(await desk.call("list", "The workspace", "list_files"))
    reads = []
    for url in plan.sources if "fetch" in desk.tools else ():
        reads.append(await desk.call(f"read {url}", url, "fetch", url=url))
    for name, there in files.items() if "read_file" in desk.tools else ():
        deeper = [path for path in listing.splitlines() if path.endswith(f"/{name}")]
        if there or len(deeper) == 1 or (name in plan.files and not plan.open):
            path = name if there or len(deeper) != 1 else deeper[0]
            reads.append(await desk.call(f"read {name}", name, "read_file", path=path))
    return listing, reads


async def _conclude(material: Material, plan: Plan, listing: str, files: dict[str, Item]) -> Conclusion:
    conversation = material.desk.conversation
    # It may have acted since, and the clock has moved on. So a condition that has held is not decided again.
    held = next((each for each in since_last_prompt(conversation.journal.records) if each.get("holds")), {})
    because = held.get("because", "")
    if plan.condition and not held:
        if not material.items:
            raise HandOver
        finding = await decide(material, plan)
        if not finding.holds:
            return _unmet(plan, finding)
        because = one_line(finding.because, BECAUSE_CHARS)
        conversation.record("note", text=f"[It is certain: {plan.met}]", holds=True, because=because)
    done = await _act(material, plan, listing, files)
    if not (plan.condition or done):
        return await _answer(material, plan)
    report = shows = because or (plan.met if plan.condition else "")
    if plan.tells and material.items and (plan.calls or plan.counts or plan.condition):
        # What is done and decided stands, whatever the model now says.
        with suppress(HandOver):
            known = f"It is certain: {plan.met} {because}\n" * bool(plan.condition)
            said = verdict(await reporting.report(material, f"{known}Report what the data shows."), None, ())
            report = said.report if isinstance(said, Ending) and said.outcome is Outcome.OK else ""
            report = report and await reporting.completed(material, plan, report, because)
        if not (report := report or shows):
            return Conclusion("\n\n".join(done), ("It wrote no report.",), by_code=True)
    return Conclusion("\n\n".join(filter(None, [report, *done])), by_code=bool(done) or report == shows)


async def _answer(material: Material, plan: Plan) -> Conclusion:
    again = partial(reporting.report, material, name="report again")
    if not (is_behind_a_link := material.desk.learner.expects(following.READING_ON)):
        with suppress(reporting.TooLittle):
            return replace(await _from_the_sources(material, plan), again=again)
    with suppress(HandOver):
        if await following.read_on(material):
            return Conclusion(await reporting.report(material, name="report from more"), again=again)
        if is_behind_a_link:  # but not today
            return replace(await _from_the_sources(material, plan), again=again)
    material.desk.conversation.record("note", text=_READ_ON, doubt="What it read may not answer this.")
    raise HandOver


async def _from_the_sources(material: Material, plan: Plan) -> Conclusion:
    first = await reporting.report(material)
    if (report := await reporting.completed(material, plan, first)) != first:
        return Conclusion(report)
    return Conclusion(*await second_opinion.settled(material, plan, first))


def _unmet(plan: Plan, finding: Finding) -> Conclusion:
    left = " Nothing was called or changed." * bool(plan.calls or plan.changes)
    if finding.holds is None:
        report = (finding.because or "My answers to this differed.") + left
        return Conclusion(report, (f'I am not sure of the answer to "{plan.condition}".',), by_code=True)
    if plan.quiet:
        return Conclusion(SILENT)
    answer = f"{plan.condition} {'No' if plan.on == 'yes' else 'Yes'}. {finding.because}".strip()
    return Conclusion(f"{answer}\n\n{left.strip()}".strip(), by_code=True)


async def _act(material: Material, plan: Plan, listing: str, files: dict[str, Item]) -> list[str]:
    """Makes the task's change and its calls, and says what was done."""
    desk, done = material.desk, []
    if desk.run.spec.rehearsal and plan.changes:
        raise HandOver
    for name in plan.changes:
        path = next(
            (each.arguments["path"] for each in desk.conversation.calls if each.id == f"read {name}"), name
        )
        if name:
            try:
                done.append(await editing.change(material, path, files.get(name), plan.edit, listing))
            except Fumbled:
                doubt = f"It had trouble with {name}, so look at the change."
                desk.conversation.record("note", text="[Change no more than the task asks.]", doubt=doubt)
                raise
            continue
        line = (await exploring.command(material, listing)).arguments["command"]
        if only_looks(line):
            raise HandOver
        done.append(f"Ran {code(line)}")
    for url in plan.calls:
        if desk.run.spec.rehearsal:
            done.append(f"It would call {code(url)}")
        elif (
            "fetch" in desk.tools
            and not (await desk.call(f"call {url}", f"Called {url}", "fetch", reads=False, url=url)).failed
        ):
            done.append(f"Called {code(url)}")
        else:
            raise HandOver
    return done


def can_matter(tool: str, run: Run, plan: Plan) -> bool:
    """Whether a default tool is worth its tokens, and the chance that a small model picks it by mistake."""
    spec = run.spec
    if tool in ("read_file", "list_files", "search_files", "write_file", "edit_file"):
        has_files = spec.options.workspace or plan.changes or files_in(run) or any(run.workspace.iterdir())
        return bool(has_files) or plan.needs is None
    # `read_more` comes back when something is cut.
    return bool(spec.reminders) if tool == "reminders" else tool != "read_more"
