"""A job's files: where they live, what a run may see, and what it changed."""
