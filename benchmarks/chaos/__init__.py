"""Kills the real bot again and again, stops its servers, fills its disk, and counts from outside what was done."""
