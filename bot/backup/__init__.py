"""Everything stored, as one file: a gzipped tar of the data folder."""
