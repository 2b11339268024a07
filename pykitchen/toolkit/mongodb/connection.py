"""How the MongoDB steps reach their collection."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pykitchen.api import KettleError, MissingExtra, Password, Step, Tags, named, tag
from pykitchen.formats.json import extended_json

CONNECT_MILLIS = 30_000
ANSWER_MILLIS = 3_600_000


class Server(Tags):
    refused = {"auth_kerberos": "Kerberos"}
    no_effect = ("use_legacy_options",)

    by_uri: bool = tag("use_connection_string", "A URI says how to connect.", inject="USE_CONNECTION_STRING")
    uri: Password = tag("connection_string", "That URI.", inject="CONNECTION_STRING")
    hosts: str = tag("hostname|mongo_host", "Hosts, with commas.", variables=True, inject="HOSTNAME")
    port: int = tag("port|mongo_port", "The port of those without one.", default=27017, variables=True, inject="PORT")
    replica_set: bool = tag("use_all_replica_members", "Find the other members.", inject="USE_ALL_REPLICA_SET_MEMBERS")
    tls: bool = tag("use_ssl_socket_factory", "Use TLS.", inject="USE_SSL_SOCKET_FACTORY")
    user: str = tag("auth_user|mongo_user", "The user.", variables=True, inject="AUTH_USERNAME")
    password: Password = tag("auth_password|mongo_password", "The password.", inject="AUTH_PASSWORD")
    user_database: str = tag("auth_database|mongo_auth_database", "The user's.", variables=True, inject="AUTH_DATABASE")
    mechanism: str = tag("auth_mech", "How to log in.", variables=True, inject="AUTH_MECHANISM")
    database: str = tag("db_name|mongo_db", "The database.", variables=True, inject="DATABASE_NAME")
    collection: str = tag("collection|mongo_collection", "The collection.", variables=True, inject="COLLECTION")
    connect_millis: int = tag("connect_timeout", "The wait for a server.", variables=True, inject="TIMEOUT_CONNECTION")
    answer_millis: int = tag("socket_timeout", "The wait for an answer.", variables=True, inject="TIMEOUT_SOCKET")
    preference: str = tag("read_preference", "Which member is read.", variables=True, inject="READ_PREFERENCE")
    tag_sets: str = tag("tag_sets", "Their tags, as JSON objects parted by `#@#`.", inject="TAG_SET")

    def validate(self) -> None:
        if not importlib.util.find_spec("pymongo"):
            raise MissingExtra("MongoDB", "mongodb")

    @property
    def named_hosts(self) -> list[str]:
        """For a step's effects."""
        return named(self.hosts, unknown=self.by_uri) or ["localhost"]

    def options(self) -> dict[str, Any]:
        """For pymongo's client."""
        wait = self.connect_millis or CONNECT_MILLIS
        timeouts = {
            "connectTimeoutMS": wait,
            "serverSelectionTimeoutMS": wait,
            "socketTimeoutMS": self.answer_millis or ANSWER_MILLIS,
        }
        if self.by_uri:
            not_in_uri = {name: millis for name, millis in timeouts.items() if f"{name}=" not in self.uri}
            return {**not_in_uri, "host": self.uri}
        return {**timeouts, **self._member_options(), **self._login_options()}

    def _member_options(self) -> dict[str, Any]:
        hosts = [host.strip() for host in self.hosts.split(",") if host.strip()]
        if not hosts:
            raise KettleError("No MongoDB host is named")
        preference = self.preference or "primary"
        options = {
            "host": hosts,
            "port": self.port,
            "tls": self.tls,
            "readPreference": preference,
            "directConnection": len(hosts) == 1 and not self.replica_set,
        }
        if self.tag_sets and preference != "primary":
            options["readPreferenceTags"] = [_tag_set(each) for each in self.tag_sets.split("#@#")]
        return options

    def _login_options(self) -> dict[str, str]:
        if not self.user:
            return {}
        options = {"username": self.user, "password": self.password, "authSource": self.user_database or self.database}
        if self.mechanism not in ("", "MONGODB-CR"):
            options["authMechanism"] = self.mechanism
        return options


def _tag_set(text: str) -> str:
    """`{"dc": "east"}`, with or without its braces, as `dc:east`."""
    members = extended_json.parse("{" + text.strip(" {}") + "}", "A tag set")
    return ",".join(f"{name}:{value}" for name, value in members.items())


def open_collection(step: Step[Any], server: Server, **options: Any) -> Any:
    """The client is closed when the step ends or is stopped."""
    import pymongo

    with explained(step):
        try:
            client: Any = pymongo.MongoClient(datetime_conversion="DATETIME_MS", **server.options(), **options)
        except (pymongo.errors.ConfigurationError, ValueError) as error:
            reason = "the connection string cannot be used" if server.by_uri else error  # it may hold a password
            raise KettleError(f"MongoDB: {reason}") from None
        step.resources.callback(client.close)
        step.resources.enter_context(step.stop.calling(client.close))
        client.admin.command("ping")
        return client[server.database][server.collection]


@contextmanager
def explained(step: Step[Any]) -> Iterator[None]:
    from bson.errors import BSONError
    from pymongo.errors import PyMongoError

    try:
        yield
    except (PyMongoError, BSONError) as error:
        step.stop.check()
        reason = str(error).partition(", full error:")[0].partition(", Topology Description:")[0]
        raise KettleError(f"MongoDB: {reason}") from None
