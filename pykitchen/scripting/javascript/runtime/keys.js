// Rhino lists an object's keys in the order in which they were added; V8 puts those that look like indexes first.
// So an object that gets such a key has its order noted here, and is listed through a proxy.

const keyOrders = new WeakMap(); // for each such object, a set of its keys
let hasKeyOrders = false;
const { hasOwn, keys: nativeKeys } = Object;
const isIndex = (key) => /^\d+$/.test(key);

function noteOrder(object, keys) {
  keyOrders.set(object, new Set(keys));
  hasKeyOrders = true;
  return object;
}

/** Rhino keeps an array's items by position, until one is put far past the end. */
const unsettlesOrder = (object, key) => (Array.isArray(object) ? +key > 1.5 * object.length + 10 : isIndex(key));

function noteKey(object, key) {
  if (!keyOrders.has(object) && unsettlesOrder(object, key)) noteOrder(object, nativeKeys(object));
  const keys = keyOrders.get(object);
  keys?.delete(String(key));
  keys?.add(String(key));
}

/** `a[b] = c` is rewritten to `$k.adding(a, b)[$k.added] = c`. */
$k.adding = (object, key) => {
  if (typeof object === "object" && object !== null && !hasOwn(object, key)) noteKey(object, key);
  $k.added = key;
  return object;
};

$k.literal = noteOrder;

$k.inOrder = (object) => {
  const noted = keyOrders.get(object);
  if (!noted) return object;
  const ownKeys = () => [...new Set([...noted, ...Reflect.ownKeys(object)])].filter((key) => hasOwn(object, key));
  return new Proxy(object, { ownKeys });
};

const INDEX_KEY = /"\d+"\s*:/;
const JSON_STRING = /"((?:[^"\\]|\\.)*)"(\s*:)?/g;

/** `marked` is what the same text gives with a sign before each key, so that none looks like an index. */
function noteOrders(value, marked) {
  if (typeof value !== "object" || value === null) return;
  if (Array.isArray(value)) return value.forEach((item, at) => noteOrders(item, marked[at]));
  const keys = nativeKeys(marked).map((key) => key.slice(1));
  if (keys.some(isIndex)) noteOrder(value, keys);
  for (const key of keys) noteOrders(value[key], marked["#" + key]);
}

function parseJson(text, reviver) {
  const value = JSON.parse(text, reviver);
  if (!reviver && INDEX_KEY.test(text)) {
    const marked = `${text}`.replace(JSON_STRING, (whole, content, colon) => (colon ? `"#${content}":` : whole));
    noteOrders(value, JSON.parse(marked));
  }
  return value;
}

function writeJson(value, replacer, indent) {
  if (!hasKeyOrders || Array.isArray(replacer)) return JSON.stringify(value, replacer, indent);
  function replaced(key, each) {
    return $k.inOrder(typeof replacer === "function" ? replacer.call(this, key, each) : each);
  }
  return JSON.stringify(value, replaced, indent);
}

/** The argument of `eval`, with which old scripts read JSON. */
$k.evaluated = (code) => {
  const json = typeof code === "string" && INDEX_KEY.test(code) && /^\s*\((.*)\)\s*;?\s*$/s.exec(code)?.[1];
  $k.json = json ? orElse(parseJson)(json, null) : null;
  return $k.json ? "$k.json" : code;
};

hide(Object, { keys: (object) => nativeKeys($k.inOrder(object)) });
hide(global, { JSON: hide({}, { parse: parseJson, stringify: writeJson }) });
