// Where Rhino's own JavaScript differs from V8's.

hide(String.prototype, {
  equals(other) { return String(this) === String(other); },
  equalsIgnoreCase(other) { return sameLetters(String(this), other); },
});
hide(Number.prototype, { toLocaleString: Number.prototype.toString });

hide(global, {
  parseInt(text, radix) {
    const octal = !radix && /^\s*[+-]?0\d/.test(text);
    return octal ? nativeParseInt(String(text).replace("0", ""), 8) : nativeParseInt(text, radix);
  },
});

hide(Object.prototype, {
  /** `replace` with three arguments. Rhino's takes flags for a literal pattern. */
  $replace(pattern, replacement, flags) {
    const flagged = (typeof this === "string" || this instanceof String) && !(pattern instanceof RegExp);
    return this.replace(flagged ? new RegExp(escapePattern(`${pattern}`), flags) : pattern, replacement, flags);
  },

  /** `toFixed` with places that may be negative. Rhino's then rounds to tens, hundreds and so on. */
  $toFixed(...given) {
    const places = Math.trunc(given[0]);
    if (!(places < 0 && (typeof this === "number" || this instanceof Number))) return this.toFixed(...given);
    if (places < -20) throw new RangeError(`Precision ${places} out of range.`);
    if (!(Math.abs(this) < 1e21)) return String(this);
    const unit = 10n ** BigInt(-places);
    return (this < 0 ? "-" : "") + ((BigInt(Math.trunc(Math.abs(this))) + unit / 2n) / unit) * unit;
  },
});

/** Calling a regular expression is its `exec`. */
$k.callable = (value) => (value instanceof RegExp ? (text) => value.exec(text) : value);

/** `==`. Two Java strings, numbers or Booleans compare by value. */
$k.equal = (a, b) => {
  if (a == b) return true;
  if (a?.[NODES]) return b !== undefined && equalsXml(a, b); // as in Rhino, undefined must come first
  if (b?.[NODES]) return equalsXml(b, a);
  const plain = (each) => each instanceof JString || each instanceof JNumber || each instanceof JBoolean;
  if (!plain(a) || !plain(b)) return false;
  return a instanceof JNumber || b instanceof JNumber ? +a === +b : a.$text() === b.$text();
};

/** What `for each` visits. */
$k.values = (object) => {
  if (object?.[NODES]) return object[NODES].map((node) => xmlList([node]));
  if (object instanceof Collection) return object.toArray();
  if (object instanceof RemoteObject && object.iterator) return remoteItems(object.iterator());
  const values = [];
  for (const key in $k.inOrder(object)) values.push(object[key]);
  return values;
};

// Words that Rhino allows as names are rewritten to these.
for (const word of ["class", "enum", "export", "extends", "import", "super"]) {
  Object.defineProperty(global, "$" + word, { get: () => global[word], set: (value) => (global[word] = value) });
}

// Script dates use pykitchen's zone, which `-Duser.timezone` may set apart from the one that V8 finds.
const localWall = (instant) => (instant === instant ? zone("").$wall(instant) : NaN);
const localInstant = (wall) => (wall === wall ? zone("").$instant(wall) : NaN);
const scratch = new NativeDate(0);
const { setTime } = NativeDate.prototype;
const nativeParse = NativeDate.parse;

/** The year comes first or third. A month, day or hour that is too large rolls over. */
function rolledOver(first, second, third, ...clock) {
  const [year, month, day] = first >= 70 ? [first, second, third] : [third, first, second];
  return NativeDate.UTC(year, month - 1, day, ...clock);
}

/** Rhino reads English dates, dates with slashes, and of ISO 8601 only the full form in UTC. */
function parseDateText(text) {
  if (/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/.test(text)) return nativeParse(text);
  if (!/\d\/\d+\/\d|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\d/i.test(text)) return NaN;
  text = text.replace(/^(\s*[0-6]?\d\/\d\d?\/)(\d\d)\b/, "$119$2");
  const plain = /^\s*(\d+)\/(\d+)\/(\d+)(?:\s+(\d+):(\d+)(?::(\d+))?)?\s*$/.exec(text);
  if (plain) return localInstant(rolledOver(...plain.slice(1).map((part) => +(part ?? 0))));
  if (/\b(GMT|UTC?|[ECMP][SD]T)\b|:\d\d\s*[+-]\d/i.test(text)) return nativeParse(text);
  return localInstant(nativeParse(text + " GMT"));
}

const ScriptDate = function Date(...given) {
  if (!new.target) return new NativeDate().toString();
  if (given.length > 1) return new NativeDate(localInstant(NativeDate.UTC(...given)));
  const value = given.length ? given[0] : NativeDate.now();
  if (value instanceof NativeDate || value instanceof JDate) return new NativeDate(value.getTime());
  const isText = typeof value === "string" || value instanceof String || value instanceof JString;
  return new NativeDate(isText ? parseDateText(String(value)) : +value);
};
ScriptDate.prototype = hide(NativeDate.prototype, { constructor: ScriptDate });
hide(global, {
  Date: hide(ScriptDate, { now: NativeDate.now, UTC: NativeDate.UTC, parse: (text) => parseDateText(String(text)) }),
});

for (const part of ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
  const get = NativeDate.prototype["getUTC" + part],
    set = NativeDate.prototype["setUTC" + part];
  const local = (date) => (setTime.call(scratch, localWall(date.getTime())), scratch);
  hide(NativeDate.prototype, {
    ["get" + part]() { return get.call(local(this)); },
  });
  if (!set) continue;
  hide(NativeDate.prototype, {
    ["set" + part](...values) { return this.setTime(localInstant(set.apply(local(this), values))); },
  });
}

const written = (pattern, language = "en") =>
  function () {
    const instant = this.getTime();
    return instant === instant
      ? dateMask(pattern, language).format(instant).replace("GMT+0000", "GMT-0000")
      : "Invalid Date";
  };
hide(NativeDate.prototype, {
  getYear() { return this.getFullYear() - 1900; },
  setYear(year) { return this.setFullYear(year >= 0 && year < 100 ? 1900 + +year : year); },
  getTimezoneOffset() { return (this.getTime() - localWall(this.getTime())) / 60000; },
  toString: written("EEE MMM dd yyyy HH:mm:ss 'GMT'Z (zzz)"),
  toDateString: written("EEE MMM dd yyyy"),
  toTimeString: written("HH:mm:ss 'GMT'Z (zzz)"),
  toLocaleString() { return written(styled(1, 1), "").call(this); },
  toLocaleDateString() { return written(styled(1, null), "").call(this); },
  toLocaleTimeString() { return written(styled(null, 1), "").call(this); },
});

/** Run a script as Python has rewritten it. */
function runScript({ code, name, faultLine }) {
  try {
    return evaluate(`${code}\n//# sourceURL=script:${encodeURIComponent(name)}`);
  } catch (error) {
    if (error?.name === "SyntaxError" && !/script:/.test(error.stack)) hide(error, { place: [name, faultLine] });
    throw error;
  }
}

/** What was thrown, with its script and line. Rewritten `throw` statements leave their place in `$k.thrownAt`. */
function explain(error) {
  const frame = /script:([^:\s]*):(\d+)/.exec(error instanceof Error ? error.stack : "");
  const [name, line] = error?.place ?? (frame ? [decodeURIComponent(frame[1]), frame[2]] : ($k.thrownAt ?? []));
  const message = error instanceof Error && error.name.startsWith("Internal") ? error.message : String(error);
  $k.thrownAt = null;
  return name === undefined ? message : `${message} (${line ? `line ${line} of` : "in"} the script [${name}])`;
}
Error.stackTraceLimit = 30;

$k.thrown = (value, name, line) => (($k.thrownAt = [name, line]), value);
