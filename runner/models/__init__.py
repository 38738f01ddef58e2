"""Talking to model servers: what they serve, how to ask them, and what their errors mean."""
