// java.io's streams, readers and writers. Python holds the open files and closes those that a script leaves open.

const BUFFER = 1 << 16;

function joinBytes(pieces) {
  const joined = new Int8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  pieces.reduce((at, piece) => (joined.set(piece, at), at + piece.length), 0);
  return joined;
}

class InputStream extends JavaObject {
  constructor(bytes) {
    super();
    this.$bytes = bytes;
  }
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
    for (
      let size = this.$bytes.length;
      size < count && (pieces.length === 1 || pieces.at(-1).length);
      size += pieces.at(-1).length
    ) {
      pieces.push(this.$more());
    }
    const bytes = pieces.length > 1 ? joinBytes(pieces) : this.$bytes;
    this.$bytes = bytes.subarray(count);
    return bytes.subarray(0, count);
  }
}
define("java.io.ByteArrayInputStream", InputStream);

class FileInputStream extends InputStream {
  constructor(file) {
    super(new Int8Array(0));
    [this.$handle, this.$unread] = [host("open", file, "read"), new File(file).length()];
  }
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

class FileOutputStream extends ByteArrayOutputStream {
  constructor(file, append = false) {
    super();
    this.$handle = host("open", file, append.valueOf() ? "append" : "write");
  }
  write(...given) {
    super.write(...given);
    unflushed.add(this);
    if (this.$pieces.length > 1000 || this.$pieces.at(-1).length > 1000) this.flush();
  }
  flush() { if (unflushed.delete(this)) host("write", this.$handle, toHex(joinBytes(this.$pieces.splice(0)))); }
  close() {
    this.flush();
    host("close", this.$handle);
  }
}
define("java.io.FileOutputStream", FileOutputStream);

/** What only adds a buffer is the stream or writer that it wraps. */
const wrapperOf = (cls) =>
  class extends cls {
    constructor(wrapped) { return wrapped; }
  };

class Reader extends JavaObject {
  constructor(text) {
    super();
    [this.$held, this.$at] = [textOf(text), 0];
  }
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
  $rest() {
    while (this.$fill());
    return this.$held.slice(this.$at);
  }
}
define("java.io.StringReader", Reader);

class InputStreamReader extends Reader {
  constructor(stream, name = "") {
    super("");
    [this.$stream, this.$decoder] = [stream, host("decoder", name)];
  }
  close() {
    this.$stream.close();
    host("close", this.$decoder);
  }
  $fill() {
    const bytes = this.$stream.$take(BUFFER);
    if (!bytes.length) return false;
    [this.$held, this.$at] = [this.$held.slice(this.$at) + host("decode_more", this.$decoder, toHex(bytes)), 0];
    return true;
  }
}
define("java.io.InputStreamReader", InputStreamReader);
define(
  "java.io.FileReader",
  class extends InputStreamReader {
    constructor(file) { super(new FileInputStream(file)); }
  },
);

class Writer extends JavaObject {
  constructor(stream = new ByteArrayOutputStream(), name = "") {
    super();
    [this.$stream, this.$charset] = [stream, name];
  }
  write(value, start, length) {
    const text = start === undefined ? charOf(value) : textOf(value).substr(start, length);
    const bytes = encode(text, this.$charset);
    this.$stream.write(this.$started && charset(String(this.$charset)) === "utf-16" ? bytes.subarray(2) : bytes);
    this.$started = true;
  }
  print(value) { this.write(String(toJava(value))); }
  println(value = "") {
    this.print(value);
    this.newLine();
  }
  append(value) {
    this.print(value);
    return this;
  }
  newLine() { this.write(settings.windows ? "\r\n" : "\n"); }
  flush() { this.$stream.flush(); }
  close() { this.$stream.close(); }
  $text() { return this.$stream.$text(); }
}
define("java.io.OutputStreamWriter java.io.StringWriter", Writer);
define(
  "java.io.FileWriter",
  class extends Writer {
    constructor(file, append) { super(new FileOutputStream(file, append)); }
  },
);
define(
  "java.io.PrintWriter java.io.PrintStream",
  class extends Writer {
    constructor(target, name) {
      if (target instanceof Writer) return target;
      super(
        target instanceof ByteArrayOutputStream ? target : new FileOutputStream(target),
        typeof name === "string" ? name : "",
      );
    }
  },
);
define("java.io.BufferedWriter", wrapperOf(Writer));
define("java.io.BufferedReader", wrapperOf(Reader));
define("java.io.BufferedInputStream", wrapperOf(InputStream));
define("java.io.BufferedOutputStream", wrapperOf(ByteArrayOutputStream));
