// The functions that Kettle gives to the script of a step.

const functions = {};

/**
 * Add a function that takes from `least` to `most` arguments. If one of the first `guarded` is null it gives `ifNull`,
 * and if one is undefined it gives undefined.
 */
function builtIn(name, { least, most = least, guarded = most, ifNull = null }, body) {
  functions[name] = function () {
    if (arguments.length < least || arguments.length > most) fail(`${name} cannot take ${arguments.length} arguments`);
    for (let i = 0; i < guarded && i < arguments.length; i++)
      if (arguments[i] == null) return arguments[i] === null ? ifNull : undefined;
    return body.apply(null, arguments);
  };
}

function builtIns(rules, bodies) {
  for (const [name, body] of Object.entries(bodies)) builtIn(name, { least: body.length, ...rules }, body);
}

const initCap = (text) =>
  text.replace(/([\p{L}\p{Nd}_])([\p{L}\p{Nd}_]*)/gu, (_, first, rest) => first.toUpperCase()[0] + rest.toLowerCase());
const filling = (text, filler, size) =>
  text.length < size ? `${filler}`.repeat(Math.ceil((Math.trunc(size) - text.length) / `${filler}`.length)) : "";
const isDate = (value) => value instanceof JDate || value instanceof NativeDate;
const holdsDate = (value) => isDate(value) || value instanceof Value;
const wholly = (pattern, text) => regex(`${pattern}`).whole(`${text}`);

// Text
builtIns(
  {},
  {
    upper: (text) => `${text}`.toUpperCase(),
    lower: (text) => `${text}`.toLowerCase(),
    trim: (text) => trimBlanks(`${text}`),
    ltrim: (text) => `${text}`.replace(/^[ \t-\r]+/, ""),
    rtrim: (text) => `${text}`.replace(/(?<![ \t-\r])[ \t-\r]+$/, ""),
    lpad: (text, filler, size) => filling(`${text}`, filler, size) + text,
    rpad: (text, filler, size) => text + filling(`${text}`, filler, size),
    removeCRLF: (text) => `${text}`.replace(/[\r\n]/g, ""),
    fillString: (letter, count) =>
      `${letter}`.length === 1 ? `${letter}`.repeat(count) : fail("fillString takes a single character"),
    isNum: (value) => !Number.isNaN(+value),
    isDate,
    isCodepage: (text, name) => host("fits_charset", `${text}`, name),
    str2RegExp(text, pattern) {
      const match = wholly(pattern, text);
      return match?.length > 1 ? match.slice(1).map(jstring) : null;
    },
  },
);
builtIns(
  { guarded: 0 },
  {
    initCap: (text) => initCap(`${text}`),
    getDigitsOnly: (text) => (`${text}` ? `${text}`.replace(/\P{Nd}/gu, "") : null),
    removeDigits: (text) => (`${text}` ? `${text}`.replace(/\p{Nd}/gu, "") : null),
    escapeXml: (text) => escapeMarkup(`${text}`, "xml"),
    escapeHtml: (text) => escapeMarkup(`${text}`, "html"),
    unEscapeXml: (text) => unescapeMarkup(`${text}`, "xml"),
    unEscapeHtml: (text) => unescapeMarkup(`${text}`, "html"),
    escapeSQL: (text) => swapped(`${text}`, "'", "''"),
    protectXMLCDATA: (text) => `${text}` && `<![CDATA[${text}]]>`,
    isEmpty: (text) => isEmpty(text),
    isMailValid: (text) => `${text}`.includes("@") && `${text}`.includes("."),
    LuhnCheck(number) {
      const added = [...`${number}`].reverse().map((digit, i) => (i % 2 ? "0246813579"[digit] : "0123456789"[digit]));
      return added.reduce((sum, digit) => sum + +digit, 0) % 10 === 0;
    },
  },
);
builtIn("getOcuranceString", { least: 2, ifNull: 0 }, (text, pattern) =>
  `${text}` ? regex(`${pattern}`).all(`${text}`).length : 0,
);
builtIn("indexOf", { least: 2, most: 3, ifNull: -1 }, (text, part, from = 0) =>
  `${text}`.indexOf(part, Math.round(from)),
);
builtIn("substr", { least: 2, most: 3, guarded: 1 }, (value, start, length = Infinity) => {
  const text = `${value}`,
    from = Math.round(start) || 0;
  return substring(text, from, Math.min(from + Math.max(Math.round(length) || 0, 0), text.length));
});
builtIn("replace", { least: 3, most: Infinity, guarded: 2 }, (text, ...pairs) => {
  if (pairs.length % 2) fail("replace takes a text and pairs of a pattern and its replacement");
  for (let i = 0; i < pairs.length; i += 2) text = replaceMatches(`${text}`, `${pairs[i]}`, `${pairs[i + 1]}`);
  return text;
});
builtIn(
  "isRegExp",
  { least: 1, most: Infinity, guarded: 2 },
  (text, ...patterns) => patterns.findIndex((each) => wholly(each, text)) + 1 || -1,
);
builtIn("decode", { least: 2, most: Infinity, guarded: 2 }, (value, ...cases) => {
  for (let i = 0; i + 1 < cases.length; i += 2) if (cases[i] === value) return cases[i + 1];
  return cases.length % 2 ? cases.at(-1) : value;
});

// Numbers
const language = (code) =>
  code === undefined
    ? ""
    : `${code}`.length === 2
      ? `${code}`.toLowerCase()
      : fail(`The locale [${code}] is not two letters`);
builtIns({ ifNull: NaN }, { abs: Math.abs, ceil: Math.ceil, floor: Math.floor });
builtIn("trunc", { least: 1 }, Math.floor);
builtIn("num2str", { least: 1, most: 3 }, (number, mask = DEFAULT_NUMBER_MASK, locale) =>
  Number.isNaN(+number)
    ? fail(`num2str needs a number, not [${number}]`)
    : numberMask(`${mask}`, language(locale)).format(+number),
);
builtIn("str2num", { least: 1, most: 3, ifNull: NaN }, (text, mask, locale) => {
  if (mask === undefined) return numberMask(DEFAULT_NUMBER_MASK).parse(`${text}`.trimStart());
  return `${text}` === "null" ? null : numberMask(`${mask}`, language(locale)).parse(`${text}`);
});

// Dates
const DATE_UNITS = {
  y: FIELD.YEAR,
  m: FIELD.MONTH,
  w: FIELD.WEEK_OF_YEAR,
  d: FIELD.DATE,
  hh: FIELD.HOUR,
  mi: FIELD.MINUTE,
  ss: FIELD.SECOND,
};
const UNIT_MILLIS = { w: 7 * DAY, hh: HOUR, mi: 60000, ss: 1000 };
const localDay = (instant) => Math.floor(localWall(instant) / DAY);
const isWeekday = (days) => weekday(days) % 6 !== 0;
const civil = (date) => fromDays(localDay(millisOf(date)));
const maskOf = (mask, locale, zoneId = "") =>
  dateMask(mask === undefined ? styled(SHORT, SHORT) : `${mask}`, language(locale), `${zoneId}`);

function addWorkingDays(instant, count) {
  let days = 0;
  for (const start = localDay(instant); count >= 1;) count -= isWeekday(start + ++days);
  return new BareDate(addToInstant(instant, FIELD.DATE, days));
}

function workingDaysBetween(from, to) {
  const step = to < from ? 1 : -1;
  let count = 0;
  for (let wall = to; step * (from - wall) > 0; wall += step * DAY) count += isWeekday(Math.floor(wall / DAY));
  return count;
}

builtIn("date2str", { least: 1, most: 4 }, (date, mask, locale, zoneId) =>
  maskOf(mask, locale, zoneId).format(millisOf(date)),
);
builtIn(
  "str2date",
  { least: 1, most: 4 },
  (text, mask, locale, zoneId) => new BareDate(maskOf(mask, locale, zoneId).parse(`${text}`)),
);
builtIns(
  { ifNull: NaN },
  {
    year: (date) => civil(date)[0],
    month: (date) => civil(date)[1],
    quarter: (date) => Math.floor(civil(date)[1] / 3) + 1,
    week: (date) => calendarAt(date).get(FIELD.WEEK_OF_YEAR),
    getDayNumber(date, unit) {
      if (!holdsDate(date)) return null;
      const fields = { m: FIELD.DATE, w: FIELD.DAY_OF_WEEK, wm: FIELD.DAY_OF_WEEK_IN_MONTH };
      return calendarAt(date).get(fields[`${unit}`.toLowerCase()] ?? FIELD.DAY_OF_YEAR);
    },
    dateDiff(start, end, name) {
      const unit = `${name}`.toLowerCase();
      if (unit === "y" || unit === "m") {
        const [from, to] = [civil(start), civil(end)];
        return unit === "y" ? to[0] - from[0] : 12 * (to[0] - from[0]) + to[1] - from[1];
      }
      const [from, to] = [millisOf(start), millisOf(end)].map((instant) =>
        settings.wallClockDiffs ? localWall(instant) : instant,
      );
      return unit === "wd" ? workingDaysBetween(from, to) : Math.trunc((to - from) / (UNIT_MILLIS[unit] ?? DAY)) + 0;
    },
  },
);
builtIns(
  {},
  {
    isWorkingDay: (date) => (holdsDate(date) ? isWeekday(localDay(millisOf(date))) : null),
    getNextWorkingDay: (date) => addWorkingDays(millisOf(date), 1),
    dateAdd(date, name, amount) {
      const unit = `${name}`.toLowerCase();
      if (unit === "wd") return addWorkingDays(millisOf(date), amount | 0);
      return new BareDate(
        unit in DATE_UNITS ? addToInstant(millisOf(date), DATE_UNITS[unit], amount | 0) : millisOf(date),
      );
    },
    truncDate(date, level) {
      const fields = [FIELD.MILLISECOND, FIELD.SECOND, FIELD.MINUTE, FIELD.HOUR_OF_DAY, FIELD.DATE, FIELD.MONTH];
      if (!((+level) in fields)) fail("The level of truncDate must be from 0 to 5");
      const calendar = calendarAt(date);
      for (const field of fields.slice(0, +level + 1)) calendar.clear(field);
      return new BareDate(calendar.getTimeInMillis());
    },
    getFiscalDate(date, start) {
      const [year] = civil(date),
        mask = dateMask("dd.MM.yyyy");
      const days = Math.trunc((millisOf(date) - mask.parse(`${start}${year}`)) / DAY);
      return new BareDate(addToInstant(mask.parse(`01.01.${year + 1}`), FIELD.DATE, days));
    },
  },
);

// Files. As in Kettle, a missing file is no error for those that take URLs.
const statusOf = (name) => host("status", `${name}`);
const ifThere = (name, answer) => (statusOf(name) ? answer(host("names", `${name}`)) : null);
const transfer = (service) => (source, target, overwrite) => {
  if (statusOf(source)?.is_folder === false && (overwrite || !statusOf(target))) {
    host("make_folder", host("names", `${target}`).parent_url);
    host(service, `${source}`, `${target}`);
  }
};
builtIns(
  {},
  {
    fileExists: (name) => new File(name).isFile(),
    isFile: (name) => statusOf(name)?.is_folder === false,
    isFolder: (name) => statusOf(name)?.is_folder === true,
    getFileSize: (name) => (functions.isFile(name) ? statusOf(name).size : 0),
    getShortFilename: (name) => ifThere(name, (names) => names.name),
    getFileExtension: (name) => ifThere(name, (names) => extensionOf(names.name)),
    getParentFoldername: (name) => ifThere(name, (names) => names.parent),
    getLastModifiedTime: (name, mask) => ifThere(name, () => dateMask(`${mask}`).format(statusOf(name).modified)),
    createFolder: (name) => void (statusOf(name) || host("make_folder", `${name}`)),
    deleteFile: (name) => void (functions.isFile(name) && host("delete", `${name}`)),
    copyFile: transfer("copy"),
    moveFile: transfer("move"),
    touch: (name) => void (new File(name).createNewFile() || new File(name).setLastModified(NativeDate.now())),
    appendToFile: (name, text) => void host("append_text", `${name}`, `${text}`),
    execProcess: (command) => host("execute", `${command}`),
  },
);
builtIn("loadFileContent", { least: 1, most: 2, guarded: 1 }, (name, encoding) =>
  host("read_text", `${name}`, encoding ?? ""),
);

// The step and its surroundings
const LOG_LETTERS = { b: "Basic", d: "Debug", l: "Detailed", e: "Error", m: "Minimal", r: "Rowlevel" };
const LAST_DEPTH = { p: 2, g: 3, r: 1000, s: null };
builtIn("writeToLog", { least: 1, most: 2 }, (...given) => {
  const level = given.length > 1 ? LOG_LETTERS[`${given[0]}`.toLowerCase()] : "Debug";
  if (level && isLogged(level)) log(0, level, `${given.at(-1)}`);
});
builtIns(
  { guarded: 0 },
  {
    getVariable: (name, fallback) => variables.get(0, `${name}`) ?? `${fallback}`,
    setVariable(name, value, scope) {
      if (!(scope in LAST_DEPTH)) fail(`The scope of setVariable is [${scope}]; it must be s, r, g or p`);
      variables.set(0, LAST_DEPTH[scope], `${name}`, `${value}`);
    },
    getEnvironmentVar: (name) => variables.get(0, `${name}`) ?? host("property", `${name}`) ?? "",
    setEnvironmentVar: (name, value) => void variables.ask("set_property", `${name}`, `${value}`),
    getTransformationName: () => `${global._TransformationName_}`,
    getProcessCount: (kind) => step.counts()[`${kind}`.toLowerCase()] ?? 0,
    getInputRowMeta: () => step.inputMeta,
    getOutputRowMeta: () => step.outputMeta,
    createRowCopy: (size) => resized(step.currentCells(), Math.round(size)),
    putRow: (cells) => step.put(cells),
    fireToDB: (connection, sql) => javaRows(variables.ask("query", `${connection}`, `${sql}`), jdbcObject),
    sendMail: (server, from, to, subject, text) =>
      void host("send_mail", ...[server, from, to, subject, text].map(String)),
    resolveIP(name, kind) {
      const found = attempt(() => host(`${kind}` === "IP" ? "host_name" : "host_address", `${name}`));
      return found && found !== `${name}` ? found : "-";
    },
  },
);
Object.assign(functions, {
  Alert: () => "",
  print: (...values) => log(CONSOLE, "Basic", values.map(String).join("")),
  println: (...values) => functions.print(...values, "\n"),
  LoadScriptFile: (...names) => names.forEach((name) => runScript(loadedFile(`${name}`))),
  LoadScriptFromTab: (...names) =>
    names.forEach((name) => name in step.plan.tabs && orElse(runScript)(loadedTab(`${name}`))),
});
const loadedFile = cachedInRun((name) => host("script", name, host("read_text", name, "")));
const loadedTab = cachedInRun((name) => host("script", name, step.plan.tabs[name]));
