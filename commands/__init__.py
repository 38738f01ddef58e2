"""Text to typed request to reply, and who may do what. Every door calls this one core."""
