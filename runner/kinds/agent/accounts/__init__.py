"""A job's calendars and mail inside an agent's fire: read ahead as journaled calls, and told as an overview."""
