"""The config file: finding it, checking it, and saying what is wrong with it."""
