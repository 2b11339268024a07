// java.text's date and number formats.

const styles = cached((language) => host("styles", language));
const languageOf = (locale) => (locale === undefined ? "" : String(locale));
const SHORT = 3;

/** The locale's mask for a date, a time or both, in one of the styles FULL to SHORT. */
function styled(dateStyle, timeStyle, language = "") {
  const { dates, times } = styles(language);
  return [dates[dateStyle], times[timeStyle]].filter(Boolean).join(" ");
}

class SimpleDateFormat extends JavaObject {
  constructor(pattern = styled(SHORT, SHORT), locale) {
    super();
    [this.$language, this.$zone, this.$lenient] = [languageOf(locale), "", true];
    this.applyPattern(pattern);
  }
  static getInstance() { return new SimpleDateFormat(); }
  static getDateInstance(style = 2, locale) { return SimpleDateFormat.getDateTimeInstance(style, null, locale); }
  static getTimeInstance(style = 2, locale) { return SimpleDateFormat.getDateTimeInstance(null, style, locale); }
  static getDateTimeInstance(date = 2, time = 2, locale) {
    return new SimpleDateFormat(styled(date, time, languageOf(locale)), locale);
  }
  applyPattern(pattern) { this.$mask = dateMask(textOf(pattern), this.$language, this.$zone); }
  toPattern() { return jstring(this.$mask.key[0]); }
  setTimeZone(timeZone) {
    this.$zone = timeZone.$id;
    this.applyPattern(this.toPattern());
  }
  getTimeZone() { return this.$mask.zone; }
  setLenient(lenient) { this.$lenient = lenient.valueOf(); }
  isLenient() { return this.$lenient; }
  format(date) {
    return jstring(this.$mask.format(isNumeric(date) || date instanceof JNumber ? Math.trunc(date) : millisOf(date)));
  }
  parse(text) { return new JDate(this.$mask.parse(textOf(text), this.$lenient)); }
  parseObject(text) { return this.parse(text); }
}
define("java.text.SimpleDateFormat java.text.DateFormat", SimpleDateFormat, {
  FULL: 0,
  LONG: 1,
  MEDIUM: 2,
  DEFAULT: 2,
  SHORT,
});

class DecimalFormatSymbols extends JavaObject {
  constructor(locale) {
    super();
    this.$language = languageOf(locale);
    this.$signs = ["", "", ""];
  }
  static getInstance(locale) { return new DecimalFormatSymbols(locale); }
  getDecimalSeparator() { return (this.$signs[0] || localeRules(this.$language).decimal).charCodeAt(0); }
  getGroupingSeparator() { return (this.$signs[1] || localeRules(this.$language).grouping).charCodeAt(0); }
  setDecimalSeparator(sign) { this.$signs[0] = charOf(sign); }
  setGroupingSeparator(sign) { this.$signs[1] = charOf(sign); }
  setCurrencySymbol(sign) { this.$signs[2] = textOf(sign); }
}
define("java.text.DecimalFormatSymbols", DecimalFormatSymbols);

class DecimalFormat extends JavaObject {
  constructor(pattern = DEFAULT_NUMBER_MASK, symbols = new DecimalFormatSymbols()) {
    super();
    [this.$pattern, this.$symbols, this.$rounding] = [textOf(pattern), symbols, ROUNDING.HALF_EVEN];
  }
  static getInstance(locale) { return DecimalFormat.$standard(0, locale); }
  static getNumberInstance(locale) { return DecimalFormat.$standard(0, locale); }
  static getCurrencyInstance(locale) { return DecimalFormat.$standard(1, locale); }
  static getPercentInstance(locale) { return DecimalFormat.$standard(2, locale); }
  static getIntegerInstance(locale) { return new DecimalFormat("#,##0", new DecimalFormatSymbols(locale)); }
  static $standard(kind, locale) {
    return new DecimalFormat(styles(languageOf(locale)).numbers[kind], new DecimalFormatSymbols(locale));
  }
  applyPattern(pattern) { this.$pattern = textOf(pattern); }
  toPattern() { return jstring(this.$pattern); }
  getDecimalFormatSymbols() { return this.$symbols; }
  setDecimalFormatSymbols(symbols) { this.$symbols = symbols; }
  setRoundingMode(mode) { this.$rounding = mode; }
  setGroupingUsed(used) { this.$reshape({ group_size: used ? this.$mask().group_size || 3 : 0 }); }
  setMinimumIntegerDigits(count) { this.$reshape({ min_whole: count }); }
  setMinimumFractionDigits(count) {
    this.$reshape({ min_fraction: count, max_fraction: Math.max(count, this.$mask().max_fraction) });
  }
  setMaximumFractionDigits(count) {
    this.$reshape({ max_fraction: count, min_fraction: Math.min(count, this.$mask().min_fraction) });
  }
  format(value) {
    const mask = this.$mask();
    if (!isNumeric(value) && !(value instanceof JNumber))
      raise("IllegalArgumentException", `Cannot format ${value} as a number`);
    if (this.$rounding !== ROUNDING.HALF_EVEN && isFinite(value)) {
      const places = mask.max_fraction + Math.log10(mask.multiplier);
      const shortest = new BigDecimal(String(value));
      const exact = value instanceof BigDecimal || shortest.scale() <= places ? shortest : new BigDecimal(+value);
      value = exact.setScale(places, this.$rounding);
    }
    return jstring(mask.format(value instanceof BigDecimal ? value.$exact() : +value));
  }
  parse(text) {
    const number = this.$mask().parse(textOf(text));
    return Number.isSafeInteger(number) ? new JLong(number) : new JDouble(number);
  }
  $mask() { return numberMask(this.$pattern, this.$symbols.$language, this.$symbols.$signs.join("\n")); }
  $reshape(changes) {
    const { min_whole, min_fraction, max_fraction, group_size } = { ...this.$mask(), ...changes };
    let whole = "0".repeat(min_whole).padStart(group_size + 1, "#");
    if (group_size) whole = `${whole.slice(0, -group_size)},${whole.slice(-group_size)}`;
    const fraction = "0".repeat(min_fraction).padEnd(max_fraction, "#");
    this.$pattern = this.$pattern.replace(/[#0,.]*[#0][#0,.]*/, fraction ? `${whole}.${fraction}` : whole);
  }
}
define("java.text.DecimalFormat java.text.NumberFormat", DecimalFormat);
