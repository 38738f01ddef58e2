"""Queries about each user's preferences."""

from scheduler.model.preferences import Person
from scheduler.store.table import Keyed, Table


class Preferences(Keyed[Person, Person]):
    table, absent = Table("preferences", Person, key="user"), Person()
