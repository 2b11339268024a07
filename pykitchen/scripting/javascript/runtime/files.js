// java.io, java.nio.file and Commons IO. Python holds the open files and closes those that a script leaves open.

const BUFFER = 1 << 16;
const SEPARATOR = settings.windows ? "\\" : "/";
const attempt = (action) => {
  try {
    return action() ?? true;
  } catch (error) {
    if (error.javaException instanceof exceptions.IOException) return false;
    throw error;
  }
};

class File extends JavaObject {
  constructor(...parts) {
    super();
    const path = parts.filter((part) => part !== null).join("/");
    this.$path = (settings.windows ? path.replaceAll("/", "\\") : path).replace(/(?<=.[\\/])[\\/]+|(?<=[^:])[\\/]+$/g, "");
  }
  static createTempFile(prefix, suffix, folder = host("property", "java.io.tmpdir")) {
    const file = new File(folder, `${prefix}${host("uuid")}${suffix ?? ".tmp"}`);
    file.createNewFile();
    return file;
  }
  getPath() { return jstring(this.$path); }
  getName() { return jstring(this.$path.split(SEPARATOR).pop()); }
  getParent() {
    const at = this.$path.lastIndexOf(SEPARATOR);
    return at < 0 || this.$path.length === 1 ? null : jstring(this.$path.slice(0, at || 1));
  }
  getParentFile() { return this.getParent() && new File(this.getParent()); }
  isAbsolute() { return /^([A-Za-z]:)?[\\/]/.test(this.$path); }
  getAbsoluteFile() { return this.isAbsolute() ? this : new File(host("property", "user.dir"), this.$path); }
  getAbsolutePath() { return this.getAbsoluteFile().getPath(); }
  getCanonicalPath() { return jstring(host("real_path", this.getAbsolutePath())); }
  getCanonicalFile() { return new File(this.getCanonicalPath()); }
  toPath() { return new Path(this.$path); }
  exists() { return this.$status() !== null; }
  canRead() { return this.exists() && host("permits", this.getAbsolutePath(), false); }
  canWrite() { return this.exists() && host("permits", this.getAbsolutePath(), true); }
  isFile() { return this.$status()?.is_folder === false; }
  isDirectory() { return this.$status()?.is_folder === true; }
  length() { return this.$status()?.size ?? 0; }
  lastModified() { return this.$status()?.modified ?? 0; }
  setLastModified(instant) { return attempt(() => host("set_modified", this.getAbsolutePath(), +instant)); }
  createNewFile() { return !this.exists() && (new FileOutputStream(this).close(), true); }
  mkdirs() { return !this.exists() && attempt(() => host("make_folder", this.$path)); }
  mkdir() { return this.getAbsoluteFile().getParentFile().exists() && this.mkdirs(); }
  delete() { return this.exists() && attempt(() => host("delete", this.$path)); }
  renameTo(target) { return attempt(() => host("move", this.$path, target)); }
  list(filter) { return this.listFiles(filter)?.map((file) => file.getName()) ?? null; }
  listFiles(filter) {
    const accept = typeof filter === "function" ? filter : filter ? filter.accept.bind(filter) : () => true;
    const files = this.isDirectory() ? host("children", this.$path).map((name) => new File(this, name)) : null;
    return files?.filter((file) => (accept.length > 1 ? accept(this, file.getName()) : accept(file))) ?? null;
  }
  $status() { return this.$path ? host("status", this.$path) : null; }
  $text() { return this.$path; }
  $key() { return "f" + this.$path; }
}
define("java.io.File", File, { separator: jstring(SEPARATOR), pathSeparator: jstring(settings.windows ? ";" : ":") });

class Path extends File {
  getFileName() { return new Path(this.getName()); }
  resolve(other) { return new File(other).isAbsolute() ? new Path(other) : new Path(this, other); }
  toAbsolutePath() { return new Path(this.getAbsolutePath()); }
  toFile() { return new File(this.$path); }
}
define("java.nio.file.Path", Path);

function joinBytes(pieces) {
  const joined = new Int8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  pieces.reduce((at, piece) => (joined.set(piece, at), at + piece.length), 0);
  return joined;
}

class InputStream extends JavaObject {
  constructor(bytes) { super(); this.$bytes = bytes; }
  available() { return this.$bytes.length; }
  read(target, start = 0, length = target?.length) {
    const piece = this.$take(target ? length : 1);
    if (!piece.length) return length === 0 ? 0 : -1;
    return target ? (target.set(piece, start), piece.length) : piece[0] & 255;
  }
  readAllBytes() { return this.$take(Infinity); }
  close() {}
  $more() { return new Int8Array(0); }
  $take(count) {
    const pieces = [this.$bytes];
    for (let size = this.$bytes.length; size < count && (pieces.length === 1 || pieces.at(-1).length); size += pieces.at(-1).length) {
      pieces.push(this.$more());
    }
    const bytes = pieces.length > 1 ? joinBytes(pieces) : this.$bytes;
    this.$bytes = bytes.subarray(count);
    return bytes.subarray(0, count);
  }
}
define("java.io.ByteArrayInputStream", InputStream);

class FileInputStream extends InputStream {
  constructor(file) { super(new Int8Array(0)); [this.$handle, this.$unread] = [host("open", file, "read"), new File(file).length()]; }
  available() { return this.$unread + super.available(); }
  close() { host("close", this.$handle); }
  $more() {
    const bytes = fromHex(host("read", this.$handle, BUFFER));
    this.$unread -= bytes.length;
    return bytes;
  }
}
define("java.io.FileInputStream", FileInputStream);

class ByteArrayOutputStream extends JavaObject {
  $pieces = [];
  write(bytes, start = 0, length = bytes.length - start) {
    this.$pieces.push(isNumeric(bytes) ? Int8Array.of(bytes) : Int8Array.from(bytes.slice(start, start + length)));
  }
  toByteArray() { return joinBytes(this.$pieces); }
  toString(name) { return new JString(this.toByteArray(), name); }
  size() { return this.toByteArray().length; }
  flush() {}
  close() {}
  $text() { return this.toString().$text(); }
}
define("java.io.ByteArrayOutputStream", ByteArrayOutputStream);

/** Those with bytes that Python has not yet been given. */
const unflushed = new Set();

class FileOutputStream extends ByteArrayOutputStream {
  constructor(file, append = false) { super(); this.$handle = host("open", file, append.valueOf() ? "append" : "write"); }
  write(...given) {
    super.write(...given);
    unflushed.add(this);
    if (this.$pieces.length > 1000 || this.$pieces.at(-1).length > 1000) this.flush();
  }
  flush() { if (unflushed.delete(this)) host("write", this.$handle, toHex(joinBytes(this.$pieces.splice(0)))); }
  close() { this.flush(); host("close", this.$handle); }
}
define("java.io.FileOutputStream", FileOutputStream);

/** What only adds a buffer is the stream or writer that it wraps. */
const wrapperOf = (cls) => class extends cls { constructor(wrapped) { return wrapped; } };

class Reader extends JavaObject {
  constructor(text) { super(); [this.$held, this.$at] = [textOf(text), 0]; }
  ready() { return this.$at < this.$held.length || this.$fill(); }
  read() { return this.ready() ? this.$held.charCodeAt(this.$at++) : -1; }
  readLine() {
    const line = /([^\r\n]*)(\r\n|\r|\n|$)/y;
    if (!this.ready()) return null;
    for (;;) {
      line.lastIndex = this.$at;
      const found = line.exec(this.$held);
      if (line.lastIndex === this.$held.length && this.$fill()) continue;
      this.$at = line.lastIndex;
      return jstring(found[1]);
    }
  }
  close() {}
  $fill() { return false; }
  $rest() { while (this.$fill()); return this.$held.slice(this.$at); }
}
define("java.io.StringReader", Reader);

class InputStreamReader extends Reader {
  constructor(stream, name = "") { super(""); [this.$stream, this.$decoder] = [stream, host("decoder", name)]; }
  close() { this.$stream.close(); host("close", this.$decoder); }
  $fill() {
    const bytes = this.$stream.$take(BUFFER);
    if (!bytes.length) return false;
    [this.$held, this.$at] = [this.$held.slice(this.$at) + host("decode_more", this.$decoder, toHex(bytes)), 0];
    return true;
  }
}
define("java.io.InputStreamReader", InputStreamReader);
define("java.io.FileReader", class extends InputStreamReader { constructor(file) { super(new FileInputStream(file)); } });

class Writer extends JavaObject {
  constructor(stream = new ByteArrayOutputStream(), name = "") { super(); [this.$stream, this.$charset] = [stream, name]; }
  write(value, start, length) {
    const text = start === undefined ? charOf(value) : textOf(value).substr(start, length);
    const bytes = encode(text, this.$charset);
    this.$stream.write(this.$started && charset(String(this.$charset)) === "utf-16" ? bytes.subarray(2) : bytes);
    this.$started = true;
  }
  print(value) { this.write(String(toJava(value))); }
  println(value = "") { this.print(value); this.newLine(); }
  append(value) { this.print(value); return this; }
  newLine() { this.write(settings.windows ? "\r\n" : "\n"); }
  flush() { this.$stream.flush(); }
  close() { this.$stream.close(); }
  $text() { return this.$stream.$text(); }
}
define("java.io.OutputStreamWriter java.io.StringWriter", Writer);
define("java.io.FileWriter", class extends Writer { constructor(file, append) { super(new FileOutputStream(file, append)); } });
define("java.io.PrintWriter java.io.PrintStream", class extends Writer {
  constructor(target, name) {
    if (target instanceof Writer) return target;
    super(target instanceof ByteArrayOutputStream ? target : new FileOutputStream(target), typeof name === "string" ? name : "");
  }
});
define("java.io.BufferedWriter", wrapperOf(Writer));
define("java.io.BufferedReader", wrapperOf(Reader));
define("java.io.BufferedInputStream", wrapperOf(InputStream));
define("java.io.BufferedOutputStream", wrapperOf(ByteArrayOutputStream));

const readFile = (file) => fromHex(host("read_all", file));
const linesOf = (text) => new ArrayList(text ? text.replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/) : []);
const withParents = (file) => (new File(file).getAbsoluteFile().getParentFile().mkdirs(), file);

function writeFile(file, bytes, append = false) {
  const stream = new FileOutputStream(file, append);
  stream.write(bytes);
  stream.close();
}

const transferring = (service) => (source, target, ...options) => {
  if (new File(target).exists() && !options.flat().includes("REPLACE_EXISTING")) raise("IOException", `${target} already exists`);
  host(service, source, target);
  return target;
};

const constantsNamed = (names) => Object.fromEntries(names.split(" ").map((name) => [name, name]));
defineStatic("java.nio.file.StandardCopyOption", constantsNamed("REPLACE_EXISTING"));
defineStatic("java.nio.file.StandardOpenOption", constantsNamed("APPEND CREATE WRITE TRUNCATE_EXISTING"));
defineStatic("java.nio.file.Paths", { get: (...parts) => new Path(...parts.flat()) });
defineStatic("java.nio.file.Files", {
  exists: (path) => path.exists(),
  isDirectory: (path) => path.isDirectory(),
  size: (path) => path.length(),
  createDirectories: (path) => (host("make_folder", path), path),
  delete: (path) => void host("delete", path),
  deleteIfExists: (path) => path.exists() && (host("delete", path), true),
  copy: transferring("copy"),
  move: transferring("move"),
  readAllBytes: readFile,
  readAllLines: (path, name = "UTF-8") => linesOf(decode(readFile(path), name)),
  write: (path, bytes, ...options) => (writeFile(path, bytes, options.flat().includes("APPEND")), path),
});

function deleteTree(file) {
  if (!host("is_link", file.getAbsolutePath())) file.listFiles()?.forEach(deleteTree);
  host("delete", file);
}

defineStatic("org.apache.commons.io.FileUtils", {
  readFileToByteArray: readFile,
  readFileToString: (file, name) => jstring(decode(readFile(file), name)),
  readLines: (file, name) => linesOf(decode(readFile(file), name)),
  writeByteArrayToFile: (file, bytes, append) => writeFile(withParents(file), bytes, append),
  writeStringToFile(file, text, ...options) {
    const name = options.find((option) => typeof option !== "boolean") ?? "";
    writeFile(withParents(file), encode(textOf(text), name), options.includes(true));
  },
  copyFile: (source, target) => void host("copy", source, withParents(target)),
  copyFileToDirectory: (source, folder) => void host("copy", source, withParents(new File(folder, source.getName()))),
  moveFile: (source, target) => void transferring("move")(source, withParents(target)),
  forceMkdir: (folder) => void host("make_folder", folder),
  forceDelete: deleteTree,
  deleteDirectory: (folder) => void (folder.exists() && deleteTree(folder)),
  deleteQuietly: (file) => attempt(() => deleteTree(file)),
  cleanDirectory: (folder) => folder.listFiles().forEach(deleteTree),
});

const lastPart = (path) => path.split(/[\\/]/).pop();
const extensionOf = (path) => /\.([^.]*)$/.exec(lastPart(path))?.[1] ?? "";
defineStatic("org.apache.commons.io.FilenameUtils", {
  getName: orNull(lastPart),
  getExtension: orNull(extensionOf),
  getBaseName: orNull((path) => lastPart(path).replace(/\.[^.]*$/, "")),
  removeExtension: orNull((path) => path.replace(/\.[^.\\/]*$/, "")),
});

defineStatic("org.apache.commons.io.IOUtils", {
  toByteArray: (stream) => stream.readAllBytes(),
  toString: (source, name) => jstring(source instanceof Reader ? source.$rest() : decode(source.readAllBytes(), name)),
  closeQuietly: (stream) => stream?.close(),
  copy(source, target) {
    for (let piece; (piece = source.$take(BUFFER)).length; ) target.write(piece);
  },
});
