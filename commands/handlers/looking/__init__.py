"""The commands that show jobs, runs and the bot."""
