// Chooses the listings that explain a row.

import {byId, el, latestInto} from './dom.js';
import {Listing} from './listing.js';
import {Kind} from './model.js';

/** @import {ListingPlan} from './listing.js' */
/** @import {Failure, Model, Select} from './model.js' */

const WIDE_REACH = 120;
const NARROW_REACH = 2;
const FOCUSED_CALLS_SHOWN = 5;

export class SourcePane {
  #model;
  #select;
  #box = byId('source');
  #fill = latestInto(this.#box);

  /**
   * @param {Model} model
   * @param {Select} select
   */
  constructor(model, select) {
    this.#model = model;
    this.#select = select;
  }

  /** @param {number} row */
  async show(row) {
    const plans = row >= 0 ? this.#plansFor(row) : [];
    const listings = plans.map((plan) => new Listing(this.#model, this.#select, plan).element());
    const nothing = el('p', 'note', 'Choose a call to see its source, with its values beside each line.');
    if (!await this.#fill(Promise.all(plans.length > 0 ? listings : [nothing]))) return;
    const current = /** @type {HTMLElement | null} */ (this.#box.querySelector('.listing:first-child .current'));
    this.#box.scrollTop = current ? current.offsetTop - this.#box.clientHeight * 0.6 : 0;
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
    return [...own, ...outer, ...focused.length > 0 || !func ? focused : this.#callerOf(call)];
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
