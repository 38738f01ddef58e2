"""Ready-made jobs, kept as data files."""
