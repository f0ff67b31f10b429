// The tabs, and those of them that show text: `doctor`'s answer, the output and `info`'s answer.

import {readBlock} from './blocks.js';
import {colouredValue} from './colouring.js';
import {button, byId, counted, el} from './dom.js';

/** @import {Model, Select} from './model.js' */

const TAB_NAMES = ['values', 'diagnosis', 'output', 'info'];

export class Reports {
  #model;
  #select;
  #goToSuspect;

  /**
   * @param {Model} model
   * @param {Select} select
   * @param {(rank: number) => void} goToSuspect
   */
  constructor(model, select, goToSuspect) {
    this.#goToSuspect = goToSuspect;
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

  /** @param {number} rank */
  markSuspect(rank) {
    if (rank === 0) return;
    byId('diagnosis').querySelectorAll('.suspect').forEach((suspect, at) => suspect.ariaCurrent = String(at + 1 === rank));
  }

  /**
   * @param {string[]} lines As `doctor` printed them.
   * @param {string[]} [threads] Where each stood.
   */
  showDiagnosis(lines, threads = []) {
    // The top of the page has the run, its caveats and the failure's own words.
    const {caveats} = this.#model.run;
    const rest = lines.filter((line, at) => !(at === 0 && line.startsWith('run ')) && !caveats.includes(line));
    if (rest[0]?.startsWith('FAILED ')) rest.splice(0, Math.max(1, rest.findIndex((line, at) => at > 0 && !line.startsWith('  | '))));
    const afterSuspects = rest.findIndex((line) => /^(path of the value|stack)/.test(line));
    if (threads.length > 0) rest.splice(Math.max(afterSuspects, 0), 0, `where each of ${counted(threads.length, 'thread')} stood:`, ...threads);
    let heading = '';
    const pane = byId('diagnosis');
    pane.replaceChildren();
    for (const line of rest) {
      const isHeading = /^[^ *].*:$|^path of the value:/.test(line);
      if (isHeading) heading = line;
      // Only the chosen suspect shows these, which leaves the path of the value in sight.
      const suspect = line.startsWith('     ') ? pane.querySelector(':scope > .suspect:last-child') : null;
      (suspect ?? pane).append(isHeading ? el('div', 'report-line heading', line) : this.#lineUnder(heading, line));
    }
    this.markSuspect(1);
    pane.scrollTop = 0;
  }

  /**
   * @param {string} heading
   * @param {string} line
   */
  #lineUnder(heading, line) {
    const [, rank] = /^ {2}(\d)\. /.exec(line) ?? [];
    if (rank && heading.startsWith('suspects')) {
      return el('div', 'suspect', el('div', 'report-line', '  ', button('link', () => this.#goToSuspect(Number(rank)), line.trimStart())));
    }
    const pattern = heading.startsWith('path of the value') ? /^( +)(.*? (e\d+))( {2}.*)/ :
        /^([* ] +|(?:uncaught|thrown|first thrown): | +(?:from|\d+ bytes in .*? by) )(([fe]\d+))( .*)/;
    const [, lead, label, id, words] = pattern.exec(line) ?? [];
    const row = id && !/^(also failed|recorded along with it)/.test(heading) ? this.#model.findId(id) : -1;
    if (row < 0) return el('div', 'report-line', line);
    return el('div', 'report-line', el('span', lead.startsWith('*') ? 'raised' : '', lead),
        button('link', () => this.#select(row), label), heading.startsWith('where each') ? words : colouredValue(words));
  }
}
