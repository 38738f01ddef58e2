"""Jobs and runs as a reply shows them: in words, and as data."""
