"""Plain words, turned into one command. If that changes anything, it waits until its sender agrees."""

from commands.chat.drafting.drafter import Drafter, Order
from commands.chat.drafting.plain_words import mended, order_if_plain

__all__ = ["Drafter", "Order", "mended", "order_if_plain"]
