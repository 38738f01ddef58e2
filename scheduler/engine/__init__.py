"""The tick: it reads the store, asks the rules, commits what they decide, and launches runs."""
