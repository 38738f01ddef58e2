"""A link is a way out, by a tap or by a chat's preview. So a job with private data passes on none of its own making.

The checks are not enough: they take a link with another `ref=` for the same, and leave failures and questions alone.
"""
