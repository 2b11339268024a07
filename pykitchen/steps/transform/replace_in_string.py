"""Replace in string: search and replace. Each line sees the edits that earlier lines made in place.

>>> edit = {"in_stream_name": "street", "replace_string": "St.", "replace_by_string": "Street"}
>>> show(grid("street", ["Main St."]), step("ReplaceString", fields={"field": edit}))
street
Main Street
"""

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Field, Operator, Tags, Uses, always, tag
from pykitchen.toolkit.fields.edited_text import EditedText, texts_of
from pykitchen.values import java_regex
from pykitchen.values.exact import without


class Edit(EditedText):
    is_regex: bool = tag("use_regex", "The search is a regular expression.", inject="USE_REGEX")
    search: str = tag("replace_string", "What to find.", variables=True, inject="REPLACE_STRING")
    replacement: str = tag("replace_by_string", "What to put; `$1` is a group.", variables=True, inject="REPLACE_BY")
    empty: bool = tag("set_empty_string", "Put nothing.", inject="EMPTY_STRING")
    replacement_field: str = tag("replace_field_by_string", "A field with what to put.", inject="REPLACE_WITH_FIELD")
    whole_word: bool = tag("whole_word", "Find whole words only.", inject="REPLACE_WHOLE_WORD", code="whole_world")
    case_sensitive: bool = tag("case_sensitive", "Case matters.", inject="CASE_SENSITIVE")
    unicode: bool = tag("is_unicode", "Classes and case go beyond ASCII.", inject="IS_UNICODE")

    @property
    def pattern(self) -> str:
        flags = "" if self.case_sensitive else "i"
        if self.unicode:
            flags += "U"
        search = self.search if self.is_regex else java_regex.quote(self.search)
        edge = r"\b" if self.whole_word else ""
        return f"(?{flags}){edge}{search}{edge}"

    def edited(self, batch: Batch) -> pl.Series:
        texts = texts_of(batch, self.source)
        if self.empty or not self.replacement_field:
            return java_regex.replace(texts, self.pattern, "" if self.empty else self.replacement)
        replacements = batch[self.replacement_field].texts()
        erased = java_regex.matches(without(texts, replacements.is_not_null()), self.pattern)
        return java_regex.replace_by_row(texts, self.pattern, replacements).fill_null(without(texts, erased))


class Settings(Tags):
    edits: tuple[Edit, ...] = tag("fields/field", "The replacements, in order.")


class ReplaceInString(Operator[Settings]):
    error_code = "ReplaceString001"
    effects = always(ROW_BY_ROW)

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([name for edit in settings.edits for name in (edit.source, edit.replacement_field)])

    def process(self, batch: Batch) -> Batch:
        for edit in self.settings.edits:
            batch = edit.stored(batch, edit.edited(batch), Field("", encoding=batch[edit.source].field.encoding))
        return batch
