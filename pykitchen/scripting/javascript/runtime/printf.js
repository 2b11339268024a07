// `String.format`. Python defines it; the forms here serve plain texts and numbers.

const formatParts = cached((pattern) => host("format_parts", pattern));
const NUMBER_CLASSES = {
  d: ["java.lang.Long", "java.lang.Integer"],
  f: ["java.lang.Double", "java.math.BigDecimal"],
};

/** `values` holds the class and the text of each. */
function formatted(pattern, values, language) {
  let text = "";
  for (const part of formatParts(pattern)) {
    const written = typeof part === "string" ? part : formattedValue(part, values[part.position] ?? [], language);
    if (written === null) return host("format", pattern, values, language);
    text += written;
  }
  return text;
}

/** Null leaves it to Python. */
function formattedValue(how, [kind, text], language) {
  const isText = how.conversion === "s" && kind === "java.lang.String" && !/[\ud800-\udfff]/.test(text);
  const isNumber = NUMBER_CLASSES[how.conversion]?.includes(kind) && /^-?\d+(\.\d+)?$/.test(text);
  if (!(isText || isNumber) || /[#+ (]/.test(how.flags)) return null;
  const written = isText ? text.slice(0, how.precision ?? undefined) : formattedNumber(how, text, language);
  return how.flags.includes("-") ? written.padEnd(how.width) : written.padStart(how.width);
}

function formattedNumber(how, text, language) {
  const { grouping, decimal } = localeRules(language);
  const sign = text[0] === "-" ? "-" : "";
  const [whole, fraction] = roundedText(text.slice(sign.length), how.places, ROUNDING.HALF_UP).split(".");
  const digits = (how.flags.includes(",") ? inGroups(whole, 3, grouping) : whole) + (fraction ? decimal + fraction : "");
  return sign + (how.flags.includes("0") ? digits.padStart(how.width - sign.length, "0") : digits);
}
