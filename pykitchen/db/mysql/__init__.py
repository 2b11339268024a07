"""MySQL and MariaDB."""

from pykitchen.db.databases import Database

DATABASE = Database(
    __name__,
    types=("MYSQL", "MARIADB", "INFOBRIGHT", "INFINIDB"),
    session="session.MySQL",
    names="names.MySQLNames",
    keyed="keyed.MySQLDialect",
    sqlalchemy_drivers={"mysql": "MYSQL", "mysql+pymysql": "MYSQL", "mariadb": "MARIADB", "mariadb+pymysql": "MARIADB"},
    options_sign="?",
    inherits_options=dict.fromkeys(("MARIADB", "INFOBRIGHT", "INFINIDB"), "MYSQL"),
    heeds_case=("MYSQL", "INFOBRIGHT", "INFINIDB"),
    has_catalogs=True,
)
