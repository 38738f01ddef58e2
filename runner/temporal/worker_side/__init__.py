"""What a worker does: take a run, keep its lease, and write its log."""
