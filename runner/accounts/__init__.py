"""The owner's calendars and mailboxes, which are only ever read. Their libraries are imported on use."""
