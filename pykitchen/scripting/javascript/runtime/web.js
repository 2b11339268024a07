// java.net's addresses and HTTP. A request is sent, and its whole reply read, when the script first asks for the reply.

const ADDRESS =
  /^(?:([a-z][a-z0-9+.-]*):)?(?:\/\/(?:[^/?#]*@)?([^/?#]*?)(?::(\d+))?(?=[/?#]|$))?([^?#]*)(?:\?([^#]*))?/i;

class URI extends JavaObject {
  constructor(text) {
    super();
    [, this.$scheme, this.$host, this.$port, this.$path, this.$query] = ADDRESS.exec((this.$address = textOf(text)));
  }
  getScheme() { return jstring(this.$scheme); }
  getHost() { return jstring(this.$host); }
  getPort() { return +(this.$port ?? -1); }
  getPath() { return jstring(decodeURIComponent(this.$path)); }
  getQuery() { return jstring(this.$query && decodeURIComponent(this.$query)); }
  toURL() { return new URL(this.$address); }
  $text() { return this.$address; }
}
define("java.net.URI", URI);

define(
  "org.apache.commons.httpclient.URI",
  class extends URI {
    constructor(text, isEscaped = false) { super(isEscaped ? text : encodeURI(textOf(text).trim())); }
    getEscapedURI() { return this.toString(); }
  },
);

class URL extends URI {
  constructor(text) {
    super(text);
    if (!this.$scheme) raise("IOException", "The address names no protocol");
  }
  getProtocol() { return this.getScheme(); }
  getPath() { return jstring(this.$path); }
  getQuery() { return jstring(this.$query); }
  openConnection() { return new HttpURLConnection(this); }
  openStream() {
    return this.$scheme === "file" ? new FileInputStream(this.$address) : this.openConnection().getInputStream();
  }
}
define("java.net.URL", URL);

class HttpURLConnection extends JavaObject {
  $method = "GET";
  $headers = new Map();
  $waits = [0, 0];
  constructor(url) {
    super();
    this.$url = url;
  }
  setRequestMethod(method) { this.$method = textOf(method); }
  setRequestProperty(name, value) { this.$headers.set(textOf(name), textOf(value)); }
  addRequestProperty(name, value) {
    this.setRequestProperty(name, [this.$headers.get(textOf(name)) ?? [], value].flat().join(", "));
  }
  setConnectTimeout(millis) { this.$waits[0] = +millis; }
  setReadTimeout(millis) { this.$waits[1] = +millis; }
  setDoInput() {}
  setDoOutput() {} // asking for the output stream says so
  setUseCaches() {} // nothing is cached
  connect() {}
  disconnect() {}
  getOutputStream() { return (this.$body ??= new ByteArrayOutputStream()); }
  getResponseCode() { return this.$reply().status; }
  getResponseMessage() { return jstring(this.$reply().reason); }
  getHeaderField(name) {
    return jstring(this.$reply().headers.findLast((header) => sameLetters(header[0], name))?.[1]);
  }
  getContentType() { return this.getHeaderField("Content-Type"); }
  getContentLength() { return +(this.getHeaderField("Content-Length") ?? -1); }
  getErrorStream() { return this.getResponseCode() >= 400 ? new InputStream(fromHex(this.$reply().body)) : null; }
  getInputStream() {
    const { status, server, body } = this.$reply();
    return status < 400
      ? new InputStream(fromHex(body))
      : raise("IOException", `${server} answered with the status ${status}`);
  }
  $reply() {
    const method = this.$body && this.$method === "GET" ? "POST" : this.$method;
    const form = this.$body && ![...this.$headers.keys()].some((name) => sameLetters(name, "Content-Type"));
    if (form) this.$headers.set("Content-Type", "application/x-www-form-urlencoded");
    return (this.$answer ??= host(
      "http",
      method,
      this.$url,
      [...this.$headers],
      this.$body ? toHex(this.$body.toByteArray()) : null,
      this.$waits,
    ));
  }
}
define("java.net.HttpURLConnection", HttpURLConnection, { HTTP_OK: 200, HTTP_CREATED: 201, HTTP_NOT_FOUND: 404 });
