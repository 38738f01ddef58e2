"""The Matrix door. Nothing is imported here: the config must load without the encryption library."""
