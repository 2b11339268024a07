// Digests, Base64, URLs and escapes.

const bytesOf = (data) =>
  data instanceof InputStream ? data.readAllBytes() : data instanceof Int8Array ? data : encode(textOf(data), "UTF-8");
const digestHex = (algorithm, data) => toHex(digestOf(algorithm, bytesOf(data)));

class MessageDigest extends JavaObject {
  constructor(algorithm) {
    super();
    this.$algorithm = textOf(algorithm);
    this.reset();
  }
  static getInstance(algorithm) { return new this(algorithm); }
  reset() { this.$input = new ByteArrayOutputStream(); }
  update(...given) { this.$input.write(...given); }
  digest(last) {
    if (last) this.update(last);
    const digest = digestOf(this.$algorithm, this.$input.toByteArray(), this.$secret);
    this.reset();
    return digest;
  }
}
define("java.security.MessageDigest", MessageDigest);
define(
  "javax.crypto.spec.SecretKeySpec",
  class extends JavaObject {
    constructor(bytes) {
      super();
      this.$secret = toHex(bytes);
    }
  },
);
define(
  "javax.crypto.Mac",
  class extends MessageDigest {
    init(key) { this.$secret = key.$secret; }
    doFinal(last) { return this.digest(last); }
  },
);

const digesters = { md5: "MD5", sha: "SHA-1", sha1: "SHA-1", sha256: "SHA-256", sha384: "SHA-384", sha512: "SHA-512" };
defineStatic(
  "org.apache.commons.codec.digest.DigestUtils",
  Object.fromEntries(
    Object.entries(digesters).flatMap(([name, algorithm]) => [
      [name, (data) => digestOf(algorithm, bytesOf(data))],
      [name + "Hex", (data) => jstring(digestHex(algorithm, data))],
    ]),
  ),
);

const FOR_URLS = { alphabet: "base64url" };
const base64 = (bytes, options) => unsigned(bytes).toBase64(options);
const inLines = (text, length = 76, end = "\r\n") =>
  text.replace(new RegExp(`.{1,${length}}`, "g"), (line) => line + end);
const asciiOf = (data) => (data instanceof Int8Array ? fromCodes(unsigned(data)) : textOf(data));

/** Skips what is not Base64, as Commons Codec does. */
function fromBase64(data) {
  const letters = asciiOf(data)
    .split("=")[0]
    .replace(/-/g, "+")
    .replace(/_/g, "/")
    .replace(/[^A-Za-z0-9+/]/g, "");
  return new Int8Array(Uint8Array.fromBase64(letters.length % 4 === 1 ? letters.slice(0, -1) : letters));
}

const nullOr =
  (change) =>
  (value, ...rest) =>
    value == null ? null : change(value, ...rest);
const encodeBase64 = nullOr((bytes, chunked) => encode(chunked ? inLines(base64(bytes)) : base64(bytes), "UTF-8"));
define(
  "org.apache.commons.codec.binary.Base64",
  hide(
    class extends JavaObject {
      /** `given` may be the length of lines, their separator, and whether it is safe for URLs. */
      constructor(...given) {
        super();
        this.$isUrlSafe = given.at(-1) === true;
        this.$length = typeof given[0] === "boolean" ? 76 : Math.floor((isNumeric(given[0]) ? given[0] : 0) / 4) * 4;
        this.$separator = given[1] instanceof Int8Array ? asciiOf(given[1]) : "\r\n";
      }
      isUrlSafe() { return this.$isUrlSafe; }
      encode(bytes) { return bytes && encode(String(this.encodeToString(bytes)), "UTF-8"); }
      encodeToString(bytes) {
        const text = base64(bytes, this.$isUrlSafe ? { ...FOR_URLS, omitPadding: true } : {});
        return jstring(this.$length > 0 ? inLines(text, this.$length, this.$separator) : text);
      }
      decode(data) { return fromBase64(data); }
    },
    {
      encodeBase64,
      encodeBase64Chunked: (bytes) => encodeBase64(bytes, true),
      encodeBase64String: nullOr((bytes) => jstring(base64(bytes))),
      encodeBase64URLSafeString: nullOr((bytes) => jstring(base64(bytes, { ...FOR_URLS, omitPadding: true }))),
      isBase64: (data) =>
        typeof data === "number"
          ? /[\w+/=-]/.test(String.fromCharCode(data))
          : /^[\w+/=\- \t\r\n]*$/.test(asciiOf(data)),
      decodeBase64: nullOr(fromBase64),
    },
  ),
);

const base64Encoder = (options, shape = String) => ({
  encodeToString: (bytes) => jstring(shape(base64(bytes, options))),
  encode: (bytes) => encode(shape(base64(bytes, options)), "UTF-8"),
  withoutPadding: () => base64Encoder({ ...options, omitPadding: true }, shape),
});
const base64Decoder = (form) => ({
  decode: (data) =>
    form.test(asciiOf(data)) ? fromBase64(data) : raise("IllegalArgumentException", "Illegal base64 character"),
});
defineStatic("java.util.Base64", {
  getEncoder: () => base64Encoder({}),
  getUrlEncoder: () => base64Encoder(FOR_URLS),
  getMimeEncoder: () => base64Encoder({}, (text) => inLines(text).trimEnd()),
  getDecoder: () => base64Decoder(/^[A-Za-z0-9+/]*={0,2}$/),
  getUrlDecoder: () => base64Decoder(/^[\w-]*={0,2}$/),
  getMimeDecoder: () => base64Decoder(/^/),
});

define(
  "org.apache.commons.codec.binary.Hex",
  class extends JavaObject {
    static encodeHexString(bytes) { return jstring(toHex(bytes)); }
    static encodeHex(bytes) { return jstring(toHex(bytes)).toCharArray(); }
    static decodeHex(letters) { return fromHex(String(new JString(letters))); }
    encode(bytes) { return encode(toHex(bytes), "UTF-8"); }
    decode(digits) { return fromHex(asciiOf(digits)); }
  },
);
defineStatic("org.apache.commons.codec.binary.StringUtils", {
  getBytesUtf8: nullOr(bytesOf),
  getBytesIso8859_1: nullOr((text) => encode(String(text), "ISO-8859-1")),
  getBytesUsAscii: nullOr((text) => encode(String(text), "US-ASCII")),
  newStringUsAscii: nullOr((bytes) => new JString(bytes, "US-ASCII")),
  newStringUtf8: nullOr((bytes) => new JString(bytes, "UTF-8")),
  newStringIso8859_1: nullOr((bytes) => new JString(bytes, "ISO-8859-1")),
  newString: nullOr((bytes, name) => new JString(bytes, name)),
});
defineStatic("javax.xml.bind.DatatypeConverter", {
  printBase64Binary: (bytes) => jstring(base64(bytes)),
  printHexBinary: (bytes) => jstring(toHex(bytes).toUpperCase()),
  parseBase64Binary: fromBase64,
  parseHexBinary: (text) => fromHex(textOf(text)),
});

function urlEncoded(text, name) {
  if (!/^utf-?8$/i.test(name) || !text.isWellFormed()) return host("url_encode", text, name);
  return encodeURIComponent(text).replace(/%20|[!'()~]/g, (found) => {
    return found === "%20" ? "+" : "%" + found.charCodeAt(0).toString(16).toUpperCase();
  });
}

defineStatic("java.net.URLEncoder", { encode: (text, name = "") => jstring(urlEncoded(textOf(text), name)) });
defineStatic("java.net.URLDecoder", { decode: (text, name = "") => jstring(host("url_decode", textOf(text), name)) });

const XML_ENTITIES = { quot: '"', amp: "&", lt: "<", gt: ">", apos: "'" };
const entitiesOf = cached((kind) => {
  const letters = kind === "xml" ? XML_ENTITIES : host("html_entities");
  return { letters, names: new Map(Object.entries(letters).map(([name, letter]) => [letter, name])) };
});

function escapeMarkup(text, kind) {
  const { names } = entitiesOf(kind);
  return text.replace(/["&<>']|[^\0-\x7f]/gu, (letter) =>
    names.has(letter) ? `&${names.get(letter)};` : letter === "'" ? letter : `&#${letter.codePointAt(0)};`,
  );
}

function unescapeMarkup(text, kind) {
  const { letters } = entitiesOf(kind);
  return text.replace(/&(?:#(\d{1,7})|#[xX]([0-9a-fA-F]{1,6})|(\w+));/g, (whole, decimal, hex, name) => {
    if (name) return Object.hasOwn(letters, name) ? letters[name] : whole;
    const code = decimal ? +decimal : nativeParseInt(hex, 16);
    return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
  });
}

defineStatic("org.apache.commons.lang.StringEscapeUtils", {
  escapeXml: orNull((text) => escapeMarkup(text, "xml")),
  escapeHtml: orNull((text) => escapeMarkup(text, "html")),
  unescapeXml: orNull((text) => unescapeMarkup(text, "xml")),
  unescapeHtml: orNull((text) => unescapeMarkup(text, "html")),
  escapeSql: orNull((text) => swapped(text, "'", "''")),
});

defineStatic("org.pentaho.di.core.encryption.Encr", {
  PASSWORD_ENCRYPTED_PREFIX: jstring("Encrypted "),
  encryptPassword: (password) => jstring(host("encrypt", `${password ?? ""}`).slice("Encrypted ".length)),
  encryptPasswordIfNotUsingVariables: (password) =>
    jstring(/\$\{.*\}|%%.*%%/.test(password) ? password : host("encrypt", `${password ?? ""}`)),
  decryptPassword: (hidden) => jstring(host("decrypt", "Encrypted " + (hidden ?? ""))),
  decryptPasswordOptionallyEncrypted: orNull((text) => host("decrypt", text)),
});
