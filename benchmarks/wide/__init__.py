"""Every command and page, on a small bot and a large one, and how late each makes the tick."""
