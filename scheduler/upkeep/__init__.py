"""Work beside the tick: retention, the check-in, and watching the clock and the disk."""
