"""What a command's text, and that of the scripts which it names, says that it will do. Nothing is confined by this."""
