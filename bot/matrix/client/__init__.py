"""Talking to a homeserver as one logged-in device."""
