"""The work of a run: one folder or module for each kind of job."""
