"""What a job keeps from one run to the next."""
