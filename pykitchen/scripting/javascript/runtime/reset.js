// Undoes what a script has done to the globals and the built-in objects, so that another can use the scope.

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, isExtensible, ownKeys } = Reflect;
const { is } = Object;
const BUILT_IN = "Array Boolean Date Error Function JSON Math Number Object RegExp String TypeError XML".split(" ");

const asItWas = [global, ...BUILT_IN.flatMap((name) => [global[name], global[name].prototype])]
  .filter(Boolean)
  .map((object) => {
    const keys = ownKeys(object);
    const members = keys.map((key) => getOwnPropertyDescriptor(object, key));
    return { object, keys, members, parent: getPrototypeOf(object), known: new Set(keys) };
  });

/** It uses no method that a script could have replaced. */
function restore({ object, keys, members, parent, known }) {
  let clean = isExtensible(object) && getPrototypeOf(object) === parent;
  for (let i = 0; i < keys.length; i++) {
    const now = getOwnPropertyDescriptor(object, keys[i]);
    const same = now && now.get === members[i].get && is(now.value, members[i].value);
    clean &&= same || defineProperty(object, keys[i], members[i]);
  }
  const present = ownKeys(object);
  for (let i = 0; i < present.length; i++) clean &&= known.has(present[i]) || deleteProperty(object, present[i]);
  return clean;
}

$k.reset = () => {
  for (let i = 0; i < asItWas.length; i++) if (!restore(asItWas[i])) return "changed";
  leaveJvm();
  for (const known of knownInRun) known.clear();
  step = $k.last = $k.thrownAt = $k.added = $k.json = $v8.input = null;
  return "clean";
};
