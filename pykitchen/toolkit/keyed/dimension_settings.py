"""The settings of Dimension lookup / update."""

from enum import Enum

from pykitchen.api import ConnectionName, Tags, tag


class Change(Enum):
    """What a column does in an update."""

    NEW_VERSION = "Insert"
    IN_PLACE = "Update"
    ALL_VERSIONS = "Punch through"
    WRITTEN_AT = "DateInsertedOrUpdated"
    INSERTED_AT = "DateInserted"
    UPDATED_AT = "DateUpdated"
    IS_LAST = "LastVersion"

    @classmethod
    def _missing_(cls, value: object) -> "Change":
        """Old files hold Y, N or the dialog's words. For a look-up the tag holds a type, which has no effect."""
        words = str(value).lower().removesuffix(" (without stream field as source)")
        return {
            "y": cls.ALL_VERSIONS,
            "date of last insert or update": cls.WRITTEN_AT,
            "date of last insert": cls.INSERTED_AT,
            "date of last update": cls.UPDATED_AT,
            "last version": cls.IS_LAST,
        }.get(words, cls.NEW_VERSION)


class Start(Enum):
    """Where a new version starts, and the one before it ends."""

    USUAL = "none"
    NOW = "sysdate"
    TRANSFORMATION = "trans_start"
    NULL = "null"
    FIELD = "column_value"

    @classmethod
    def _missing_(cls, value: object) -> "Start":
        return cls.USUAL


class NaturalKey(Tags):
    field: str = tag("name", "The field.", inject="KEY_STREAM_FIELDNAME", code="lookup_key_name")
    column: str = tag("lookup", "Its column.", inject="KEY_DATABASE_FIELDNAME", code="lookup_key_field")


class Attribute(Tags):
    field: str = tag(
        "name", "The field; for a look-up, the name to give it.", inject="STREAM_FIELDNAME|DATABASE_STREAM_NAME"
    )
    column: str = tag("lookup", "Its column.", inject="DATABASE_FIELDNAME|DATABASE_FIELD_NAME")
    change: Change = tag("update", "What it does in an update.", inject="UPDATE_TYPE")


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTION_NAME")
    schema: str = tag("schema", "The table's schema.", variables=True, inject="TARGET_SCHEMA")
    table: str = tag("table", "The table.", variables=True, inject="TARGET_TABLE")
    commit: int = tag("commit", "Writes to a commit; 0 commits each.", inject="COMMIT_SIZE")
    update: bool = tag("update", "Keep the dimension up to date, not only look it up.", inject="UPDATE_DIMENSION")
    keys: tuple[NaturalKey, ...] = tag("fields/key", "The natural key.")
    attributes: tuple[Attribute, ...] = tag("fields/field", "The columns to write, or to return.")
    date_field: str = tag("fields/date/name", "The row's date; else the run's.", inject="STREAM_DATE_FIELD")
    start_column: str = tag("fields/date/from", "The column for a version's start.", inject="DATE_RANGE_START_FIELD")
    end_column: str = tag("fields/date/to", "The column for its end.", inject="DATE_RANGE_END_FIELD")
    key_column: str = tag("fields/return/name", "The technical key's column.", inject="TECHNICAL_KEY_FIELD")
    key_name: str = tag("fields/return/rename", "Its field, if it has another name.", inject="TECHNICAL_KEY_NEW_NAME")
    version_column: str = tag(
        "fields/return/version", "The column for a version's number.", inject="VERSION_FIELD", code="version_field"
    )
    method: str = tag(
        "fields/return/creation_method", "tablemax, sequence or autoinc.", inject="TECHNICAL_KEY_CREATION"
    )
    sequence: str = tag("sequence", "The sequence.", variables=True, inject="TECHNICAL_KEY_SEQUENCE")
    first_year: int = tag("min_year", "In which a first version starts.", default=1900, inject="MIN_YEAR")
    last_year: int = tag("max_year", "In which a last version ends.", default=2199, inject="MAX_YEAR")
    cache_size: int = tag("cache_size", "Keys to remember; 0 for all, -1 for none.", default=-1, inject="CACHE_SIZE")
    preload: bool = tag("preload_cache", "For a look-up: read all, and match keys exactly.", inject="PRELOAD_CACHE")
    other_start: bool = tag("use_start_date_alternative", "Use the next one.", inject="USE_ALTERNATIVE_START_DATE")
    start: Start = tag("start_date_alternative", "Where a version starts.", inject="ALTERNATIVE_START_OPTION")
    start_field: str = tag("start_date_field_name", "The field for `column_value`.", inject="ALTERNATIVE_START_COLUMN")
    no_effect = ("fields/return/use_autoinc", "useBatch")

    @property
    def chosen_start(self) -> Start:
        return self.start if self.other_start else Start.USUAL
