"""`nightbell init`: from a few answers to a config that is known to work."""
