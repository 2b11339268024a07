"""The older Avro input, which differs in its tags and always keeps the incoming fields.

>>> write("size.avsc", '{"type": "record", "name": "size", "fields": [{"name": "cm", "type": "int"}]}')
>>> source = dict(avro_in_field=True, avro_field_name="data", json_encoded=True, schema_filename="size.avsc")
>>> wanted = {"field_path": "$.cm", "field_name": "cm", "field_type": "Integer"}
>>> show(grid("data", ['{"cm": 7}']), step("AvroInput", **source, avro_fields={"avro_field": wanted}))
data | cm
{"cm": 7} | 7
"""

from pykitchen.api import tag
from pykitchen.toolkit.avro.reader import AvroReader, Form, Place, Plan, Shared, Source


class Settings(Shared):
    file: str = tag("avro_filename", "The file.", variables=True)
    from_field: bool = tag("avro_in_field", "The data is in a field instead.")
    field: str = tag("avro_field_name", "That field.", variables=True)
    is_json: bool = tag("json_encoded", "The data is JSON.")
    schema_file: str = tag("schema_filename", "The schema's file.", variables=True)
    schema_from_field: bool = tag("schema_in_field", "The schema is in a field instead.")
    schema_field: str = tag("schema_field_name", "That field.", variables=True)
    schema_field_is_name: bool = tag("schema_in_field_is_path", "It holds the name of the schema's file.")
    stored_as = {
        **{
            f"avro_fields/avro_field/{code}": code
            for code in ("field_name", "field_path", "field_type", "indexed_vals")
        },
        **{
            f"lookup_fields/lookup_field/{code}": code
            for code in ("lookup_field_name", "variable_name", "default_value")
        },
    }

    @property
    def plan(self) -> Plan:
        data = Source(Place.FIELD, self.field) if self.from_field else Source(Place.FILE, self.file)
        schema = Source(Place.FILE, self.schema_file)
        if self.from_field and self.schema_from_field:
            schema = Source(Place.FILE_NAMED_IN_FIELD if self.schema_field_is_name else Place.FIELD, self.schema_field)
        return Plan(data, schema, Form.JSON if self.is_json else None, passes_fields=True)


class AvroInputLegacy(AvroReader[Settings]):
    ignored_injection_keys = ("CACHE_SCHEMAS_IN_MEMORY", "INDEXED_VALS")
