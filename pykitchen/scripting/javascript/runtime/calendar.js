// java.util's Date and Calendar, and java.sql's dates.

const FIELD = {
  ERA: 0, YEAR: 1, MONTH: 2, WEEK_OF_YEAR: 3, WEEK_OF_MONTH: 4, DATE: 5, DAY_OF_MONTH: 5, DAY_OF_YEAR: 6,
  DAY_OF_WEEK: 7, DAY_OF_WEEK_IN_MONTH: 8, AM_PM: 9, HOUR: 10, HOUR_OF_DAY: 11, MINUTE: 12, SECOND: 13,
  MILLISECOND: 14, ZONE_OFFSET: 15, DST_OFFSET: 16,
};
const CLOCK_FIELDS = [FIELD.YEAR, FIELD.MONTH, FIELD.DATE, FIELD.HOUR_OF_DAY, FIELD.MINUTE, FIELD.SECOND];
const MONTH_NAMES = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER".split(" ");
const DAY_NAMES = "SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY".split(" ");
const MILLIS_IN = { 9: 12 * HOUR, 10: HOUR, 11: HOUR, 12: 60000, 13: 1000, 14: 1 };
const DAYS_IN = { 3: 7, 4: 7, 5: 1, 6: 1, 7: 1, 8: 7 };
const daysInMonth = (year, month) => toDays(year, month + 1, 1) - toDays(year, month, 1);

/** `Calendar.add`: days and months keep the time of day, and a month that is too short gives its last day. */
function addToInstant(instant, field, amount, timeZone = zone("")) {
  if (field >= FIELD.AM_PM || amount === 0) return instant + amount * (MILLIS_IN[field] ?? 0);
  const wall = timeZone.$wall(instant);
  if (field > FIELD.MONTH) {
    const moved = wall + amount * DAYS_IN[field] * DAY,
      before = wall - instant;
    const after = timeZone.getOffset(moved - before);
    const keepsDay = Math.floor(timeZone.$wall(moved - after) / DAY) === Math.floor(moved / DAY);
    return moved - (keepsDay ? after : before);
  }
  const [year, month, day] = fromDays(Math.floor(wall / DAY));
  const target = month + amount * (field === FIELD.YEAR ? 12 : 1);
  return timeZone.$instant(toDays(year, target, Math.min(day, daysInMonth(year, target))) * DAY + modulo(wall, DAY));
}

/** Like Java's, it takes any number of `set` calls and works out the instant when next asked. */
class Calendar extends JavaObject {
  constructor(...given) {
    super();
    this.$zone = given.find((each) => each instanceof TimeZone) ?? zone("");
    this.$language = languageOf(given.find((each) => each instanceof Locale));
    const rules = localeRules(this.$language);
    [this.$firstDay, this.$minimalDays, this.$lenient] = [rules.first_weekday, rules.days_in_first_week, true];
    this.setTimeInMillis(given.length > 2 ? 0 : NativeDate.now());
    if (given.length > 2) (this.clear(), this.set(...given));
  }
  static getInstance(...given) { return new Calendar(...given); }
  getTime() { return new JDate(this.getTimeInMillis()); }
  setTime(date) { this.setTimeInMillis(millisOf(date)); }
  getTimeInMillis() { return (this.$instant ??= this.$resolve()); }
  setTimeInMillis(instant) {
    this.$instant = Math.trunc(instant);
    this.$fields = null;
  }
  getTimeZone() { return this.$zone; }
  setTimeZone(timeZone) {
    this.$zone = timeZone;
    this.$forget();
  }
  getFirstDayOfWeek() { return this.$firstDay + 1; }
  setFirstDayOfWeek(day) {
    this.$firstDay = day - 1;
    this.$forget();
  }
  getMinimalDaysInFirstWeek() { return this.$minimalDays; }
  setMinimalDaysInFirstWeek(days) {
    this.$minimalDays = +days;
    this.$forget();
  }
  setLenient(lenient) { this.$lenient = lenient.valueOf(); }
  isLeapYear(year) { return daysInMonth(+year, 1) === 29; }
  get(field) {
    this.getTimeInMillis();
    return this.$all()[field];
  }
  set(...values) {
    if (values.length > 2) return values.forEach((value, i) => this.set(CLOCK_FIELDS[i], value));
    const fields = this.$all(),
      field = +values[0];
    fields[field] = Math.trunc(values[1]);
    if (field === FIELD.HOUR || field === FIELD.AM_PM)
      fields[FIELD.HOUR_OF_DAY] = 12 * fields[FIELD.AM_PM] + fields[FIELD.HOUR];
    if (field === FIELD.DAY_OF_WEEK) this.$decides = DAYS_IN[this.$decides] === 7 ? this.$decides : FIELD.WEEK_OF_MONTH;
    else if (field in DAYS_IN) this.$decides = field;
    this.$instant = null;
  }
  clear(field) {
    if (field !== undefined) return this.set(field, field in DAYS_IN ? 1 : field === FIELD.YEAR ? 1970 : 0);
    this.setTimeInMillis(this.$zone.$instant(0));
    this.$all()[FIELD.DAY_OF_WEEK] = this.getFirstDayOfWeek();
    this.$instant = null;
  }
  add(field, amount) {
    this.setTimeInMillis(addToInstant(this.getTimeInMillis(), +field, Math.trunc(amount), this.$zone));
  }
  roll(field, amount) {
    const least = this.getActualMinimum(field),
      now = this.get(field);
    const count = this.getActualMaximum(field) - least + 1;
    this.add(field, least + modulo(now - least + (amount === false ? -1 : +amount), count) - now);
  }
  getActualMinimum(field) { return field in DAYS_IN || field === FIELD.YEAR ? 1 : 0; }
  getMinimum(field) { return this.getActualMinimum(field); }
  getMaximum(field) { return [1, 292278994, 11, 53, 6, 31, 366, 7, 6, 1, 11, 23, 59, 59, 999][field]; }
  getActualMaximum(field) {
    const year = this.get(FIELD.YEAR),
      month = this.get(FIELD.MONTH);
    const [start, end] = [toDays(year, 0, 1), toDays(year + 1, 0, 1)];
    switch (+field) {
      case FIELD.DATE: return daysInMonth(year, month);
      case FIELD.DAY_OF_YEAR: return end - start;
      case FIELD.WEEK_OF_YEAR: return (this.$firstWeek(end) - this.$firstWeek(start)) / 7;
      case FIELD.WEEK_OF_MONTH: return this.$week(toDays(year, month + 1, 0), toDays(year, month, 1));
    }
    return this.getMaximum(field);
  }
  getWeekYear() {
    const week = this.get(FIELD.WEEK_OF_YEAR),
      month = this.get(FIELD.MONTH);
    return this.get(FIELD.YEAR) + (month === 11 && week === 1 ? 1 : month === 0 && week > 51 ? -1 : 0);
  }
  getDisplayName(field, style, locale) {
    const mask = (field === FIELD.MONTH ? "M" : "E").repeat(style & 2 ? 4 : 3);
    return jstring(dateMask(mask, languageOf(locale), this.$zone.$id).format(this.getTimeInMillis()));
  }
  compareTo(other) { return order(this.getTimeInMillis(), other.getTimeInMillis()); }
  before(other) { return other instanceof Calendar && this.compareTo(other) < 0; }
  after(other) { return other instanceof Calendar && this.compareTo(other) > 0; }
  clone() { return Object.assign(new Calendar(), this, { $fields: this.$fields?.slice() ?? null }); }
  $key() { return "c" + this.getTimeInMillis(); }
  $forget() { if (this.$instant !== null) this.$fields = null; }
  $firstWeek(start) {
    const before = modulo(weekday(start) - this.$firstDay, 7);
    return start - before + (7 - before >= this.$minimalDays ? 0 : 7);
  }
  $week(days, start) { return Math.floor((days - this.$firstWeek(start)) / 7) + 1; }
  $all() {
    if (this.$fields) return this.$fields;
    const offset = this.$zone.getOffset(this.$instant),
      wall = this.$instant + offset;
    const days = Math.floor(wall / DAY),
      millis = wall - days * DAY,
      hour = Math.floor(millis / HOUR);
    const [year, month, day] = fromDays(days);
    let weekYear = year + 1;
    while (this.$firstWeek(toDays(weekYear, 0, 1)) > days) weekYear--;
    this.$decides = FIELD.DATE;
    return (this.$fields = [
      1,
      year,
      month,
      this.$week(days, toDays(weekYear, 0, 1)),
      this.$week(days, days - day + 1),
      day,
      days - toDays(year, 0, 0),
      weekday(days) + 1,
      Math.ceil(day / 7),
      hour < 12 ? 0 : 1,
      hour % 12,
      hour,
      Math.floor(millis / 60000) % 60,
      Math.floor(millis / 1000) % 60,
      millis % 1000,
      this.$zone.$standard,
      offset - this.$zone.$standard,
    ]);
  }
  $resolve() {
    const [, year, month, weekOfYear, weekOfMonth, day, dayOfYear, dayOfWeek, nth, , , hour, minute, second, millis] =
      this.$fields;
    const intoWeek = modulo(dayOfWeek - 1 - this.$firstDay, 7),
      counted = toDays(year, month + (nth < 0), 1);
    const days = {
      [FIELD.DATE]: () => toDays(year, month, day),
      [FIELD.DAY_OF_YEAR]: () => toDays(year, 0, dayOfYear),
      [FIELD.WEEK_OF_YEAR]: () => this.$firstWeek(toDays(year, 0, 1)) + 7 * (weekOfYear - 1) + intoWeek,
      [FIELD.WEEK_OF_MONTH]: () => this.$firstWeek(toDays(year, month, 1)) + 7 * (weekOfMonth - 1) + intoWeek,
      [FIELD.DAY_OF_WEEK_IN_MONTH]: () =>
        counted + modulo(dayOfWeek - 1 - weekday(counted), 7) + 7 * (nth < 0 ? nth : nth - 1),
    }[this.$decides]();
    const rolls = this.$decides === FIELD.DATE && String(fromDays(days)) !== String([year, month, day]);
    if (!this.$lenient && (rolls || hour > 23 || minute > 59 || second > 59))
      raise("IllegalArgumentException", "no such date");
    this.$fields = null;
    return this.$zone.$instant(days * DAY + ((hour * 60 + minute) * 60 + second) * 1000 + millis);
  }
}
define("java.util.GregorianCalendar java.util.Calendar", Calendar, {
  ...FIELD,
  ...Object.fromEntries([...MONTH_NAMES.map((name, i) => [name, i]), ...DAY_NAMES.map((name, i) => [name, i + 1])]),
  AM: 0, PM: 1, BC: 0, AD: 1, SHORT: 1, LONG: 2,
});

function calendarAt(date) {
  const calendar = new Calendar();
  calendar.setTime(date);
  return calendar;
}

class JDate extends JavaObject {
  constructor(first = NativeDate.now(), ...rest) {
    super();
    if (rest.length) this.$millis = new Calendar(1900 + +first, ...rest).getTimeInMillis();
    else this.$millis = isNumeric(first) || first instanceof JNumber ? Math.trunc(first) : parseDateText(String(first));
    if (this.$millis !== this.$millis) raise("IllegalArgumentException", `[${first}] is not a date`);
  }
  getTime() { return this.$millis; }
  setTime(instant) { this.$millis = Math.trunc(instant); }
  getYear() { return this.$date()[0] - 1900; }
  getMonth() { return this.$date()[1]; }
  getDate() { return this.$date()[2]; }
  getDay() { return weekday(Math.floor(this.$wall() / DAY)); }
  getHours() { return modulo(Math.floor(this.$wall() / HOUR), 24); }
  getMinutes() { return modulo(Math.floor(this.$wall() / 60000), 60); }
  getSeconds() { return modulo(Math.floor(this.$wall() / 1000), 60); }
  getTimezoneOffset() { return (this.$millis - this.$wall()) / 60000; }
  setYear(year) { this.$set(FIELD.YEAR, 1900 + +year); }
  setMonth(month) { this.$set(FIELD.MONTH, month); }
  setDate(day) { this.$set(FIELD.DATE, day); }
  setHours(hours) { this.$set(FIELD.HOUR_OF_DAY, hours); }
  setMinutes(minutes) { this.$set(FIELD.MINUTE, minutes); }
  setSeconds(seconds) { this.$set(FIELD.SECOND, seconds); }
  compareTo(other) { return order(this.$millis, millisOf(other)); }
  before(other) { return this.compareTo(other) < 0; }
  after(other) { return this.compareTo(other) > 0; }
  clone() { return Object.assign(new this.constructor(0), this); }
  toGMTString() { return jstring(dateMask("d MMM yyyy HH:mm:ss 'GMT'", "en", "UTC").format(this.$millis)); }
  toLocaleString() { return SimpleDateFormat.getDateTimeInstance().format(this); }
  $wall() { return zone("").$wall(this.$millis); }
  $date() { return fromDays(Math.floor(this.$wall() / DAY)); }
  $set(field, value) {
    const calendar = calendarAt(this);
    calendar.set(field, value);
    this.$millis = calendar.getTimeInMillis();
  }
  $key() { return "d" + this.$millis; }
  $text() { return dateMask("EEE MMM dd HH:mm:ss zzz yyyy", "en").format(this.$millis); }
}
define("java.util.Date", JDate);

/** A date from one of Kettle's functions. Rhino does not wrap it, so `<` and `>` take it for NaN, not for text. */
class BareDate extends JDate {
  clone() { return new JDate(this.$millis); }
  [Symbol.toPrimitive](hint) { return hint === "number" ? NaN : this.$text(); }
}

class Timestamp extends JDate {
  /** The nanoseconds past `$millis`. */
  $rest = 0;
  static valueOf(text) {
    const [clock, fraction = ""] = textOf(text).split(".");
    const timestamp = new Timestamp(dateMask("yyyy-MM-dd HH:mm:ss").parse(clock));
    timestamp.setNanos(+fraction.padEnd(9, "0"));
    return timestamp;
  }
  equals(other) { return other instanceof Timestamp && super.equals(other) && this.$rest === other.$rest; }
  getNanos() { return modulo(this.$millis, 1000) * 1e6 + this.$rest; }
  setNanos(nanos) {
    this.$millis += Math.floor(nanos / 1e6) - modulo(this.$millis, 1000);
    this.$rest = nanos % 1e6;
  }
  $text() {
    const fraction = padded(this.getNanos(), 9).replace(/(?<=.)0+$/, "");
    return `${dateMask("yyyy-MM-dd HH:mm:ss").format(this.$millis)}.${fraction}`;
  }
}
define("java.sql.Timestamp", Timestamp);

const writtenAs = (pattern) =>
  class extends JDate {
    static valueOf(text) { return new this(dateMask(pattern).parse(textOf(text))); }
    $text() { return dateMask(pattern).format(this.$millis); }
  };
const SqlDate = define("java.sql.Date", writtenAs("yyyy-MM-dd"));
const SqlTime = define("java.sql.Time", writtenAs("HH:mm:ss"));
