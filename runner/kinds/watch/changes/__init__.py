"""What differs between two looks, and which of that is only noise. Pure."""
