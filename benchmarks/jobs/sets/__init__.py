"""The jobs. All their data is invented. In each set the kinds take turns, so that its start is a fair sample."""

from benchmarks.jobs.sets import tuning

FOR_PEERS = {"tuning": tuning.JOBS}
SETS = FOR_PEERS
