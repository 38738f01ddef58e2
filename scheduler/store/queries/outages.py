"""Queries about the endpoints that are down."""

from scheduler.model.endpoint import Outage
from scheduler.store.table import Keyed, Table


class Outages(Keyed[Outage, None]):
    table, absent = Table("outages", Outage, key="endpoint"), None
