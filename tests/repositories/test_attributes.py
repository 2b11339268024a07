import pytest

from pykitchen.engine import registry
from pykitchen.model import xml
from pykitchen.repositories.attributes import Attributes, Links, settings
from pykitchen.repositories.tables import Row


def tree(type_id, attributes):
    rows = [
        Row(CODE=code, NR=place, **({"VALUE_NUM": value} if isinstance(value, int) else {"VALUE_STR": value}))
        for code, values in attributes.items()
        for place, value in enumerate(values if isinstance(values, list) else [values])
    ]
    group = registry.STEPS if type_id in registry.built_in(registry.STEPS) else registry.ENTRIES
    return xml.element("", settings(group, type_id, Attributes(rows), Links({3: xml.branch("", name="dw")}, {})))


@pytest.mark.parametrize(
    ("type_id", "attributes", "path", "texts"),
    [
        ("TextFileOutput", {"file_split": 500, "file_add_stepnr": "N"}, "file/splitevery", ["500"]),
        ("TextFileOutput", {"file_split": 500, "file_add_stepnr": "N"}, "file/split", ["N"]),
        ("TextFileOutput", {"field_length": [0, -1]}, "fields/field/length", ["0", "-1"]),
        ("TextFileInput", {"file_mask": [None, "b"]}, "file/filemask", ["", "b"]),
        ("SelectValues", {"meta_type": [5, 0, 9]}, "fields/meta/type", ["Integer", "None", "Timestamp"]),
        ("DataGrid", {"item_1": ["b", "d"], "item_0": ["a", "c"]}, "data/line/item", ["a", "b", "c", "d"]),
        (
            "Mapping",
            {"input_rename_parent_1": "b", "input_rename_parent_0": ["a", "c"]},
            "mappings/input/mapping/connector/parent",
            ["a", "b", "c"],
        ),
        ("SortRows", {"field_collator_strength": [1]}, "fields/field/collator_strength", ["2"]),
        (
            "Calculator",
            {"value_type": ["Number", "Integer", "String", "Number"], "conversion_mask": [None, "#", None]},
            "calculation/conversion_mask",
            ["0.0", "#", "", ""],
        ),
        ("TextFileInput", {"filter_string": "#"}, "filters/filter/filter_string", ["Base64: Iw=="]),
        ("DataGrid", {"nr_lines": 0}, "data", [""]),
        ("CheckSum", {}, "oldChecksumBehaviour", ["Y"]),
        ("XMLInput", {"field_position_code": "E=a/1,A=b/1"}, "fields/field/positions/position", ["E=a/1", "A=b/1"]),
        ("TRANS", {"argument": ["a", "b"]}, "argument1", ["b"]),
        ("SQL", {"connection": "stale", "id_database": 3}, "connection", ["dw"]),
        ("SQL", {"connection": "named", "id_database": 0}, "connection", ["named"]),
        ("Dummy", {"from the future": "x", "unset": None}, "repository_attributes/from_the_future", ["x"]),
    ],
)
def test_attributes_become_tags(type_id, attributes, path, texts):
    assert [node.text for node in tree(type_id, attributes).all(path)] == texts


def test_kafkas_options_and_fields_are_xml_attributes():
    codes = {"advancedConfig_NAME": "acks", "advancedConfig_VALUE": "all", "OutputField_key": "k"}
    node = tree("KafkaConsumerInput", codes)
    assert (node.get("advancedConfig/option@property"), node.get("advancedConfig/option@value")) == ("acks", "all")
    assert (node.get("OutputField"), node.get("OutputField@kafkaName")) == ("k", "key")


def test_hbases_own_mapping_takes_the_codes_of_its_fields():
    node = tree("HBaseInput", {"key_type": "String", "key": "id", "alias": ["a", "b"], "column_name": ["x", "y"]})
    assert [each.text for each in node.all("mapping/mapped_columns/mapped_column/alias")] == ["a", "b"]
    assert (node.get("mapping/key"), node.all("output_fields/field")) == ("id", [])
