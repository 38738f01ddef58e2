"""The SQLite database. No SQL is written anywhere else."""
