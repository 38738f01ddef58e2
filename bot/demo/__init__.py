"""`nightbell demo`: a homeserver, a model, the bot and a chat, all on this machine."""
