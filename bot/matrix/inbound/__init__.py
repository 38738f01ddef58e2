"""From synced events to commands."""
