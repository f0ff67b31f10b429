// The selected row with nothing shortened, and the commands that go on from it.

import {colouredValue, laidOut} from './colouring.js';
import {button, byId, counted, el, latestInto, timeText} from './dom.js';
import {Flag, Kind} from './model.js';
import {absenceText, endingTone, nameOfRow} from './row_content.js';

/** @import {Child} from './dom.js' */
/** @import {Model, Select, WholeValue, Words} from './model.js' */
/** @typedef {[string, Child]} Fact */

const VALUE_WIDTH = 80;
const CALLERS_LISTED = 12;

/** @param {string} word */
function shellWord(word) {
  return /^[\w.]+$/.test(word) ? word : `'${word.replaceAll('\'', '\'\\\'\'')}'`;
}

/** @param {WholeValue} value */
function valueElement({name, text}) {
  const line = (/** @type {string} */ shown) => el('span', '', name && el('span', 'field', `${name} = `), colouredValue(shown));
  const whole = laidOut(text, VALUE_WIDTH);
  return whole === text ? line(text) : el('details', '', el('summary', '', line(text)), el('pre', '', colouredValue(whole)));
}

export class ValuesPane {
  #model;
  #select;
  #fill = latestInto(byId('values'));

  /**
   * @param {Model} model
   * @param {Select} select
   */
  constructor(model, select) {
    this.#model = model;
    this.#select = select;
  }

  /** @param {number} row */
  show(row) {
    return this.#fill(row < 0 ? Promise.resolve([]) : this.#describe(row));
  }

  /** @param {number} row */
  async #describe(row) {
    const words = await this.#model.wordsOf(row);
    const facts = [...this.#factsOf(row, words), ...this.#callersOf(row), ...this.#commandsFor(row, words)];
    const list = el('dl', 'facts', ...facts.flatMap(([label, content], at) =>
      [el('dt', '', label !== facts[at - 1]?.[0] && label), el('dd', '', content)]));
    const isAbridged = this.#model.rows.flags[row] & Flag.abridged;
    const note = el('p', 'note warn', 'Its whole values were left out of this page for their size.');
    return [el('h3', '', ...this.#titleOf(row, words)), ...isAbridged ? [note] : [], list];
  }

  /**
   * @param {number} row
   * @param {Words} words
   * @returns {Child[]}
   */
  #titleOf(row, {head}) {
    const model = this.#model;
    const id = el('span', 'quiet', `${model.idOf(row)} `.trimStart());
    if (model.rows.kind[row] === Kind.section) return [id, model.sectionOf(row).name];
    if (model.failureOf(row)) return [head];
    if (!model.idOf(row)) return [absenceText(model, row)];
    const line = model.rows.line[row];
    return [id, !model.isCall(row) && `${head} in `, nameOfRow(model, row), !model.isCall(row) && line > 0 && ` at line ${line}`];
  }

  /**
   * @param {number} row
   * @param {Words} words
   * @returns {Generator<Fact>}
   */
  * #factsOf(row, {head, tail, values}) {
    const model = this.#model;
    const section = model.sectionOf(row);
    const failure = model.failureOf(row);
    if (failure?.text.length) yield ['text', failure.text.join('\n')];
    if (model.rows.kind[row] === Kind.section) {
      if (section.verdict) yield ['verdict', section.verdict];
      yield ['made', counted(section.calls, 'call')];
      if (section.startedBy) yield ['started by', this.#linkToLabel(section.startedBy)];
    }
    if (model.isCall(row) && (head.endsWith('>') || model.rows.flags[row] & Flag.abridged)) yield ['arguments', colouredValue(head)];
    for (const value of values) {
      yield [value.role, value.role === 'caller' ? this.#linkToLabel(value.text) : valueElement(value)];
    }
    // The row's own words, where they say more than the values above.
    const isSaid = model.isCall(row) ? /^-> /.test(tail) && !/\[[a-z]+\]$/.test(tail) && values.some(({role}) => role === 'result') : /^[^-]*$/.test(tail) && values.length > 0;
    if (tail && !failure && !isSaid) yield [model.isCall(row) ? 'ending' : 'row', el('span', endingTone(model, row), colouredValue(tail))];
    const duration = model.durationOf(row);
    if (duration !== undefined) yield ['took', `${timeText(duration)}, with the recorder's own time`];
    const thread = model.run.threads[failure?.thread ?? section.thread];
    if (thread) yield ['on', `thread ${thread}${section.task ? `, in ${section.name}` : ''}`];
  }

  /** @param {string} label As `f5 name`. */
  #linkToLabel(label) {
    const row = this.#model.findId(label.split(' ')[0]);
    return row < 0 ? label : button('link', () => this.#select(row), label);
  }

  /**
   * @param {number} row
   * @returns {Generator<Fact>}
   */
  * #callersOf(row) {
    const model = this.#model;
    let inner = row;
    for (let listed = 0; model.isCall(model.parent[inner]) && listed < CALLERS_LISTED; ++listed) {
      const call = model.parent[inner];
      const line = model.rows.line[inner];
      const label = `${model.idOf(call)} ${model.functionOf(call)?.name}`;
      yield ['stack', el('span', '', button('link', () => this.#select(call), label), line > 0 && el('span', 'quiet', ` line ${line}`))];
      inner = call;
    }
    if (model.rows.level[inner] > 1) yield ['stack', el('span', 'quiet', counted(model.rows.level[inner] - 1, 'more caller'))];
  }

  /**
   * @param {number} row
   * @param {Words} words
   * @returns {Fact[]}
   */
  #commandsFor(row, {values}) {
    const model = this.#model;
    const {reference, canRefocus} = model.run;
    const {taskWord} = model.sectionOf(row);
    const task = taskWord ? ` --task ${taskWord}` : '';
    const call = model.isCall(row) ? row : model.parent[row];
    const func = model.isCall(call) ? model.functionOf(call) : undefined;
    const written = values.find(({role}) => role === 'written' || role === 'found changed');
    const commands = [
      model.failureOf(row) && `doctor ${reference}${task}`,
      model.rows.kind[row] === Kind.statement && written && `why ${reference} ${model.idOf(row)} ${shellWord(written.name)}`,
      model.rows.kind[row] === Kind.event && `exceptions ${reference}${task}`,
      func && `frame ${reference} ${model.idOf(call)}`,
      func ? model.hasChildren(call) && `tree ${reference} --root ${model.idOf(call)}` : `tree ${reference}${task}`,
      func && canRefocus && !func.isFocused && `refocus ${reference} --focus ${func.focusSpec}${task}`,
    ];
    return commands.filter(Boolean).map((command) => ['ask next', el('code', 'command', `sensorium ${command}`)]);
  }
}
