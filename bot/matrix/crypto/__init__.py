"""End-to-end encryption, and whose devices are trusted."""
