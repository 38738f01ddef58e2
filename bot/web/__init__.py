"""The one HTTP listener: pages, the API and webhooks."""
