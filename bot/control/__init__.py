"""The socket through which the command line reaches a running bot."""
