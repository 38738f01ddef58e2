"""Getting at the facts of a fire: what to look at, and what code works out in place of the model."""
