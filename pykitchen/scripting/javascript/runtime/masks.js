// Date and number masks. Python compiles and defines them; the forms here serve the values that they provably handle.

const FIRST_FAST_WALL = -12212553600000,
  LAST_FAST_WALL = 253402300799999; // the years 1583 to 9999
const padded = (number, width) => (width === 2 ? two(number) : String(number).padStart(width, "0"));
const escapePattern = (text) => text.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&");

class DateMask {
  constructor(pattern, language, zoneId) {
    this.zone = zone(zoneId);
    this.key = [pattern, language, this.zone.$id];
    this.tokens = host("date_tokens", ...this.key);
    this.rules = localeRules(language);
    this.writers = this.tokens.map((token) => this.writer(token));
    this.form = this.readableForm();
    this.exactly = cached((key) => host("parse_date", ...this.key, key.slice(1), key[0] === "L"));
  }

  /** A function of the date, the milliseconds of the day, the days since 1970 and the instant. */
  writer({ letter, width, text, names }) {
    const hour = (millis) => (millis / HOUR) | 0;
    switch (letter) {
      case "": return () => text;
      case "y": return (date) => padded(width === 2 ? date[0] % 100 : date[0], width);
      case "M": return names ? (date) => names[date[1]] : (date) => padded(date[1] + 1, width);
      case "d": return (date) => padded(date[2], width);
      case "H": return (_, millis) => padded(hour(millis), width);
      case "h": return (_, millis) => padded(hour(millis) % 12 || 12, width);
      case "m": return (_, millis) => padded(((millis / 60000) | 0) % 60, width);
      case "s": return (_, millis) => padded(((millis / 1000) | 0) % 60, width);
      case "S": return (_, millis) => padded(millis % 1000, width);
      case "a": return (_, millis) => names[hour(millis) < 12 ? 0 : 1];
      case "E": return (date, millis, days) => names[weekday(days)];
      case "k": return (_, millis) => padded(hour(millis) || 24, width);
      case "K": return (_, millis) => padded(hour(millis) % 12, width);
      case "u": return (date, millis, days) => padded(weekday(days) || 7, width);
      case "D": return this.calendarWriter(FIELD.DAY_OF_YEAR, width);
      case "F": return this.calendarWriter(FIELD.DAY_OF_WEEK_IN_MONTH, width);
      case "w": return this.calendarWriter(FIELD.WEEK_OF_YEAR, width);
      case "W": return this.calendarWriter(FIELD.WEEK_OF_MONTH, width);
      case "z": return (date, millis, days, instant) => this.zone.$name(instant, width > 3);
    }
    const alone = (instant) => host("format_date", letter.repeat(width), this.key[1], this.key[2], instant);
    const known = new Map(); // the other letters depend on the day or the offset
    return (date, millis, days, instant) => {
      const key = "ZX".includes(letter) ? this.zone.getOffset(instant) : days;
      return known.get(key) ?? known.set(key, alone(instant)).get(key);
    };
  }

  calendarWriter(field, width) {
    const calendar = new Calendar(this.zone);
    calendar.setFirstDayOfWeek(this.rules.first_weekday + 1);
    calendar.setMinimalDaysInFirstWeek(this.rules.days_in_first_week);
    return (date, millis, days, instant) => {
      calendar.setTimeInMillis(instant);
      return padded(calendar.get(field), width);
    };
  }

  format(instant) {
    const wall = this.zone.$wall(instant);
    if (!(wall >= FIRST_FAST_WALL && wall <= LAST_FAST_WALL)) return host("format_date", ...this.key, instant);
    const days = Math.floor(wall / DAY),
      millis = wall - days * DAY,
      date = fromDays(days);
    let text = "";
    for (let i = 0; i < this.writers.length; i++) text += this.writers[i](date, millis, days, instant);
    return text;
  }

  /** The pattern of the texts that are read here, with a group for each letter; null if there are none. */
  readableForm() {
    this.read = this.tokens.filter((token) => token.letter);
    const letters = this.read.map((token) => token.letter).join("");
    const has = (wanted) => wanted.test(letters);
    if (has(/[^yMdEHhamsSZX]/) || (has(/E/) && !has(/d/)) || (has(/H/) && has(/[ha]/))) return null;
    if (this.tokens.some(({ text }) => /^\p{Nd}/u.test(text))) return null;
    const parts = this.tokens.map(({ letter, width, text, names }, i) => {
      if (!letter) return escapePattern(text);
      if (names) return `(${names.map(escapePattern).join("|")})(?!\\p{L})`;
      if (letter === "Z" || letter === "X") return `(${OFFSET_FORMS[letter === "Z" ? 0 : width]})`;
      return this.tokens[i + 1]?.is_number ? `(\\d{${width}})` : "(\\d{1,4})(?!\\p{Nd})";
    });
    return new RegExp("^" + parts.join(""), "u");
  }

  parse(text, lenient = true) {
    const found = this.form?.exec(text);
    if (found) {
      const parts = this.partsOf(found);
      const days = toDays(parts.year, parts.month, parts.day);
      const hour = parts.hour ?? 12 * parts.half + (parts.clockHour === 12 ? 0 : parts.clockHour);
      const wall = days * DAY + ((hour * 60 + parts.minute) * 60 + parts.second) * 1000;
      const instant = parts.offset === null ? this.zone.$instant(wall) : wall - parts.offset;
      const clocksShowIt = lenient || parts.offset !== null || this.zone.$wall(instant) === wall;
      if (lenient || (clocksShowIt && isPlainDate(parts, days))) return instant + parts.millis;
    }
    return this.exactly((lenient ? "L" : "S") + text) ?? raise("ParseException", `Unparseable date: "${text}"`);
  }

  partsOf(found) {
    const parts = {
      year: 1970, month: 0, day: 1, weekday: null, hour: null, half: 0, clockHour: 12, minute: 0, second: 0, millis: 0,
      offset: null,
    };
    for (let i = 0; i < this.read.length; i++) {
      const { letter, width, names } = this.read[i];
      const text = found[i + 1];
      switch (letter) {
        case "y": parts.year = width <= 2 && text.length === 2 ? fullYear(+text) : +text; break;
        case "M": parts.month = names ? names.indexOf(text) : text - 1; break;
        case "d": parts.day = +text; break;
        case "E": parts.weekday = names.indexOf(text); break;
        case "H": parts.hour = +text; break;
        case "a": parts.half = names.indexOf(text); break;
        case "h": parts.clockHour = +text; break;
        case "m": parts.minute = +text; break;
        case "s": parts.second = +text; break;
        case "S": parts.millis = +text; break;
        default: parts.offset = offsetOf(text);
      }
    }
    return parts;
  }
}

/** For `Z`, and for each width of `X`. */
const OFFSET_FORMS = [
  "[+-]\\d\\d[0-5]\\d",
  ...["", "[0-5]\\d", ":[0-5]\\d"].map((minutes) => `Z|[+-](?:[01]\\d|2[0-3])${minutes}`),
];

function offsetOf(text) {
  const minutes = 60 * text.slice(1, 3) + +text.slice(3).replace(":", "");
  return (text[0] === "-" ? -minutes : minutes) * 60000;
}

const fullYear = cachedInRun((short) => {
  const earliest = host("earliest_short_year");
  return earliest + modulo(short - earliest, 100);
});

/** Whether nothing rolls over, so that a strict mask surely takes it. */
function isPlainDate(parts, days) {
  const { year, month, day, clockHour } = parts;
  if (year <= 1582 || month < 0 || month > 11 || day < 1 || day > daysInMonth(year, month)) return false;
  if (parts.weekday !== null && parts.weekday !== weekday(days)) return false;
  if (clockHour < 1 || clockHour > 12) return false;
  return parts.hour < 24 && parts.minute < 60 && parts.second < 60 && parts.millis < 1000;
}

const dateMask = cachedByAll((pattern, language, zoneId) => new DateMask(pattern, language, zoneId));

/** The plain text of an exact number, with just so many places. */
const roundedText = (text, places, rounding) => new BigDecimal(text).setScale(places, rounding).$exact();

function inGroups(digits, size, sign) {
  for (let at = digits.length - size; size && at > 0; at -= size) digits = digits.slice(0, at) + sign + digits.slice(at);
  return digits;
}

class NumberMask {
  /** `signs` is the decimal, the grouping and the currency sign, joined by line feeds. */
  constructor(pattern, language, signs) {
    this.key = [pattern, language, signs.split("\n")];
    Object.assign(this, host("number_mask", ...this.key));
    const affixes = [...this.positive, ...this.negative].join("");
    const standApart = !/\p{Nd}/u.test(affixes) && !affixes.includes(this.decimal) && !affixes.includes(this.grouping);
    const group = this.group_size && this.grouping !== this.decimal ? escapePattern(this.grouping) : "";
    // Any other grouping is left to the host, which refuses a sign that stands for the decimal one.
    const whole = group ? `\\d+|[1-9]\\d{0,2}(?:${group}\\d{3})+` : "\\d+";
    const number = `(${whole})(?:${escapePattern(this.decimal)}(\\d+))?`;
    const form = ([prefix, suffix]) => new RegExp(`^${escapePattern(prefix)}${number}${escapePattern(suffix)}$`);
    this.forms = this.multiplier === 1 && standApart ? [[1, form(this.positive)], [-1, form(this.negative)]] : [];
  }

  /** Write a number, or the plain text of an exact one. */
  format(value) {
    const digits = this.exponent_digits ? null : this.digitsOf(value);
    if (digits === null) {
      return host("format_number", ...this.key, Object.is(value, -0) ? "-0" : String(value), typeof value === "number");
    }
    let [whole, fraction = ""] = digits.split(".");
    whole = (whole === "0" ? "" : whole).padStart(this.min_whole, "0");
    fraction = fraction.replace(/0+$/, "").padEnd(this.min_fraction, "0");
    whole = inGroups(whole, this.group_size, this.grouping);
    const [prefix, suffix] = value < 0 || Object.is(value, -0) ? this.negative : this.positive;
    const decimals = fraction || this.always_point ? this.decimal + fraction : "";
    return prefix + (whole || (fraction ? "" : "0")) + decimals + suffix;
  }

  /** The rounded number without its sign. Null leaves it to the host. */
  digitsOf(value) {
    if (typeof value === "number") {
      const size = Math.abs(value * this.multiplier);
      return size === 0 || (size >= 1e-6 && size < 1e15) ? this.rounded(size) : null;
    }
    const isUsual = this.multiplier === 1 && (Math.abs(value) >= 0.001 || /^0[.0]*$/.test(value));
    return isUsual ? roundedText(value.replace("-", ""), this.max_fraction, ROUNDING.HALF_EVEN) : null;
  }

  /** `toFixed` rounds by the exact binary value too, but takes a tie upward where Java takes it to the even digit. */
  rounded(size) {
    const shortest = String(size),
      point = shortest.indexOf("."),
      places = this.max_fraction;
    const decimals = point < 0 ? 0 : shortest.length - point - 1;
    if (decimals <= places) return shortest;
    if (places >= 3 && size === +`5e-${places + 1}`) return "0"; // see TIE_PLACES in number_mask.py
    const tie = decimals === places + 1 && (size * 2 ** (places + 1)) % 2 === 1;
    const cut = shortest.slice(0, places ? -1 : -2);
    return tie && cut.at(-1) % 2 === 0 ? cut : size.toFixed(places);
  }

  /** The number at the start of the text. */
  parse(text) {
    for (const [sign, form] of this.forms) {
      const found = form.exec(text);
      if (found) return sign * Number(`${found[1].split(this.grouping).join("")}.${found[2] ?? ""}`);
    }
    return Number(host("parse_number", ...this.key, text) ?? raise("ParseException", `Unparseable number: "${text}"`));
  }
}
const numberMask = cachedByAll((pattern, language, signs) => new NumberMask(pattern, language, signs));
const DEFAULT_NUMBER_MASK = "#,##0.###";
