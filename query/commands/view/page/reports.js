// The tabs, and those of them that show text: `doctor`'s answer, the output and `info`'s answer.

import {readBlock} from './blocks.js';
import {colouredValue} from './colouring.js';
import {button, byId, counted, el} from './dom.js';

/** @import {Model, Select} from './model.js' */

const TAB_NAMES = ['values', 'diagnosis', 'output', 'info'];

export class Reports {
  #model;
  #select;

  /**
   * @param {Model} model
   * @param {Select} select
   */
  constructor(model, select) {
    this.#model = model;
    this.#select = select;
    TAB_NAMES.forEach((name, at) => {
      const tab = byId(`tab-${name}`);
      tab.addEventListener('click', () => this.openTab(name));
      tab.addEventListener('keydown', ({key}) => {
        const next = TAB_NAMES[at + Number(key === 'ArrowRight') - Number(key === 'ArrowLeft')];
        if (next === name || !next) return;
        this.openTab(next);
        byId(`tab-${next}`).focus();
      });
    });
    byId('info').append(...model.run.info.map((line) => el('div', 'report-line', line)));
  }

  /** @param {string} chosen */
  openTab(chosen) {
    for (const name of TAB_NAMES) {
      byId(name).hidden = name !== chosen;
      byId(`tab-${name}`).ariaSelected = String(name === chosen);
      byId(`tab-${name}`).tabIndex = name === chosen ? 0 : -1;
    }
    if (chosen === 'output') this.#showOutput();
  }

  async #showOutput() {
    /** @type {{wasRecorded: boolean, leftOut: number, lines: string[]}} */
    const {wasRecorded, leftOut, lines} = await readBlock('output');
    const pane = byId('output');
    if (pane.hasChildNodes()) return;
    if (leftOut > 0) pane.append(el('p', 'note warn', `${counted(leftOut, 'earlier line')} left out of this page.`));
    if (lines.length === 0) pane.append(el('p', 'note', wasRecorded ? 'The program printed nothing.' : 'Its output was not recorded.'));
    pane.append(...lines.map((line) => el('div', 'report-line', line)));
    pane.scrollTop = pane.scrollHeight;
  }

  /** @param {string[]} lines As `doctor` printed them. */
  showDiagnosis(lines) {
    // The top of the page has the run, its caveats and the failure's own words.
    const {caveats} = this.#model.run;
    const rest = lines.filter((line, at) => !(at === 0 && line.startsWith('run ')) && !caveats.includes(line));
    if (rest[0]?.startsWith('FAILED ')) rest.splice(0, Math.max(1, rest.findIndex((line, at) => at > 0 && !line.startsWith('  | '))));
    let isOfThisRun = true;
    byId('diagnosis').replaceChildren(...rest.map((line) => {
      if (/^(also failed|recorded along with it).*:$/.test(line)) isOfThisRun = false;
      if (/^[^ *].*:$/.test(line)) return el('div', 'report-line heading', line);
      const [, lead, id, words] = /^([* ] +|(?:uncaught|thrown|first thrown): )([fe]\d+)( .*)/.exec(line) ?? [];
      if (!id || !isOfThisRun) return el('div', 'report-line', line);
      const link = button('link', () => {
        const row = this.#model.findId(id);
        if (row >= 0) this.#select(row);
      }, id);
      return el('div', 'report-line', el('span', lead.startsWith('*') ? 'raised' : '', lead), link, colouredValue(words));
    }));
    byId('diagnosis').scrollTop = 0;
  }
}
