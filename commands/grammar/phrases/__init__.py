"""Times as people say them. Every word must have its place, and what has two meanings yields both."""
