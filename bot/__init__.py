"""The doors (Matrix, CLI, HTTP), the config, and the wiring between the layers."""
