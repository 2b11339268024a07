"""Regex evaluation: whether a text matches as a whole, and what the groups hold.

>>> groups = {"allowcapturegroups": True, "fields": fields("number:Integer")}
>>> matching = step("RegexEval", script="A-([0-9]+)", matcher="code", resultfieldname="fits", **groups)
>>> show(grid("code", ["A-17", "B"]), matching)
code | fits | number
A-17 | True | 17
B | False | null
"""

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, KettleError, Operator, Tags, Type, always, tag
from pykitchen.formats.field_format import ParsedField
from pykitchen.values import java_regex
from pykitchen.values.exact import without


class Settings(Tags):
    script: str = tag("script", "The regular expression.")
    use_variables: bool = tag("usevar", "Replace the variables in it.")
    source: str = tag("matcher", "The field to test.")
    result: str = tag("resultfieldname", "The field that tells whether it matches.", variables=True)
    captures: bool = tag("allowcapturegroups", "Make a field of each group.")
    groups: tuple[ParsedField, ...] = tag("fields/field", "Those fields.")
    replace: bool = tag("replacefields", "New fields take the place of those with their names.")
    canonical: bool = tag("canoneq", "Letters match however their accents are encoded.")
    ignore_case: bool = tag("caseinsensitive", "Case does not matter.")
    comments: bool = tag("comment", "Blanks and comments in it are ignored.")
    dot_all: bool = tag("dotall", "A dot matches a line's end too.")
    multiline: bool = tag("multiline", "`^` and `$` hold at every line.")
    unicode: bool = tag("unicode", "Case is ignored beyond ASCII too.")
    unix: bool = tag("unix", "Only a line feed ends a line.")


class RegexEvaluation(Operator[Settings]):
    error_code = "REGEX001"
    effects = always(ROW_BY_ROW)
    pattern: str
    group_count: int

    def start(self) -> None:
        settings = self.settings
        flags = {
            "i": settings.ignore_case,
            "x": settings.comments,
            "s": settings.dot_all,
            "m": settings.multiline,
            "u": settings.unicode,
            "d": settings.unix,
        }
        script = self.variables.expand(settings.script) if settings.use_variables else settings.script
        if settings.canonical:
            script = java_regex.however_accented(script)
        self.pattern = "".join(f"(?{letter})" for letter, on in flags.items() if on) + script
        self.group_count = java_regex.compiled(self.pattern).groups

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        if not (settings.result or settings.captures):
            raise KettleError("<resultfieldname> is empty. It must name the field for the result.")
        source = batch[settings.source]
        absent = source.nulled().is_null()
        texts = without(source.texts(), absent)
        if not settings.captures:
            matched = java_regex.matches(texts, self.pattern).fill_null(False)
            return self._with(batch, Column(Field(settings.result, Type.BOOLEAN), matched))
        if self.group_count != len(settings.groups) and not absent.all():
            raise KettleError(
                f"The regular expression has {self.group_count} groups, but {len(settings.groups)} fields are listed"
            )
        whole, *groups = java_regex.groups(texts, self.pattern)
        result = self._with(batch, Column(Field(settings.result, Type.BOOLEAN), whole.is_not_null()))
        groups += [texts] * (len(settings.groups) - len(groups))  # only where all the texts are null
        for wanted, found in zip(settings.groups, groups, strict=False):
            result = self._with(result, self._captured(batch, wanted, found, absent))
        return result

    def _captured(self, batch: Batch, wanted: ParsedField, found: pl.Series, absent: pl.Series) -> Column:
        """A field that is replaced keeps its value where the group has found nothing."""
        old = None
        if self.settings.replace and batch.fields.find(wanted.name) is not None:
            old = batch[wanted.name]
            found = found.fill_null(Column(wanted.field.but(type=old.field.type), old.values).texts())
        column = wanted.parsed(found)
        kept = column.stored.clear(len(batch))
        if old is not None and old.field.type == column.field.type:
            kept = old.values
        return Column(column.field, kept.zip_with(absent, column.stored))

    def _with(self, batch: Batch, column: Column) -> Batch:
        name = column.field.name
        if self.settings.replace and batch.fields.find(name) is not None:
            return batch.replace(name, column.but(name=batch[name].field.name))
        return batch.add(column) if name else batch
