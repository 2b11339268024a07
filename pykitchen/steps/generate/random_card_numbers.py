"""Generate random credit card numbers: made-up numbers with the right start and check digit.

>>> cards = {"field": {"cctype": "Discover", "cclen": 16, "ccsize": 1}}
>>> show(step("RandomCCNumberGenerator", fields=cards, cardNumberFieldName="card"))
card
6011...
"""

from collections.abc import Iterator, Sequence

import polars as pl

from pykitchen.api import Batch, Column, Effects, Field, KettleError, Step, Tags, Type, always, tag
from pykitchen.values.luhn import luhn_remainders
from pykitchen.values.randomness import random_integers

_ISSUERS: dict[str, tuple[str, Sequence[int]]] = {
    "american express": ("34 37", (15,)),
    "diners": ("300 301 302 303 36 38", (14,)),
    "discover": ("6011", (16,)),
    "en route": ("2014 2149", (15,)),
    "jcb1": ("2100 1800", (15,)),
    "jcb2": ("3088 3096 3112 3158 3337 3528", (16,)),
    "mastercard": ("51 52 53 54 55", (16,)),
    "visa": ("4539 4556 4916 4532 4929 40240071 4485 4716 4", (13, 16)),
    "voyager": ("8699", (15,)),
    "airplus": ("192 122", range(4, 33)),
    "bankcard": ("56", (16,)),
    "maestro": ("5020 6", (16,)),
    "solo": ("6334 6767", (16, 18, 19)),
    "switch": ("4903 4905 4911 4936 564182 633110 6333 6759", (16, 18, 19)),
    "laser": ("6304 6706 6771 6709", (16, 17, 18, 19)),
}


class Cards(Tags):
    issuer: str = tag("cctype", "The issuer.", default="American Express")
    length: int = tag("cclen", "The digits of a number.", variables=True, required=True)
    count: int = tag("ccsize", "How many to make.", variables=True, required=True)

    def numbers(self, count: int) -> pl.Series:
        if self.issuer.lower() not in _ISSUERS:
            raise KettleError(f"Unknown card type [{self.issuer}]; known are: {', '.join(_ISSUERS)}")
        starts, lengths = _ISSUERS[self.issuer.lower()]
        if self.length not in lengths:
            raise KettleError(f"Numbers of {self.issuer} have no length {self.length}")
        digits = pl.Series(starts.split()).sample(count, with_replacement=True)
        for _ in range(0, self.length, 10):
            digits += random_integers(count, 10**10).cast(pl.String).str.zfill(10)
        digits = digits.str.head(self.length - 1)
        check_digits = (10 - luhn_remainders(digits + "0")) % 10
        return digits + check_digits.cast(pl.String)


class Settings(Tags):
    cards: tuple[Cards, ...] = tag("fields/field", "The kinds of card.")
    number_field: str = tag("cardNumberFieldName", "The field for the number.", required=True)
    issuer_field: str = tag("cardTypeFieldName", "A field for the issuer.")
    length_field: str = tag("cardLengthFieldName", "A field for the length.")


class RandomCardNumbers(Step[Settings]):
    effects = always(Effects(varies=True))

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        for cards in settings.cards:
            for start in range(0, cards.count or 1, self.batch_rows):
                count = min(self.batch_rows, cards.count - start)
                columns = [
                    Column(Field(settings.number_field), cards.numbers(count)),
                    Column.of(Field(settings.issuer_field), [cards.issuer]).repeated(count),
                    Column.of(Field(settings.length_field, Type.INTEGER, 10, 0), [cards.length]).repeated(count),
                ]
                yield Batch.of(column for column in columns if column.field.name)
