// The running step, entry, transformation and jobs. Depth 0 is the step or entry, 1 its file, 2 that file's caller.

/** Variables are read once a batch, and changes are sent together, since scripts use both for every row. */
const variables = {
  known: new Map(),
  changes: new Map(),
  get(depth, name) {
    if (depth > 0) return this.ask("variable", depth, name);
    if (!this.known.has(name)) this.known.set(name, this.ask("variable", 0, name));
    return this.known.get(name);
  },
  /** Set it at the depths from `first` to `last`. A `last` of null means all, and the system's properties. */
  set(first, last, name, value) {
    const key = `${first} ${last} ${name}`;
    this.changes.delete(key);
    this.changes.set(key, [first, last, name, value]);
    if (first === 0) this.known.set(name, value);
    if (first > 0 || this.changes.size > 1000) this.flush();
  },
  flush() {
    if (this.changes.size) host("set_variables", [...this.changes.values()]);
    this.changes.clear();
  },
  /** A host call that must see the changes. */
  ask(...call) {
    this.flush();
    return host(...call);
  },
};

/** Send what is held back. */
function flush() {
  variables.flush();
  variables.known.clear();
  for (const stream of unflushed) stream.flush();
}

const LEVELS = ["Nothing", "Error", "Minimal", "Basic", "Detailed", "Debug", "Rowlevel"];
const isLogged = (level) => LEVELS.indexOf(level) <= settings.level;

class Part extends JavaObject {
  constructor(depth) {
    super();
    this.$depth = depth;
    this.$parameters = new Map();
  }
  getName() { return jstring(this.$about().name); }
  getFilename() { return jstring(this.$about().file); }
  getVariable(name, fallback = null) { return jstring(variables.get(this.$depth, String(name)) ?? fallback); }
  setVariable(name, value) {
    variables.set(this.$depth, this.$depth, String(name), value === null ? null : String(value));
  }
  getBooleanValueOfVariable(name, fallback) {
    return isEmpty(this.getVariable(name)) ? fallback : isTrue(this.getVariable(name));
  }
  listVariables() { return variables.ask("variable_names", this.$depth).map(jstring); }
  environmentSubstitute(text) {
    return text === null ? null : jstring(variables.ask("expand", this.$depth, String(text)));
  }
  listParameters() { return this.$about().parameters.map(([name]) => jstring(name)); }
  getParameterDefault(name) { return jstring(this.$about().parameters.find((each) => each[0] == name)?.[1]); }
  getParameterValue(name) {
    return this.getParameterDefault(name) && jstring(this.$parameters.get(String(name)) ?? this.getVariable(name));
  }
  setParameterValue(name, value) { this.$parameters.set(String(name), value); }
  activateParameters() { for (const [name, value] of this.$parameters) this.setVariable(name, value); }
  getParentJob() { return this.$caller("job"); }
  getLogChannel() { return this; }
  getLogLevel() { return jstring(LEVELS[settings.level].toUpperCase()); }
  isStopped() {
    return false;
  } // a stop ends the script itself
  stopAll() { variables.ask("stop_all", this.$depth); }
  $about() { return lineage(0)[this.$depth]; }
  $caller(kind) { return lineage(0)[this.$depth + 1]?.kind === kind ? partAt(this.$depth + 1) : null; }
  $text() { return this.$about().name; }
}
for (const level of LEVELS.slice(1)) {
  hide(Part.prototype, {
    ["log" + level](message) { if (isLogged(level)) log(this.$depth, level, String(message)); },
    ["is" + level]: () => isLogged(level),
  });
}

class Job extends Part {
  getJobname() { return this.getName(); }
  getJobMeta() { return this; }
  getErrors() { return this.$history("job_errors"); }
  getJobEntryResults() { return new ArrayList(this.$history("entry_ends").map((end) => new JobEntryResult(end))); }
  $history(service) { return step ? fail("Only a job entry can ask for a job's history") : host(service, this.$depth); }
}
class Trans extends Part {
  getTransMeta() { return this; }
  getParentTrans() { return this.$caller("transformation"); }
  findDatabase(name) {
    if (jvm) return jvm.classAt(jvm.classNumber("kettle.DatabaseMeta")).find(this.$depth, name);
    const found = variables.ask("connection", this.$depth, name);
    return found && new DatabaseMeta(found);
  }
}
class DatabaseMeta extends JavaObject {
  constructor(about) {
    super();
    this.$about = about;
  }
  getName() { return jstring(this.$about.name); }
  getHostname() { return jstring(this.$about.host); }
  getDatabaseName() { return jstring(this.$about.database); }
  getDatabasePortNumberString() { return jstring(this.$about.port); }
  getUsername() { return jstring(this.$about.user); }
  getPassword() { return jstring(this.$about.password); }
  getPluginId() { return jstring(this.$about.type); }
  getURL() { return jstring(variables.ask("jdbc_driver", this.$about.name)[0]); }
  getDriverClass() { return jstring(variables.ask("jdbc_driver", this.$about.name)[1]); }
}
/** Each statement is committed. The step closes the connection. */
class Database extends JavaObject {
  constructor(...given) {
    super();
    this.$connection = String(given.at(-1).getName());
  }
  connect() {}
  disconnect() {}
  shareVariablesWith() {} // it has the step's
  execStatement(sql) { variables.ask("execute_sql", this.$connection, textOf(sql), true); }
  execStatements(sql) { variables.ask("execute_sql", this.$connection, textOf(sql), false); }
  getReturnRowMeta() { return this.$meta; }
  getOneRow(sql) {
    const rows = this.getRows(sql, 1);
    return rows.isEmpty() ? null : new RowMetaAndData(this.$meta, rows.get(0));
  }
  getRows(sql, limit) {
    const table = variables.ask("query", this.$connection, textOf(sql), Math.trunc(limit));
    this.$meta = new RowMeta(table.fields);
    return new ArrayList(javaRows(table));
  }
}
define("org.pentaho.di.core.database.Database", Database);
define("pykitchen.Entry", Part);
define("pykitchen.Job", Job);
define("pykitchen.Trans", Trans);
define("pykitchen.DatabaseMeta", DatabaseMeta);

const lineage = cachedInRun(() => host("lineage"));
const partAt = cachedInRun((depth) => new (lineage(0)[depth].kind === "job" ? Job : Trans)(depth));
