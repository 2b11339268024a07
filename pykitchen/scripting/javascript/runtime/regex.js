// Java's regular expressions. V8 runs those that mean the same to it; Python runs the rest.

/** A match is the array of its groups, with its `index`. */
const regex = cached((pattern) => {
  const [source, names] = host("regex", pattern);
  const every = source !== null && orElse(() => new RegExp(source, "vg"))();
  if (every) {
    const exact = new RegExp(`^(?:${source})$`, "v");
    return { names, every, all: (text) => [...text.matchAll(every)], whole: (text) => exact.exec(text) };
  }
  const find = (text, whole) =>
    host("regex_matches", pattern, text, whole).map(([index, groups]) => Object.assign(groups, { index }));
  return { names, all: (text) => find(text, false), whole: (text) => find(text, true)[0] ?? null };
});

/** A replacement as literal texts and group numbers or names. */
const template = cached((replacement) =>
  [...replacement.matchAll(/\\([^])|\$(\d)|\$\{(\w+)\}|([^\\$]+)|([^])/g)].map(([, escaped, n, name, text, stray]) => {
    if (stray) raise("IllegalArgumentException", `The replacement [${replacement}] has a stray ${stray}`);
    return escaped ?? text ?? { group: name ?? +n };
  }),
);

function groupOf(match, group, names) {
  const number = typeof group === "number" ? group : names[group];
  if (!(number < match.length)) raise("IndexOutOfBoundsException", "No group " + group);
  return match[number] ?? null;
}

function replaceMatches(text, pattern, replacement, once = false) {
  const compiled = regex(pattern);
  if (compiled.every && !once && !/[\\$]/.test(replacement)) return text.replace(compiled.every, replacement);
  let result = "",
    end = 0;
  for (const match of compiled.all(text)) {
    result += text.slice(end, match.index);
    for (const part of template(replacement)) {
      result += typeof part === "string" ? part : (groupOf(match, part.group, compiled.names) ?? "");
    }
    end = match.index + match[0].length;
    if (once) break;
  }
  return result + text.slice(end);
}

function splitAtMatches(text, pattern, limit = 0) {
  const pieces = [];
  let end = 0;
  for (const match of regex(pattern).all(text)) {
    if (pieces.length === limit - 1) break;
    if (match.index === 0 && match[0] === "") continue;
    pieces.push(text.slice(end, match.index));
    end = match.index + match[0].length;
  }
  pieces.push(text.slice(end));
  while (limit === 0 && end > 0 && pieces.at(-1) === "") pieces.pop();
  return pieces;
}

const INLINE_FLAGS = { 1: "d", 2: "i", 4: "x", 8: "m", 32: "s", 64: "u", 256: "U" };

class Pattern extends JavaObject {
  constructor(pattern) {
    super();
    this.$pattern = pattern;
    regex(pattern);
  }
  static compile(pattern, flags = 0) {
    const inline = Object.keys(INLINE_FLAGS)
      .map((bit) => (flags & bit ? INLINE_FLAGS[bit] : ""))
      .join("");
    return new Pattern((inline && `(?${inline})`) + (flags & 16 ? Pattern.quote(pattern) : textOf(pattern)));
  }
  static matches(pattern, text) { return regex(textOf(pattern)).whole(textOf(text)) !== null; }
  static quote(text) { return jstring(textOf(text).replace(/[\\^$.|?*+()[\]{}]/g, "\\$&")); }
  matcher(text) { return new Matcher(this.$pattern, text); }
  split(text, limit) { return splitAtMatches(textOf(text), this.$pattern, limit).map(jstring); }
  pattern() { return jstring(this.$pattern); }
  $text() { return this.$pattern; }
}
define("java.util.regex.Pattern", Pattern, {
  UNIX_LINES: 1, CASE_INSENSITIVE: 2, COMMENTS: 4, MULTILINE: 8, LITERAL: 16, DOTALL: 32, UNICODE_CASE: 64,
  UNICODE_CHARACTER_CLASS: 256,
});

class Matcher extends JavaObject {
  constructor(pattern, text) {
    super();
    this.$pattern = pattern;
    this.reset(text);
  }
  static quoteReplacement(text) { return jstring(textOf(text).replace(/[\\$]/g, "\\$&")); }
  reset(text = this.$input) {
    this.$input = textOf(text);
    this.$rest = this.$match = null;
    return this;
  }
  matches() { return (this.$match = regex(this.$pattern).whole(this.$input)) !== null; }
  lookingAt() { return this.reset().find() && this.start() === 0; }
  find() {
    this.$rest ??= regex(this.$pattern).all(this.$input).reverse();
    return (this.$match = this.$rest.pop() ?? null) !== null;
  }
  group(group = 0) { return jstring(groupOf(this.$found(), group, regex(this.$pattern).names)); }
  groupCount() { return regex(this.$pattern).names[""]; }
  start() { return this.$found().index; }
  end() { return this.start() + this.$match[0].length; }
  replaceAll(text) { return jstring(replaceMatches(this.$input, this.$pattern, textOf(text))); }
  replaceFirst(text) { return jstring(replaceMatches(this.$input, this.$pattern, textOf(text), true)); }
  $found() { return this.$match ?? raise("IllegalStateException", "No match found"); }
}
define("java.util.regex.Matcher", Matcher);
