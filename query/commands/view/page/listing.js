// One call's source, with what happened on each line beside it.

import {readBlock} from './blocks.js';
import {colouredSource, colouredValue} from './colouring.js';
import {bisect, button, clamp, counted, el} from './dom.js';
import {Kind} from './model.js';
import {endingTone, nameOfRow, splitName, withoutUntimed} from './row_content.js';

/** @import {Failure, MarkedLine, Model, Select} from './model.js' */

const CHIPS_ON_A_LINE = 4;

/**
 * @typedef {object} ListingPlan
 * @property {number} call Its row; or -1 for just the lines around `mark` or `failure`.
 * @property {number} reach How many lines to show on each side of the current one, at first.
 * @property {number} [current] One of the call's children: the moment at which values are shown.
 * @property {Failure} [failure]
 * @property {MarkedLine} [mark]
 * @property {string} [reason] Why it is shown.
 */

export class Listing {
  #model;
  #select;
  #plan;
  #func;
  #file;
  #currentLine;
  /** @type {Map<number, number[]>} The call's children, by their line. */
  #happenings = new Map();
  /** @type {Map<number, number[]>} The statements that a jump followed, by its line. */
  #jumps = new Map();
  #hasStatements = false;
  #gaps = 0;
  #omitted = 0;

  /**
   * @param {Model} model
   * @param {Select} select
   * @param {ListingPlan} plan
   */
  constructor(model, select, plan) {
    this.#model = model;
    this.#select = select;
    this.#plan = plan;
    this.#func = plan.call >= 0 ? model.functionOf(plan.call) : undefined;
    this.#file = this.#func?.file ?? plan.mark?.file ?? plan.failure?.file ?? -1;
    this.#currentLine = plan.mark?.line ?? (plan.current === undefined ? 0 : this.#lineOf(plan.current));
    const children = plan.call >= 0 ? model.childrenOf(plan.call) : plan.failure ? [plan.failure.row] : [];
    for (const child of children) {
      const line = this.#lineOf(child);
      if (line > 0) (this.#happenings.get(line) ?? this.#happenings.set(line, []).get(line))?.push(child);
      this.#hasStatements ||= model.rows.kind[child] === Kind.statement;
      const jump = model.rows.kind[child] === Kind.statement ? model.rows.lastLine[child] : 0;
      if (jump > 0) (this.#jumps.get(jump) ?? this.#jumps.set(jump, []).get(jump))?.push(child);
      if (model.rows.kind[child] === Kind.gap) this.#gaps += model.rows.subject[child];
      if (model.rows.kind[child] === Kind.omitted) this.#omitted += model.rows.subject[child];
    }
  }

  /** @param {number} row */
  #lineOf(row) {
    const failure = this.#model.failureOf(row);
    if (!failure) return this.#model.rows.line[row];
    return failure.file === this.#file ? failure.line : 0;
  }

  async element() {
    const {path, problem} = this.#model.run.files[this.#file] ?? {path: '?', problem: 'the trace names no file'};
    /** @type {(string | null)[]} */
    const text = problem ? [] : await readBlock(`source-${this.#file}`);
    const endLine = this.#plan.call >= 0 ? this.#model.rows.lastLine[this.#plan.call] : 0;
    let lines = [...new Set([...this.#happenings.keys(), ...this.#jumps.keys(), endLine, this.#currentLine])].filter(Boolean).sort((a, b) => a - b);
    if (!problem) {
      const {firstLine, lastLine} = this.#func ?? {firstLine: this.#currentLine - 3, lastLine: this.#currentLine + 3};
      lines = Array.from({length: Math.max(0, lastLine - firstLine + 1)}, (_, at) => firstLine + at)
          .filter((line) => typeof text[line - 1] === 'string');
    }
    const isWithin = (/** @type {number} */ line) => line >= (this.#currentLine || (this.#func?.line ?? 0));
    const middle = bisect(lines.length, (at) => isWithin(lines[at]));
    const [first, end] = [Math.max(0, middle - this.#plan.reach), middle + this.#plan.reach + 1];

    const hint = /not found|edited/.test(problem) ? ' Name a checkout of what was recorded with --source DIR.' : '';
    const {focusCase} = this.#model.run;
    const isOutsideFocusCase = focusCase !== null && this.#func?.isFocused &&
        this.#model.sectionOf(this.#plan.call).name !== focusCase && !this.#hasStatements;
    const notes = [
      problem && `No source for ${path}: ${problem}.${hint}`,
      this.#gaps > 0 && `${counted(this.#gaps, 'call')} made under it were counted, not stored.`,
      this.#omitted > 0 && `${counted(this.#omitted, 'row')} under it are not in this page, so a line may lack values.`,
      ...this.#func?.lineGaps ?? [],
      isOutsideFocusCase && `Statements were kept only in the case ${focusCase}.`,
    ].map((note) => note && el('p', 'note warn', note));
    return el('section', 'listing', await this.#header(path), ...notes,
        this.#foldOf(lines.slice(0, first), text, 'above'),
        await this.#elementsOf(lines.slice(first, end), text),
        this.#foldOf(lines.slice(end), text, 'below'));
  }

  /** @param {string} path */
  async #header(path) {
    const {call, reason} = this.#plan;
    const place = el('span', 'place', `${path}:${this.#currentLine || (this.#func?.line ?? '')}`);
    place.title = path;
    const words = call >= 0 ? await this.#model.wordsOf(call) : undefined;
    const title = words && button('link stretch', () => this.#select(call), nameOfRow(this.#model, call),
        colouredValue(words.head), ' ', el('span', endingTone(this.#model, call), colouredValue(words.tail)));
    return el('header', '', reason && el('span', 'reason', reason), title ?? el('span', 'stretch'), place);
  }

  /**
   * A button that gives way to these lines.
   * @param {number[]} lines
   * @param {(string | null)[]} text
   * @param {string} where
   */
  #foldOf(lines, text, where) {
    const fold = button('link more', async () => fold.replaceWith(await this.#elementsOf(lines, text)),
        `${counted(lines.length, 'more line')} ${where}`);
    return lines.length > 0 && this.#plan.reach > 0 && fold;
  }

  /**
   * @param {number[]} lines
   * @param {(string | null)[]} text
   */
  async #elementsOf(lines, text) {
    return el('div', '', ...await Promise.all(lines.map(async (line) => {
      const rows = this.#happenings.get(line) ?? [];
      const chips = await this.#chipsOf(line, rows);
      const element = el('div', 'line', el('span', 'gutter', String(line)),
          el('div', 'body', el('code', '', colouredSource(text[line - 1] ?? '')), chips.length > 0 && el('span', 'chips', ...chips)));
      element.classList.toggle('ran', rows.length > 0 || chips.length > 0);
      element.classList.toggle('current', line === this.#currentLine);
      element.classList.toggle('bad', line === this.#currentLine && this.#plan.failure !== undefined);
      const words = line === this.#currentLine ? this.#plan.mark?.words ?? [] : [];
      element.classList.toggle('warn', words.length > 0 && !this.#plan.failure);
      return words.length > 0 ? el('div', '', element, el('p', 'evidence', words.join('; '))) : element;
    })));
  }

  /**
   * The last few happenings up to the current moment, and how many there are besides.
   * @param {number} line
   * @param {number[]} rows
   */
  async #chipsOf(line, rows) {
    const {call, current = Infinity} = this.#plan;
    const past = bisect(rows.length, (at) => rows[at] > current);
    const first = clamp(past - CHIPS_ON_A_LINE, 0, rows.length);
    const shown = rows.slice(first, first + CHIPS_ON_A_LINE);
    const later = rows.length - first - shown.length;
    /** @type {(count: number, when: string, row: number) => HTMLElement | false} */
    const more = (count, when, row) =>
      count > 0 && button('link quiet', () => this.#select(row), `${count.toLocaleString('en')} ${when}`);
    const endsHere = call >= 0 && this.#model.rows.lastLine[call] === line && !this.#plan.failure;
    const jumps = this.#jumps.get(line) ?? [];
    return [
      jumps.length > 0 && this.#chip(jumps.findLast((row) => row <= current) ?? jumps[0], `call ${jumps[0] > current ? 'later' : ''}`,
          jumps.length > 1 ? `ran ${jumps.length.toLocaleString('en')} times` : 'ran'),
      more(first, 'earlier', rows[first - 1]),
      ...await Promise.all(shown.map((row) => this.#chipOf(row))),
      more(later, 'later', rows[first + shown.length]),
      endsHere && this.#chip(call, `${endingTone(this.#model, call)} ${current < Infinity ? 'later' : ''}`,
          colouredValue((await this.#model.wordsOf(call)).tail)),
    ].filter(Boolean);
  }

  /** @param {number} row */
  async #chipOf(row) {
    const model = this.#model;
    const {head, tail} = await model.wordsOf(row);
    const tone = `${endingTone(model, row)} ${row > (this.#plan.current ?? Infinity) ? 'later' : ''}`;
    if (model.failureOf(row)) return this.#chip(row, 'bad', head.replace(/ at \S+$/, '').replace(/^assertion$/, 'failed'));
    if (!model.isCall(row)) return tail !== '' && this.#chip(row, tone, colouredValue(tail.replace(/ {2}unbound:.*|^unbound:.*/, '') || '·'));
    const name = splitName(model.functionOf(row)?.name ?? '?')[1];
    return this.#chip(row, `call ${tone}`, name, ' ', colouredValue(withoutUntimed(tail)[0].replace(/^-> void {2}(?=out)/, '')));
  }

  /**
   * @param {number} row
   * @param {string} className
   * @param {...import('./dom.js').Child} content
   */
  #chip(row, className, ...content) {
    const chip = button(`chip ${className}`, () => this.#select(row), ...content);
    chip.title = `${this.#model.idOf(row)} ${chip.textContent}`;
    chip.ariaCurrent = String(row === this.#plan.current && !this.#plan.failure);
    return chip;
  }
}
