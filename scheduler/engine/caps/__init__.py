"""The levers of the governor, and the runs that wait for a cap on tokens or money."""
