// The JavaScript step: runs the script for each row of a batch, and gathers what leaves. `rows.py` is the other side.

const STATUS = {
  CONTINUE_TRANSFORMATION: 0,
  SKIP_TRANSFORMATION: 1,
  ABORT_TRANSFORMATION: -1,
  ERROR_TRANSFORMATION: -2,
};
const LONGEST_HOLD = 1000; // milliseconds, after which a slow script hands on what it has
const ROWS_TO_A_LOOK = 16;
let step = null;

class StepInterface extends Part {
  getStepname() { return this.getName(); }
  getStepMeta() { return this; }
  getTrans() { return partAt(1); }
  getTransMeta() { return partAt(1); }
  getParentVariableSpace() { return partAt(1); }
  getCopy() { return step.plan.copy; }
  getInputRowMeta() { return step.inputMeta; }
  getOutputRowMeta() { return step.outputMeta; }
  getLinesRead() { return step.read; }
  getLinesWritten() { return step.written; }
  getLinesRejected() { return step.rejected + step.added.rejected; }
  putRow(meta, cells) { step.put(cells); }
  stopAll() { step.ending = STATUS.ABORT_TRANSFORMATION; }
  setErrors(count) { step.errors = +count; }
}
for (const kind of ["Input", "Output", "Updated", "Rejected"]) {
  const counter = kind.toLowerCase();
  const getter = "getLines" + kind;
  hide(StepInterface.prototype, {
    [getter]: StepInterface.prototype[getter] ?? (() => step.added[counter]),
    ["incrementLines" + kind]() {
      step.added[counter]++;
      return this[getter]();
    },
  });
}
define("pykitchen.Step", StepInterface);

/** A function with these names in reach. Code made for the step's own fields lets V8 inline each access. */
const compiled = (names, source) => evaluate(`(${Object.keys(names)}) => ${source}`)(...Object.values(names));

/** A column as JSON of one kind: text, if some of its numbers need text. Half a surrogate pair becomes "?". */
function columnText(values) {
  let text = JSON.stringify(values);
  if (text.includes('"') && hasNumber(values)) text = JSON.stringify(values.map(nullOr(String)));
  return text.includes("\\ud") ? JSON.stringify(values.map(nullOr((each) => each.replace(/\p{Cs}/gu, "?")))) : text;
}

function hasNumber(values) {
  for (let i = 0; i < values.length; i++) if (typeof values[i] === "number") return true;
  return false;
}

/** The values of a field that the script fills. */
class ResultColumn {
  values = [];
  packed = [];
  constructor(field) { this.isText = field.type === "String"; }
  /** Make one text of many, which would each be copied whenever V8 collects its young generation. */
  pack() {
    if (!this.isText || !this.values.length) return;
    this.packed.push(columnText(this.values).slice(1, -1));
    this.values = [];
  }
  text() {
    this.pack();
    return this.isText ? `[${this.packed.join()}]` : columnText(this.values);
  }
}

class Step {
  read = 0;
  written = 0;
  rejected = 0;
  errors = 0;
  /** What the script itself has added to the line counters. */
  added = { input: 0, output: 0, updated: 0, rejected: 0 };
  ending = STATUS.CONTINUE_TRANSFORMATION;
  /** Some rows of the batch from the row `first` on, by field. Python leaves out those that the script cannot reach. */
  columns = [];
  first = 0;
  row = 0;

  constructor(plan) {
    this.plan = plan;
    this.inputMeta = new RowMeta(plan.input);
    this.outputMeta = new RowMeta(plan.output);
    this.senders = plan.output.map((field) => sender(field.type));
    this.cellSenders = plan.output.map((field) => cellSender(field.type));
    this.passed = plan.input.map((_, at) => at).filter((at) => !plan.results.some((result) => result.at === at));
    this.clear();

    const wrap = (field) => (plan.compatible ? (sent) => Value.$of(field, sent) : (AS_FIELD[formOf(field)] ?? jstring));
    const wrapped = (at) => `${plan.compatible ? "" : "sent === null ? null : "}wrap[${at}](sent)`;
    const named = (name) => `global[${JSON.stringify(name)}]`;
    const sets = plan.used.map((at) => `sent = columns[${at}][row]; ${named(plan.input[at].name)} = ${wrapped(at)};`);
    this.setFields = compiled({ global, wrap: plan.input.map(wrap) }, `(columns, row, sent) => { ${sets.join("\n")} }`);
    const gets = plan.results.map(({ name }, i) => `take[${i}](${named(name)})`);
    this.getResults = compiled({ global, take: plan.results.map((result) => this.taker(result)) }, `() => [${gets}]`);
    const pushes = plan.results.map((_, i) => `columns[${i}].values.push(results[${i}]);`);
    this.pushResults = compiled({}, `(columns, results) => { ${pushes.join("\n")} }`);
  }

  taker({ name, at }) {
    const send = this.senders[at],
      isText = this.plan.output[at].type === "String";
    return (value) => {
      if (value === undefined && !(name in global) && !isText) fail(`The script does not set the variable [${name}]`);
      if (value === undefined) return isText && name in global ? "undefined" : null;
      try {
        return send(value);
      } catch (error) {
        fail(`The variable [${name}]: ${error.message}`);
      }
    };
  }

  clear() {
    this.sources = []; // for each row that leaves, the incoming row that it is made from
    this.inOrder = true;
    this.results = this.plan.results.map(({ at }) => new ResultColumn(this.plan.output[at]));
    this.changes = new Map(); // for each incoming field, the leaving rows in which it is changed, and the values
    this.failures = [];
    this.due = NativeDate.now() + LONGEST_HOLD;
  }

  counts() { return { r: this.read, w: this.written, e: this.rejected }; }

  currentCells() { return this.values ? this.cells : global.row; }

  /** Make the current row visible. */
  show() {
    const { plan, columns, row } = this;
    this.setFields(columns, row);
    if (plan.compatible) this.values = plan.used.map((at) => ({ at, value: global[plan.input[at].name] }));
    if (!plan.wholeRows) return;
    this.cells = plan.input.map((field, at) => cellOf(field, columns[at][row]));
    this.shown = plan.compatible
      ? new Row(plan.input.map((field, at) => Value.$of(field, columns[at][row])))
      : this.cells.slice();
    if (plan.compatible) this.values.push(...this.shown.$values.map((value, at) => ({ at, value })));
    if (!plan.used.some((at) => plan.input[at].name === "row")) global.row = this.shown;
  }

  begin() {
    const { plan } = this;
    hide(global, {
      ...plan.tabs,
      ...functions,
      ...STATUS,
      _step_: new StepInterface(0),
      _TransformationName_: plan.name,
    });
    hide(global, { rowMeta: this.inputMeta });
    try {
      this.show();
      if (plan.start) runScript(plan.start);
      for (const name of plan.main.variables) if (!(name in global)) global[name] = undefined;
      this.main = plan.main.repeats ? () => runScript(plan.main) : runScript(plan.main);
    } catch (error) {
      this.main = () => {
        throw error;
      };
    }
  }

  /** The cells that differ from the incoming row's, ready to be sent. */
  changed(cells) {
    const changed = this.passed.filter((at) => cells[at] !== this.cells?.[at]);
    return changed.map((at) => ({ at, value: this.cellSenders[at](cells[at]) }));
  }

  changedValues(results) {
    const changes = [];
    for (let i = 0; i < this.values.length; i++) {
      const { at, value } = this.values[i];
      if (value.$object === value.$original) continue;
      const type = this.plan.output[at].type,
        result = this.plan.results.findIndex((each) => each.at === at);
      if (result >= 0 && global[this.plan.results[result].name] !== value) continue;
      if (result >= 0) results[result] = this.senders[at](value.$as(type));
      else changes.push({ at, value: this.senders[at](value.$as(type)) });
    }
    return changes;
  }

  put(cells) {
    if (!Array.isArray(cells)) fail("putRow needs a row, such as one from createRowCopy");
    this.emit(
      this.plan.results.map(({ at }) => this.cellSenders[at](cells[at])),
      this.changed(cells),
    );
    if (this.sources.length >= this.plan.batchRows) host("hand_over", this.gathered());
  }

  emit(results, changes) {
    this.pushResults(this.results, results);
    for (let i = 0; i < changes.length; i++) {
      const { at, value } = changes[i];
      const { rows, values } = this.changes.get(at) ?? this.changes.set(at, { rows: [], values: [] }).get(at);
      rows.push(this.sources.length);
      values.push(value);
    }
    const source = this.first + this.row;
    if (this.sources.length && source !== this.sources[0] + this.sources.length) this.inOrder = false;
    this.sources.push(source);
    this.written++;
  }

  runRow() {
    this.show();
    this.main.call(global);
    this.hasStatus ??= "trans_Status" in global;
    const status = this.hasStatus ? global.trans_Status | 0 : STATUS.CONTINUE_TRANSFORMATION;
    if (status === STATUS.CONTINUE_TRANSFORMATION) {
      const results = this.getResults();
      this.emit(
        results,
        this.values ? this.changedValues(results) : this.shown ? this.changed(this.shown) : NO_CHANGES,
      );
    } else if (status === STATUS.ABORT_TRANSFORMATION || status === STATUS.ERROR_TRANSFORMATION) this.ending = status;
  }

  /** Each line holds the columns of some rows, and their `count`. */
  runPiece(first, lines) {
    this.due = NativeDate.now() + LONGEST_HOLD;
    for (let i = 0; i < lines.length && this.goesOn(); i++) {
      [this.first, this.columns] = [first, JSON.parse(lines[i])];
      this.runRows();
      first += this.columns.count;
      for (const column of this.results) column.pack();
    }
    return this.gathered();
  }

  goesOn() { return !this.ending && (this.plan.hasErrorHop || !this.rejected); }

  runRows() {
    const { first, columns } = this;
    for (let row = 0; row < columns.count && this.goesOn(); row++) {
      if (this.isSlow(row)) host("hand_over", this.gathered());
      this.row = row;
      if (this.read++ === 0) this.begin();
      try {
        this.runRow();
      } catch (error) {
        this.failures.push([first + row, explain(error)]);
        this.rejected++;
      }
    }
  }

  /** Whether it has held its rows for too long. A look at the clock costs as much as a simple script. */
  isSlow(row) {
    const looks = this.sources.length < ROWS_TO_A_LOOK || row % ROWS_TO_A_LOOK === 0;
    return looks && NativeDate.now() > this.due;
  }

  runEnd() {
    try {
      if (this.plan.end) runScript(this.plan.end);
    } catch (error) {
      this.failures.push([this.row, explain(error)]);
    }
    return this.gathered();
  }

  /** A line that describes the rows, then a line for each column. */
  gathered() {
    flush();
    const { sources, failures, ending, errors, added, changes, inOrder } = this;
    const about = {
      failures,
      ending,
      errors,
      added,
      first: sources[0] ?? 0,
      count: sources.length,
      inOrder,
      changed: [...changes.keys()],
    };
    const lines = [
      JSON.stringify(about),
      ...(inOrder ? [] : [columnText(sources)]),
      ...this.results.map((column) => column.text()),
      ...[...changes.values()].flatMap(({ rows, values }) => [columnText(rows), columnText(values)]),
    ];
    this.clear();
    return lines.join("\n");
  }
}
const NO_CHANGES = [];

$k.begin = (plan) => ((step = new Step(plan)), "");
$k.piece = (first) => step.runPiece(first, $v8.input.split("\n").slice(0, -1));
$k.end = () => step.runEnd();
