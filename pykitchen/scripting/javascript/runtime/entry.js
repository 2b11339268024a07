// The JavaScript job entry.

const COUNTERS = ["Input", "Output", "Read", "Written", "Updated", "Rejected"];

class ResultFile extends JavaObject {
  constructor(file) {
    super();
    this.$file = file;
  }
  getFile() {
    const { url, name } = this.$file;
    const fileName = {
      getBaseName: () => jstring(name),
      getURI: () => jstring(url),
      getPath: () => jstring(this.$file.path),
      toString: () => url,
    };
    return { getName: () => fileName, getURL: fileName.getURI, toString: () => url };
  }
  getOrigin() { return jstring(this.$file.origin); }
  getOriginParent() { return jstring(this.$file.parent); }
  getComment() { return jstring(this.$file.comment); }
  getTypeCode() { return jstring(this.$file.kind); }
  $text() { return this.$file.url; }
}
define("pykitchen.ResultFile", ResultFile);

/** Its rows are fetched when first used. A script can remove and reorder rows and files. */
class Result extends JavaObject {
  constructor(sent, rows) {
    super();
    this.$rows = rows;
    [this.$sent, this.$files] = [sent, new LinkedHashMap()];
    for (const file of sent.files) this.$files.put(file.url, new ResultFile(file));
  }
  getResult() { return this.$sent.ok; }
  setResult() {} // the script's value takes its place
  getNrErrors() { return this.$sent.errors; }
  setNrErrors(count) {
    this.$sent.errors = +count;
  } // and the entry resets this
  getExitStatus() { return this.$sent.exit_status; }
  setExitStatus(status) { this.$sent.exit_status = Math.trunc(status); }
  isStopped() { return false; }
  getEntryNr() { return this.$sent.entry_number; }
  getNrFilesRetrieved() { return this.$sent.files_retrieved; }
  getNrLinesDeleted() { return this.$sent.deleted; }
  getLogText() { return jstring(this.$sent.log_text || null); }
  getLogChannelId() { return null; }
  getResultFiles() { return this.$files; }
  getResultFilesList() { return this.$files.values(); }
  getRows() { return (this.$rows ??= new ArrayList(resultRows(0))); }
  setRows(rows) { this.$rows = rows ?? new ArrayList(); }
  clear() {
    this.setRows(null);
    this.$files.clear();
    for (const name of COUNTERS) this["setNrLines" + name](0);
  }
}
for (const name of COUNTERS) {
  hide(Result.prototype, {
    ["getNrLines" + name]() { return this.$sent.counts[name.toLowerCase()]; },
    ["setNrLines" + name](count) { this.$sent.counts[name.toLowerCase()] = Math.trunc(count); },
  });
}
define("pykitchen.Result", Result);

class JobEntryResult extends JavaObject {
  constructor(end) {
    super();
    this.$end = end;
  }
  getJobEntryName() { return jstring(this.$end.name); }
  getResult() { return new Result({ files: [], files_retrieved: 0, deleted: 0, ...this.$end }, new ArrayList()); }
}
define("pykitchen.JobEntryResult", JobEntryResult);

const resultRows = cachedInRun(() => {
  const table = host("result_rows"),
    meta = new RowMeta(table.fields);
  return javaRows(table).map((cells, number) => new RowMetaAndData(meta, cells, number));
});

$k.evaluate = (script, sent) => {
  const result = new Result(sent);
  for (const name of COUNTERS) global["lines_" + name.toLowerCase()] = sent.counts[name.toLowerCase()];
  Object.assign(global, {
    errors: sent.errors,
    exit_status: sent.exit_status,
    nr: sent.entry_number,
    files_retrieved: sent.files_retrieved,
  });
  Object.assign(global, {
    is_windows: settings.windows,
    _entry_: new Part(0),
    parent_job: partAt(1),
    previous_result: result,
  });
  lazyGlobal("rows", () => resultRows(0).slice());
  try {
    runScript(script);
    const rows = result.$rows
      ?.toArray()
      .map((row) => row.$number ?? fail("Only its own rows can be put into the result"));
    return JSON.stringify({ ...sent, ok: Boolean($k.last), rows, files: result.$files.$keys() });
  } catch (error) {
    return JSON.stringify({ error: explain(error) });
  } finally {
    flush();
  }
};
