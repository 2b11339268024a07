"""Mail validator: whether a text has the form of an e-mail address.

>>> show(grid("to", ["ann@example.org", "ann"]), step("MailValidator", emailfield="to", resultfieldname="good"))
to | good
ann@example.org | True
ann | False
"""

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, KettleError, Operator, Tags, Type, always, tag
from pykitchen.values import text
from pykitchen.values.exact import without

_LETTER = r"""[!-~&&[^()<>@,;:'\\".\[\]]]"""
_WORD = rf"""(?:(?:{_LETTER}|')+|"[\x00-\x7f&&[^"\n]]*")"""
_BYTE = "(?:[01]?[0-9]{1,2}|2[0-4][0-9]|25[0-5])"
_BLANKS = r"[ \t\r\f]*"
_ADDRESS = (
    rf"^{_BLANKS}{_WORD}(?:\.{_WORD})*@(?:(?:{_LETTER}+\.)+[a-zA-Z]{{2,}}{_BLANKS}|\[{_BYTE}(?:\.{_BYTE}){{3}}\])$"
)


class Settings(Tags):
    source: str = tag("emailfield", "The field with the address.")
    result: str = tag("resultfieldname", "The field for the verdict.", variables=True, required=True)
    as_text: bool = tag("ResultAsString", "The verdict is one of the two texts below.")
    valid: str = tag("emailValideMsg", "For a good address.", variables=True)
    invalid: str = tag("emailNotValideMsg", "For a bad one.", variables=True)
    reason: str = tag("errorsFieldName", "A field for what is wrong.", variables=True)
    refused = {"smtpCheck": "Asking mail servers whether an address exists"}
    no_effect = ("timeout", "defaultSMTP", "emailSender", "defaultSMTPField", "isdynamicDefaultSMTP")


class MailValidator(Operator[Settings]):
    error_code = "MailValidator001"
    effects = always(NOTHING)

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        if settings.as_text and not (settings.valid and settings.invalid):
            raise KettleError("A verdict as text needs both <emailValideMsg> and <emailNotValideMsg>")
        addresses = text.empty_as_null(batch[settings.source].texts())
        good = addresses.str.contains(_ADDRESS).fill_null(False)
        if settings.as_text:
            verdicts = pl.Series([settings.invalid, settings.valid]).gather(good.cast(pl.UInt8))
            batch = batch.add(Column(Field(settings.result, length=100), verdicts))
        else:
            batch = batch.add(Column(Field(settings.result, Type.BOOLEAN), good))
        if not settings.reason:
            return batch
        reasons = ("Malformed address " + addresses + "!").fill_null("Email address is empty!")
        return batch.add(Column(Field(settings.reason, length=100), without(reasons, good)))
