"""S3 CSV input and S3 file output: the text file steps, with keys of their own."""

from dataclasses import replace

from pykitchen import storage
from pykitchen.api import Effects, File, Password, Step, Tags, locate, named, tag
from pykitchen.core import system
from pykitchen.formats.field_format import SharedTags
from pykitchen.formats.text import typed
from pykitchen.steps.files import text_file_output
from pykitchen.toolkit.text.csv_reading import CsvReading, CsvSettings

_INPUT_KEYS = {
    "separator": "SEPARATOR",
    "number_field": "ROW_NUMBER_FIELD",
    "lazy": "LAZY_CONVERSION_ACTIVE",
    "parallel": "RUNNING_IN_PARALLEL",
}


class Keys(Tags):
    access: Password = tag(
        "access_key|aws_access_key", "The access key; blank for AWS's usual places.", inject="AWS_ACCESS_KEY"
    )
    secret: Password = tag("secret_key|aws_secret_key", "The secret key.", inject="AWS_SECRET_KEY")

    def validate(self) -> None:
        storage.check("s3://")

    def given_to(self, file: File) -> File:
        from pykitchen.storage.s3 import S3File

        if not isinstance(file, S3File) or not self.access or system.switch("KETTLE_USE_AWS_DEFAULT_CREDENTIALS"):
            return file
        return replace(file, address=replace(file.address, user=self.access, password=self.secret))


class InputField(typed.InputField, inject=typed.injection_keys("INPUT_")):
    pass


class InputSettings(CsvSettings, SharedTags, inject=_INPUT_KEYS):
    no_effect = ("max_line_size", "format")

    bucket: str = tag("bucket", "The bucket.", variables=True, required=True, inject="BUCKET")
    fields: tuple[InputField, ...] = tag("fields/field", "The fields to read.")
    keys: Keys = tag(".", "The login.")


class OutputSettings(text_file_output.Settings):
    keys: Keys = tag(".", "The login.")


class S3CsvInput(CsvReading[InputSettings]):
    ignored_injection_keys = ("MAX_LINE_SIZE",)
    error_code = None
    by_name = False

    @staticmethod
    def effects(settings: InputSettings) -> Effects:
        return Effects(reads_files=named(f"s3://s3/{settings.bucket}", unknown=bool(settings.name_field)))

    def locate(self, name: str) -> File:
        return self.settings.keys.given_to(locate(f"s3://s3/{self.settings.bucket}").child(name))


class S3FileOutput(text_file_output.TextFileOutput, Step[OutputSettings]):
    settings: OutputSettings

    def locate(self, name: str) -> File:
        return self.settings.keys.given_to(locate(name))
