"""Credit card validator: checks a card number's last digit and names its issuer.

>>> checking = step("CreditCardValidator", fieldname="card", resultfieldname="good", cardtype="issuer")
>>> show(grid("card", ["4111111111111111", "4111111111111112"]), checking)
card | good | issuer
4111111111111111 | True | Visa
4111111111111112 | False | null
"""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, Operator, Tags, Type, always, tag
from pykitchen.values import text, text_edits
from pykitchen.values.luhn import luhn_remainders


class Issuer(NamedTuple):
    name: str
    start: str
    """A regular expression."""
    lengths: Sequence[int]
    complaint: str


_NOT_FOR = "Not a valid number for "
_ISSUERS = [  # the first whose start fits decides
    Issuer("Switch", "4903|4905|4911|4936|6333|6759", (16, 18, 19), _NOT_FOR + "SWITCH"),
    Issuer("Laser", "6304|6706|6771|6709", range(16, 20), "Not a valid LASER"),
    Issuer("Visa", "4", (13, 16), _NOT_FOR + "Visa."),
    Issuer("Mastercard", "5[1-5]", (16,), _NOT_FOR + "Mastercard."),
    Issuer("American Express", "3[47]", (15,), _NOT_FOR + "American Express."),
    Issuer("En Route", "2014|2149", (15,), _NOT_FOR + "En Route."),
    Issuer("Diner's CLub/Carte Blanche", "3[68]|30[0-5]", (14,), _NOT_FOR + "Diners CLub/Carte Blanche."),
    Issuer("Discover", "6011", (16,), _NOT_FOR + "Discover"),
    Issuer("JCB1", "3", (16,), _NOT_FOR + "JCB1"),
    Issuer("JCB2", "2131|1800", (15,), _NOT_FOR + "JCB2"),
    Issuer("BankCard", "5610", (16,), _NOT_FOR + "BankCard"),
    Issuer("Maestro", "5018|5020|5038|676[13]", range(12, 20), _NOT_FOR + "MAESTRO"),
    Issuer("Solo", "6334|6767", (16, 18, 19), _NOT_FOR + "SOLO"),
    Issuer("Airplus", "192|122", range(4, 100), "Not a valid AIRPLUS"),
    Issuer("Voyager", "8699", (15,), "Not a valid VOYAGER"),
]


class Settings(Tags):
    source: str = tag("fieldname", "The field with the number.")
    result: str = tag("resultfieldname", "The field for the verdict.", variables=True, required=True)
    issuer: str = tag("cardtype", "A field for the issuer of a good number.", variables=True)
    reason: str = tag("notvalidmsg", "A field for what is wrong.", variables=True)
    only_digits: bool = tag("onlydigits", "Ignore all but the digits.")


class CreditCardValidator(Operator[Settings]):
    error_code = "CreditCardValidator001"
    effects = always(NOTHING)

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        numbers = batch[settings.source].texts()
        if settings.only_digits:
            numbers = text_edits.only_digits(numbers)
        verdicts = _verdicts(text.empty_as_null(numbers))
        columns = [
            Column(Field(settings.result, Type.BOOLEAN), verdicts["good"]),
            Column(Field(settings.issuer), verdicts["issuer"]),
            Column(Field(settings.reason), verdicts["reason"]),
        ]
        return batch.add(*(column for column in columns if column.field.name))


def _verdicts(numbers: pl.Series) -> pl.DataFrame:
    """Whether each is `good`, with its `issuer` if so and the `reason` if not."""
    number = pl.col("number")
    good = pl.col("good")
    remainders = luhn_remainders(numbers)
    frame = pl.DataFrame({"number": numbers, "good": remainders.eq_missing(0)})
    found = frame.select(pl.when(remainders.is_not_null()).then(_issuer(number))).to_series().fill_null(-1)
    names = pl.Series([*(issuer.name for issuer in _ISSUERS), None]).gather(found)
    complaints = pl.Series([*(issuer.complaint for issuer in _ISSUERS), "This card is not valid!"]).gather(found)
    reason = (
        pl.when(number.is_null())
        .then(pl.lit("Card number cannot be blank!"))
        .when(number.str.contains(r"[^0-9 \t-\r.-]"))
        .then(pl.lit("Credit card number can only contain numbers"))
        .when(~good)
        .then(complaints)
    )
    return frame.select(good, issuer=pl.when(good).then(names), reason=reason)


def _issuer(number: pl.Expr) -> pl.Expr:
    """The position of the first issuer whose start fits, or -1 if its lengths do not."""
    choices = []
    for position, issuer in enumerate(_ISSUERS):
        has_length = number.str.len_bytes().is_in(list(issuer.lengths))
        has_start = number.str.contains(f"^(?:{issuer.start})")
        choices.append(pl.when(has_start).then(pl.when(has_length).then(position).otherwise(-1)))
    return pl.coalesce(choices)
