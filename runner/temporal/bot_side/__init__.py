"""What the bot does: offer a run to a pool, follow it, and collect its log."""
