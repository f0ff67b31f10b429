// The run, as page.cc writes it. A row is an index into the tree's columns, and -1 is no row.

import {readBlock, readColumns} from './blocks.js';

export const Kind = {section: 0, call: 1, statement: 2, event: 3, gap: 4, failure: 5, omitted: 6};
export const Flag = {raised: 1, unended: 2, abridged: 4};
export const SliceEnd = {timed: 0, untimed: 1, never: 2};

/**
 * @typedef {object} Section A task, or one thread's other work.
 * @property {string} name
 * @property {number} calls
 * @property {number} thread
 * @property {string | null} [startedBy]
 * @property {string} [task] As `t3`.
 * @property {string} [taskWord] Its name, quoted for a shell.
 * @property {string} [verdict]
 * @property {[number, number]} [events]
 * @property {[number, number]} [time]
 *
 * @typedef {object} Func
 * @property {number} id
 * @property {string} name
 * @property {number} file
 * @property {number} line Of its name.
 * @property {number} firstLine Of its excerpt.
 * @property {number} lastLine
 * @property {string} focusSpec
 * @property {boolean} isFocused
 * @property {string[]} lineGaps
 *
 * @typedef {object} MarkedLine
 * @property {number} call Its row.
 * @property {number | null} event The very statement, if that is known.
 * @property {number} file
 * @property {number} line
 * @property {string[]} words
 *
 * @typedef {object} Finding
 * @property {string[]} doctor
 * @property {number[]} clues
 * @property {MarkedLine[]} suspects
 * @property {MarkedLine} [thrown]
 * @property {number} testRow Where to look if the failure is in no call.
 * @property {string[]} threads
 * @property {string[]} output
 *
 * @typedef {object} Failure
 * @property {number} row
 * @property {string | null} test Null if it failed none.
 * @property {string} headline
 * @property {string[]} text
 * @property {number} file
 * @property {number} line
 * @property {number} thread
 * @property {number | null} afterNs
 * @property {Finding} [finding]
 *
 * @typedef {object} Run
 * @property {string} id
 * @property {string} reference Names it in a command.
 * @property {string} program
 * @property {string} exit
 * @property {string[]} caveats
 * @property {string} verdict If there is no `firstFailure`; likewise the next two.
 * @property {boolean} isInDoubt
 * @property {string[]} doctor
 * @property {string[]} info
 * @property {boolean} canRefocus
 * @property {string | null} focusCase The only one that has statements.
 * @property {number} rowsPerBlock
 * @property {number} rowsLeftOut
 * @property {number} abridgedRows
 * @property {number} endNs
 * @property {number} endEvent
 * @property {string[]} threads
 * @property {{path: string, problem: string}[]} files
 * @property {Func[]} functions
 * @property {Section[]} sections
 * @property {Failure[]} failures
 * @property {number | null} firstFailure
 * @property {Record<'kind' | 'level' | 'event' | 'subject' | 'code' | 'line' | 'lastLine' | 'flags', number[]>} rows
 *   `subject` is a call's frame id, a section's or failure's index, or how much is not there.
 *   `lastLine` is where a call ended, or the jump that followed a statement.
 * @property {Record<'row' | 'thread' | 'depth' | 'end' | 'firstEvent' | 'lastEvent' | 'startNs' | 'endNs', number[]>} slices
 *   `startNs` is -1 for an untimed one.
 *
 * @typedef {{strings: string[], rows: number[][]}} RowBlock See row_words.h.
 * @typedef {{role: string, name: string, text: string}} WholeValue
 * @typedef {{head: string, tail: string, values: WholeValue[]}} Words
 * @typedef {(row: number, gesture?: string) => void} Select See Address.write.
 */

export class Model {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.rows = readColumns(run.rows);
    this.slices = readColumns(run.slices);
    this.length = this.rows.kind.length;
    this.functions = new Map(run.functions.map((func) => [func.id, func]));
    this.parent = new Int32Array(this.length);
    /** The row after each row's last descendant. */
    this.end = new Int32Array(this.length).fill(this.length);
    this.sectionRow = new Int32Array(this.length);
    /** @type {number[]} For each of the run's sections. */
    this.sectionRows = [];
    this.callsNotStored = 0;
    this.#linkRows();
    this.firstSlice = new Int32Array(this.length).fill(-1);
    for (let slice = this.slices.row.length - 1; slice >= 0; --slice) this.firstSlice[this.slices.row[slice]] = slice;
    /** @type {Set<number>} The calls with a value that the chosen failure mentions. */
    this.clues = new Set();
  }

  #linkRows() {
    const {kind, level, subject} = this.rows;
    /** @type {number[]} */
    const open = [];
    for (let row = 0; row < this.length; ++row) {
      while (open.length > level[row]) this.end[open.pop() ?? 0] = row;
      this.parent[row] = open.at(-1) ?? -1;
      open.push(row);
      this.sectionRow[row] = open[0];
      if (kind[row] === Kind.section) this.sectionRows[subject[row]] = row;
      if (kind[row] === Kind.gap) this.callsNotStored += subject[row];
    }
  }

  /** @param {number} row */
  hasChildren(row) {
    return this.end[row] > row + 1;
  }

  /** @param {number} row */
  * childrenOf(row) {
    for (let child = row + 1; child < this.end[row]; child = this.end[child]) yield child;
  }

  /** @param {number} row */
  isCall(row) {
    return this.rows.kind[row] === Kind.call;
  }

  /** @param {number} row */
  functionOf(row) {
    return this.functions.get(this.rows.code[row]);
  }

  /** @param {number} row */
  sectionOf(row) {
    return this.run.sections[this.rows.subject[this.sectionRow[row]]];
  }

  /** @param {number} row */
  failureOf(row) {
    return this.rows.kind[row] === Kind.failure ? this.run.failures[this.rows.subject[row]] : undefined;
  }

  /**
   * The failure that a row leads up to: the next in its test, or else that test's last.
   * @param {number} row
   */
  failureAround(row) {
    if (row < 0) return undefined;
    const own = this.run.failures.filter((failure) => failure.test !== null && this.sectionRow[failure.row] === this.sectionRow[row]);
    return own.find((failure) => failure.row >= row) ?? own.at(-1);
  }

  /**
   * Its statement if that is known, or else its call.
   * @param {MarkedLine} mark
   */
  rowOfMark({call, event}) {
    return call < 0 ? -1 : [...this.childrenOf(call)].find((row) => this.rows.event[row] === event) ?? call;
  }

  /**
   * What findId takes for a row, whether it has an id or not.
   * @param {number} row
   */
  linkTo(row) {
    return this.idOf(row) || `r${row}`;
  }

  /**
   * The id by which `sensorium` knows the row, or ''.
   * @param {number} row
   */
  idOf(row) {
    const kind = this.rows.kind[row];
    if (kind === Kind.call) return `f${this.rows.subject[row]}`;
    if (kind === Kind.section) return this.sectionOf(row).task ?? '';
    return kind === Kind.statement || kind === Kind.event ? `e${this.rows.event[row]}` : '';
  }

  /**
   * The row of `f12`, `e40`, `t3` or `r7`. A RETURN has the row of its call.
   * @param {string} id
   */
  findId(id) {
    const [, letter, digits] = /^([fetr])(\d+)$/.exec(id) ?? [];
    if (!letter) return -1;
    if (letter === 'r') return Number(digits) < this.length ? Number(digits) : -1;
    if (letter === 't') return this.sectionRows[this.run.sections.findIndex(({task}) => task === id)] ?? -1;
    const number = Number(digits);
    const {kind, subject, event} = this.rows;
    if (letter === 'f') return subject.findIndex((frame, row) => frame === number && kind[row] === Kind.call);
    const own = event.findIndex((each, row) => each === number && kind[row] >= Kind.call && kind[row] <= Kind.event);
    return own >= 0 ? own : this.slices.row[this.slices.lastEvent.lastIndexOf(number)] ?? -1;
  }

  /**
   * In nanoseconds, if the call ran without a suspension and both of its ends were timed.
   * @param {number} row
   */
  durationOf(row) {
    const slice = this.firstSlice[row];
    const {end, startNs, endNs, lastEvent} = this.slices;
    if (slice < 0 || end[slice] !== SliceEnd.timed || startNs[slice] < 0) return undefined;
    for (const child of this.childrenOf(row)) {
      if (this.rows.kind[child] === Kind.event && this.rows.event[child] === lastEvent[slice]) return undefined;
    }
    return endNs[slice] - startNs[slice];
  }

  /**
   * @param {number} index
   * @returns {Promise<RowBlock>}
   */
  rowBlock(index) {
    return readBlock(`rows-${index}`);
  }

  /**
   * @param {number} row
   * @returns {Promise<Words>}
   */
  async wordsOf(row) {
    const {strings, rows} = await this.rowBlock(Math.floor(row / this.run.rowsPerBlock));
    const [head, tail, ...rest] = rows[row % this.run.rowsPerBlock].map((index) => strings[index]);
    const values = [];
    for (let at = 0; at < rest.length; at += 3) values.push({role: rest[at], name: rest[at + 1], text: rest[at + 2]});
    return {head, tail, values};
  }
}
