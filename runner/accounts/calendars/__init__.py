"""Calendars as coming events: from an .ics address or file, or from a CalDAV account."""
