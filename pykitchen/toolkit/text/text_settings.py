"""The settings of Text file input."""

from pykitchen.api import Tags, tag
from pykitchen.formats.field_format import ParsedField
from pykitchen.formats.text.compression import Compression
from pykitchen.formats.text.typed import injection_keys
from pykitchen.toolkit.files.selection import FileFields, FileList
from pykitchen.toolkit.text.text_layout import Layout


class TextField(ParsedField, inject=injection_keys("FIELD_", null_if="NULL_STRING", if_null="IF_NULL")):
    position: int = tag("position", "Where it starts, in a file of fixed widths.", default=-1, inject="FIELD_POSITION")
    repeat: bool = tag("repeat", "Null takes the value of the row above.", inject="FIELD_REPEAT")


class Errors(Tags):
    no_effect = ("bad_line_files_destination_directory", "bad_line_files_extension")

    ignored: bool = tag("error_ignored", "A bad value becomes null.", inject="IGNORE_ERRORS")
    skip_lines: bool = tag("error_line_skipped", "Its row is dropped instead.", inject="ERROR_LINES_SKIPPED")
    skip_files: bool = tag("skip_bad_files", "So is a file that cannot be opened.", inject="SKIP_BAD_FILES")
    count_field: str = tag("error_count_field", "Field for the number of bad values.", inject="ERROR_COUNT_FIELD")
    names_field: str = tag("error_fields_field", "Field for their fields' names.", inject="ERROR_FIELDS_FIELD")
    text_field: str = tag("error_text_field", "Field for the messages.", inject="ERROR_TEXT_FIELD")
    file_field: str = tag("file_error_field", "On the error hop: the file.", variables=True, inject="FILE_ERROR_FIELD")
    message_field: str = tag(
        "file_error_message_field", "There: the message.", variables=True, inject="FILE_ERROR_MESSAGE_FIELD"
    )
    missing_folder: str = tag(
        "error_line_files_destination_directory",
        "Folder for a note on each missing file.",
        variables=True,
        inject="ERROR_FILES_TARGET_DIR",
        code="error_line_files_dest_dir",
    )
    missing_extension: str = tag(
        "error_line_files_extension",
        "The notes' extension.",
        inject="ERROR_FILES_EXTENTION",
        code="error_line_files_ext",
    )
    lines_folder: str = tag(
        "line_number_files_destination_directory",
        "Folder for lists of the bad lines' numbers.",
        variables=True,
        inject="LINE_NR_FILES_TARGET_DIR",
        code="line_number_files_dest_dir",
    )
    lines_extension: str = tag(
        "line_number_files_extension",
        "The lists' extension.",
        inject="LINE_NR_FILES_EXTENTION",
        code="line_number_files_ext",
    )
    stored_as = {
        "bad_line_files_destination_directory": "bad_line_files_dest_dir",
        "bad_line_files_extension": "bad_line_files_ext",
    }


class Settings(Tags):
    no_effect = ("enclosure_breaks",)

    files: FileList = tag("file", "The files.")
    names_from_step: bool = tag("accept_filenames", "Rows name the files instead.", inject="ACCEPT_FILE_NAMES")
    names_step: str = tag("accept_stepname", "The step that sends them.", inject="ACCEPT_FILE_STEP")
    name_field: str = tag("accept_field", "The field with the name.", inject="ACCEPT_FILE_FIELD")
    pass_through: bool = tag("passing_through_fields", "Keep those rows' fields.", inject="PASS_THROUGH_FIELDS")
    to_result: bool = tag(
        "add_to_result_filenames", "Add them to the result.", default=True, inject="ADD_FILES_TO_RESULT"
    )
    compression: Compression | None = tag("file/compression", "How they are packed.", inject="COMPRESSION_TYPE")
    zipped: bool = tag("file/zipped", "Old files' way to say Zip.")
    encoding: str = tag("encoding", "The charset; blank for the default.", variables=True, inject="ENCODING")
    line_end: str = tag("format", "DOS demands CRLF; Unix and mixed take any line end.", inject="FILE_FORMAT")
    layout: Layout = tag(".", "Which lines are data.")
    kind: str = tag("file/type", "CSV, or Fixed for fixed widths.", default="CSV", inject="FILE_TYPE")
    unit: str = tag("length", "Whether those count Characters or Bytes.", default="Characters", inject="LENGTH")
    separator: str = tag("separator", "Between fields.", variables=True, inject="SEPARATOR")
    enclosure: str = tag("enclosure", "Around text that holds a separator.", variables=True, inject="ENCLOSURE")
    escape: str = tag("escapechar", "Makes data of one of these signs.", variables=True, inject="ESCAPE_CHAR")
    fields: tuple[TextField, ...] = tag("fields/field", "The fields to read.")
    lenient: bool = tag("date_format_lenient", "31 April is 1 May.", default=True, inject="DATE_FORMAT_LENIENT")
    locale: str = tag("date_format_locale", "The language of dates.", inject="DATE_FORMAT_LOCALE")
    limit: int = tag("limit", "Stop after this many lines, headers included.", inject="ROW_LIMIT")
    errors: Errors = tag(".", "What becomes of bad values and files.")
    add_name: bool = tag("include", "Add the file's name.", inject="INCLUDE_FILENAME")
    added_name: str = tag("include_field", "The field for it.", inject="FILENAME_FIELD")
    add_number: bool = tag("rownum", "Add the row's number.", inject="INCLUDE_ROW_NUMBER")
    added_number: str = tag("rownum_field", "The field for it.", inject="ROW_NUMBER_FIELD")
    number_by_file: bool = tag("rownumByFile", "It starts again in each file.", inject="ROW_NUMBER_BY_FILE")
    file_fields: FileFields = tag(".", "Fields that describe the file.")

    @property
    def packing(self) -> Compression:
        return Compression.saved_as(self.compression, self.zipped)

    @property
    def is_fixed(self) -> bool:
        return self.kind.upper() != "CSV"
