"""What the scheduler does when a model server is down, busy, or serves another model."""
