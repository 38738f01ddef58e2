"""Mail over IMAP. A folder is only examined and peeked at, so nothing is marked read, moved or sent."""
