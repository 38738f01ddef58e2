"""What a job carries from fire to fire: the reads that it repeats, when it is skipped, and what it has told."""
