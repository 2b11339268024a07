"""A session's language and territory, which decide how Oracle writes and reads numbers and dates.

The JDBC driver takes them from the JVM's locale. python-oracledb leaves the server's own.
"""

from collections.abc import Mapping

from pykitchen.core import system
from pykitchen.db.session import Session

_LANGUAGES = {
    "ar": "ARABIC", "ar_EG": "EGYPTIAN", "bg": "BULGARIAN", "ca": "CATALAN", "cs": "CZECH", "da": "DANISH",
    "de": "GERMAN", "el": "GREEK", "en": "AMERICAN", "es": "LATIN AMERICAN SPANISH", "es_ES": "SPANISH",
    "es_MX": "MEXICAN SPANISH", "et": "ESTONIAN", "fi": "FINNISH", "fr": "FRENCH", "fr_CA": "CANADIAN FRENCH",
    "he": "HEBREW", "hi": "HINDI", "hr": "CROATIAN", "hu": "HUNGARIAN", "id": "INDONESIAN", "it": "ITALIAN",
    "ja": "JAPANESE", "ko": "KOREAN", "lt": "LITHUANIAN", "lv": "LATVIAN", "ms": "MALAY", "nb": "NORWEGIAN",
    "nl": "DUTCH", "no": "NORWEGIAN", "pl": "POLISH", "pt": "PORTUGUESE", "pt_BR": "BRAZILIAN PORTUGUESE",
    "ro": "ROMANIAN", "ru": "RUSSIAN", "sk": "SLOVAK", "sl": "SLOVENIAN", "sv": "SWEDISH", "th": "THAI",
    "tr": "TURKISH", "uk": "UKRAINIAN", "vi": "VIETNAMESE", "zh": "SIMPLIFIED CHINESE", "zh_HK": "TRADITIONAL CHINESE",
    "zh_TW": "TRADITIONAL CHINESE",
}  # fmt: skip
_TERRITORIES = {
    "AE": "UNITED ARAB EMIRATES", "AT": "AUSTRIA", "AU": "AUSTRALIA", "BE": "BELGIUM", "BG": "BULGARIA", "BR": "BRAZIL",
    "CA": "CANADA", "CH": "SWITZERLAND", "CL": "CHILE", "CN": "CHINA", "CO": "COLOMBIA", "CR": "COSTA RICA",
    "CZ": "CZECH REPUBLIC", "DE": "GERMANY", "DK": "DENMARK", "EE": "ESTONIA", "EG": "EGYPT", "ES": "SPAIN",
    "FI": "FINLAND", "FR": "FRANCE", "GB": "UNITED KINGDOM", "GR": "GREECE", "GT": "GUATEMALA", "HK": "HONG KONG",
    "HR": "CROATIA", "HU": "HUNGARY", "ID": "INDONESIA", "IE": "IRELAND", "IL": "ISRAEL", "IN": "INDIA", "IT": "ITALY",
    "JP": "JAPAN", "KR": "KOREA", "LT": "LITHUANIA", "LU": "LUXEMBOURG", "LV": "LATVIA", "MA": "MOROCCO",
    "MX": "MEXICO", "MY": "MALAYSIA", "NL": "THE NETHERLANDS", "NO": "NORWAY", "NZ": "NEW ZEALAND", "PA": "PANAMA",
    "PE": "PERU", "PL": "POLAND", "PT": "PORTUGAL", "RO": "ROMANIA", "RU": "CIS", "SA": "SAUDI ARABIA", "SE": "SWEDEN",
    "SG": "SINGAPORE", "SI": "SLOVENIA", "SK": "SLOVAKIA", "TH": "THAILAND", "TR": "TURKEY", "TW": "TAIWAN",
    "UA": "UKRAINE", "US": "AMERICA", "VE": "VENEZUELA", "VN": "VIETNAM", "ZA": "SOUTH AFRICA",
}  # fmt: skip
_HOME_COUNTRIES = {"en": "US", "es": "US", "ja": "JP", "ko": "KR", "zh": "CN"}
"""For a country that the driver does not know. Other languages have the code of their country."""
_LEADING = ("NLS_LANGUAGE", "NLS_TERRITORY")
"""Setting these resets the formats."""


def of_locale(language: str, country: str) -> dict[str, str]:
    """Leaves out what is not known."""
    home = _HOME_COUNTRIES.get(language, language.upper())
    names = (
        _LANGUAGES.get(f"{language}_{country}") or _LANGUAGES.get(language),
        _TERRITORIES.get(country) or _TERRITORIES.get(home),
    )
    return {parameter: name for parameter, name in zip(_LEADING, names, strict=True) if name}


def follow_locale(session: Session) -> None:
    """The JDBC driver's settings go with the login, so a logon trigger has the last word. It keeps that here."""
    wanted = of_locale(system.setting("user.language"), system.setting("user.country"))
    at_login = _parameters(session, "nls_session_parameters")
    of_server = _parameters(session, "nls_instance_parameters")
    _alter(session, {name: of_server[name] for name in _LEADING if name in of_server})
    untouched = _parameters(session, "nls_session_parameters") | of_server
    of_trigger = {name: value for name, value in at_login.items() if value != untouched.get(name)}
    _alter(session, wanted | {name: of_trigger.pop(name) for name in _LEADING if name in of_trigger})
    _alter(session, of_trigger)


def _parameters(session: Session, view: str) -> dict[str, str]:
    return {name: value for name, value in session.cells(f"SELECT parameter, value FROM {view}").rows if value}


def _alter(session: Session, parameters: Mapping[str, str]) -> None:
    if parameters:
        settings = [f"{name} = {session.string_literal(value)}" for name, value in parameters.items()]
        session.execute(f"ALTER SESSION SET {' '.join(settings)}")
