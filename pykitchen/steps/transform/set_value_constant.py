"""Set field value to a constant.

>>> show(grid("state", ["new"]), step("SetValueConstant", fields={"field": {"name": "state", "value": "done"}}))
state
done
"""

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, KettleError, Operator, Tags, Uses, always, tag
from pykitchen.toolkit.fields.replacement import Replacement


class Settings(Tags):
    fields: tuple[Replacement, ...] = tag("fields/field", "The fields and their new values.")
    use_variables: bool = tag("usevar", "Replace the variables in the values.", inject="USE_VARIABLE")


class SetValueConstant(Operator[Settings]):
    error_code = "SVC001"
    effects = always(ROW_BY_ROW)

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([each.name for each in settings.fields])

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        if not settings.fields or len({each.name.lower() for each in settings.fields}) < len(settings.fields):
            raise KettleError("List at least one field to set, and each only once")
        every_row = pl.repeat(True, len(batch), eager=True)
        for each in settings.fields:
            replacement = each.expanded(self.variables.expand) if settings.use_variables else each
            batch = batch.replace(each.name, replacement.put(batch[each.name], every_row))
        return batch
