"""What the Kafka steps share: the brokers, and how values travel."""

import importlib.util
import struct
from collections.abc import Sequence
from enum import Enum
from typing import Any

from pykitchen.api import Column, Field, KettleError, MissingExtra, Password, Step, Tags, Type, Unsupported, named, tag
from pykitchen.model.xml import Node
from pykitchen.toolkit.files import named_cluster
from pykitchen.values import text

_NUMBERS = {Type.INTEGER: struct.Struct(">q"), Type.NUMBER: struct.Struct(">d")}
_JAVA_CLASSES = ("partitioner.class", "interceptor.classes")


class Way(Enum):
    DIRECT = "DIRECT"
    CLUSTER = "CLUSTER"


class Option(Tags):
    name: str = tag("@property", "A property of Kafka's Java client.")
    value: str = tag("@value", "Its value.", variables=True, secret=True)

    def validate(self) -> None:
        is_serializer = self.name.endswith("serializer") and not self.value.startswith("org.apache.kafka.common.")
        if self.value and (self.name in _JAVA_CLASSES or is_serializer):
            raise Unsupported(f"The Kafka option {self.name} names a Java class, which is not supported")


class Brokers(Tags):
    read_directly = ("advancedConfig",)

    way: Way = tag("connectionType", "Whether they are listed or those of a named cluster.", inject="CONNECTION_TYPE")
    listed: str = tag("directBootstrapServers", "The brokers.", variables=True, inject="DIRECT_BOOTSTRAP_SERVERS")
    cluster: str = tag("clusterName", "The named cluster.", variables=True, inject="CLUSTER_NAME")
    options: tuple[Option, ...] = tag("advancedConfig/option", "The client's properties.")
    older_options: Node = tag("advancedConfig", "Older files have an element for each.")
    stored_as = {
        "advancedConfig/option/@property": "advancedConfig_NAME",
        "advancedConfig/option/@value": "advancedConfig_VALUE",
        "": "advancedConfig_COUNT",
    }

    def validate(self) -> None:
        if not importlib.util.find_spec("confluent_kafka"):
            raise MissingExtra("Kafka", "kafka")

    @property
    def named(self) -> list[str]:
        """For a step's effects."""
        return named(self.listed, unknown=self.way == Way.CLUSTER or not self.listed)

    def properties(self, step: Step[Any], own: dict[str, str]) -> dict[str, str]:
        """The options win over the step's `own`."""
        older = {each.tag: step.variables.expand(each.text) for each in self.older_options.children if each.text}
        options = older | {each.name: each.value for each in self.options}
        secrets = {name: Password(value) for name, value in options.items() if name.endswith("password")}
        return {"bootstrap.servers": self._servers(step), **own, **options, **secrets}

    def _servers(self, step: Step[Any]) -> str:
        if self.way == Way.DIRECT:
            servers = self.listed
        else:
            servers = named_cluster.value(self.cluster, "kafkaBootstrapServers", step.context.definition)
        if not servers:
            raise KettleError("The step names no Kafka broker, or its named cluster is not known or has none")
        return step.variables.expand(servers)


def encoded(column: Column) -> list[bytes | None]:
    """As Kafka's own serializers write them."""
    kind = column.field.type
    if kind in _NUMBERS:
        return [None if number is None else _NUMBERS[kind].pack(number) for number in column.values]
    if kind not in (Type.STRING, Type.BINARY):
        name = column.field.name
        raise KettleError(f"The field [{name}] is a {kind.value}. Kafka takes String, Integer, Number and Binary.")
    return column.values.cast(Type.BINARY.dtype).to_list()


def decoded(field: Field, contents: Sequence[bytes | None]) -> Column:
    if field.type == Type.BINARY:
        return Column.of(field, contents)
    try:
        return Column.of(field, [None if content is None else _value(field.type, content) for content in contents])
    except (struct.error, UnicodeDecodeError):
        raise KettleError(f"A message's [{field.name}] is no {field.type.value}. Read it as Binary.") from None


def _value(kind: Type, content: bytes) -> Any:
    return _NUMBERS[kind].unpack(content)[0] if kind in _NUMBERS else content.decode("utf-8", text.bad_character_rule())
