"""Which values a column certainly keeps as they are sent. When in doubt, the answer is no."""

from collections.abc import Sequence

import polars as pl

from pykitchen.db.catalogue import Catalogue, Kind, Storage, name_of
from pykitchen.db.session import Session
from pykitchen.db.sql_moments import moment_texts
from pykitchen.db.sql_values import from_text
from pykitchen.db.table import TableColumn
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Type

TEXTS = (Kind.EXACT_TEXT, Kind.TEXT, Kind.LOOSE_TEXT)

_SAME_KIND = {(Type.BOOLEAN, Kind.BOOLEAN), (Type.BINARY, Kind.BINARY), (Type.NUMBER, Kind.DOUBLE)}


def finds_itself(sent: Column, storage: Storage) -> bool:
    """Whether each of these keys, once stored, matches itself and its other spellings, and no other key."""
    values = sent.values
    kind = sent.field.type
    if kind == Type.STRING and storage.kind in TEXTS:  # the database refuses longer texts, unless it can cut blanks
        return not storage.size or not (values.str.ends_with(" ") & (values.str.len_chars() > storage.size)).any()
    if kind == Type.INTEGER and storage.kind in TEXTS:
        return bool(values.is_between(-(2**53), 2**53).all())
    return bool(kept(sent, storage).all())


def stored_as_given(
    session: Session, catalogue: Catalogue, sets: Sequence[tuple[TableColumn, int]], batch: Batch
) -> pl.Series:
    """For each row, whether its values would compare as they do now once they are written to these columns."""
    certain = pl.repeat(True, len(batch), eager=True)
    for column, position in sets:
        given = batch[position]
        sent = session.storable(batch[position])
        if name_of(column) in catalogue.rewritten:
            return certain & False
        if sent.field.type == given.field.type:
            certain &= kept(sent, catalogue.storage_of(column)) & sent.values.eq_missing(given.nulled())
        else:  # a Boolean, sent as Y or N
            certain &= catalogue.storage_of(column).kind in (Kind.EXACT_TEXT, Kind.TEXT) and given.field.length < 3
    return certain


def kept(sent: Column, storage: Storage) -> pl.Series:
    """For each value, whether it is read back unchanged."""
    answers = _kept(sent, storage)
    if isinstance(answers, bool):
        answers = sent.values.is_not_null() if answers else sent.values.is_null()
    if storage.generated and not sent.field.type.is_temporal:
        answers &= ~sent.values.cast(pl.String).str.contains(r"^[-0.]+$")
    return answers.zip_with(sent.values.is_not_null(), pl.Series([not storage.generated]))


def _kept(sent: Column, storage: Storage) -> pl.Series | bool:
    values = sent.values
    kind = sent.field.type
    if (kind, storage.kind) in _SAME_KIND or (kind, storage.kind) == (Type.INTEGER, Kind.DECIMAL):
        return True
    if kind.is_temporal:
        return _kept_moments(sent, storage)
    if kind == Type.STRING and storage.kind in (Kind.EXACT_TEXT, Kind.TEXT):
        return ~values.str.ends_with(" ")
    if kind == Type.STRING and storage.kind == Kind.UUID:
        return values.str.contains(r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
    if storage.kind not in (Kind.DECIMAL, Kind.DOUBLE):
        return False
    if kind == Type.STRING:
        return values.str.contains(r"^(0|-?[1-9][0-9]{0,14})$")
    if not kind.is_numeric:
        return False
    texts = values.cast(pl.String)
    fits = texts.str.contains(rf"^-?\d+(\.{_digits(storage.size)})?$")
    return fits if (kind, storage.kind) == (Type.BIGNUMBER, Kind.DECIMAL) else fits & (texts.str.len_bytes() <= 15)


def _kept_moments(sent: Column, storage: Storage) -> pl.Series | bool:
    if storage.kind == Kind.MILLISECONDS:
        return sent.field.type == Type.DATE or sent.values % 10**6 == 0
    if storage.kind not in (Kind.DAY, Kind.MOMENT):
        return False
    texts = moment_texts(sent, zone=storage.zone)
    time = r"00:00:00(\.0*)?" if storage.kind == Kind.DAY else rf"[\d:]+(\.{_digits(storage.size)})?"
    read_back = from_text(sent.field, texts, storage.zone).values
    return texts.str.contains(rf"^[\d-]+( {time})?$") & (read_back == sent.values)


def _digits(most: int | None) -> str:
    return r"\d*" if most is None else rf"\d{{0,{most}}}0*"
