"""The same fires in nanobot, the peer with the shortest prompt. Each has a chat of its own, which costs least."""

from benchmarks.jobs.facts import mentions
from benchmarks.jobs.month.living import Fire, Scenery, spent
from benchmarks.peers import agents


async def live(jobs, days, folder, site, proxy, reader):
    (folder / "workspace").mkdir()
    async with agents.nanobot(folder, proxy.url, with_tools=True) as peer:
        for job in jobs:
            scenery = Scenery(site, folder / "workspace", reader)
            for number, (day, hour) in enumerate(job.moments(days), 1):
                state, proxy.exchanges = scenery.show(job, day, hour), []
                _, messages = await peer.process.ask("deliver", site.fill_in(job.task), "")
                report = "\n".join(messages)
                right = all(mentions(report, fact) for fact in (*state.says, *state.items))
                names = {"job": job.name, "names_reads": job.names_reads, "number": number}
                yield "nanobot", Fire(**names, **spent(proxy.exchanges), right=right, report=report)
