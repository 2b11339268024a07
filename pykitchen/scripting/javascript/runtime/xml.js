// E4X. Every XML value is a list of nodes; Python parses the text and rewrites the operators.
//
// An element is {uri, prefix, name, declared, attributes, children, parent}, an attribute {uri, prefix, name, text,
// parent}, and text {text, parent}. `x.@a` arrives as `x.$at$a`, `x..a` as `x.$in$a` and `x.*` as `x.$any`.

const NODES = Symbol("the nodes of an XML value");
const isElement = (node) => node.children !== undefined;
const elementsOf = (node) => node.children?.filter(isElement) ?? [];
const descendantsOf = (node) => (node.children ?? []).flatMap((child) => [child, ...descendantsOf(child)]);
const isSimple = (nodes) => (nodes.length === 1 ? !elementsOf(nodes[0]).length : !nodes.some(isElement));
const textIn = (node) => node.text ?? node.children.map(textIn).join("");
const xmlText = (nodes) => (isSimple(nodes) ? nodes.map(textIn).join("") : markup(nodes));
const qualified = (node) => (node.prefix ? `${node.prefix}:${node.name}` : node.name);
const escapeContent = (text) => text.replace(/[&<>]/g, (letter) => escapeMarkup(letter, "xml"));
const escapeAttribute = (text) =>
  text.replace(/["&<]/g, (letter) => escapeMarkup(letter, "xml")).replace(/\n/g, "&#xA;");

/** Java's DOM keeps attributes in the order of their names. */
function adopt(parent) {
  parent.attributes?.sort((a, b) => order(qualified(a), qualified(b)));
  for (const child of [...(parent.children ?? []), ...(parent.attributes ?? [])]) adopt(child).parent = parent;
  return parent;
}

const copyOf = (node) =>
  adopt(JSON.parse(JSON.stringify(node, (key, value) => (key === "parent" ? undefined : value))));
const inScope = (node) => (node ? { ...inScope(node.parent), ...node.declared } : {});

function markup(nodes, indent = "", outermost = true) {
  const [line, step] = XML.prettyPrinting ? ["\n", " ".repeat(XML.prettyIndent)] : ["", ""];
  return nodes
    .map((node) => {
      if (!isElement(node)) return indent + (node.name ? escapeAttribute : escapeContent)(node.text);
      const declared = Object.entries(outermost ? inScope(node) : node.declared);
      const pairs = [
        ...node.attributes.map((each) => [qualified(each), each.text]),
        ...declared.map(([prefix, uri]) => [prefix ? "xmlns:" + prefix : "xmlns", uri]),
      ];
      const attributes = pairs.map(([name, text]) => ` ${name}="${escapeAttribute(text)}"`).join("");
      const start = `${indent}<${qualified(node)}${attributes}`;
      if (!node.children.length || (isSimple([node]) && !textIn(node))) return start + "/>";
      const content = isSimple([node])
        ? escapeContent(textIn(node))
        : line + markup(node.children, indent + step, false) + line + indent;
      return `${start}>${content}</${qualified(node)}>`;
    })
    .join(line);
}

/** What a property name selects. The name may have a namespace in braces before it. */
function parseStep(key) {
  const [, deep, attribute, uri, name] = /^(\$in\$)?(\$at\$|@)?(?:\{(.*)\})?(.*)$/.exec(key);
  const any = name === "$any" || name === "*";
  return { deep, attribute, name, any, uri: uri ?? (any ? "*" : attribute ? "" : String(XML.$default)) };
}

function select(nodes, key) {
  const { deep, attribute, name, any, uri } = parseStep(key);
  const around = deep ? nodes.flatMap((node) => [node, ...descendantsOf(node)]) : nodes;
  const candidates = attribute
    ? around.flatMap((node) => node.attributes ?? [])
    : nodes.flatMap(deep ? descendantsOf : (node) => node.children ?? []);
  return candidates.filter((node) => (any || node.name === name) && (uri === "*" || node.uri === uri));
}

function detach(node) {
  for (const list of ["children", "attributes"])
    if (node.parent) node.parent[list] = node.parent[list].filter((each) => each !== node);
}

const nodesFrom = (value) =>
  value?.[NODES]?.map((node) => (isElement(node) ? copyOf(node) : { text: node.text })) ?? [{ text: String(value) }];

function assign(parent, key, value) {
  const { attribute, name, uri } = parseStep(key),
    [first, ...others] = select([parent], key);
  others.forEach(detach);
  const node = first ?? (attribute ? { name, uri } : { name, uri, declared: {}, attributes: [], children: [] });
  if (!first) parent[attribute ? "attributes" : "children"].push(node);
  node.parent = parent;
  fill(node, value);
}

/** Elements take the node's place, and anything else becomes its content. */
function fill(node, value) {
  const { parent } = node;
  if (!isElement(node)) node.text = String(value);
  else if (parent && value?.[NODES]?.some(isElement))
    parent.children.splice(parent.children.indexOf(node), 1, ...nodesFrom(value));
  else node.children = nodesFrom(value);
  adopt(parent ?? node);
}

/** `list[at] = value`. Past the end it adds an element of the list's name. */
function assignItem(nodes, at, value, owner, name) {
  if (at >= nodes.length) {
    if (owner?.length !== 1) fail(`Cannot add the item [${at}] to this list of XML nodes`);
    const added = { name, uri: parseStep(name).uri, declared: {}, attributes: [], children: [] };
    const { children } = owner[0];
    children.splice(nodes.length ? children.indexOf(nodes.at(-1)) + 1 : children.length, 0, added);
    adopt(owner[0]);
    at = nodes.push(added) - 1;
  }
  fill(nodes[at], value);
}

const XML_METHODS = {
  length: (nodes) => nodes.length,
  toString: xmlText,
  toXMLString: (nodes) => markup(nodes),
  valueOf: (nodes) => xmlList(nodes),
  copy: (nodes) => xmlList(nodes.map(copyOf)),
  child: (nodes, name) =>
    xmlList(isNumeric(name) ? select(nodes, "*").slice(name, name + 1) : select(nodes, String(name))),
  children: (nodes) => xmlList(select(nodes, "*")),
  elements: (nodes, name = "*") => xmlList(select(nodes, String(name)).filter(isElement)),
  descendants: (nodes, name = "*") => xmlList(select(nodes, "$in$" + name)),
  attribute: (nodes, name) => xmlList(select(nodes, "@" + name)),
  attributes: (nodes) => xmlList(select(nodes, "@*")),
  text: (nodes) => xmlList(select(nodes, "*").filter((node) => !isElement(node))),
  parent: ([node]) => node?.parent && xmlList([node.parent]),
  childIndex: ([node]) => node.parent?.children.indexOf(node) ?? -1,
  localName: ([node]) => node.name ?? null,
  name: ([node]) =>
    node.name
      ? hide(new String(node.uri ? `${node.uri}::${node.name}` : node.name), { localName: node.name, uri: node.uri })
      : null,
  namespace: ([node], prefix) => new Namespace(prefix === undefined ? node.uri : inScope(node)[prefix]),
  nodeKind: ([node]) => (isElement(node) ? "element" : node.name ? "attribute" : "text"),
  hasSimpleContent: isSimple,
  hasComplexContent: (nodes) => !isSimple(nodes),
  hasOwnProperty: (nodes, name) => select(nodes, String(name)).length > 0,
  appendChild: ([node], child) => (node.children.push(...nodesFrom(child)), xmlList([adopt(node)])),
  prependChild: ([node], child) => (node.children.unshift(...nodesFrom(child)), xmlList([adopt(node)])),
  setChildren: ([node], children) => ((node.children = nodesFrom(children)), xmlList([adopt(node)])),
  removeNamespace: (nodes, namespace) => {
    const unused = (node) => node.uri !== String(namespace);
    for (const node of [...nodes, ...nodes.flatMap(descendantsOf)].filter(isElement).filter(unused)) {
      for (const prefix in node.declared) if (node.declared[prefix] === String(namespace)) delete node.declared[prefix];
    }
    return xmlList(nodes);
  },
  $where: (nodes, test) => xmlList(nodes.filter((node) => test.call(xmlList([node])))),
};

/** `owner.key` is a list of nodes, and when called it is the method of that name. */
function xmlList(nodes, owner = null, ownKey = "") {
  return new Proxy(() => {}, {
    get(_, key) {
      if (key === NODES) return nodes;
      if (typeof key === "symbol") return key === Symbol.toPrimitive ? () => xmlText(nodes) : undefined;
      if (/^\d+$/.test(key)) return nodes[key] && xmlList([nodes[key]]);
      return xmlList(select(nodes, key), nodes, key);
    },
    apply(_, self, given) {
      return Object.hasOwn(XML_METHODS, ownKey)
        ? XML_METHODS[ownKey](owner, ...given)
        : xmlText(owner)[ownKey](...given);
    },
    set(_, key, value) {
      if (isIndex(key)) {
        assignItem(nodes, +key, value, owner, ownKey);
        return true;
      }
      if (!nodes.length && owner?.length === 1)
        (assign(owner[0], ownKey, xmlList([])), nodes.push(...select(owner, ownKey)));
      if (nodes.length !== 1) fail(`Cannot assign to [${key}] of a list of ${nodes.length} XML nodes`);
      assign(nodes[0], key, value);
      return true;
    },
    has: (_, key) =>
      typeof key === "string" && key !== "$k" && (key.startsWith("$at$") || select(nodes, key).length > 0),
    deleteProperty: (_, key) => (
      (/^\d+$/.test(key) ? nodes.slice(+key, +key + 1) : select(nodes, key)).forEach(detach),
      true
    ),
    ownKeys: () => Object.keys(nodes),
    getOwnPropertyDescriptor: (_, key) =>
      Object.hasOwn(nodes, key) ? { enumerable: true, configurable: true } : undefined,
  });
}

function equalsXml(xml, other) {
  if (other == null) return other === undefined && !xml[NODES].length;
  return xml[NODES].length > 0 && String(xml) === String(other);
}

function XML(source) {
  if (source?.[NODES]) return xmlList(source[NODES].map(copyOf));
  return xmlList(host("parse_xml", String(source ?? ""), String(XML.$default), XML.ignoreWhitespace).map(adopt));
}
Object.assign(XML, { $default: "", ignoreWhitespace: true, prettyPrinting: true, prettyIndent: 2 });
hide(XML, { [Symbol.hasInstance]: (value) => value?.[NODES] !== undefined });

function Namespace(...given) {
  return hide(new String(given.at(-1) ?? ""), {
    uri: String(given.at(-1) ?? ""),
    prefix: given.length > 1 ? given[0] : undefined,
  });
}

hide(global, {
  XML,
  XMLList: XML,
  Namespace,
  QName: function (uri, name) {
    return new String(`{${uri}}${name}`);
  },
});
Object.assign($k, {
  XML,
  xmlContent: (value) => (value?.[NODES] ? markup(value[NODES]) : escapeContent(String(value))),
  xmlAttribute: (value) => `"${escapeAttribute(String(value))}"`,
});
