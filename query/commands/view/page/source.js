// Chooses the listings that explain a row.

import {byId, el, latestInto} from './dom.js';
import {Listing} from './listing.js';
import {Kind} from './model.js';

/** @import {ListingPlan} from './listing.js' */
/** @import {Failure, MarkedLine, Model, Select} from './model.js' */

const WIDE_REACH = 120;
const SUSPECT_REACH = 3;
const NARROW_REACH = 2;
const FOCUSED_CALLS_SHOWN = 5;

export class SourcePane {
  #model;
  #select;
  #box = byId('source');
  #fill = latestInto(this.#box);
  #row = -1;

  /**
   * @param {Model} model
   * @param {Select} select
   */
  constructor(model, select) {
    this.#model = model;
    // A button that is chosen is replaced, and would take the focus with it.
    this.#select = /** @type {Select} */ (row, gesture) => {
      this.#box.focus({preventScroll: true});
      select(row, gesture);
    };
    this.#box.addEventListener('keydown', (event) => this.#onKey(event));
  }

  /** @param {number} row */
  show(row) {
    this.#row = row;
    return this.#showPlans(row >= 0 ? this.#plansFor(row) : []);
  }

  /**
   * Its line with the evidence, and then where the test failed.
   * @param {MarkedLine} suspect
   * @param {number} rank
   * @param {Failure} failure
   */
  showSuspect(suspect, rank, failure) {
    this.#row = this.#model.rowOfMark(suspect);
    const failing = this.#plansForFailure(failure).filter((plan) => plan.failure || plan.mark)
        .filter((plan) => !plan.mark || plan.mark.line !== suspect.line || plan.mark.file !== suspect.file)
        .map((plan) => ({reason: 'fails in', ...plan, reach: 0}));
    const isThere = failing.length === 1 && failure.file === suspect.file && failure.line === suspect.line;
    const own = {...this.#planOf(suspect), reach: isThere ? WIDE_REACH : SUSPECT_REACH, reason: `suspect ${rank}`};
    return this.#showPlans(isThere ? [{...own, failure}] : [own, ...failing]);
  }

  /** @param {ListingPlan[]} plans */
  async #showPlans(plans) {
    const listings = plans.map((plan) => new Listing(this.#model, this.#select, plan).element());
    const nothing = el('p', 'note', 'Choose a call to see its source, with its values beside each line.');
    if (!await this.#fill(Promise.all(plans.length > 0 ? listings : [nothing]))) return;
    const current = /** @type {HTMLElement | null} */ (this.#box.querySelector('.listing:first-child .current'));
    this.#box.scrollTop = current ? current.offsetTop - this.#box.clientHeight * 0.6 : 0;
    if (document.activeElement === this.#box) current?.scrollIntoView({block: 'nearest'});
  }

  /**
   * Down and Up go through the statements of the call, or through its calls if it has none.
   * @param {KeyboardEvent} event
   */
  #onKey(event) {
    const model = this.#model;
    const direction = Number(event.key === 'ArrowDown') - Number(event.key === 'ArrowUp');
    if (direction === 0 || this.#row < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    const isStatement = (/** @type {number} */ row) => model.rows.kind[row] === Kind.statement;
    const isEntering = direction > 0 && model.isCall(this.#row) && [...model.childrenOf(this.#row)].some(isStatement);
    for (let call = isEntering ? this.#row : model.parent[this.#row]; call >= 0; call = model.parent[call]) {
      const children = [...model.childrenOf(call)];
      const steps = children.some(isStatement) ? children.filter((row) => !model.isCall(row)) : children;
      const next = direction > 0 ? steps.find((row) => row > this.#row) : steps.findLast((row) => model.end[row] <= this.#row);
      if (next === undefined) continue;
      event.preventDefault();
      this.#select(next, 'keys');
      return;
    }
  }

  /**
   * @param {MarkedLine} mark
   * @returns {ListingPlan}
   */
  #planOf(mark) {
    const row = this.#model.rowOfMark(mark);
    return {call: mark.call, current: row === mark.call ? undefined : row, mark, reach: NARROW_REACH};
  }

  /**
   * @param {number} row
   * @returns {ListingPlan[]}
   */
  #plansFor(row) {
    const model = this.#model;
    const parent = model.parent[row];
    const failure = model.failureOf(row);
    if (failure) return this.#plansForFailure(failure);
    if (model.isCall(row)) return [{call: row, reach: WIDE_REACH}, ...this.#callerOf(row)];
    if (parent >= 0 && model.isCall(parent)) return [{call: parent, current: row, reach: WIDE_REACH}];
    const first = parent < 0 ? [...model.childrenOf(row)].find((child) => model.isCall(child)) : undefined;
    return first === undefined ? [] : [{call: first, reach: WIDE_REACH}];
  }

  /**
   * @param {number} row
   * @returns {ListingPlan[]}
   */
  #callerOf(row) {
    const call = this.#model.parent[row];
    if (!this.#model.isCall(call) || this.#model.rows.line[row] === 0) return [];
    return [{call, current: row, reach: NARROW_REACH, reason: 'called by'}];
  }

  /**
   * Its line, and then the focused calls before it, or else its caller.
   * @param {Failure} failure
   * @returns {ListingPlan[]}
   */
  #plansForFailure(failure) {
    const model = this.#model;
    const call = model.parent[failure.row];
    const focused = this.#focusedCallsBefore(failure.row).map((row) => ({call: row, reach: WIDE_REACH, reason: 'before it'}));
    const func = model.isCall(call) ? model.functionOf(call) : undefined;
    const isInCall = func !== undefined && (failure.line === 0 || (func.file === failure.file &&
        (func.lastLine === 0 || (func.firstLine <= failure.line && failure.line <= func.lastLine))));
    const reach = focused.length > 0 ? NARROW_REACH : WIDE_REACH;
    const own = isInCall || failure.line > 0 ? [{call: isInCall ? call : -1, current: failure.row, failure, reach}] : [];
    const outer = func && !isInCall ? [{call, reach, reason: 'in'}] : [];
    const mark = failure.finding?.thrown;
    const thrown = mark ? [{...this.#planOf(mark), reason: 'thrown in'}] : [];
    return [...thrown, ...own, ...outer, ...focused.length > 0 || !func ? focused : this.#callerOf(call)];
  }

  /**
   * The last call of each of the last few focused functions, in the order of their calls.
   * @param {number} row
   */
  #focusedCallsBefore(row) {
    const model = this.#model;
    /** @type {Map<number, number>} */
    const byFunction = new Map();
    for (let at = row; at > model.sectionRow[row] && byFunction.size < FOCUSED_CALLS_SHOWN; --at) {
      const func = model.functionOf(at);
      const isFocused = func?.isFocused || (model.rows.kind[at + 1] === Kind.statement && model.parent[at + 1] === at);
      if (func && model.isCall(at) && isFocused && at !== model.parent[row] && !byFunction.has(func.id)) byFunction.set(func.id, at);
    }
    return [...byFunction.values()].reverse();
  }
}
