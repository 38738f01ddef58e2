"""One module for each subcommand, with its `run(args)`."""
