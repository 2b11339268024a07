"""What the steps that edit text fields share."""

import polars as pl

from pykitchen.api import Batch, Column, Field, KettleError, Tags, Type, tag


class EditedText(Tags):
    source: str = tag("in_stream_name", "The field to edit.", inject="FIELD_IN_STREAM")
    target: str = tag("out_stream_name", "A new field; none edits in place.", variables=True, inject="FIELD_OUT_STREAM")

    def stored(self, batch: Batch, texts: pl.Series, new: Field) -> Batch:
        """The batch with the edited texts: in place, or in a field like `new`."""
        if self.target:
            return batch.add(Column(new.but(name=self.target), texts))
        return batch.replace(self.source, Column(batch[self.source].field.but(lazy=False), texts))


def texts_of(batch: Batch, name: str) -> pl.Series:
    """The values of a field that has to be a String."""
    column = batch[name]
    if column.field.type != Type.STRING:
        raise KettleError(f"The field [{name}] is of the type {column.field.type.value}. Convert it to String first.")
    return column.texts()
