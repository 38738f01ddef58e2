"""From a signed event to a fire."""
