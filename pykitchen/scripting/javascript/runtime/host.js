// Calls into Python. The files of this folder are joined into one function, so they see each other's names.

// A field or variable of the user's may hide any global, so the runtime keeps its own references.
const global = globalThis;
const { Array, BigInt, Boolean, Date: NativeDate, Error, Int8Array, JSON, Map, Math, Number, Object } = global;
const {
  Atomics,
  DataView,
  Int32Array,
  Proxy,
  Reflect,
  RegExp,
  Set,
  String,
  Symbol,
  Uint8Array,
  Uint16Array,
  eval: evaluate,
  isFinite,
  parseInt: nativeParseInt,
} = global;

const { notify, mailbox, notes, settings } = $v8;
const header = new Int32Array(mailbox, 0, 2); // the length of a piece, and whether another follows
const letters = new Uint16Array(mailbox, 8);
const noted = new Int32Array(notes, 0, 1); // how many letters
const notedLetters = new Uint16Array(notes, 8);

const CONSOLE = null;

function send(text) {
  for (let start = 0; start < text.length; start += letters.length) {
    const length = Math.min(letters.length, text.length - start);
    for (let i = 0; i < length; i++) letters[i] = text.charCodeAt(start + i);
    header[0] = length;
    header[1] = start + length < text.length;
    notify();
  }
}

function receive() {
  let text = fromCodes(letters.subarray(0, header[0]));
  while (header[1]) {
    notify();
    text += fromCodes(letters.subarray(0, header[0]));
  }
  return text;
}

function fromCodes(codes) {
  let text = "";
  for (let i = 0; i < codes.length; i += 8192) text += String.fromCharCode.apply(null, codes.subarray(i, i + 8192));
  return text;
}

/** Files with bytes that Python has not yet been given. Whatever the script asks next may depend on them. */
const unflushed = new Set();

/** Call a Python service. Its failure is thrown as a Java exception. */
function host(service, ...values) {
  if (unflushed.size && service !== "write" && service !== "encode") for (const stream of unflushed) stream.flush();
  send(JSON.stringify([service, values]));
  const [failure, result] = JSON.parse(receive());
  if (failure) raise(failure, result);
  return result;
}

/** Write to a log, or to the `CONSOLE`. The script need not wait for Python, as long as there is room for a note. */
function log(depth, level, message) {
  const note = `[${depth},"${level}",${JSON.stringify(message)}],`;
  const start = noted[0];
  if (start + note.length > notedLetters.length) return void host("log", [depth, level, message]);
  for (let i = 0; i < note.length; i++) notedLetters[start + i] = note.charCodeAt(i);
  Atomics.store(noted, 0, start + note.length);
}

/** `make`, remembered for each key. */
function cached(make, known = new Map()) {
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      if (known.size > 10000) known.clear();
      known.set(key, (value = make(key)));
    }
    return value;
  };
}

/** As `cached`, but forgotten when the step or entry ends. */
const knownInRun = [];
function cachedInRun(make) {
  knownInRun.push(new Map());
  return cached(make, knownInRun.at(-1));
}

/** `make`, remembered for each list of texts. The last list with the same first text is found without building a key. */
function cachedByAll(make) {
  const byKey = cached((key) => make(...key.split("\0")));
  const lastFor = cached(() => ({ second: null, third: null, value: null }));
  return (first, second = "", third = "") => {
    const last = lastFor(first);
    if (second !== last.second || third !== last.third) {
      Object.assign(last, { second, third, value: byKey(first + "\0" + second + "\0" + third) });
    }
    return last.value;
  };
}

/** `parse`, with a second argument to give in place of a failure. */
const orElse = (parse) => (text, fallback) => {
  try {
    return parse(text);
  } catch {
    return fallback;
  }
};

/** Scripts often give strings a `replaceAll` of their own, so they are not shown V8's. */
const { replaceAll } = String.prototype;
delete String.prototype.replaceAll;
const swapped = (text, old, other) => replaceAll.call(text, old, other.includes("$") ? () => other : other);

/** Add members that `for (.. in ..)` does not list. */
function hide(target, members) {
  for (const name of Reflect.ownKeys(members)) {
    Object.defineProperty(target, name, {
      value: members[name],
      writable: true,
      configurable: true,
      enumerable: false,
    });
  }
  return target;
}

/** Let the user's scripts see the value as a global, made at its first use. */
function lazyGlobal(name, make) {
  const set = (value) => hide(global, { [name]: value })[name];
  Object.defineProperty(global, name, { get: () => set(make()), set, configurable: true });
}

/** What rewritten scripts and Python call. */
const $k = {};
Object.defineProperty(global, "$k", { value: $k });
