"""Jobs to and from files. Readers turn a file into entries, which are planned, shown and applied."""
