"""What only a chat has: replies, edits, reactions, offers and plain words."""
