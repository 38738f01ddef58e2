"""The read-only pages: a run, a job and the overview."""
