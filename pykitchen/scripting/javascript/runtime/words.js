// In Rhino's regular expressions a word is made of any letters, not only of ASCII's: `\W` leaves "é" and "中" alone.

/** The members of a character class: the word characters if `wanted`, else all others. */
const wordClass = cached((wanted) => {
  const units = Uint16Array.from({ length: 0x10000 }, (_, code) => code);
  const all = fromCodes(units.fill(0x20, 0xd800, 0xe000));
  const escaped = (code) => "\\u" + code.toString(16).padStart(4, "0");
  const runs = all.matchAll(wanted ? /[\p{L}0-9_]+/gu : /[^\p{L}0-9_]+/gu);
  return Array.from(runs, (run) => `${escaped(run.index)}-${escaped(run.index + run[0].length - 1)}`).join("");
});

const withWideWords = cached((source) => {
  if (!/\\[wb]/i.test(source)) return source;
  const word = `[${wordClass(true)}]`;
  const boundary = `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`;
  const alone = { "\\w": word, "\\W": `[^${wordClass(true)}]`, "\\b": boundary, "\\B": `(?!${boundary})` };
  const member = (part) => (/^\\w$/i.test(part) ? wordClass(part === "\\w") : part);
  const bracket = (whole) => whole.replace(/\\./gs, member);
  const widened = (part) => (part[0] === "[" ? bracket(part) : (alone[part] ?? part));
  return source.replace(/\[(?:\\.|[^\]\\])*\]|\\./gs, widened);
});

/** It takes the place of `RegExp`, with or without `new`, and of a literal that speaks of words. */
$k.regex = function (pattern, flags) {
  const isText = pattern !== undefined && !(pattern instanceof RegExp);
  return new RegExp(isText ? withWideWords(`${pattern}`) : pattern, flags);
};

for (const name of ["match", "search"]) {
  hide(Object.prototype, {
    /** The method with a pattern that may be a text, for which Rhino also takes flags. */
    ["$" + name](...given) {
      const isText = typeof this === "string" || this instanceof String || this instanceof JString;
      return isText && !(given[0] instanceof RegExp) ? this[name]($k.regex(...given)) : this[name](...given);
    },
  });
}
