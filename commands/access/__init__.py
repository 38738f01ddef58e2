"""API tokens, and how far each one reaches."""
