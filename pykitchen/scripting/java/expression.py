"""Compiles a Java expression over the fields of a row to operations on columns."""

import re

import polars as pl
from tree_sitter import Node

from pykitchen.core.errors import BadRows, KettleError
from pykitchen.scripting.java import operators
from pykitchen.scripting.java.calls import call, fits, format_call, required
from pykitchen.scripting.java.library import CONSTANTS, METHODS
from pykitchen.scripting.java.operators import applied, constant, converted, written
from pykitchen.scripting.java.syntax import class_named, parse
from pykitchen.scripting.java.types import BOXES, NUMERIC, OF_FIELDS, Typed, cast, unboxed, wrapped
from pykitchen.scripting.trees import field, parts, text
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.exact import fail_where
from pykitchen.values.fields import Field, Fields, Type

_ESCAPE = re.compile(r"\\(?:u+([0-9a-fA-F]{4})|([0-3]?[0-7]{1,2})|(.))", re.DOTALL)
_ESCAPED = dict(zip("btnfr\"'\\", "\b\t\n\f\r\"'\\", strict=True))
_RADIXES = {"decimal": 10, "hex": 16, "octal": 8, "binary": 2}


class Expression:
    """It must give the class of the field that it fills, except that an int will do for an Integer."""

    def __init__(self, source: str, fields: Fields, result: Field) -> None:
        self._source = source
        self._result = result
        self._fields = {each.name: (at, each) for at, each in enumerate(fields)}
        self._used: dict[int, Typed] = {}
        try:
            self._root = self._compile(parse(source))
        except KettleError as error:
            raise KettleError(str(error) if source in str(error) else f"{error}, in the expression {source}") from None

    def column(self, batch: Batch) -> Column:
        """Rows that would throw raise `BadRows`."""
        used = [batch[at].values.alias(str(at)) for at in self._used]
        wanted = OF_FIELDS.get(self._result.type)
        given = BOXES.get(self._root.type, self._root.type)
        if not len(batch):
            return Column.of(self._result, [])
        try:
            values = self._root.values(pl.DataFrame(used) if used else pl.DataFrame(height=len(batch)))
            if given != wanted and (given, wanted) not in (("Integer", "Long"), ("Timestamp", "Date")):
                fail_where(
                    values.is_not_null(),
                    f"The result is a {given}, but the type {self._result.type.value} needs a {wanted}",
                )
        except BadRows as bad:
            where = f", in the expression {self._source}"
            raise BadRows([each._replace(message=each.message + where, field=None) for each in bad.failures]) from None
        return Column(self._result, cast(values, given, wanted or "String"))

    def _compile(self, node: Node) -> Typed:
        kind = "integer_literal" if node.type.endswith("_integer_literal") else node.type
        if not (compile_it := getattr(self, f"_{kind}", None)):
            raise KettleError(f"[{text(node)}] is not supported")
        typed: Typed = compile_it(node)
        return typed

    def _part(self, node: Node, name: str) -> Typed:
        return self._compile(field(node, name))

    def _parenthesized_expression(self, node: Node) -> Typed:
        return self._compile(parts(node)[0])

    def _true(self, node: Node) -> Typed:
        return constant("boolean", node.type == "true")

    _false = _true

    def _null_literal(self, node: Node) -> Typed:
        return constant("null", None)

    def _integer_literal(self, node: Node) -> Typed:
        digits = text(node).lower()
        radix = _RADIXES[node.type.partition("_")[0]]
        name = "long" if digits.endswith("l") else "int"
        bits = 64 if name == "long" else 32
        value = int(digits.removesuffix("l"), 8 if re.match(r"0\d", digits) else radix)
        largest = 2 ** (bits - 1) if radix == 10 else 2**bits - 1
        if value > largest:
            raise KettleError(f"{digits} is too large for the type {name}")
        return constant(name, wrapped(value, bits))

    def _decimal_floating_point_literal(self, node: Node) -> Typed:
        digits = text(node).lower()
        return constant("float" if digits.endswith("f") else "double", float(digits.rstrip("fd")))

    def _string_literal(self, node: Node) -> Typed:
        return constant("String", _unescaped(text(node)).encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

    def _character_literal(self, node: Node) -> Typed:
        if len(letter := _unescaped(text(node))) != 1:
            raise KettleError(f"{text(node)} is not one character; text goes in double quotes")
        return constant("char", ord(letter))

    def _identifier(self, node: Node) -> Typed:
        if text(node) not in self._fields:
            raise KettleError(f"There is no field [{text(node)}] (case matters here)")
        at, found = self._fields[text(node)]
        actual = "Timestamp" if found.type == Type.DATE and found.sql_type else None
        typed = Typed(OF_FIELDS.get(found.type, "String"), lambda frame: frame[str(at)], actual=actual)
        return self._used.setdefault(at, typed)

    def _assignment_expression(self, node: Node) -> Typed:
        """Only its value counts: the row keeps its own, and `syntax.check` refuses a later use of the name."""
        target = self._part(node, "left")
        value = self._part(node, "right")
        if sign := text(field(node, "operator")).removesuffix("="):
            value = operators.binary(sign, target, value)
        if not fits(value.type, target.type):
            raise KettleError(f"A {value.type} cannot be assigned to a {target.type}")
        return converted(value, target.type)

    def _unary_expression(self, node: Node) -> Typed:
        return operators.unary(text(field(node, "operator")), self._part(node, "operand"))

    def _binary_expression(self, node: Node) -> Typed:
        return operators.binary(text(field(node, "operator")), self._part(node, "left"), self._part(node, "right"))

    def _ternary_expression(self, node: Node) -> Typed:
        return operators.choice(*(self._part(node, name) for name in ("condition", "consequence", "alternative")))

    def _cast_expression(self, node: Node) -> Typed:
        value = self._part(node, "value")
        target = text(field(node, "type"))
        target = class_named(target) or target
        if target == "Object":
            return value
        between_numbers = target in NUMERIC and unboxed(value.type) in NUMERIC
        if not between_numbers and not fits(value.type, target):
            raise KettleError(f"A {value.type} cannot be cast to {target}")
        return converted(value, target)

    def _instanceof_expression(self, node: Node) -> Typed:
        value = self._part(node, "left")
        name = class_named(text(field(node, "right")))
        is_instance = fits(value.actual or value.type, name or "")
        return applied("boolean", lambda values: values.is_not_null() & is_instance, value)

    def _array_access(self, node: Node) -> Typed:
        def item(lists: pl.Series, indexes: pl.Series) -> pl.Series:
            fail_where((indexes < 0) | (indexes >= lists.list.len()), f"{text(node)} is past the end of the array")
            return lists.list.get(indexes)

        array = self._part(node, "array")
        if array.type != "String[]":
            raise KettleError(f"A {array.type} cannot be indexed")
        return applied("String", item, array, converted(self._part(node, "index"), "int"))

    def _field_access(self, node: Node) -> Typed:
        owner = self._class(field(node, "object"))
        name = text(field(node, "field"))
        if f"{owner}.{name}" in CONSTANTS:
            return constant(*CONSTANTS[f"{owner}.{name}"])
        array = self._part(node, "object")
        if name != "length" or not array.type.endswith("[]"):
            raise KettleError(f"A {array.type} has no field {name}")
        return applied("int", _array_lengths, required(array, "The array"))

    def _object_creation_expression(self, node: Node) -> Typed:
        return call(class_named(text(field(node, "type"))) or "", "new", None, self._arguments(node))

    def _method_invocation(self, node: Node) -> Typed:
        name = text(field(node, "name"))
        holder = node.child_by_field_name("object")
        if holder is None:
            raise KettleError(f"There is no method {name}")
        owner = self._class(holder)
        arguments = self._arguments(node)
        if owner == "String" and name == "format" and arguments:
            return format_call(*arguments)
        if owner:
            return call(owner, name, None, arguments)
        target = self._compile(holder)
        if name == "equals" and len(arguments) == 1:
            return operators.equals(target, arguments[0])
        if name == "toString" and not arguments:
            return written(required(target, text(holder)))
        if target.type == "Timestamp" and name not in METHODS["Timestamp"]:  # it inherits Date's methods
            target = converted(target, "Date")
        return call(target.type, name, required(target, text(holder)), arguments)

    def _class(self, node: Node) -> str | None:
        return None if text(node) in self._fields else class_named(text(node))

    def _arguments(self, node: Node) -> list[Typed]:
        """An array that is written out stands for its items, as for `String.format`."""
        given = parts(field(node, "arguments"))
        ends_in_array = given and given[-1].type == "array_creation_expression"
        if ends_in_array and (items := given[-1].child_by_field_name("value")):
            given[-1:] = parts(items)
        return [self._compile(each) for each in given]


def _unescaped(literal: str) -> str:
    def letter(found: re.Match[str]) -> str:
        if found[3]:  # older Janinos drop the backslash of an unknown escape
            return _ESCAPED.get(found[3], found[3])
        return chr(int(found[1], 16) if found[1] else int(found[2], 8))

    return _ESCAPE.sub(letter, literal[1:-1])


def _array_lengths(arrays: pl.Series) -> pl.Series:
    lengths = arrays.bin.size() if arrays.dtype == pl.Binary else arrays.list.len()
    return lengths.cast(pl.Int32)
