"""What the bot says unasked, from its wording to the outbox."""
