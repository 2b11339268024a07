// java.io.File, java.nio.file and Commons IO.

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
    this.$path = (settings.windows ? swapped(path, "/", "\\") : path).replace(
      /(?<=.[\\/])[\\/]+|(?<=[^:])[\\/]+$/g,
      "",
    );
  }
  static createTempFile(prefix, suffix, folder = host("property", "java.io.tmpdir")) {
    const file = new File(folder, `${prefix}${randomId()}${suffix ?? ".tmp"}`);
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

const readFile = (file) => fromHex(host("read_all", file));
const linesOf = (text) => new ArrayList(text ? text.replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/) : []);
const withParents = (file) => (new File(file).getAbsoluteFile().getParentFile().mkdirs(), file);

function writeFile(file, bytes, append = false) {
  const stream = new FileOutputStream(file, append);
  stream.write(bytes);
  stream.close();
}

const transferring =
  (service) =>
  (source, target, ...options) => {
    if (new File(target).exists() && !options.flat().includes("REPLACE_EXISTING"))
      raise("IOException", `${target} already exists`);
    const modified = options.flat().includes("COPY_ATTRIBUTES") ? new File(source).lastModified() : null;
    host(service, source, target);
    if (modified !== null) new File(target).setLastModified(modified);
    return target;
  };

const constantsNamed = (names) => Object.fromEntries(names.split(" ").map((name) => [name, name]));
defineStatic("java.nio.file.StandardCopyOption", constantsNamed("REPLACE_EXISTING COPY_ATTRIBUTES"));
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
  copy(source, target) { for (let piece; (piece = source.$take(BUFFER)).length;) target.write(piece); },
});
