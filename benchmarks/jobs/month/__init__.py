"""The same jobs, fire after fire for a month, with learning and without."""
