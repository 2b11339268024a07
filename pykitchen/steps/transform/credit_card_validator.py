"""Credit card validator: checks a card number's last digit and names its issuer."""

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, Operator, Tags, Type, always, tag
from pykitchen.values import text, text_edits
from pykitchen.values.luhn import luhn_remainders

_NOT_FOR = "Not a valid number for "
_ISSUERS = [  # the first whose start fits decides
    ("Switch", "4903|4905|4911|4936|6333|6759", (16, 18, 19), _NOT_FOR + "SWITCH"),
    ("Laser", "6304|6706|6771|6709", range(16, 20), "Not a valid LASER"),
    ("Visa", "4", (13, 16), _NOT_FOR + "Visa."),
    ("Mastercard", "5[1-5]", (16,), _NOT_FOR + "Mastercard."),
    ("American Express", "3[47]", (15,), _NOT_FOR + "American Express."),
    ("En Route", "2014|2149", (15,), _NOT_FOR + "En Route."),
    ("Diner's CLub/Carte Blanche", "3[68]|30[0-5]", (14,), _NOT_FOR + "Diners CLub/Carte Blanche."),
    ("Discover", "6011", (16,), _NOT_FOR + "Discover"),
    ("JCB1", "3", (16,), _NOT_FOR + "JCB1"),
    ("JCB2", "2131|1800", (15,), _NOT_FOR + "JCB2"),
    ("BankCard", "5610", (16,), _NOT_FOR + "BankCard"),
    ("Maestro", "5018|5020|5038|676[13]", range(12, 20), _NOT_FOR + "MAESTRO"),
    ("Solo", "6334|6767", (16, 18, 19), _NOT_FOR + "SOLO"),
    ("Airplus", "192|122", range(4, 100), "Not a valid AIRPLUS"),
    ("Voyager", "8699", (15,), "Not a valid VOYAGER"),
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
        s = self.settings
        numbers = batch[s.source].texts()
        numbers = text.empty_as_null(text_edits.only_digits(numbers) if s.only_digits else numbers)
        remainders = luhn_remainders(numbers)
        number, good = pl.col("number"), pl.col("good")
        issuer = pl.coalesce(
            pl.when(number.str.contains(f"^(?:{start})")).then(
                pl.when(number.str.len_bytes().is_in(list(lengths))).then(position).otherwise(-1)
            )
            for position, (_, start, lengths, _) in enumerate(_ISSUERS)
        )
        frame = pl.DataFrame({"number": numbers, "good": remainders.eq_missing(0)})
        found = frame.select(pl.when(remainders.is_not_null()).then(issuer)).to_series().fill_null(-1)
        names = pl.Series([*(each[0] for each in _ISSUERS), None]).gather(found)
        complaints = pl.Series([*(each[3] for each in _ISSUERS), "This card is not valid!"]).gather(found)
        reason = (
            pl.when(number.is_null())
            .then(pl.lit("Card number cannot be blank!"))
            .when(number.str.contains(r"[^0-9 \t-\r.-]"))
            .then(pl.lit("Credit card number can only contain numbers"))
            .when(~good)
            .then(complaints)
        )
        fields = [Field(s.result, Type.BOOLEAN), Field(s.issuer), Field(s.reason)]
        values = frame.select(good, issuer=pl.when(good).then(names), reason=reason)
        return batch.add(*(Column(field, each) for field, each in zip(fields, values, strict=True) if field.name))
