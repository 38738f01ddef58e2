"""The named queries, one module for each subject."""
