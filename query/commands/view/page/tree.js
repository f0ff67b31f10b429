// The call tree. Only the rows in sight have elements.

import {bisect, byId, clamp, el, latestInto} from './dom.js';
import {contentOfRow} from './row_content.js';

/** @import {Model, Select} from './model.js' */
/** @import {Matches} from './search.js' */

const ROW_HEIGHT = 22;
const INDENT = 10;
const DEEPEST_INDENT = 10;
// Browsers cap an element's height, so a longer list scrolls by more than a pixel for a pixel.
const TALLEST_LIST = 8e6;

export class Tree {
  #model;
  #select;
  #box = byId('tree');
  #list = byId('tree-rows');
  #fill = latestInto(this.#list);
  #isOpen;
  #shown;
  #shownCount = 0;
  #selected = -1;
  /** @type {Matches | undefined} */
  #matches;
  /** Called when a row is opened while only matches are shown. */
  leaveSearch = () => {};

  /**
   * @param {Model} model
   * @param {Select} select
   */
  constructor(model, select) {
    this.#model = model;
    this.#select = select;
    this.#isOpen = new Uint8Array(model.length);
    this.#shown = new Int32Array(model.length);
    this.#box.addEventListener('scroll', () => this.#paint());
    this.#box.addEventListener('mousedown', (event) => this.#onPress(event));
    this.#box.addEventListener('keydown', (event) => this.#onKey(event));
    new ResizeObserver(() => this.#paint()).observe(this.#box);
    byId('collapse').addEventListener('click', () => {
      this.leaveSearch();
      this.#isOpen.fill(0);
      this.#listRows();
    });
  }

  get selected() {
    return this.#selected;
  }

  /**
   * Opens the row's callers. Nothing changes on screen until the next `show`.
   * @param {number} row
   */
  uncover(row) {
    for (let at = this.#model.parent[row]; at >= 0; at = this.#model.parent[at]) this.#isOpen[at] = 1;
  }

  /**
   * Selects the row and brings it into sight.
   * @param {number} row
   * @param {number} [place] Where to scroll it to if it is out of sight: 0 is the top, 1 the bottom.
   */
  show(row, place = 0.4) {
    this.#selected = row;
    if (this.#matches && !this.#matches.marks[row]) this.leaveSearch();
    if (!this.#matches && row >= 0) this.uncover(row);
    this.#listRows();
    if (row < 0) return;
    const offset = this.#positionOf(row) * ROW_HEIGHT - this.#offset();
    const room = this.#box.clientHeight - ROW_HEIGHT;
    if (offset >= 0 && offset <= room) return;
    const isNear = offset >= -ROW_HEIGHT && offset <= room + ROW_HEIGHT;
    const wanted = isNear ? clamp(offset, 0, room) : Math.round(room * place / ROW_HEIGHT) * ROW_HEIGHT;
    this.#box.scrollTop = (this.#offset() + offset - wanted) / this.#scale();
  }

  /**
   * Shows only the matches and their callers, or everything again.
   * @param {Matches | undefined} matches
   */
  filter(matches) {
    this.#matches = matches;
    if (!matches && this.#selected >= 0) return this.show(this.#selected);
    this.#listRows();
    this.#box.scrollTop = 0;
    if (matches?.marks[this.#selected]) this.show(this.#selected);
  }

  /** @param {number} row */
  #isExpanded(row) {
    return Boolean(this.#matches ? this.#matches.hasMatchBelow(row) : this.#isOpen[row]);
  }

  #listRows() {
    const {end, length} = this.#model;
    const marks = this.#matches?.marks;
    this.#shownCount = 0;
    for (let row = 0; row < length; row = (marks ?? this.#isOpen)[row] ? row + 1 : end[row]) {
      if (!marks || marks[row]) this.#shown[this.#shownCount++] = row;
    }
    byId('tree-length').style.height = `${Math.min(this.#shownCount * ROW_HEIGHT, TALLEST_LIST)}px`;
    this.#paint();
  }

  /** @param {number} row */
  #positionOf(row) {
    return bisect(this.#shownCount, (at) => this.#shown[at] >= row);
  }

  #scale() {
    const height = this.#box.clientHeight;
    return Math.max(1, (this.#shownCount * ROW_HEIGHT - height) / (TALLEST_LIST - height));
  }

  #offset() {
    return Math.round(this.#box.scrollTop * this.#scale());
  }

  async #paint() {
    const offset = this.#offset();
    const top = this.#box.scrollTop - offset % ROW_HEIGHT;
    const first = Math.floor(offset / ROW_HEIGHT);
    const last = Math.min(this.#shownCount, first + Math.ceil(this.#box.clientHeight / ROW_HEIGHT) + 1);
    const rows = [...this.#shown.subarray(first, last)];
    // Deep in a stack the whole view shifts left, and rows that still do not fit give their level.
    const levels = rows.map((row) => this.#model.rows.level[row]);
    const base = clamp(Math.max(...levels) - DEEPEST_INDENT, 0, Math.min(...levels));
    if (!await this.#fill(Promise.all(rows.map((row) => this.#elementOf(row, base))))) return;
    this.#list.style.top = `${top}px`;
    if (rows.includes(this.#selected)) this.#box.setAttribute('aria-activedescendant', `row-${this.#selected}`);
    else this.#box.removeAttribute('aria-activedescendant');
    this.#matches?.highlightIn(this.#list);
  }

  /**
   * @param {number} row
   * @param {number} base The level that is not indented.
   */
  async #elementOf(row, base) {
    const model = this.#model;
    const level = model.rows.level[row];
    const {className, parts} = contentOfRow(model, row, await model.wordsOf(row));
    const indent = el('span', 'indent');
    indent.style.width = `${Math.min(level - base, DEEPEST_INDENT) * INDENT}px`;
    const depth = level - base > DEEPEST_INDENT && el('span', 'depth', `level ${level - 1}`);
    const element = el('div', `row ${className}`, indent, el('span', 'twisty'), depth, ...parts);
    element.id = `row-${row}`;
    element.classList.toggle('context', this.#matches?.isOnlyCaller(row) ?? false);
    element.role = 'treeitem';
    element.ariaLevel = String(level + 1);
    element.ariaSelected = String(row === this.#selected);
    if (model.hasChildren(row)) element.ariaExpanded = String(this.#isExpanded(row));
    return element;
  }

  /**
   * @param {number} row
   * @param {boolean} isOpen
   * @param {boolean} [isDeep] Its descendants too.
   */
  #setOpen(row, isOpen, isDeep) {
    if (this.#matches) {
      this.#select(row);
      this.leaveSearch();
      isOpen = true;
    }
    this.#isOpen.fill(Number(isOpen), row, isDeep ? this.#model.end[row] : row + 1);
    if (!isOpen && this.#selected > row && this.#selected < this.#model.end[row]) this.#select(row);
    this.#listRows();
  }

  /**
   * Not a click, since the row's element may be replaced before the button is let go.
   * @param {MouseEvent} event
   */
  #onPress(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const element = target.closest('.row');
    if (!element || event.button !== 0) return;
    event.preventDefault();
    this.#box.focus();
    const row = Number(element.id.slice('row-'.length));
    const toggles = target.matches('.twisty') || event.detail === 2;
    if (toggles && this.#model.hasChildren(row)) this.#setOpen(row, !this.#isOpen[row], event.altKey);
    else this.#select(row);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (this.#shownCount === 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    const row = Math.max(this.#selected, 0);
    const page = Math.floor(this.#box.clientHeight / ROW_HEIGHT) - 1;
    const isOpen = this.#model.hasChildren(row) && this.#isExpanded(row);
    /** @param {number} steps */
    const move = (steps) => this.#select(this.#shown[clamp(this.#positionOf(row) + steps, 0, this.#shownCount - 1)], 'keys');
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      'ArrowDown': () => move(1),
      'ArrowUp': () => move(-1),
      'PageDown': () => move(page),
      'PageUp': () => move(-page),
      'Home': () => move(-Infinity),
      'End': () => move(Infinity),
      'ArrowRight': () => isOpen ? move(1) : this.#setOpen(row, true),
      'ArrowLeft': () => {
        if (isOpen && !this.#matches) this.#setOpen(row, false);
        else if (this.#model.parent[row] >= 0) this.#select(this.#model.parent[row], 'keys');
      },
      'Enter': () => this.#setOpen(row, !isOpen),
      ' ': () => this.#setOpen(row, !isOpen),
      '*': () => this.#setOpen(row, true, true),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
    // In a narrow window the page scrolls too.
    this.#box.scrollIntoView({block: 'nearest'});
  }
}
