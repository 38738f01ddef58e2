"""What the bot says unasked. It is read on a lock screen: the outcome first, then one step to copy."""
