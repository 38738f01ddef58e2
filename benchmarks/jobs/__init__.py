"""Everyday jobs through the real bot on a real model, graded by code. The expectations are model-labelled."""
