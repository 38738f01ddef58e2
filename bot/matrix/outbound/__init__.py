"""From the outbox to events in a room."""
