"""Jobs, runs and messages as plain values, with their states."""
