// java.lang.System and other classes that reach outside the script.

const printer = (stream) => ({
  print: (value) => log(CONSOLE, stream, String(toJava(value))),
  println: (value = "") => log(CONSOLE, stream, toJava(value) + "\n"),
  flush() {},
});

defineStatic("java.lang.System", {
  out: printer("Basic"),
  err: printer("Error"),
  currentTimeMillis: NativeDate.now,
  nanoTime: () => host("nano_time"),
  lineSeparator: () => jstring(host("property", "line.separator")),
  getenv: (name) => jstring(host("environment", name)),
  getProperty: (name, fallback = null) => jstring(variables.ask("property", name) ?? fallback),
  setProperty: (name, value) => jstring(variables.ask("set_property", name, textOf(value))),
  arraycopy: (source, from, target, to, count) =>
    source.slice(from, from + count).forEach((item, i) => (target[to + i] = item)),
  gc() {},
});

const sleep = (millis) => void host("sleep", +millis);
defineStatic("java.lang.Thread", { sleep, currentThread: () => ({ sleep }) });
define("java.lang.Object", class extends JavaObject {});

const randomIds = [];
function randomId() {
  if (!randomIds.length) randomIds.push(...host("random_uuids", 64));
  return randomIds.pop();
}

class UUID extends JavaObject {
  constructor(text) {
    super();
    this.$id = String(text);
  }
  static randomUUID() { return new UUID(randomId()); }
  static fromString(text) { return new UUID(textOf(text).toLowerCase()); }
  static nameUUIDFromBytes(bytes) { return new UUID(host("named_uuid", digestHex("MD5", bytes))); }
  $text() { return this.$id; }
  $key() { return "u" + this.$id; }
}
define("java.util.UUID", UUID);

/** The generator that Java's documentation specifies, so that a seed gives Java's numbers. */
define(
  "java.util.Random",
  class extends JavaObject {
    constructor(seed = Math.random() * 2 ** 48) {
      super();
      this.setSeed(seed);
    }
    setSeed(seed) { this.$seed = BigInt(toLong(+seed)) ^ 0x5deece66dn; }
    nextInt(bound) {
      if (bound === undefined) return this.$bits(32) | 0;
      if (!(bound >= 1)) raise("IllegalArgumentException", "bound must be positive");
      if ((bound & (bound - 1)) === 0) return Math.floor((bound * this.$bits(31)) / 2 ** 31);
      for (;;) {
        const bits = this.$bits(31);
        if (bits - (bits % bound) + (bound - 1) < 2 ** 31) return bits % bound;
      }
    }
    nextLong() { return (this.$bits(32) | 0) * 2 ** 32 + (this.$bits(32) | 0); }
    nextDouble() { return (this.$bits(26) * 2 ** 27 + this.$bits(27)) / 2 ** 53; }
    nextFloat() { return this.$bits(24) / 2 ** 24; }
    nextBoolean() { return this.$bits(1) === 1; }
    $bits(count) {
      this.$seed = BigInt.asUintN(48, this.$seed * 0x5deece66dn + 11n);
      return Number(this.$seed >> BigInt(48 - count));
    }
  },
);

class InetAddress extends JavaObject {
  constructor(name) {
    super();
    this.$name = name;
  }
  static getLocalHost() { return new InetAddress(host("host_name")); }
  static getByName(name) { return new InetAddress(textOf(name)); }
  getHostName() { return jstring(/^[\d.]+$|:/.test(this.$name) ? host("host_name", this.$name) : this.$name); }
  getHostAddress() { return jstring(host("host_address", this.$name)); }
  $text() { return `${this.getHostName()}/${this.getHostAddress()}`; }
}
define("java.net.InetAddress", InetAddress);

defineStatic("org.mozilla.javascript.Context", {
  getCurrentContext: () => ({ getImplementationVersion: () => jstring("Rhino 1.7 release 3 2011 05 09") }),
});

const toLongOr = orElse((text) => Number(parseWhole(text)));
const toDoubleOr = orElse(parseDouble);

/** Kettle's `Const.replace`, which gives null if any of its arguments is. */
function replacedOrNull(text, old, other) {
  if (old === null || other === null) return null;
  return `${old}` ? swapped(text, `${old}`, `${other}`) : text.split("").join(other);
}

defineStatic("org.pentaho.di.core.Const org.pentaho.di.core.util.Utils", {
  CR: jstring(settings.windows ? "\r\n" : "\n"),
  FILE_SEPARATOR: jstring(SEPARATOR),
  isEmpty,
  isWindows: () => settings.windows,
  getHostname: () => jstring(host("host_name")),
  getKettleDirectory: () => jstring(host("kettle_folder")),
  createByteArray: (size) => new Int8Array(+size),
  NVL: (text, fallback) => jstring(isEmpty(text) ? fallback : text),
  trim: orNull(trimBlanks),
  replace: orNull(replacedOrNull),
  toInt: orElse((text) => parseWhole(text, 10, INT_MAX)),
  toLong: toLongOr,
  toDouble: toDoubleOr,
});

defineStatic("org.pentaho.di.core.util.StringUtil", {
  isEmpty,
  generateRandomString(length, prefix, postfix, uppercase) {
    const letters = Array.from({ length }, () => 97 + Math.floor(Math.random() * 26));
    const text = (prefix ?? "") + String.fromCharCode(...letters) + (postfix ?? "");
    return jstring(uppercase ? text.toUpperCase() : text);
  },
});
