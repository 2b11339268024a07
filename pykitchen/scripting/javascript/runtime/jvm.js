// Real Java, for scripts that use more than our own classes. `jvm/kettle/ScriptCalls.java` is the other side.
// Such a script gets all its classes from the JVM, so that their objects fit together. Only simple values are ours.

const HANDLE = Symbol("the number of an object that stays in the JVM");
const CLASS_NUMBER = Symbol("the number of a class in the JVM");
const { WeakRef } = global;
const wordsOf = (text) => (text ? text.split(" ") : []);

/** A `long` too large for a double. It computes as one, but reaches Java and Integer fields whole. */
class WideLong extends JLong {
  [Symbol.toPrimitive]() { return this.doubleValue(); }
}

/** The classes whose objects cross as copies, the narrower first: the letter, and the way to and from text. */
const COPIED = [
  ["t", JString, String, jstring],
  ["z", JBoolean, String, (text) => new JBoolean(text)],
  ["i", JInteger, String, (text) => new JInteger(text)],
  ["l", JLong, String, (text) => new JLong(text)],
  ["x", JDouble, String, (text) => new JDouble(text)],
  ["I", BigInteger, (value) => value.$unscaled, (text) => new BigInteger(BigInt(text))],
  ["m", BigDecimal, (value) => `${value.$unscaled}E${-value.$scale}`, (text) => new BigDecimal(text)],
  ["q", SqlDate, millisOf, (text) => new SqlDate(+text)],
  ["Q", SqlTime, millisOf, (text) => new SqlTime(+text)],
  ["W", Timestamp, (value) => `${value.getTime()} ${value.getNanos()}`, (text) => timestampFrom(...wordsOf(text))],
  ["w", JDate, millisOf, (text) => new JDate(+text)],
];
const FROM_TEXT = {
  ...Object.fromEntries(COPIED.map(([letter, , , read]) => [letter, read])),
  u: () => undefined,
  n: () => null,
  b: (text) => text === "true",
  d: Number,
  D: wrappedNumber,
  L: (text) => (Number.isSafeInteger(+text) ? +text : new WideLong(BigInt(text))),
  y: fromHex,
};

function timestampFrom(millis, nanos) {
  const timestamp = new Timestamp(+millis);
  timestamp.setNanos(+nanos);
  return timestamp;
}

class RemoteObject extends JavaObject {
  $text() { return String(this.toString()); }
  [Symbol.toPrimitive](hint) { return hint === "number" && this.doubleValue ? this.doubleValue() : this.$text(); }
}

/** As in Rhino, a Java array has the methods of a script's. */
class RemoteArray extends RemoteObject {
  get length() { return jvm.use("length", "", this); }
}
for (const name of Reflect.ownKeys(Array.prototype)) {
  if (!(name in RemoteArray.prototype)) hide(RemoteArray.prototype, { [name]: Array.prototype[name] });
}
const isItem = (key) => typeof key === "string" && isIndex(key);
const ITEMS = {
  has: (array, key) => (isItem(key) ? +key < array.length : key in array),
  get(array, key, proxy) {
    if (!isItem(key)) return Reflect.get(array, key, proxy);
    return +key < array.length ? jvm.use("get item", key, proxy) : undefined;
  },
  set: (array, key, value, proxy) => isItem(key) && (jvm.use("set item", key, proxy, [value]), true),
  ownKeys: (array) => Array.from({ length: array.length }, (_, at) => String(at)),
  getOwnPropertyDescriptor: (_, key) => (isItem(key) ? { enumerable: true, configurable: true } : undefined),
};

function* remoteItems(iterator) {
  while (iterator.hasNext()) yield iterator.next();
}

/** What a Java thread may ask about an array, object or function of the script. */
const ASKED = {
  text: (lent) => [String(lent)],
  items: itemsOf,
  length: (lent) => [itemsOf(lent).length],
  item: (lent, at) => [itemsOf(lent)[at]],
  entries: (lent) => Object.keys(lent).flatMap((key) => [key, lent[key]]),
  invoke(lent, name, ...given) {
    const values = given.map((each) => jvm.decoded(each));
    return [typeof lent === "function" ? lent(...values) : lent[name](...values)];
  },
};

/** Kettle's classes that Java's side stands in for. Its other classes stay ours, even if its jars are there. */
const STAND_INS = /^org\.pentaho\.di\.core\.(?:database|vfs|xml)\.(Database|KettleVFS|XMLHandler)$/;
const KETTLES = /^(?:org\.pentaho\.di|be\.ibridge|org\.mozilla\.javascript|kettle|pykitchen)\./;

class Jvm {
  /** By handle: the object, held weakly, and how often Java has given it. */
  remotes = new Map();
  released = [];
  lent = new Map();
  lendings = 0;
  undoings = [];

  classNumber = cached((name) => this.ask("find", name)[0]);
  described = cached((number) => this.ask("describe", number));
  isSubclass = cached((numbers) => this.ask("is", ...wordsOf(numbers))[0] === "true");
  prototypeOf = cached((number) => this.newPrototype(number));
  classAt = cached((number) => this.newClass(number));

  /** The class of that full name, or null. */
  find(name) {
    const standIn = STAND_INS.exec(name);
    if (!standIn && KETTLES.test(name)) return null;
    const number = this.classNumber(standIn ? "kettle." + standIn[1] : name);
    return number === null ? null : this.classAt(number);
  }

  // Messages

  ask(request, ...parts) {
    variables.flush();
    for (;;) {
      const [kind, unused, ...answer] = host("java", request, this.released.splice(0).join(" "), ...parts);
      const outcome = kind === "callback" ? this.calledBack(...answer) : null;
      for (const number of wordsOf(unused)) this.lent.delete(number);
      if (kind === "value") return answer;
      if (kind === "error") fail(answer[0]);
      if (kind === "thrown") throwJava(this.decoded(answer[0]));
      [request, ...parts] = outcome;
    }
  }

  calledBack(question, number, ...parts) {
    try {
      return [
        "return",
        ...Array.from(ASKED[question](this.lent.get(number), ...parts), (value) => this.encoded(value)),
      ];
    } catch (error) {
      return ["throw", String(error)];
    }
  }

  use(action, name, owner, given = []) {
    const [result, ...changes] = this.ask(action, name, ...[owner, ...given].map((value) => this.encoded(value)));
    changes.forEach((hex, at) => hex !== null && given[at].set(fromHex(hex)));
    return this.decoded(result);
  }

  // Values

  encoded(value) {
    if (value == null) return value === null ? "n" : "u";
    if (typeof value === "string") return "s" + value;
    if (typeof value === "number") return "d" + value;
    if (typeof value === "boolean") return "b" + value;
    if (value instanceof RemoteObject) return "h" + value[HANDLE];
    if (value instanceof String) return "S" + value;
    if (value instanceof Number) return "D" + value;
    if (value instanceof Boolean) return "B" + value;
    if (value instanceof NativeDate) return "T" + (value.getTime() || 0);
    if (value instanceof Int8Array) return "y" + toHex(value);
    if (value instanceof WideLong) return "L" + value.$text();
    if (typeof value === "function" && hasOwn(value, CLASS_NUMBER)) return "c" + value[CLASS_NUMBER];
    const copied = COPIED.find(([, cls]) => value instanceof cls);
    return copied ? copied[0] + copied[2](value) : this.lend(value);
  }

  lend(value) {
    const number = String(this.lendings++);
    this.lent.set(number, value);
    if (typeof value === "function") return "f" + number;
    return (Array.isArray(value) || value instanceof Collection ? "a" : "o") + number;
  }

  decoded(sent) {
    const text = sent.slice(1);
    if (sent[0] === "o") return this.lent.get(text);
    return sent[0] === "h" ? this.remote(...wordsOf(text)) : FROM_TEXT[sent[0]](text);
  }

  /** One Java object is one object here, so that `==` and `===` hold. */
  remote(handle, classNumber) {
    const entry = this.remotes.get(handle) ?? { given: 0 };
    if (!entry.object?.deref()) {
      const object = hide(Object.create(this.prototypeOf(classNumber)), { [HANDLE]: handle });
      entry.object = new WeakRef(object instanceof RemoteArray ? new Proxy(object, ITEMS) : object);
    }
    entry.given++;
    this.remotes.set(handle, entry);
    return entry.object.deref();
  }

  /** The next message tells Java which objects the script has dropped. */
  sweep() {
    for (const [handle, { object, given }] of this.remotes) {
      if (object.deref()) continue;
      this.remotes.delete(handle);
      this.released.push(handle, given);
    }
  }

  // Classes

  newPrototype(number) {
    const [name, methods, , getters, fields] = this.described(number);
    const prototype = Object.create((name.startsWith("[") ? RemoteArray : RemoteObject).prototype);
    addMembers(prototype, wordsOf(methods), wordsOf(fields));
    for (const getter of wordsOf(getters)) addBeanProperty(prototype, getter);
    return hide(prototype, { [JAVA]: name, [CLASS_NUMBER]: number });
  }

  newClass(number) {
    const [name, , methods, , , fields] = this.described(number);
    const make = function (...given) {
      return jvm.use("new", "", cls, given);
    };
    const nested = (key) => (typeof key === "string" && /^[A-Z]/.test(key) && this.find(name + "$" + key)) || undefined;
    const cls = new Proxy(make, { get: (_, key) => (key in make ? make[key] : nested(key)) });
    addMembers(make, wordsOf(methods), wordsOf(fields), make);
    hide(make, {
      [CLASS_NUMBER]: number,
      [Symbol.hasInstance]: (value) => this.isInstance(value, number),
      [Symbol.toPrimitive]: () => `[JavaClass ${name}]`,
    });
    if (name === "java.util.TimeZone") hide(make, { setDefault: keepZone });
    return name === "java.lang.System" ? ofTheRun(cls) : cls;
  }

  isInstance(value, number) {
    const own = isJava(value) ? (value[CLASS_NUMBER] ?? this.classNumber(value[JAVA])) : null;
    return own !== null && this.isSubclass(`${own} ${number}`);
  }

  /** Our simple values get all of Java's methods. Ours serve where they can, since they are far quicker. */
  complete() {
    const planned = COPIED.map(([, cls]) => {
      const names = wordsOf(this.described(this.classNumber(cls.prototype[JAVA]))[1]);
      return [cls.prototype, names.map((name) => [name, GIVES_JAVA_OBJECT.has(name) ? null : cls.prototype[name]])];
    });
    for (const [prototype, methods] of planned) {
      for (const [name, ours] of methods) {
        const before = Object.getOwnPropertyDescriptor(prototype, name);
        this.undoings.push(() => (before ? Object.defineProperty(prototype, name, before) : delete prototype[name]));
        hide(prototype, { [name]: eitherMethod(name, ours) });
      }
    }
  }
}

const GIVES_JAVA_OBJECT = new Set(["getClass", "split", "toCharArray"]);
const isRemote = (value) => value instanceof RemoteObject;
const eitherMethod = (name, ours) =>
  function (...given) {
    return ours && !given.some(isRemote) ? ours.apply(this, given) : jvm.use("call", name, this, given);
  };

/** Without an `owner`, they belong to the object that they are used on. A method hides a field of its name. */
function addMembers(target, methods, fields, owner) {
  for (const name of fields) {
    Object.defineProperty(target, name, {
      get() { return jvm.use("get", name, owner ?? this); },
      set(value) { jvm.use("set", name, owner ?? this, [value]); },
      configurable: true,
    });
  }
  for (const name of methods) {
    hide(target, {
      [name](...given) { return jvm.use("call", name, owner ?? this, given); },
    });
  }
}

/** `System`, with the run's properties and environment. */
function ofTheRun(system) {
  const ours = classes.get("java.lang.System");
  const { getProperty, setProperty } = system;
  return hide(system, {
    getenv: ours.getenv,
    getProperty: (name, fallback = null) => ours.getProperty(name) ?? getProperty(name) ?? jstring(fallback),
    setProperty: (name, value) => (setProperty(name, value), ours.setProperty(name, value)),
    exit: () => fail("A script cannot end the process"),
  });
}

$k.useJvm = () => {
  jvm = new Jvm();
  jvm.complete();
  return "";
};

$k.sweep = () => (jvm.sweep(), "");

function leaveJvm() {
  for (const undo of jvm?.undoings ?? []) undo();
  jvm = null;
}
