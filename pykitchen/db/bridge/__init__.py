"""Any database, through the user's own JDBC driver."""

from pykitchen.db.databases import Database

TYPE = "JDBC"
"""That of a connection once it has been routed here."""

DATABASE = Database(
    __name__,
    types=(TYPE,),
    session="session.Bridge",
    names="names.BridgeNames",
    keyed="keyed.BridgeDialect",
)
