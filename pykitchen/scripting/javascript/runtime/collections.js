// java.util's lists, sets and maps.

const keyOf = (value) => (isJava((value = toJava(value))) ? value.$key() : value);
const naturalOrder = (a, b) => a.compareTo(b);
const comparing = (comparator) =>
  typeof comparator === "function" ? comparator : comparator ? (a, b) => comparator.compare(a, b) : naturalOrder;

/** The items of a collection or an array; anything else is one item. */
const itemsOf = (items) => (items instanceof Collection ? items.toArray() : Array.isArray(items) ? items : [items]);

/** In the order of Java's hash table, which shows in the results of scripts that walk a map. */
function inHashOrder(keys) {
  let buckets = 16;
  while (keys.length > buckets * 0.75) buckets *= 2;
  const bucket = (hash) => (hash ^ (hash >>> 16)) & (buckets - 1);
  const placed = keys.map((key) => [isJava(key) ? bucket(key.hashCode()) : 0, key]);
  return placed.sort((a, b) => a[0] - b[0]).map((pair) => pair[1]);
}

class JIterator extends JavaObject {
  constructor(collection) {
    super();
    [this.$of, this.$items, this.$next] = [collection, collection.toArray(), 0];
  }
  hasNext() { return this.$next < this.$items.length; }
  next() { return this.hasNext() ? this.$items[this.$next++] : raise("IllegalStateException", "no more items"); }
  remove() { this.$of.remove(this.$items[this.$next - 1]); }
  hasMoreElements() { return this.hasNext(); }
  nextElement() { return this.next(); }
}
define("java.util.Iterator", JIterator);

class Collection extends JavaObject {
  isEmpty() { return this.size() === 0; }
  iterator() { return new JIterator(this); }
  addAll(items) { return itemsOf(items).filter((item) => this.add(item)).length > 0; }
  removeAll(items) { return this.$keep((item) => !items.contains(item)); }
  retainAll(items) { return this.$keep((item) => items.contains(item)); }
  containsAll(items) { return itemsOf(items).every((item) => this.contains(item)); }
  $keep(wanted) { return this.toArray().filter((item) => !wanted(item) && this.remove(item)).length > 0; }
  $text() { return `[${this.toArray().map(String).join(", ")}]`; }
  $key() { return this.$text(); }
}

class ArrayList extends Collection {
  constructor(items = []) {
    super();
    this.$items = isNumeric(items) ? [] : itemsOf(items).map(toJava);
  }
  size() { return this.$items.length; }
  get(at) { return this.$items[this.$checked(at)]; }
  set(at, item) { return this.$items.splice(this.$checked(at), 1, toJava(item))[0]; }
  add(...given) {
    this.$items.splice(given.length > 1 ? given[0] : this.size(), 0, toJava(given.at(-1)));
    return true;
  }
  remove(item) {
    if (isNumeric(item)) return this.$items.splice(this.$checked(item), 1)[0];
    return this.contains(item) && (this.remove(this.indexOf(item)), true);
  }
  indexOf(item) {
    const key = keyOf(item);
    return this.$items.findIndex((each) => keyOf(each) === key);
  }
  contains(item) { return this.indexOf(item) >= 0; }
  subList(from, to) { return new ArrayList(this.$items.slice(from, to)); }
  sort(comparator) { this.$items.sort(comparing(comparator)); }
  clear() { this.$items.length = 0; }
  toArray() { return this.$items.slice(); }
  $checked(at) {
    return at >= 0 && at < this.size()
      ? Math.trunc(at)
      : raise("IndexOutOfBoundsException", `Index ${at}, size ${this.size()}`);
  }
}
define("java.util.ArrayList java.util.LinkedList java.util.Vector java.util.List", ArrayList);

class MapEntry extends JavaObject {
  constructor(key, value) {
    super();
    [this.$name, this.$value] = [key, value];
  }
  getKey() { return this.$name; }
  getValue() { return this.$value; }
  setValue(value) { this.$value = toJava(value); }
  $text() { return `${this.$name}=${this.$value}`; }
}
define("java.util.Map.Entry", MapEntry);

class LinkedHashMap extends JavaObject {
  constructor(other) {
    super();
    this.$entries = new Map();
    if (other instanceof LinkedHashMap) this.putAll(other);
  }
  size() { return this.$entries.size; }
  isEmpty() { return this.size() === 0; }
  containsKey(key) { return this.$entries.has(keyOf(key)); }
  containsValue(value) { return this.values().contains(value); }
  get(key) { return this.$entries.get(keyOf(key))?.$value ?? null; }
  getOrDefault(key, fallback) { return this.containsKey(key) ? this.get(key) : toJava(fallback); }
  put(key, value) {
    const old = this.get(key);
    this.$entries.set(keyOf(key), new MapEntry(toJava(key), toJava(value)));
    return old;
  }
  putIfAbsent(key, value) { return this.get(key) ?? this.put(key, value); }
  putAll(other) { for (const entry of other.$ordered()) this.put(entry.$name, entry.$value); }
  remove(key) {
    const old = this.get(key);
    this.$entries.delete(keyOf(key));
    return old;
  }
  clear() { this.$entries.clear(); }
  keySet() { return Object.assign(new LinkedHashSet(), { $map: this }); }
  values() { return new ArrayList(this.$ordered().map((entry) => entry.$value)); }
  entrySet() { return new ArrayList(this.$ordered()); }
  $arrange(keys) { return keys; }
  $keys() { return this.$arrange([...this.$entries.values()].map((entry) => entry.$name)); }
  $ordered() { return this.$keys().map((key) => this.$entries.get(keyOf(key))); }
  $text() { return `{${this.$ordered().join(", ")}}`; }
}
class HashMap extends LinkedHashMap {
  $arrange(keys) { return inHashOrder(keys); }
}
class TreeMap extends LinkedHashMap {
  constructor(given) {
    super(given);
    this.$order = comparing(given instanceof LinkedHashMap ? null : given);
  }
  firstKey() { return this.$keys()[0]; }
  lastKey() { return this.$keys().at(-1); }
  $arrange(keys) { return keys.sort(this.$order); }
}
define("java.util.LinkedHashMap java.util.Map", LinkedHashMap);
define("java.util.HashMap java.util.Hashtable java.util.concurrent.ConcurrentHashMap", HashMap);
define("java.util.TreeMap", TreeMap);

define(
  "java.util.Properties",
  class extends HashMap {
    getProperty(name, fallback = null) { return this.getOrDefault(name, fallback); }
    setProperty(name, value) { return this.put(name, textOf(value)); }
    stringPropertyNames() { return this.keySet(); }
    propertyNames() { return this.keySet().iterator(); }
    load(source) {
      const text = source instanceof Reader ? source.$rest() : decode(source.readAllBytes(), "ISO-8859-1");
      for (const [name, value] of host("properties", text)) this.put(name, value);
    }
  },
);

class LinkedHashSet extends Collection {
  constructor(items, map = new LinkedHashMap()) {
    super();
    this.$map = map;
    if (items instanceof Collection) this.addAll(items);
  }
  size() { return this.$map.size(); }
  contains(item) { return this.$map.containsKey(item); }
  add(item) { return this.$map.put(item, true) === null; }
  remove(item) { return this.contains(item) && (this.$map.remove(item), true); }
  clear() { this.$map.clear(); }
  toArray() { return this.$map.$keys(); }
}
define("java.util.LinkedHashSet java.util.Set", LinkedHashSet);
define(
  "java.util.HashSet",
  class extends LinkedHashSet {
    constructor(items) { super(items, new HashMap()); }
  },
);
define(
  "java.util.TreeSet",
  class extends LinkedHashSet {
    constructor(given) { super(given, new TreeMap(given instanceof Collection ? null : given)); }
    first() { return this.$map.firstKey(); }
    last() { return this.$map.lastKey(); }
  },
);

const sorted = (items, comparator) => itemsOf(items).map(toJava).sort(comparing(comparator));
defineStatic("java.util.Collections", {
  sort: (list, comparator) => list.sort(comparator),
  reverse: (list) => void list.$items.reverse(),
  reverseOrder: () => (a, b) => naturalOrder(b, a),
  min: (items, comparator) => sorted(items, comparator)[0],
  max: (items, comparator) => sorted(items, comparator).at(-1),
  frequency: (items, item) => itemsOf(items).filter((each) => keyOf(each) === keyOf(item)).length,
});

function resized(items, length) {
  const copy = items instanceof Int8Array ? new Int8Array(length) : new Array(length).fill(null);
  for (let i = 0; i < length && i < items.length; i++) copy[i] = items[i];
  return copy;
}

defineStatic("java.util.Arrays", {
  asList: (...items) => new ArrayList(items.length === 1 ? itemsOf(items[0]) : items),
  toString: (items) => jstring(items instanceof Int8Array ? `[${items.join(", ")}]` : items && new ArrayList(items)),
  equals: (a, b) => a.length === b.length && a.every((item, i) => keyOf(item) === keyOf(b[i])),
  sort: (items, comparator) => void items.sort((a, b) => comparing(comparator)(toJava(a), toJava(b))),
  fill: (items, value) => void items.fill(value),
  copyOf: (items, length) => resized(items, +length),
  copyOfRange: (items, from, to) => resized(items.slice(from), to - from),
});

defineStatic("java.lang.reflect.Array", {
  newInstance: (type, length) =>
    type === "byte" ? new Int8Array(+length) : new Array(+length).fill(typeof type === "string" ? 0 : null),
  getLength: (items) => items.length,
  get: (items, at) => items[at],
});
