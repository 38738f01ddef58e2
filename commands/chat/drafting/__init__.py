"""Plain words, turned by the model into one command that does nothing until its sender agrees."""

from commands.chat.drafting.drafter import Drafter, Order
from commands.chat.drafting.plain_words import is_plain_words

__all__ = ["Drafter", "Order", "is_plain_words"]
