// java.lang.String and its relatives. A Java byte array is an Int8Array.

const jstring = (text) => (text == null ? null : new JString(typeof text === "string" ? text : String(text)));
const unsigned = (bytes) => new Uint8Array(bytes);
const fromHex = (hex) => new Int8Array(Uint8Array.fromHex(hex).buffer);
const toHex = (bytes) => unsigned(bytes).toHex();
const charset = cached((name) => host("charset", name));
const isAscii = (text) => !/[^\0-\x7f]/.test(text);
const { escape, unescape, encodeURI, encodeURIComponent, decodeURIComponent } = global;

function encode(text, name = "") {
  if (charset(String(name)) !== "utf-8") return fromHex(host("encode", text, name));
  const narrow = isAscii(text) ? text : unescape(encodeURIComponent(text.toWellFormed()));
  const bytes = new Int8Array(narrow.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = narrow.charCodeAt(i);
  return bytes;
}

function decode(bytes, name = "") {
  if (charset(String(name)) === "utf-8") {
    const narrow = fromCodes(unsigned(bytes));
    try {
      return isAscii(narrow) ? narrow : decodeURIComponent(escape(narrow));
    } catch {} // Python says what is wrong with the bytes
  }
  return host("decode", toHex(bytes), name);
}

function hashOfText(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
}

function compareTexts(a, b) {
  for (let i = 0; i < a.length && i < b.length; i++) if (a[i] !== b[i]) return a.charCodeAt(i) - b.charCodeAt(i);
  return a.length - b.length;
}

function substring(text, from, to = text.length) {
  if (!(from >= 0 && from <= to && to <= text.length)) {
    raise("IndexOutOfBoundsException", `begin ${from}, end ${to}, length ${text.length}`);
  }
  return text.substring(from, to);
}

/** Java's `char` parameters take a script's number or text. */
const charOf = (value) => (typeof value === "number" ? String.fromCodePoint(value) : textOf(value));
const sameLetters = (a, b) => b != null && a.toUpperCase().toLowerCase() === String(b).toUpperCase().toLowerCase();

/** What String and StringBuilder share. */
class CharSequence extends JavaObject {
  $text() { return this.$value; }
  length() { return this.$value.length; }
  charAt(at) { return substring(this.$value, +at, +at + 1).charCodeAt(0); }
  codePointAt(at) { return this.$value.codePointAt(at); }
  indexOf(part, from) { return this.$value.indexOf(charOf(part), from); }
  lastIndexOf(part, from) { return this.$value.lastIndexOf(charOf(part), from); }
  substring(from, to) { return new JString(substring(this.$value, from, to)); }
  subSequence(from, to) { return this.substring(from, to); }
}

class JString extends CharSequence {
  constructor(value = "", ...rest) {
    super();
    if (typeof value === "string") this.$value = value;
    else if (value instanceof Int8Array) {
      this.$value =
        rest.length > 1 ? decode(value.subarray(rest[0], rest[0] + rest[1]), rest[2]) : decode(value, rest[0]);
    } else this.$value = Array.isArray(value) ? value.map(charOf).join("") : textOf(value);
  }
  static valueOf(value) { return jstring(String(toJava(value))); }
  static join(glue, ...parts) { return jstring(parts.flatMap(itemsOf).join(glue)); }
  static format(...values) {
    const language = values[0] instanceof Locale ? values.shift().$text() : "";
    const typed = (value) =>
      value === null ? [null, null] : [value[JAVA] ?? "", (value.$exact ?? value.$text ?? value.toString).call(value)];
    return jstring(formatted(textOf(values[0]), values.slice(1).flat().map(toJava).map(typed), language));
  }
  equals(other) { return other != null && toJava(other) instanceof JString && this.$value === String(other); }
  contentEquals(other) { return this.$value === textOf(other); }
  equalsIgnoreCase(other) { return sameLetters(this.$value, other); }
  compareTo(other) { return compareTexts(this.$value, textOf(other)); }
  compareToIgnoreCase(other) { return compareTexts(this.$value.toLowerCase(), textOf(other).toLowerCase()); }
  isEmpty() { return this.$value === ""; }
  contains(part) { return this.$value.includes(textOf(part)); }
  startsWith(part, from) { return this.$value.startsWith(textOf(part), from); }
  endsWith(part) { return this.$value.endsWith(textOf(part)); }
  concat(other) { return new JString(this.$value + textOf(other)); }
  trim() { return new JString(this.$value.replace(/^[\0- ]+|(?<![\0- ])[\0- ]+$/g, "")); }
  intern() { return this; }
  toUpperCase() { return new JString(this.$value.toUpperCase()); }
  toLowerCase() { return new JString(this.$value.toLowerCase()); }
  toCharArray() { return this.$value.split("").map((letter) => letter.charCodeAt(0)); }
  getBytes(name) { return encode(this.$value, name); }
  matches(pattern) { return Pattern.matches(pattern, this.$value); }
  replace(old, text) {
    if (old instanceof RegExp) return this.$value.replace(old, text);
    return new JString(swapped(this.$value, charOf(old), charOf(text)));
  }
  replaceAll(pattern, text) { return new JString(replaceMatches(this.$value, textOf(pattern), textOf(text))); }
  replaceFirst(pattern, text) { return new JString(replaceMatches(this.$value, textOf(pattern), textOf(text), true)); }
  split(pattern, limit) { return splitAtMatches(this.$value, textOf(pattern), limit).map(jstring); }
  $key() { return "s" + this.$value; }
}
for (const name of ["charCodeAt", "localeCompare", "match", "search", "slice", "substr"]) {
  hide(JString.prototype, { [name]: String.prototype[name] });
}
define("java.lang.String", JString);

class StringBuilder extends CharSequence {
  constructor(text = "") {
    super();
    this.$value = typeof text === "number" ? "" : textOf(text);
  }
  append(value) {
    this.$value += String(toJava(value));
    return this;
  }
  insert(at, value) { return this.replace(at, at, String(toJava(value))); }
  replace(from, to, text) {
    this.$value = substring(this.$value, 0, from) + text + this.$value.slice(to);
    return this;
  }
  delete(from, to) { return this.replace(from, to, ""); }
  deleteCharAt(at) { return this.delete(at, at + 1); }
  setCharAt(at, letter) { this.replace(at, at + 1, charOf(letter)); }
  setLength(length) { this.$value = this.$value.slice(0, length).padEnd(length, "\0"); }
  reverse() {
    this.$value = [...this.$value].reverse().join("");
    return this;
  }
}
define("java.lang.StringBuilder java.lang.StringBuffer", StringBuilder);

const hasProperty = (pattern) => (letter) => pattern.test(charOf(letter));
defineStatic("java.lang.Character", {
  isDigit: hasProperty(/\p{Nd}/u),
  isLetter: hasProperty(/\p{L}/u),
  isLetterOrDigit: hasProperty(/[\p{L}\p{Nd}]/u),
  isUpperCase: hasProperty(/\p{Uppercase}/u),
  isLowerCase: hasProperty(/\p{Lowercase}/u),
  isWhitespace: (letter) => settings.blanks.includes(charOf(letter)),
  toString: (letter) => jstring(charOf(letter)),
});

define(
  "java.util.StringTokenizer",
  class extends JavaObject {
    constructor(text, delimiters = " \t\n\r\f") {
      super();
      const marked = [...textOf(text)].map((letter) => (String(delimiters).includes(letter) ? "\0" : letter));
      this.$rest = marked.join("").split("\0").filter(Boolean).reverse();
    }
    countTokens() { return this.$rest.length; }
    hasMoreTokens() { return this.$rest.length > 0; }
    hasMoreElements() { return this.hasMoreTokens(); }
    nextToken() { return jstring(this.$rest.pop() ?? raise("IllegalStateException", "no more tokens")); }
    nextElement() { return this.nextToken(); }
  },
);

const NORMAL_FORMS = { NFC: "NFC", NFD: "NFD", NFKC: "NFKC", NFKD: "NFKD" };
defineStatic("java.text.Normalizer", {
  Form: NORMAL_FORMS,
  normalize: (text, form) => jstring(textOf(text).normalize(form)),
});
defineStatic("java.nio.charset.Charset", {
  forName: (name) => (charset(textOf(name)), jstring(name)),
  defaultCharset: () => jstring(charset("").replace(/^java-/, "")),
});
defineStatic("java.nio.charset.StandardCharsets", {
  UTF_8: "UTF-8",
  UTF_16: "UTF-16",
  UTF_16BE: "UTF-16BE",
  UTF_16LE: "UTF-16LE",
  ISO_8859_1: "ISO-8859-1",
  US_ASCII: "US-ASCII",
});

/** Without what Kettle counts as white space at the ends. */
function trimBlanks(text) {
  let from = 0,
    to = text.length;
  while (from < to && settings.blanks.includes(text[from])) from++;
  while (from < to && settings.blanks.includes(text[to - 1])) to--;
  return text.slice(from, to);
}

const orNull =
  (change) =>
  (text, ...rest) =>
    text == null ? null : jstring(change(String(text), ...rest));
const isEmpty = (text) => text == null || String(text) === "";
const isBlank = (text) => text == null || trimBlanks(String(text)) === "";
defineStatic("org.apache.commons.lang.StringUtils org.apache.commons.lang3.StringUtils", {
  isEmpty,
  isBlank,
  isNotEmpty: (text) => !isEmpty(text),
  isNotBlank: (text) => !isBlank(text),
  isNumeric: (text) => text != null && /^\p{Nd}*$/u.test(text),
  contains: (text, part) => text != null && part != null && String(text).includes(part),
  countMatches: (text, part) => (isEmpty(text) || isEmpty(part) ? 0 : String(text).split(part).length - 1),
  defaultString: (text, fallback = "") => jstring(text ?? fallback),
  getLevenshteinDistance: (a, b) => host("levenshtein", textOf(a), textOf(b)),
  join: (items, glue = "") => jstring(itemsOf(items).join(glue)),
  capitalize: orNull((text) => text.charAt(0).toUpperCase() + text.slice(1)),
  left: orNull((text, length) => text.slice(0, Math.max(length, 0))),
  right: orNull((text, length) => (length > 0 ? text.slice(-length) : "")),
  leftPad: orNull((text, length, filler) => text.padStart(length, filler)),
  rightPad: orNull((text, length, filler) => text.padEnd(length, filler)),
  repeat: orNull((text, count) => text.repeat(Math.max(count, 0))),
  replace: orNull((text, old, other) => (isEmpty(old) ? text : text.split(old).join(other))),
  reverse: orNull((text) => [...text].reverse().join("")),
  stripAccents: orNull((text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "")),
  trim: orNull((text) => new JString(text).trim()),
});
