"""Regex evaluation: whether a text matches as a whole, and what the groups hold."""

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

    def start(self) -> None:
        s = self.settings
        flags = {"i": s.ignore_case, "x": s.comments, "s": s.dot_all, "m": s.multiline, "u": s.unicode, "d": s.unix}
        script = self.variables.expand(s.script) if s.use_variables else s.script
        script = java_regex.however_accented(script) if s.canonical else script
        self.pattern = "".join(f"(?{letter})" for letter, on in flags.items() if on) + script
        self.group_count = java_regex.compiled(self.pattern).groups

    def process(self, batch: Batch) -> Batch:
        s = self.settings
        if not (s.result or s.captures):
            raise KettleError("<resultfieldname> is empty. It must name the field for the result.")
        source = batch[s.source]
        absent = source.nulled().is_null()
        texts = without(source.texts(), absent)
        if not s.captures:
            matched = java_regex.matches(texts, self.pattern).fill_null(False)
            return self._with(batch, Column(Field(s.result, Type.BOOLEAN), matched))
        if self.group_count != len(s.groups) and not absent.all():
            raise KettleError(
                f"The regular expression has {self.group_count} groups, but {len(s.groups)} fields are listed"
            )
        whole, *groups = java_regex.groups(texts, self.pattern)
        result = self._with(batch, Column(Field(s.result, Type.BOOLEAN), whole.is_not_null()))
        for each, found in zip(s.groups, groups + [texts] * len(s.groups), strict=False):
            old = batch[each.name] if s.replace and batch.fields.find(each.name) is not None else None
            before = None if old is None else Column(each.field.but(type=old.field.type), old.values)
            column = each.parsed(found if before is None else found.fill_null(before.texts()))
            kept = column.stored.clear(len(batch))
            if old is not None and old.field.type == column.field.type:
                kept = old.values
            result = self._with(result, Column(column.field, kept.zip_with(absent, column.stored)))
        return result

    def _with(self, batch: Batch, column: Column) -> Batch:
        name = column.field.name
        if self.settings.replace and batch.fields.find(name) is not None:
            return batch.replace(name, column.but(name=batch[name].field.name))
        return batch.add(column) if name else batch
