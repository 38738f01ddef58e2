"""Running jobs one at a time, each in a contender that has never run another."""

from dataclasses import asdict

from benchmarks.jobs import drafting, recipe_firing, with_accounts, with_nightbell, with_peers, workspace
from benchmarks.jobs.grading import grade
from benchmarks.jobs.spending import spending
from benchmarks.peers.figures import OURS


async def result_of(stage, job):
    stage.clear()
    run = drafting.send if isinstance(job, drafting.Draft) else _run_job
    outcome, verdict = await run(stage, job)
    spent = await spending(stage.proxy.exchanges, job.source_text, stage.proxy.count)
    names = {"contender": stage.contender, "name": job.name, "kind": job.kind}
    return names | asdict(outcome) | asdict(verdict) | spent


async def _run_job(stage, job):
    stage.site.show(job.served, job.calls)
    workspace.lay_out(job, stage.workspace)
    ours = stage.contender == OURS
    if isinstance(job, recipe_firing.Recipe):
        outcome, effects = await recipe_firing.fire(stage, job)
    elif isinstance(job, with_accounts.WithAccounts):
        outcome, effects = await with_accounts.fire(stage, job), stage.site.requested
    else:
        outcome = await (with_nightbell if ours else with_peers).fire(stage, job)
        effects = stage.site.requested
    files = workspace.read_back(job, stage.workspace)
    return outcome, grade(job, outcome, files, effects, has_statuses=ours)
