"""Understanding a task from its words alone, once for each version of its job."""
