"""Kills the real bot again and again, stops its servers, and counts from outside what was done."""
