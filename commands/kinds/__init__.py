"""What commands do differently for a kind of job: a module for each kind that needs one, and their table."""
