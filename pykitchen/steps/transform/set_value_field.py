"""Set field value: gives fields the values of others, one after the other.

>>> copy = {"name": "ship_to", "replaceby": "bill_to"}
>>> show(grid("bill_to, ship_to", [("Oslo", "Rome")]), step("SetValueField", fields={"field": copy}))
bill_to | ship_to
Oslo | Oslo
"""

from pykitchen.api import ROW_BY_ROW, Batch, Column, KettleError, Operator, Tags, Uses, always, tag


class Copy(Tags):
    target: str = tag("name", "The field to set.", variables=True, inject="FIELD_NAME")
    source: str = tag("replaceby", "The field with its new value.", variables=True, inject="REPLACE_BY_FIELD_VALUE")


class Settings(Tags):
    copies: tuple[Copy, ...] = tag("fields/field", "The fields to set, in order.")


class SetValueField(Operator[Settings]):
    error_code = "SetValueField001"
    effects = always(ROW_BY_ROW)

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([name for copy in settings.copies for name in (copy.source, copy.target)])

    def process(self, batch: Batch) -> Batch:
        copies = self.settings.copies
        if len({copy.target for copy in copies}) < len(copies):
            raise KettleError("A field to set is listed twice")
        for copy in copies:
            source = batch[copy.source]
            target = batch[copy.target].field
            if source.field.type != target.type:
                raise KettleError(
                    f"The field [{target.name}] ({target.type.value}) cannot take the values of "
                    f"[{copy.source}] ({source.field.type.value}). Give them one type first."
                )
            batch = batch.replace(copy.target, Column(target.but(lazy=False), source.values))
        return batch
