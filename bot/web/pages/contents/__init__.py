"""What a run left on the disk, laid out for a page: its report, its tool calls, and what has changed."""
