"""The jobs. All their data is invented. In each set the kinds take turns, so that its start is a fair sample."""

from benchmarks.jobs.sets import briefs, drafts, fresh, held_out, recipes, tuning, variety

FOR_PEERS = {"tuning": tuning.JOBS + variety.JOBS, "held-out": held_out.JOBS, "fresh": fresh.JOBS}
SETS = FOR_PEERS | {"drafts": drafts.JOBS, "recipes": recipes.JOBS, "briefs": briefs.JOBS}
