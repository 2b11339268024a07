"""Edi to XML: rewrites an EDIFACT message as XML.

>>> loop = {"IsInFields": True, "XmlField": "edi", "loopxpath": "/edifact/QTY/element/value"}
>>> values = step("getXMLData", **loop, fields={"field": {"name": "value", "xpath": "."}})
>>> last = step("SelectValues", fields={"field": {"name": "value"}})
>>> show(grid("edi", ["QTY+21:48'"]), step("TypeExitEdi2XmlStep", inputfield="edi"), values, last)
value
21
48
"""

from pykitchen.api import (
    ROW_BY_ROW,
    BadRows,
    Batch,
    Column,
    Failure,
    Field,
    KettleError,
    Operator,
    Tags,
    Type,
    always,
    tag,
)
from pykitchen.formats import edifact


class Settings(Tags):
    source: str = tag("inputfield", "The field with the message.", variables=True, required=True)
    target: str = tag("outputfield", "The field to add; blank to replace the message.", variables=True)


class EdiToXml(Operator[Settings]):
    error_code = "MALFORMED_EDI"
    effects = always(ROW_BY_ROW)

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        source = batch[settings.source]
        texts = []
        failures = []
        for row, message in enumerate(source.texts()):
            try:
                texts.append(edifact.as_xml(message or ""))
            except KettleError as error:
                failures.append(Failure(row, str(error), settings.source))
        if failures:
            raise BadRows(failures)
        if settings.target:
            return batch.add(Column.of(Field(settings.target), texts))
        return batch.replace(settings.source, Column.of(source.field.but(type=Type.STRING, lazy=False), texts))
