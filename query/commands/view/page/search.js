// Finds text in the rows and in their whole values, whether or not a row has room to show it.

import {bisect, byId, counted} from './dom.js';
import {Kind} from './model.js';

/** @import {Model, RowBlock, Select} from './model.js' */
/** @import {Tree} from './tree.js' */

const BLOCKS_AT_ONCE = 16;
const TYPING_PAUSE_MS = 150;
const Mark = {match: 1, caller: 2};

export class Matches {
  /**
   * @param {Model} model
   * @param {RegExp} pattern
   * @param {number[]} rows In order.
   */
  constructor(model, pattern, rows) {
    this.pattern = new RegExp(pattern, 'gi');
    this.rows = rows;
    /** @type {Uint8Array} */
    this.marks = new Uint8Array(model.length);
    for (const row of rows) {
      this.marks[row] |= Mark.match;
      for (let at = model.parent[row]; at >= 0 && !this.hasMatchBelow(at); at = model.parent[at]) this.marks[at] |= Mark.caller;
    }
  }

  /** @param {number} row */
  hasMatchBelow(row) {
    return (this.marks[row] & Mark.caller) !== 0;
  }

  /** @param {number} row */
  isOnlyCaller(row) {
    return this.marks[row] === Mark.caller;
  }

  /** @param {HTMLElement} list */
  highlightIn(list) {
    const highlight = new Highlight();
    for (const row of list.children) {
      /** @type {{node: Node, start: number}[]} */
      const pieces = [];
      let text = '';
      for (const walk = document.createTreeWalker(row, NodeFilter.SHOW_TEXT); walk.nextNode();) {
        pieces.push({node: walk.currentNode, start: text.length});
        text += walk.currentNode.nodeValue;
      }
      /** @param {number} at */
      const pieceAt = (at) => pieces[bisect(pieces.length, (index) => pieces[index].start > at) - 1];
      for (const {0: found, index} of text.matchAll(this.pattern)) {
        const [first, last] = [pieceAt(index), pieceAt(index + found.length - 1)];
        highlight.add(new StaticRange({
          startContainer: first.node, startOffset: index - first.start,
          endContainer: last.node, endOffset: index + found.length - last.start,
        }));
      }
    }
    CSS.highlights.set('found', highlight);
  }
}

export class Search {
  #model;
  #tree;
  #select;
  #onChange;
  #input = /** @type {HTMLInputElement} */ (byId('search'));
  #status = byId('search-status');
  #timer = 0;
  #query = '';
  /** @type {Promise<Matches | undefined>} */
  #result = Promise.resolve(undefined);

  /**
   * @param {Model} model
   * @param {Tree} tree
   * @param {Select} select
   * @param {() => void} onChange
   */
  constructor(model, tree, select, onChange) {
    this.#onChange = onChange;
    this.#model = model;
    this.#tree = tree;
    this.#select = select;
    tree.leaveSearch = () => this.set('');
    this.#input.addEventListener('input', () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#start(), TYPING_PAUSE_MS);
    });
    this.#input.addEventListener('keydown', (event) => {
      if (event.key === 'Enter') this.#step(event.shiftKey);
      if (event.key === 'ArrowDown') byId('tree').focus();
    });
    document.addEventListener('keydown', (event) => {
      if (event.key === 'Escape') {
        this.set('');
        byId('tree').focus();
      } else if (event.key === '/' && event.target !== this.#input) {
        event.preventDefault();
        this.#input.select();
      }
    });
  }

  get query() {
    return this.#query;
  }

  /** @param {string} text */
  set(text) {
    this.#input.value = text;
    this.#start();
  }

  #start() {
    const query = this.#input.value.trim();
    if (query === this.#query) return;
    this.#query = query;
    this.#status.textContent = query && 'Searching…';
    if (query) this.#result = this.#find(query);
    else this.#tree.filter(undefined);
    this.#onChange();
  }

  /** @param {boolean} isBackwards */
  async #step(isBackwards) {
    this.#start();
    const matches = this.#query && await this.#result;
    if (!matches || matches.rows.length === 0) return;
    const {rows} = matches;
    const from = this.#tree.selected;
    const next = bisect(rows.length, (at) => isBackwards ? rows[at] >= from : rows[at] > from);
    const position = (next - Number(isBackwards) + rows.length) % rows.length;
    this.#select(rows[position], 'matches');
    this.#report(`${(position + 1).toLocaleString('en')} of ${counted(rows.length, 'match', 'matches')}`);
  }

  /**
   * Finding nothing proves nothing about what is not here.
   * @param {string} outcome
   */
  #report(outcome) {
    const {callsNotStored, run} = this.#model;
    const unsearched = [
      callsNotStored > 0 && `${counted(callsNotStored, 'call')} not stored`,
      run.rowsLeftOut > 0 && `${counted(run.rowsLeftOut, 'row')} left out of the page`,
      run.abridgedRows > 0 && `the whole values of ${counted(run.abridgedRows, 'row')}`,
    ].filter(Boolean).join(', ');
    this.#status.textContent = `${outcome}.${unsearched && ` Not searched: ${unsearched}.`}`;
  }

  /** @param {string} query */
  async #find(query) {
    const model = this.#model;
    // A row has `id=7` where the values have `id = 7`.
    const pattern = new RegExp(query.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(/ *= */g, ' ?= ?'), 'i');
    const named = query.startsWith('r') ? -1 : model.findId(query);
    const rows = named >= 0 ? [named] : [];
    const blocks = named >= 0 ? 0 : Math.ceil(model.length / model.run.rowsPerBlock);
    for (let first = 0; first < blocks; first += BLOCKS_AT_ONCE) {
      const batch = Array.from({length: Math.min(BLOCKS_AT_ONCE, blocks - first)}, (_, at) => model.rowBlock(first + at));
      const unpacked = await Promise.all(batch);
      if (query !== this.#query) return undefined;
      unpacked.forEach((block, at) => this.#searchBlock(block, (first + at) * model.run.rowsPerBlock, pattern, rows));
    }
    const matches = new Matches(model, pattern, rows);
    this.#tree.filter(matches);
    this.#report(rows.length > 0 ? `${counted(rows.length, 'match', 'matches')}; Enter steps through, Esc leaves` : 'No match');
    return matches;
  }

  /**
   * @param {RowBlock} block
   * @param {number} firstRow
   * @param {RegExp} pattern
   * @param {number[]} found
   */
  #searchBlock({strings, rows}, firstRow, pattern, found) {
    const model = this.#model;
    // Many rows share a value, which is then searched once.
    /** @type {Map<number, boolean>} */
    const judged = new Map();
    rows.forEach((indexes, at) => {
      const row = firstRow + at;
      const name = model.isCall(row) ? model.functionOf(row)?.name ?? '' : '';
      let isMatch = pattern.test(model.rows.kind[row] === Kind.section ?
          model.sectionOf(row).name : `${name}${strings[indexes[0]]} ${strings[indexes[1]]}`);
      for (let value = 2; value < indexes.length && !isMatch; value += 3) {
        const key = indexes[value + 1] * strings.length + indexes[value + 2];
        isMatch = judged.get(key) ?? pattern.test(`${strings[indexes[value + 1]]}=${strings[indexes[value + 2]]}`);
        judged.set(key, isMatch);
      }
      if (isMatch) found.push(row);
    });
  }
}
