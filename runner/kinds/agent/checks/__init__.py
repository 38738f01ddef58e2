"""Whether a model's last words are true, and mean that the work is done."""
