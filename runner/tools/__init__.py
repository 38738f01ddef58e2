"""What an agent can do. A tool is an async function of a `Run` and the model's arguments."""
