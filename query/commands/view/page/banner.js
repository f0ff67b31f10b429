// The top of the page: the run, what its recording lacks, and its verdict or chosen failure.

import {byId, counted, el} from './dom.js';

/** @import {Failure, Model} from './model.js' */

export class Banner {
  #model;
  #list = /** @type {HTMLSelectElement} */ (byId('failure-list'));
  #title = /** @type {HTMLButtonElement} */ (byId('verdict-title'));

  /**
   * @param {Model} model
   * @param {(failure: Failure, isToItsLine: boolean) => void} goTo
   */
  constructor(model, goTo) {
    this.#model = model;
    const {run} = model;
    const tasks = run.sections.filter(({task}) => task);
    const failed = tasks.filter(({verdict}) => verdict === 'FAILED').length;
    byId('program').textContent = run.program;
    byId('run-id').textContent = `run ${run.id}`;
    byId('totals').textContent = [
      `exit ${run.exit}`,
      tasks.length > 0 && counted(tasks.length, tasks.some(({verdict}) => verdict) ? 'test' : 'task') + (failed > 0 ? `, ${failed} failed` : ''),
      counted(run.sections.reduce((sum, {calls}) => sum + calls, 0), 'call'),
      counted(run.threads.length, 'thread'),
    ].filter(Boolean).join(' · ');

    const caveats = [
      ...run.caveats,
      run.rowsLeftOut > 0 && `THINNED: ${counted(run.rowsLeftOut, 'stored row')} left out of this page; a larger --limit keeps them`,
      run.abridgedRows > 0 && `ABRIDGED: the whole values of ${counted(run.abridgedRows, 'row')} were left out of this page`,
    ];
    byId('caveats').append(...caveats.filter(Boolean).map((caveat) => el('p', 'note warn', caveat)));

    run.failures.forEach(({test, headline}, index) => {
      if (test === null) return;
      this.#list.add(new Option(`${test}: ${headline}`, String(index)));
    });
    for (const option of this.#list.options) option.text = `${option.index + 1} of ${this.#list.length}: ${option.text}`;
    this.#list.hidden = this.#list.length < 2;
    this.#list.addEventListener('change', () => goTo(run.failures[Number(this.#list.value)], false));
    this.#title.addEventListener('click', () => goTo(run.failures[Number(this.#list.value)], true));
  }

  /** @param {Failure | undefined} failure */
  show(failure) {
    const {run} = this.#model;
    const [tone, word] = failure ? ['bad', 'FAILED'] : run.isInDoubt ? ['warn', 'UNKNOWN'] : ['good', 'NO FAILURE'];
    byId('verdict').className = tone;
    byId('verdict-word').textContent = word;
    this.#title.textContent = failure?.test ?? run.verdict;
    this.#title.disabled = !failure;
    if (!failure) return;
    this.#title.title = 'Go to the failure';
    this.#list.value = String(run.failures.indexOf(failure));
    byId('verdict-place').textContent = failure.headline + (failure.thread > 0 ? ` on thread ${run.threads[failure.thread]}` : '');
    const output = failure.finding?.output ?? [];
    const text = failure.text.length > 0 ? failure.text : failure.finding?.thrown?.words ?? [];
    byId('verdict-text').replaceChildren(...text.length > 0 || output.length === 0 ? [text.join('\n')].filter(Boolean) :
        [el('span', 'quiet', output.length > 1 ? 'last output:\n' : 'last output: '), output.join('\n')]);
    // A program's last words are at the end.
    byId('verdict-text').scrollTop = text.length > 0 ? 0 : byId('verdict-text').scrollHeight;
  }
}
