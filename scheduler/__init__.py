"""Time, policy, the governor, the store and the outbox."""
