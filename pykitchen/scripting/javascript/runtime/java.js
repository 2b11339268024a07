// How Java classes and objects look from a script.

const JAVA = Symbol("the name of an object's Java class");
const classes = new Map();
const PACKAGE = Symbol("the name of a package");
/** The JVM, while a script runs that needs it. */
let jvm = null;
const isJava = (value) => typeof value === "object" && value !== null && value[JAVA] !== undefined;

class JavaObject {
  toString() { return jstring(this.$text()); }
  toJSON() { return this.$text(); }
  equals(other) { return isJava(other) && this.$key() === other.$key(); }
  hashCode() { return hashOfText(this.$text()); }
  getClass() { return new JavaClass(this[JAVA]); }
  $text() { return this[JAVA]; }
  /** What equal objects share. */
  $key() { return this; }
  [Symbol.toPrimitive]() { return this.$text(); }
}

/** Publish a class under one or more Java names. Its constants are also members of its objects. */
function define(names, cls, constants = {}) {
  names = names.split(" ");
  hide(cls.prototype, { [JAVA]: names[0], ...constants });
  hide(cls, constants);
  for (const name of names) classes.set(name, cls);
  for (const member of Object.getOwnPropertyNames(cls.prototype)) addBeanProperty(cls.prototype, member);
  return cls;
}

/** A class of static methods only. */
const defineStatic = (names, members) => define(names, hide(class extends JavaObject {}, members));

/** Rhino reads `file.name` as `file.getName()`. */
function addBeanProperty(prototype, getter) {
  const found = /^(?:get|is)([A-Z])(.*)/.exec(getter);
  const name = found && (/^[A-Z]/.test(found[2]) ? found[1] : found[1].toLowerCase()) + found[2];
  if (!found || name in prototype || prototype[getter].length) return;
  const setter = "set" + found[1] + found[2];
  Object.defineProperty(prototype, name, {
    get() { return this[getter](); },
    set(value) { this[setter](value); },
  });
}

class JavaClass extends JavaObject {
  constructor(name) {
    super();
    this.$name = name;
  }
  getName() { return jstring(this.$name); }
  getSimpleName() { return jstring(this.$name.split(".").pop()); }
  $text() { return "class " + this.$name; }
}

/** A class as scripts get it: callable with or without `new`. */
const published = cached((name) => {
  const cls = classes.get(name);
  const callable = function (...values) {
    return new cls(...values);
  };
  callable.prototype = cls.prototype;
  return Object.setPrototypeOf(callable, cls);
});

const classNamed = (name) => jvm?.find(name) ?? (classes.has(name) ? published(name) : null);

/** A package. As in Rhino, any name that is no class is taken for a package, and calling that is the error. */
const javaPackage = cached((path) => {
  const missing = () => fail(`The Java class ${path} is not available`);
  const fullName = cached((name) => (path ? path + "." + name : name));
  const member = (name) => classNamed(fullName(name)) ?? javaPackage(fullName(name));
  const ours = cached(member);
  return new Proxy(function () {}, {
    get(_, name) {
      if (typeof name === "string") return jvm ? member(name) : ours(name);
      return name === PACKAGE ? path : () => `[JavaPackage ${path}]`;
    },
    has: (_, name) => classNamed(fullName(String(name))) !== null,
    apply: missing,
    construct: missing,
  });
});

/** It has the classes that it is given, and those of the packages, by their simple names. Globals come first. */
function JavaImporter(...imported) {
  const add = (...more) => void imported.push(...more);
  const within = (each, name) => {
    if (each[PACKAGE] !== undefined) return classNamed(`${each[PACKAGE]}.${name}`);
    return namesOfClass(each).some((full) => full.split(/[.$]/).pop() === name) ? each : null;
  };
  const find = (name) =>
    typeof name === "string" && !(name in global)
      ? imported.map((each) => within(each, name)).find(Boolean)
      : undefined;
  return new Proxy(
    { importPackage: add, importClass: add },
    { has: (own, name) => name in own || find(name) !== undefined, get: (own, name) => own[name] ?? find(name) },
  );
}

function namesOfClass(cls) {
  if (hasOwn(cls, CLASS_NUMBER)) return [jvm.described(cls[CLASS_NUMBER])[0]];
  return [...classes].filter(([, each]) => each.prototype === cls.prototype).map(([name]) => name);
}

hide(global, { JavaImporter, Packages: javaPackage("") });
for (const root of ["java", "javax", "org", "com", "edu", "net"]) hide(global, { [root]: javaPackage(root) });

class Throwable extends JavaObject {
  constructor(message = null) {
    super();
    this.$message = message;
  }
  getMessage() { return jstring(this.$message); }
  getLocalizedMessage() { return this.getMessage(); }
  printStackTrace() { log(0, "Error", this.$text()); }
  $text() { return this.$message === null ? this[JAVA] : `${this[JAVA]}: ${this.$message}`; }
}

const exceptions = { Throwable };
for (const [name, parent] of Object.entries({
  "java.lang.Exception": "Throwable",
  "java.lang.RuntimeException": "Exception",
  "java.lang.ArithmeticException": "RuntimeException",
  "java.lang.IllegalArgumentException": "RuntimeException",
  "java.lang.IllegalStateException": "RuntimeException",
  "java.lang.IndexOutOfBoundsException": "RuntimeException",
  "java.lang.NullPointerException": "RuntimeException",
  "java.lang.NumberFormatException": "IllegalArgumentException",
  "java.io.IOException": "Exception",
  "java.io.FileNotFoundException": "IOException",
  "java.text.ParseException": "Exception",
  "org.pentaho.di.core.exception.KettleException": "Exception",
})) {
  exceptions[name.split(".").pop()] = define(name, class extends exceptions[parent] {});
}

/** Throw a Java exception, wrapped as Rhino does. */
function throwJava(javaException) {
  throw hide(new Error(javaException.$text()), { name: "JavaException", javaException });
}

const raise = (kind, message) => throwJava(new exceptions[kind](message));

function fail(message) {
  throw hide(new Error(message), { name: "InternalError" });
}

/** A script's value as the object that Java receives. */
function toJava(value) {
  if (value == null || isJava(value)) return value ?? null;
  if (typeof value === "string" || value instanceof String) return new JString(String(value));
  if (typeof value === "number" || value instanceof Number) return new JDouble(+value);
  if (typeof value === "boolean" || value instanceof Boolean) return new JBoolean(value.valueOf());
  return value instanceof NativeDate ? new JDate(value.getTime()) : value;
}

/** The argument of a Java method that takes text. */
const textOf = (value) => (value === null ? raise("NullPointerException", "the text is null") : String(value));

/** The classes and their members, for the check that runs without V8. */
$k.manifest = () => {
  const members = (object) =>
    object === null || object === Object.prototype || object === Function.prototype
      ? []
      : [...Object.getOwnPropertyNames(object), ...members(Object.getPrototypeOf(object))];
  const shown = (cls) => [...members(cls), ...members(cls.prototype)].filter((name) => !name.startsWith("$"));
  const listed = [...classes].map(([name, cls]) => [name, [...new Set(shown(cls))].sort().join(" ")]);
  return JSON.stringify(Object.fromEntries(listed));
};
