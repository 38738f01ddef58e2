"""What is known of each model server, one module each. The config imports these, so they import nothing heavy."""
