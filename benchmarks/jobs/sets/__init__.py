"""The jobs. All their data is invented. In each set the kinds take turns, so that its start is a fair sample."""

from benchmarks.jobs.sets import (
    awkward,
    briefs,
    drafts,
    final,
    fresh,
    fresh_drafts,
    held_out,
    ordinary,
    recipes,
    reserve,
    sequel,
    spare,
    tuning,
    unseen,
    variety,
)

FOR_PEERS = {
    "tuning": tuning.JOBS + variety.JOBS,
    "held-out": held_out.JOBS,
    "fresh": fresh.JOBS,
    "unseen": unseen.JOBS,
    "reserve": reserve.JOBS,
    "spare": spare.JOBS,
    "sequel": sequel.JOBS,
    "final": final.JOBS,
    "ordinary": ordinary.JOBS,
}
SETS = FOR_PEERS | {
    "awkward": awkward.JOBS,
    "drafts": drafts.JOBS,
    "fresh-drafts": fresh_drafts.JOBS,
    "recipes": recipes.JOBS,
    "briefs": briefs.JOBS,
}
