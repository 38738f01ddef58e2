"""`net=HOSTS`: the one way out of a sandbox that has no network. Imported only by a job that uses it."""
