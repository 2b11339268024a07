"""Avro input: container files or bare values, from a file or from a field.

>>> import fastavro
>>> members = [{"name": "id", "type": "long"}, {"name": "name", "type": "string"}]
>>> people = [{"id": 1, "name": "Ann"}, {"id": 2, "name": "Bob"}]
>>> with open("people.avro", "wb") as file:
...     fastavro.writer(file, {"type": "record", "name": "person", "fields": members}, people)
>>> wanted = {"path": "name", "name": "who", "type": "String"}
>>> show(step("AvroInputNew", dataLocation="people.avro", fields={"field": wanted}))
who
Ann
Bob
"""

from pykitchen.api import tag
from pykitchen.model.codes import Code
from pykitchen.toolkit.avro.reader import AvroReader, Form, Place, Plan, Shared, Source


class Settings(Shared):
    data: str = tag("dataLocation|filename", "The file or field.", variables=True, inject="DATA_LOCATION")
    data_place: Place = tag("dataLocationType", "Which of them.", inject="DATA_LOCATION_TYPE")
    schema: str = tag("schemaLocation|schemaFilename", "The schema's.", variables=True, inject="SCHEMA_LOCATION")
    schema_place: Place = tag("schemaLocationType", "Which of them.", inject="SCHEMA_LOCATION_TYPE")
    form: Form | None = tag("sourceFormat", "How the data is encoded.", inject="DATA_FORMAT", code=Code(is_number=True))
    passes_fields: bool = tag("passing_through_fields", "Keep the incoming fields.", inject="PASS_THROUGH_FIELDS")
    binary: bool = tag("isDataBinaryEncoded", "In older files: it is not JSON.", default=True)
    from_field: bool = tag("useStreamField", "In older files: the data is in a field.")
    field: str = tag("stream_fieldname", "That field.", variables=True, inject="STREAM_FIELDNAME")

    @property
    def plan(self) -> Plan:
        data = Source(Place.FIELD, self.field) if self.from_field else Source(self.data_place, self.data)
        schema = Source(Place.FILE, "") if self.form == Form.CONTAINER else Source(self.schema_place, self.schema)
        form = self.form
        if form is None and not self.binary:
            form = Form.JSON
        return Plan(data, schema, form, self.passes_fields)


class AvroInput(AvroReader[Settings]):
    pass
