// Kettle's rows: values as Python sends and takes them, and their metadata. `columns.py` is the other side.

const TYPE_NAMES = [
  "None", "Number", "String", "Date", "Boolean", "Integer", "BigNumber", "Serializable", "Binary", "Timestamp",
  "Internet Address",
];
const TYPE_CODES = Object.fromEntries(TYPE_NAMES.map((name, code) => ["TYPE_" + name.toUpperCase(), code]));

function timestampOf(nanos) {
  const rest = Number(((BigInt(nanos) % 1000000n) + 1000000n) % 1000000n);
  return Object.assign(new Timestamp(Number((BigInt(nanos) - BigInt(rest)) / 1000000n)), { $rest: rest });
}

/** A value that is not null, as a Java object. */
const AS_JAVA = {
  Number: (sent) => new JDouble(+sent),
  Integer: (sent) => new JLong(sent),
  BigNumber: (sent) => new BigDecimal(sent),
  Boolean: (sent) => new JBoolean(sent),
  Date: (sent) => new JDate(+sent),
  DatabaseDate: (sent) => new Timestamp(+sent),
  Timestamp: timestampOf,
  Binary: fromHex,
};
const asJava = (type, sent) => (sent === null ? null : (AS_JAVA[type] ?? jstring)(sent));

/** The key of `AS_JAVA` for a field's values. Kettle reads every date of a database as a timestamp. */
const formOf = (field) => (field.type === "Date" && field.sqlType ? "DatabaseDate" : field.type);
const cellOf = (field, sent) => asJava(formOf(field), sent);

/** A value as JDBC's `getObject` gives it. */
function jdbcObject(field, sent) {
  if (sent === null) return null;
  if (field.sqlType === "Date") return new SqlDate(+sent);
  if (field.sqlType === "Time") return new SqlTime(+sent);
  if (field.sqlType === "Decimal" && field.type === "Number")
    return new BigDecimal(doubleText(+sent)).setScale(field.precision, ROUNDING.HALF_EVEN);
  return cellOf(field, sent);
}

/** The same as a field in a script, where Rhino makes objects of text, numbers and Booleans. */
const wrappedNumber = (sent) => new Number(+sent);
const AS_FIELD = {
  ...AS_JAVA,
  String: (sent) => new String(sent),
  Number: wrappedNumber,
  Integer: wrappedNumber,
  BigNumber: wrappedNumber,
  Boolean: (sent) => new Boolean(sent),
};

const misfit = (value, type) => fail(`[${value}] does not fit the type ${type}`);
const sentWhole = (whole) => (typeof whole === "bigint" ? String(whole) : whole);
const sentDouble = (value) => (isFinite(value) && !Object.is(value, -0) ? value : doubleText(value));
const strictly = (type, parse, value) => orElse(parse)(trimBlanks(String(value)), null) ?? misfit(value, type);

/** A script's value that is neither null nor undefined, as Python takes it. */
const TO_SEND = {
  String: (value) => (typeof value === "string" ? value : String(value)),
  Number(value) {
    if (isNumeric(value) || value instanceof JNumber) return sentDouble(+value);
    return sentDouble(isJava(value) ? strictly("Number", parseDouble, value) : misfit(value, "Number"));
  },
  Integer(value) {
    if (isNumeric(value)) return sentWhole(toLong(+value));
    return sentWhole(value instanceof JNumber ? value.$long() : strictly("Integer", parseWhole, value));
  },
  BigNumber(value) {
    if (value instanceof BigDecimal) return value.$exact();
    return strictly(
      "BigNumber",
      (text) => new BigDecimal(text),
      isNumeric(value) ? doubleText(+value) : value,
    ).$exact();
  },
  Date(value) {
    if (value instanceof JDate || value instanceof NativeDate) return millisOf(value);
    if (isJava(value) && !(value instanceof JNumber))
      return strictly("Date", (text) => dateMask(KETTLE_DATE).parse(text), value);
    return sentWhole(toLong(Math.round(isNumeric(value) ? +value : strictly("Date", parseDouble, value))));
  },
  Timestamp: (value) => String(BigInt(TO_SEND.Date(value)) * 1000000n + BigInt(value.$rest ?? 0)),
  Boolean: (value) => (typeof value === "boolean" ? value : isNumeric(value) ? +value !== 0 : isTrue(value)),
  Binary: (value) =>
    value instanceof Int8Array || Array.isArray(value) ? toHex(Int8Array.from(value)) : misfit(value, "Binary"),
  None: () => fail("No type is given"),
};
const KETTLE_DATE = "yyyy/MM/dd HH:mm:ss.SSS";
const isTrue = (text) => /^(y|yes|true|1)$/i.test(text);

/** The function that makes any value of a script ready to be sent as the type. */
function sender(type) {
  const convert = TO_SEND[type] ?? TO_SEND.String;
  return (value) => {
    if (value instanceof Value) value = type === "String" ? value.$text() : value.$as(type);
    return value == null ? null : convert(value);
  };
}

/** As `sender`, for a cell of a row. There a script's number has become a Java double. */
function cellSender(type) {
  const send = sender(type);
  return type === "String" ? (cell) => send(typeof cell === "number" ? doubleText(cell) : cell) : send;
}

class ValueMeta extends JavaObject {
  constructor(field) {
    super();
    this.$field = field;
  }
  getName() { return jstring(this.$field.name); }
  getType() { return TYPE_NAMES.indexOf(this.$field.type); }
  getTypeDesc() { return jstring(this.$field.type); }
  getLength() { return this.$field.length; }
  getPrecision() { return this.$field.precision; }
  getConversionMask() { return jstring(this.$field.mask || null); }
  getDecimalSymbol() { return jstring(this.$field.decimal || null); }
  getGroupingSymbol() { return jstring(this.$field.grouping || null); }
  isString() { return this.$field.type === "String"; }
  isNumber() { return this.$field.type === "Number"; }
  isInteger() { return this.$field.type === "Integer"; }
  isBigNumber() { return this.$field.type === "BigNumber"; }
  isBoolean() { return this.$field.type === "Boolean"; }
  isBinary() { return this.$field.type === "Binary"; }
  isDate() { return this.$field.type === "Date" || this.$field.type === "Timestamp"; }
  isNumeric() { return this.isNumber() || this.isInteger() || this.isBigNumber(); }
  isNull(cell) { return isEmpty(cell); }
  convertToNormalStorageType(cell) { return cell; }
  $convert(cell, type) {
    const field = this.$field,
      sent = sender(field.type)(cell);
    if (sent === null || (type === field.type && field.trim === "none")) return cellOf(field, sent);
    if (type === "String" && field.type === "Date")
      return jstring(dateMask(field.pattern, field.locale, field.zone).format(sent));
    if (type === "String" && field.pattern && typeof sent === "number") {
      return jstring(
        numberMask(field.pattern, "", [field.decimal, field.grouping, field.currency].join("\n")).format(sent),
      );
    }
    return asJava(
      type,
      field.type === "Integer" && type === "Number" ? sent : converted(JSON.stringify([field, sent, type]))[0],
    );
  }
  $text() { return `${this.$field.name} ${this.$field.type}`; }
}
const converted = cached((request) => host("convert", ...JSON.parse(request)));

class RowMeta extends JavaObject {
  constructor(fields) {
    super();
    this.$metas = fields.map((field) => new ValueMeta(field));
  }
  size() { return this.$metas.length; }
  isEmpty() { return this.size() === 0; }
  getValueMeta(at) { return this.$metas[+at] ?? null; }
  getValueMetaList() { return new ArrayList(this.$metas); }
  getFieldNames() { return this.$metas.map((meta) => meta.getName()); }
  indexOfValue(name) { return this.$position(String(name)); }
  searchValueMeta(name) { return this.getValueMeta(this.indexOfValue(name)); }
  isNull(row, at) { return isEmpty(row[this.$known(at)]); }
  cloneRow(row) { return row.slice(); }
  $position = cached((name) => this.$metas.findIndex((meta) => sameLetters(name, meta.$field.name)));
  $known(field) {
    const at = isNumeric(field) ? +field : this.indexOfValue(field);
    return this.$metas[at] ? at : raise("KettleException", `The row has no field [${field}]`);
  }
  $text() { return this.$metas.map((meta) => `[${meta}]`).join(", "); }
}

/** A row of a job's result. */
class RowMetaAndData extends JavaObject {
  constructor(meta, cells, number) {
    super();
    [this.$meta, this.$cells, this.$number] = [meta, cells, number];
  }
  size() { return this.$meta.size(); }
  getRowMeta() { return this.$meta; }
  getValueMeta(at) { return this.$meta.getValueMeta(at); }
  getData() { return this.$cells.slice(); }
  isEmptyValue(name) { return this.$meta.isNull(this.$cells, name); }
  $text() { return String(this.$meta.getString(this.$cells)); }
}

for (const type of ["String", "Integer", "Number", "BigNumber", "Boolean", "Date", "Binary"]) {
  const getter = "get" + type,
    primitive = { Integer: Number, Number, Boolean: isTrue }[type];
  hide(ValueMeta.prototype, {
    [getter](cell) { return this.$convert(cell, type); },
  });
  hide(RowMeta.prototype, {
    [getter](row, field, fallback = null) {
      if (field === undefined) return jstring(this.$metas.map((meta, at) => `[${meta.getString(row[at])}]`).join(", "));
      const at = this.$known(field);
      return this.$metas[at].$convert(row[at], type) ?? toJava(fallback);
    },
  });
  hide(RowMetaAndData.prototype, {
    [getter](field, ...fallback) {
      const value = this.$meta[getter](this.$cells, field, ...fallback);
      return primitive && fallback.length ? primitive(value) : value;
    },
  });
}
define("org.pentaho.di.core.row.ValueMetaInterface", ValueMeta, TYPE_CODES);
define("org.pentaho.di.core.row.RowMetaInterface", RowMeta);
define("pykitchen.ResultRow", RowMetaAndData);
defineStatic("org.pentaho.di.core.row.RowDataUtil", {
  allocateRowData: (size) => resized([], +size),
  createResizedCopy: (row, size) => resized(row, +size),
  resizeArray: (row, size) => resized(row, Math.max(size, row.length)),
});

/** The rows of what Python sends as fields and columns, with Java objects for cells. */
function javaRows({ fields, count, columns }, objectOf = cellOf) {
  return Array.from({ length: count }, (_, row) => fields.map((field, at) => objectOf(field, columns[at][row])));
}
