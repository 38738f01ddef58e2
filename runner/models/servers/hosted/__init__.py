"""The public services. A route may also give one of them an address of its own."""
