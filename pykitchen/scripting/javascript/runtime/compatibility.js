// Compatibility mode: fields are Kettle 2's `Value` objects, whose methods change them in place.

function typeOfObject(object) {
  if (object instanceof JString) return "String";
  if (object instanceof JLong || object instanceof JInteger) return "Integer";
  if (object instanceof JDouble) return "Number";
  if (object instanceof BigDecimal) return "BigNumber";
  if (object instanceof JBoolean) return "Boolean";
  if (object instanceof JDate) return "Date";
  return object instanceof Int8Array ? "Binary" : "String";
}

class Value extends JavaObject {
  /** `$object` is a Java object, or null. */
  constructor(name = "", object = null) {
    super();
    this.$name = name;
    this.$type = "String";
    this.$length = -1;
    this.$precision = -1;
    this.setValue(object);
  }
  static $of(field, sent) {
    const value = new Value(field.name, cellOf(field, sent === "" ? null : sent));
    value.$type = field.type;
    value.$length = field.length;
    value.$precision = field.precision;
    value.$original = value.$object;
    return value;
  }
  static getInstance() { return new Value(); }
  Clone() { return Object.assign(new Value(), this); }
  clone() { return this.Clone(); }
  getName() { return jstring(this.$name); }
  setName(name) { this.$name = name; }
  getType() { return TYPE_NAMES.indexOf(this.$type); }
  getTypeDesc() { return jstring(this.$type); }
  setType(code) { this.$become(TYPE_NAMES[code], () => this.$as(TYPE_NAMES[code])); }
  getLength() { return this.$length; }
  getPrecision() { return this.$precision; }
  setLength(length, precision = this.$precision) { [this.$length, this.$precision] = [+length, +precision]; }
  setPrecision(precision) { this.$precision = +precision; }
  isNull() { return this.$object === null; }
  isEmpty() {
    return false;
  } // as in Kettle, where it means that the value has no type
  setNull(isNull = true) { if (isNull) this.$object = null; }
  setValue(value) {
    const object = (this.$object = value instanceof Value ? value.$object : toJava(value));
    if (object !== null) this.$type = typeOfObject(object);
  }

  getString() {
    if (this.isNull() || this.$object instanceof JString) return this.$object;
    if (this.$type === "Binary") return new JString(this.$object);
    if (this.$object instanceof JDate) return jstring(dateMask(KETTLE_DATE).format(this.$object.$millis));
    return jstring(this.$type === "Boolean" ? "NY"[+this.$object] : this.$object);
  }
  getStringLength() { return this.getString()?.length() ?? 0; }
  getNumber() {
    return this.$object instanceof JDate
      ? this.$object.$millis
      : this.isString()
        ? toDoubleOr(this.$object, 0)
        : +this.$object;
  }
  getInteger() {
    return this.isString()
      ? toLongOr(String(this.$object).trimStart(), 0)
      : this.isBigNumber()
        ? Math.trunc(this.$object)
        : this.$halfAway();
  }
  getBigNumber() {
    return this.isNull()
      ? null
      : new BigDecimal(String(this.isString() || this.isNumeric() ? this.$object : this.getNumber()));
  }
  getBoolean() { return this.isString() ? isTrue(this.$object) : !this.isDate() && this.getNumber() !== 0; }
  /** Kettle takes each character's low byte, which is right only for Latin-1. */
  getBytes() {
    if (this.isNull() || this.isBinary()) return this.$object;
    const text = this.getString();
    return /[^\0-\xff]/.test(text) ? text.getBytes() : text.getBytes("ISO-8859-1");
  }
  getDate() {
    if (this.isNull() || this.$object instanceof JDate) return this.$object;
    return this.isString()
      ? orElse((text) => new JDate(dateMask(KETTLE_DATE).parse(text)))(String(this.$object), null)
      : new JDate(this.getNumber());
  }
  isNumeric() { return this.isNumber() || this.isInteger() || this.isBigNumber(); }
  compare(other, ignoreCase = true) {
    if (isEmpty(this.$object) || isEmpty(other.$object)) return isEmpty(other.$object) - isEmpty(this.$object);
    const text = (value) => String(value.getString())[ignoreCase ? "toLowerCase" : "toString"]().trimEnd();
    return this.isString() ? compareTexts(text(this), text(other)) : order(this.getNumber(), other.getNumber());
  }
  equals(other) { return this.compare(asValue(other)) === 0; }
  isEqualTo(other) { return this.equals(other); }
  nvl(other) {
    if (this.isNull()) this.setValue(other);
    return this;
  }

  trim() { return this.$edit(trimBlanks); }
  ltrim() { return this.$edit((text) => text.trimStart()); }
  rtrim() { return this.$edit((text) => text.trimEnd()); }
  upper() { return this.$edit((text) => text.toUpperCase()); }
  lower() { return this.$edit((text) => text.toLowerCase()); }
  initcap() { return this.$edit(initCap); }
  replace(old, other) {
    return this.$edit((text) => replacedOrNull(text, textOrNull(old), textOrNull(other)));
  }
  substr(from, to = -1) {
    return this.$edit((text) => (from < 0 ? text : substring(text, +from, to < 0 ? undefined : +to)));
  }
  leftstr(length) { return this.$edit((text) => text.slice(0, +length) || null); }
  rightstr(length) { return this.$edit((text) => text.slice(Math.max(text.length - length, 0)) || null); }
  lpad(length, filler = " ") {
    return this.$pad(length, (text) => (plainText(filler).repeat(length) + text).slice(-length));
  }
  rpad(length, filler = " ") {
    return this.$pad(length, (text) => text.padEnd(length, plainText(filler)).slice(0, length));
  }
  length() { return this.$set(this.getStringLength()); }
  startsWith(part) { return this.$set(this.getString()?.startsWith(plainText(part)) ?? false); }
  like(part) { return this.$set(this.getString().contains(plainText(part))); }

  plus(other) {
    return this.isString()
      ? this.$set(`${this.getString()}${plainText(other)}`)
      : this.$calculate("add", other, (a, b) => a + b);
  }
  minus(other) { return this.$calculate("subtract", other, (a, b) => a - b); }
  multiply(other) {
    if (this.isInteger() && asValue(other).isNumber()) this.setType(TYPE_CODES.TYPE_NUMBER);
    return this.isNull() || asValue(other).isNull()
      ? this.$set(null)
      : this.$calculate("multiply", other, (a, b) => a * b);
  }
  divide(other) {
    return this.isNull() || asValue(other).isNull()
      ? this.$set(null)
      : this.$calculate("divide", other, (a, b) => a / b, ROUNDING.HALF_UP);
  }
  mod(other) { return this.$map((x) => x - Math.floor(x / asValue(other).getNumber()) * asValue(other).getNumber()); }
  power(other) { return this.$map((x) => x ** asValue(other).getNumber()); }
  abs() { return this.isNull() || this.getNumber() >= 0 ? this : this.multiply(new JLong(-1)); }
  sign() { return this.$map(Math.sign); }
  round(places) {
    if (places === undefined) return this.$map(Math.round);
    const rounded = this.getBigNumber()?.setScale(places, ROUNDING.HALF_EVEN);
    return this.isBigNumber() ? this.$set(rounded) : this.$map(() => +rounded);
  }
  trunc(level = 0) { return this.isNumber() ? this.$map((x) => Math.floor(x * 10 ** level) / 10 ** level) : this; }

  num2str(mask, ...signs) {
    return this.$become("String", () => this.$numberMask(mask, signs).format(this.getNumber()));
  }
  str2num(mask, ...signs) {
    return this.$become("Number", () => this.$numberMask(mask, signs).parse(String(this.getString())));
  }
  dat2str(mask) { return this.$become("String", () => new SimpleDateFormat(mask ?? undefined).format(this.getDate())); }
  str2dat(mask) { return this.$become("Date", () => new SimpleDateFormat(mask ?? undefined).parse(this.getString())); }
  num2dat() { return this.$become("Date", () => this.getDate()); }
  dat2num() { return this.$become("Integer", () => new JLong(this.getNumber())); }
  sysdate() { return this.$set(new JDate()); }
  add_days(days) { return this.$move(FIELD.DATE, () => days); }
  add_months(months) { return this.$move(FIELD.MONTH, () => months); }
  first_day() { return this.$move(FIELD.DATE, (date) => 1 - date.getDate()); }
  last_day() {
    return this.$move(FIELD.DATE, (date) => daysInMonth(date.getYear() + 1900, date.getMonth()) - date.getDate());
  }
  byteToHexEncode() { return this.$edit((text) => toHex(encode(text, "ISO-8859-1")).toUpperCase()); }
  hexToByteDecode() { return this.$edit((text) => decode(fromHex(text.length % 2 ? "0" + text : text), "ISO-8859-1")); }

  $halfAway() { return Math.sign(this.getNumber()) * Math.round(Math.abs(this.getNumber())); }
  $as(type) {
    if (this.isNull() || type === this.$type) return this.$object;
    return type === "Integer"
      ? new JLong(this.getInteger())
      : this[{ Binary: "getBytes", Timestamp: "getDate" }[type] ?? "get" + type]();
  }
  $set(value) {
    this.setValue(value);
    return this;
  }
  $become(type, make) {
    this.setValue(this.isNull() ? null : make());
    this.$type = type;
    return this;
  }
  $edit(change) { return this.$become("String", () => change(String(this.getString()))); }
  $pad(length, change) {
    this.$length = +length;
    return this.$edit(change);
  }
  $map(change) { return this.isNull() ? this : this.$set(change(this.getNumber())); }
  $move(field, amount) {
    return this.$become(
      "Date",
      () => new JDate(addToInstant(millisOf(this), field, Math.trunc(amount(this.getDate())))),
    );
  }
  $numberMask(mask, signs) {
    return numberMask(String(mask || DEFAULT_NUMBER_MASK), "", [0, 1, 2].map((i) => signs[i] ?? "").join("\n"));
  }
  $calculate(method, other, operator, ...how) {
    other = asValue(other);
    if (this.isBigNumber()) return this.$set(this.getBigNumber()[method](other.getBigNumber(), ...how));
    return this.$set(
      this.isInteger()
        ? new JLong(operator(this.getInteger(), other.getInteger()))
        : operator(this.getNumber(), other.getNumber()),
    );
  }
  /** Padded to the length, and with a blank for a number's sign. */
  $text() {
    const length = this.$length,
      whole = Math.max(length - Math.max(this.$precision, 0), 0);
    if (this.isNull()) return " ".repeat(this.isDate() ? 0 : Math.max(length, 0));
    if (this.isString())
      return length > 0 ? String(this.$object).padEnd(length).slice(0, length) : String(this.$object);
    if (!this.isInteger() && !this.isNumber()) return String(this.isBoolean() ? this.$object : this.getString());
    let digits = length < 1 ? "0" : "0".repeat(length);
    if (this.isNumber())
      digits =
        length < 1 ? "0.0########" : `${"0".repeat(whole)}.${"0".repeat(this.$precision < 0 ? 2 : this.$precision)}`;
    return numberMask(` ${digits};-${digits}`).format(this.getNumber());
  }
}
const asValue = (value) => (value instanceof Value ? value : new Value("", value));
const textOrNull = (value) => (typeof value === "string" ? value : asValue(value).getString());
const plainText = (value) => String(value instanceof Value ? value.getString() : value);

for (const type of ["String", "Number", "Integer", "BigNumber", "Boolean", "Date", "Binary"]) {
  hide(Value.prototype, {
    ["is" + type]() { return this.$type === type; },
  });
}
for (const name of ["acos", "asin", "atan", "ceil", "cos", "exp", "floor", "log", "sin", "sqrt", "tan"]) {
  hide(Value.prototype, {
    [name]() { return this.$map(Math[name]); },
  });
}
for (const [name, holds] of Object.entries({
  equal: [0],
  different: [-1, 1],
  smaller: [-1],
  smaller_equal: [-1, 0],
  greater: [1],
  greater_equal: [0, 1],
})) {
  hide(Value.prototype, {
    [name](other) { return this.$set(holds.includes(Math.sign(this.compare(other)))); },
  });
}
define(
  "org.pentaho.di.compatibility.Value be.ibridge.kettle.core.value.Value",
  Value,
  Object.fromEntries(Object.entries(TYPE_CODES).map(([name, code]) => ["VALUE_" + name, code])),
);

class Row extends JavaObject {
  constructor(values) {
    super();
    this.$values = values;
  }
  size() { return this.$values.length; }
  getValue(at) { return this.$values[+at]; }
  getFieldNames() { return this.$values.map((value) => value.getName()); }
  searchValueIndex(name) { return this.$values.findIndex((value) => sameLetters(value.$name, name)); }
  searchValue(name) { return this.getValue(this.searchValueIndex(name)) ?? null; }
  getString(name, fallback) { return this.searchValue(name)?.getString() ?? jstring(fallback); }
  $text() { return `[${this.$values.map((value) => `${value.$name}=${value}`).join(", ")}]`; }
}
define("pykitchen.Row", Row);
