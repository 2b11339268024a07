// Java's boxed numbers, BigDecimal and BigInteger.

const LONG_MAX = 2n ** 63n - 1n;
const INT_MAX = 2n ** 31n - 1n;

function doubleText(value) {
  const size = Math.abs(value);
  if (!isFinite(value)) return String(value);
  if (size === 0) return 1 / value < 0 ? "-0.0" : "0.0";
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(value) ? value + ".0" : String(value);
  return value
    .toExponential()
    .replace(/^(-?\d)e/, "$1.0e")
    .replace(/e\+?/, "E");
}

const notANumber = (text) => raise("NumberFormatException", `For input string: "${text}"`);

function parseDouble(text) {
  const found = /^[\0- ]*([+-]?(?:NaN|Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?))[dDfF]?[\0- ]*$/.exec(text);
  return found ? Number(found[1]) : notANumber(text);
}

/** Whole numbers are held as numbers where that is exact, and as BigInts beyond. */
const narrowed = (whole) => (Number.isSafeInteger(Number(whole)) ? Number(whole) : whole);

function parseWhole(value, radix = 10, largest = LONG_MAX) {
  const text = String(value);
  if (radix === 10 && /^[+-]?\d{1,9}$/.test(text)) return +text + 0;
  const [, sign, digits] = /^([+-]?)([0-9a-z]+)$/i.exec(text) ?? notANumber(text);
  let whole = 0n;
  for (const letter of digits) {
    const digit = nativeParseInt(letter, radix);
    whole = whole * BigInt(radix) + BigInt(digit >= 0 ? digit : notANumber(text));
  }
  if (sign === "-") whole = -whole;
  return largest && (whole > largest || whole < -largest - 1n) ? notANumber(text) : narrowed(whole);
}

/** Java's cast of a double to a long. */
function toLong(value) {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return Math.trunc(value) + 0;
  return value >= 2 ** 63 ? LONG_MAX : value <= -(2 ** 63) ? -LONG_MAX - 1n : value !== value ? 0 : BigInt(value);
}

const isNumeric = (value) => typeof value === "number" || typeof value === "bigint" || value instanceof Number;
const order = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

/** As in Rhino, `+` joins its text, and other operators take its number. */
class JNumber extends JavaObject {
  doubleValue() { return Number(this.$number); }
  floatValue() { return Math.fround(this.doubleValue()); }
  longValue() { return Number(this.$long()); }
  intValue() { return Number(BigInt.asIntN(32, BigInt(this.$long()))); }
  shortValue() { return (this.intValue() << 16) >> 16; }
  byteValue() { return (this.intValue() << 24) >> 24; }
  compareTo(other) { return order(this.$number, other.$number ?? +other); }
  equals(other) { return super.equals(toJava(other)); }
  hashCode() { return this.intValue(); }
  $long() { return this.$number; }
  $text() { return String(this.$number); }
  $key() { return this[JAVA] + this.$text(); }
  [Symbol.toPrimitive](hint) { return hint === "number" ? this.doubleValue() : this.$text(); }
}
define("java.lang.Number", JNumber);

function wholeClass(name, parser, bits, largest) {
  const inRadix = (radix) => (value) => jstring(BigInt.asUintN(bits, BigInt(toLong(+value))).toString(radix));
  const cls = class extends JNumber {
    constructor(value, radix) {
      super();
      const exact = typeof value === "bigint";
      this.$number = exact ? value : isNumeric(value) && !radix ? toLong(+value) : parseWhole(value, radix, largest);
    }
    static valueOf(value, radix) { return new cls(value, radix); }
    static toString(value, radix) { return jstring(toLong(+value).toString(radix)); }
    static [parser](text, radix) { return Number(parseWhole(text, radix, largest)); }
  };
  hide(cls, { toBinaryString: inRadix(2), toOctalString: inRadix(8), toHexString: inRadix(16), compare: order });
  return define(name, cls, { MAX_VALUE: Number(largest), MIN_VALUE: -Number(largest) - 1, TYPE: "whole" });
}
const JInteger = wholeClass("java.lang.Integer", "parseInt", 32, INT_MAX);
const JLong = wholeClass("java.lang.Long", "parseLong", 64, LONG_MAX);

class JDouble extends JNumber {
  constructor(value) {
    super();
    this.$number = isNumeric(value) ? Number(value) : parseDouble(textOf(value));
  }
  static valueOf(value) { return new JDouble(value); }
  static parseDouble(text) { return parseDouble(textOf(text)); }
  static toString(value) { return jstring(doubleText(+value)); }
  static isNaN(value) { return Number.isNaN(+value); }
  static compare(a, b) { return order(+a, +b); }
  isNaN() { return Number.isNaN(this.$number); }
  $long() { return toLong(this.$number); }
  $text() { return doubleText(this.$number); }
}
define("java.lang.Double", JDouble, {
  MAX_VALUE: Number.MAX_VALUE,
  MIN_VALUE: Number.MIN_VALUE,
  NaN,
  POSITIVE_INFINITY: Infinity,
  NEGATIVE_INFINITY: -Infinity,
  TYPE: "double",
});
defineStatic("java.lang.Float", { parseFloat: (text) => Math.fround(parseDouble(textOf(text))) });
defineStatic("java.lang.Byte", { TYPE: "byte" });

class JBoolean extends JavaObject {
  constructor(value) {
    super();
    this.$truth = JBoolean.parseBoolean(value);
  }
  static parseBoolean(text) { return String(text).toLowerCase() === "true"; }
  static valueOf(value) { return new JBoolean(value); }
  booleanValue() { return this.$truth; }
  equals(other) { return super.equals(toJava(other)); }
  $text() { return String(this.$truth); }
  $key() { return this.$truth; }
  [Symbol.toPrimitive](hint) { return hint === "string" ? this.$text() : this.$truth; }
}
define("java.lang.Boolean", JBoolean, { TRUE: new JBoolean(true), FALSE: new JBoolean(false) });

defineStatic("java.lang.Math java.lang.StrictMath", {
  ...Object.fromEntries(Object.getOwnPropertyNames(Math).map((name) => [name, Math[name]])),
  signum: Math.sign,
  rint: (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)),
  toRadians: (degrees) => (degrees / 180) * Math.PI,
  toDegrees: (radians) => (radians * 180) / Math.PI,
});

const ROUNDING = { UP: 0, DOWN: 1, CEILING: 2, FLOOR: 3, HALF_UP: 4, HALF_DOWN: 5, HALF_EVEN: 6, UNNECESSARY: 7 };
defineStatic("java.math.RoundingMode", ROUNDING);

const ten = (power) => 10n ** BigInt(power);
const magnitude = (whole) => (whole < 0n ? -whole : whole);

function divideRounding(a, b, mode) {
  if (b === 0n) raise("ArithmeticException", "Division by zero");
  const quotient = a / b,
    twice = 2n * magnitude(a % b),
    negative = a < 0n !== b < 0n;
  if (twice === 0n) return quotient;
  if (mode === ROUNDING.UNNECESSARY) raise("ArithmeticException", "Rounding necessary");
  const half = order(twice, magnitude(b));
  const away = [
    true,
    false,
    !negative,
    negative,
    half >= 0,
    half > 0,
    half > 0 || (half === 0 && quotient % 2n !== 0n),
  ];
  return away[mode] ? quotient + (negative ? -1n : 1n) : quotient;
}

/** `$unscaled` times ten to the power of minus `$scale`. */
class BigDecimal extends JNumber {
  constructor(value, scale = 0) {
    super();
    if (typeof value === "bigint") [this.$unscaled, this.$scale] = [value, scale];
    else if (isNumeric(value)) {
      let doubled = isFinite(value) ? +value : notANumber(value);
      for (scale = 0; !Number.isInteger(doubled); scale++) doubled *= 2;
      [this.$unscaled, this.$scale] = [BigInt(doubled) * 5n ** BigInt(scale), scale];
    } else {
      const form = /^([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:[eE]([+-]?\d{1,5}))?$/;
      const [, sign, whole, fraction, exponent = 0] = form.exec(textOf(value)) ?? notANumber(value);
      [this.$unscaled, this.$scale] = [BigInt(sign + whole + fraction), fraction.length - exponent];
    }
  }
  static valueOf(value) { return new BigDecimal(doubleText(+value)); }
  get $number() { return Number(this.$exact()); }
  add(other) { return this.$aligned(other, (a, b) => a + b); }
  subtract(other) { return this.$aligned(other, (a, b) => a - b); }
  remainder(other) { return this.$aligned(other, (a, b) => a - b * divideRounding(a, b, ROUNDING.DOWN)); }
  compareTo(other) { return this.subtract(other).signum(); }
  multiply(other) { return this.$like(this.$unscaled * other.$unscaled, this.$scale + other.$scale); }
  divide(other, ...how) {
    if (how.length) return this.$divided(other, how.length > 1 ? how[0] : this.$scale, how.at(-1));
    const wanted = this.$scale - other.$scale;
    const quotient = this.$divided(other, wanted + 4 * other.precision(), ROUNDING.UNNECESSARY).stripTrailingZeros();
    return quotient.setScale(Math.max(wanted, quotient.$scale));
  }
  setScale(scale, mode = ROUNDING.UNNECESSARY) { return this.$divided(new BigDecimal(1n), +scale, mode); }
  pow(power) { return this.$like(this.$unscaled ** BigInt(power), this.$scale * power); }
  negate() { return this.$like(-this.$unscaled, this.$scale); }
  abs() { return this.signum() < 0 ? this.negate() : this; }
  max(other) { return this.compareTo(other) < 0 ? other : this; }
  min(other) { return this.compareTo(other) > 0 ? other : this; }
  movePointLeft(places) {
    return this.$like(this.$unscaled, this.$scale + places).setScale(Math.max(this.$scale + places, 0));
  }
  movePointRight(places) { return this.movePointLeft(-places); }
  signum() { return order(this.$unscaled, 0n); }
  scale() { return this.$scale; }
  precision() { return String(magnitude(this.$unscaled)).length; }
  stripTrailingZeros() {
    const zeros = this.$unscaled ? /0*$/.exec(this.$unscaled)[0].length : this.$scale;
    return this.setScale(this.$scale - zeros);
  }
  toBigInteger() { return new BigInteger(this.setScale(0, ROUNDING.DOWN).$unscaled); }
  toPlainString() { return jstring(this.$exact()); }
  $long() { return narrowed(BigInt.asIntN(64, this.toBigInteger().$unscaled)); }
  $like(unscaled, scale) { return new this.constructor(unscaled, scale); }
  $aligned(other, combine) {
    const scale = Math.max(this.$scale, other.$scale);
    return this.$like(
      combine(this.$unscaled * ten(scale - this.$scale), other.$unscaled * ten(scale - other.$scale)),
      scale,
    );
  }
  $divided(other, scale, mode) {
    const shift = scale - this.$scale + other.$scale;
    return this.$like(
      divideRounding(this.$unscaled * ten(Math.max(shift, 0)), other.$unscaled * ten(Math.max(-shift, 0)), mode),
      scale,
    );
  }
  /** The text without an exponent. */
  $exact() {
    if (this.$scale <= 0) return String(this.$unscaled * ten(-this.$scale));
    const digits = String(magnitude(this.$unscaled)).padStart(this.$scale + 1, "0");
    return `${this.$unscaled < 0n ? "-" : ""}${digits.slice(0, -this.$scale)}.${digits.slice(-this.$scale)}`;
  }
  $text() {
    const exponent = this.precision() - 1 - this.$scale;
    if (this.$scale >= 0 && exponent >= -6) return this.$exact();
    return `${new BigDecimal(this.$unscaled, this.precision() - 1).$exact()}E${exponent < 0 ? "" : "+"}${exponent}`;
  }
}

class BigInteger extends BigDecimal {
  constructor(value, second) {
    if (value instanceof Int8Array) super(BigInt.asIntN(8 * value.length, BigInt("0x0" + toHex(value))));
    else if (second instanceof Int8Array) super(BigInt(value) * BigInt("0x0" + toHex(second)));
    else super(typeof value === "bigint" ? value : BigInt(parseWhole(value, second, null)));
  }
  static valueOf(value) { return new BigInteger(BigInt(toLong(+value))); }
  divide(other) { return super.divide(other, ROUNDING.DOWN); }
  mod(other) { return this.remainder(other).add(other).remainder(other); }
  toString(radix) { return jstring(this.$unscaled.toString(radix)); }
}

const smallOnes = (cls) => ({ ZERO: new cls(0n), ONE: new cls(1n), TEN: new cls(10n) });
const roundingConstants = Object.fromEntries(Object.entries(ROUNDING).map(([name, mode]) => ["ROUND_" + name, mode]));
define("java.math.BigDecimal", BigDecimal, { ...smallOnes(BigDecimal), ...roundingConstants });
define("java.math.BigInteger", BigInteger, smallOnes(BigInteger));
