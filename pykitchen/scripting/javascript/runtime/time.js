// Zones, locales and days. The rules come from Python; "wall" times are local milliseconds since 1970.

const HOUR = 3600000,
  DAY = 24 * HOUR,
  SPAN = 364 * DAY;
const GREGORIAN_START = -141427;
const modulo = (a, b) => a - b * Math.floor(a / b);
const weekday = (days) => modulo(days + 4, 7);
const two = (number) => (number < 10 ? "0" + number : "" + number);

/** Days since 1970. Months count from 0, and roll over like days. */
function toDays(year, month, day) {
  const march = modulo(month - 2, 12),
    y = year + Math.floor((month - 2) / 12);
  const leaps = Math.floor(y / 4) - Math.floor(y / 100) + Math.floor(y / 400);
  const days = 365 * y + leaps + Math.floor((153 * march + 2) / 5) + day - 719469;
  return days < GREGORIAN_START ? julianDays(`${year} ${month + 1} ${day}`) : days;
}

/** Year, month from 0, and day. */
function fromDays(days) {
  if (days < GREGORIAN_START) return julianDate(days);
  const shifted = 4 * (days + 719468) + 3;
  const century = Math.floor(shifted / 146097),
    inCentury = (shifted % 146097) | 3;
  const inYear = 5 * ((inCentury % 1461) >> 2) + 2,
    march = (inYear / 153) | 0;
  const year = 100 * century + ((inCentury / 1461) | 0) + (march > 9 ? 1 : 0);
  return [year, (march + 2) % 12, (((inYear % 153) / 5) | 0) + 1];
}
const julianDays = cached((date) => host("to_days", ...date.split(" ").map(Number)));
const julianDate = cached((days) => host("from_days", days));

class TimeZone extends JavaObject {
  constructor(id) {
    super();
    [this.$id, this.$fixed, this.$standard] = host("zone", id);
    this.$changes = cached((span) => host("zone_changes", this.$id, span));
    this.$names = cached((key) => host("zone_name", this.$id, ...key.split(" ").map(Number)));
  }
  static getDefault() { return zone(""); }
  static setDefault(other) { keepZone(other); }
  static getTimeZone(id) { return zone(textOf(id)); }
  getID() { return jstring(this.$id); }
  getRawOffset() { return this.$standard; }
  getOffset(instant) { return this.$fixed ?? this.$change(+instant, 0)[1]; }
  inDaylightTime(date) { return this.$change(millisOf(date), 0)[2]; }
  $wall(instant) { return instant + this.getOffset(instant); }
  $instant(wall) { return wall - (this.$fixed ?? this.$change(wall, 1)[1]); }
  $name(instant, long = false) { return this.$names(`${this.$change(instant, 0)[0]} ${+long}`); }
  /** The change in force, as [instant, offset, is summer]. `local` is 1 for a wall time. */
  $change(time, local) {
    const changes = this.$changes(Math.floor(time / SPAN));
    let last = changes.length - 1;
    while (last > 0 && changes[last][0] + local * changes[last][1] > time) last--;
    return changes[last];
  }
  $text() { return this.$id; }
}
define("java.util.TimeZone", TimeZone);

function keepZone(wanted) {
  const id = String(wanted.getID());
  if (id !== String(zone("").getID())) fail(`The zone of a run cannot change. Start it with -Duser.timezone=${id}`);
}
const zone = cached((id) => new TimeZone(id));

const localeRules = cached((name) => host("locale", name));

class Locale extends JavaObject {
  constructor(language, country = "") {
    super();
    [this.$language, this.$country] = [textOf(language).toLowerCase(), textOf(country).toUpperCase()];
  }
  static getDefault() { return new Locale(host("property", "user.language"), host("property", "user.country")); }
  static forLanguageTag(tag) { return new Locale(...textOf(tag).split("-")); }
  getLanguage() { return jstring(this.$language); }
  getCountry() { return jstring(this.$country); }
  $text() { return this.$country ? `${this.$language}_${this.$country}` : this.$language || "en"; }
}
const NAMED_LOCALES = {
  ROOT: "", ENGLISH: "en", US: "en_US", UK: "en_GB", CANADA: "en_CA", CANADA_FRENCH: "fr_CA", FRENCH: "fr",
  FRANCE: "fr_FR", GERMAN: "de", GERMANY: "de_DE", ITALIAN: "it", ITALY: "it_IT", JAPANESE: "ja", JAPAN: "ja_JP",
  KOREAN: "ko", KOREA: "ko_KR", CHINESE: "zh", CHINA: "zh_CN", PRC: "zh_CN", SIMPLIFIED_CHINESE: "zh_CN",
  TAIWAN: "zh_TW", TRADITIONAL_CHINESE: "zh_TW",
};
for (const [name, id] of Object.entries(NAMED_LOCALES)) hide(Locale, { [name]: new Locale(...id.split("_")) });
define("java.util.Locale", Locale);

/** The instant of a Java or script date. */
function millisOf(date) {
  if (date instanceof JDate) return date.$millis;
  if (date instanceof NativeDate) return date.getTime() || 0;
  if (date instanceof Value) return millisOf(date.getDate());
  return fail(`Cannot convert ${date} to a date`);
}
