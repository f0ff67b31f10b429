// Joins the panes through the one selected row, and opens the page at the first failure's suspect.

import {Address} from './address.js';
import {Banner} from './banner.js';
import {readBlock} from './blocks.js';
import {byId} from './dom.js';
import {enableLayout} from './layout.js';
import {Model} from './model.js';
import {Reports} from './reports.js';
import {Search} from './search.js';
import {SourcePane} from './source.js';
import {Timeline} from './timeline.js';
import {Tree} from './tree.js';
import {ValuesPane} from './values.js';

/** @import {Place} from './address.js' */
/** @import {Failure, Select} from './model.js' */

// A failure this few rows into its section opens with everything before it in sight.
const SMALL_SECTION = 40;

class App {
  /** @type {Failure | undefined} The one in the banner. */
  #failure;
  #suspect = 0;
  #isFollowing = false;
  #address = new Address((place) => this.follow(place));

  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    /** @type {Select} */
    const inspect = (row, gesture) => {
      this.select(row, gesture);
      this.reports.openTab('values');
    };
    this.tree = new Tree(model, inspect);
    this.search = new Search(model, this.tree, inspect, () => this.#record('typing'));
    this.source = new SourcePane(model, inspect);
    this.values = new ValuesPane(model, inspect);
    this.reports = new Reports(model, (row) => this.select(row, undefined, this.#failure),
        (rank) => this.#failure && this.goToFailure(this.#failure, rank));
    this.banner = new Banner(model, (failure, isToItsLine) => this.goToFailure(failure, isToItsLine ? 0 : undefined));
    this.timeline = new Timeline(model, inspect, !model.slices.startNs.includes(-1));
    enableLayout(() => this.timeline.changeTheme());
    this.follow(this.#address.read());
    byId('tree').focus({preventScroll: true});
  }

  /** @param {Place} place */
  follow({id, failure, suspect, search}) {
    const {model} = this;
    const {failures, firstFailure} = model.run;
    const row = model.findId(id);
    const named = failures[failure]?.test ? failures[failure] : undefined;
    const opening = named ?? failures[firstFailure ?? -1];
    this.#isFollowing = true;
    this.search.set('');
    if (opening) this.goToFailure(opening, suspect || undefined);
    else this.openWithoutFailure();
    if (row >= 0 && !suspect) {
      this.select(row, undefined, named);
      this.reports.openTab(model.failureOf(row) ? 'diagnosis' : 'values');
    } else if (id && !suspect) {
      this.#showAbsence(id);
    }
    this.search.set(search);
    this.#isFollowing = false;
  }

  /** @param {string} id */
  #showAbsence(id) {
    const {callsNotStored, run} = this.model;
    const reason = run.rowsLeftOut > 0 ? ' It may be among the rows that were left out.' :
        callsNotStored > 0 ? ' Some calls were counted, not stored.' : '';
    byId('link-note').textContent = `The link is to ${id.slice(0, 80)}, which is not in this page of run ${run.id}.${reason}`;
    this.tree.show(-1);
    this.timeline.show(-1);
    this.source.show(-1);
    this.values.show(-1);
  }

  /** @param {string} [gesture] */
  #record(gesture) {
    if (this.#isFollowing) return;
    const {model} = this;
    const row = this.tree.selected;
    const {failures, firstFailure} = model.run;
    const isImplied = !this.#suspect && this.#failure === (model.failureAround(row) ?? failures[firstFailure ?? -1]);
    this.#address.write({
      id: row < 0 ? '' : model.linkTo(row),
      failure: isImplied || !this.#failure ? -1 : failures.indexOf(this.#failure),
      suspect: this.#suspect,
      search: this.search.query,
    }, gesture);
  }

  /**
   * @param {number} row
   * @param {string} [gesture] As for Address.write.
   * @param {Failure} [failure] That it is looked at for, if not its own test's.
   */
  select(row, gesture, failure = this.model.failureAround(row)) {
    if (failure) this.explain(failure);
    this.#suspect = 0;
    this.#show(row);
    this.source.show(row);
    this.#record(gesture);
  }

  /**
   * @param {number} row
   * @param {number} [place] As for Tree.show.
   */
  #show(row, place) {
    const wasFollowing = this.#isFollowing;
    this.#isFollowing = true;  // The tree may end a search, which is no step of its own.
    byId('link-note').textContent = '';
    this.tree.show(row, place);
    this.timeline.show(row, this.#failure?.thread);
    this.values.show(row);
    this.reports.markSuspect(this.#suspect);
    this.#isFollowing = wasFollowing;
  }

  /** @param {Failure} failure */
  explain(failure) {
    if (failure === this.#failure) return;
    this.#failure = failure;
    const {taskWord} = this.model.sectionOf(failure.row);
    this.model.clues = new Set(failure.finding?.clues);
    this.banner.show(failure);
    this.reports.showDiagnosis(failure.finding?.doctor ??
        ['This page has no diagnosis of it. Ask:', `  sensorium doctor ${this.model.run.reference}${taskWord ? ` --task ${taskWord}` : ''}`],
    failure.finding?.threads);
  }

  /**
   * @param {Failure} failure
   * @param {number} [rank] Of a suspect, or 0 for the failure itself.
   */
  goToFailure(failure, rank = 1) {
    const {model, tree} = this;
    const suspect = failure.finding?.suspects[rank - 1];
    const row = [suspect ? model.rowOfMark(suspect) : -1, failure.finding?.testRow ?? -1].find((each) => each >= 0) ?? failure.row;
    this.#suspect = suspect ? rank : 0;
    this.explain(failure);
    const isSmall = failure.row - model.sectionRow[failure.row] <= SMALL_SECTION;
    for (let before = model.sectionRow[failure.row]; isSmall && before <= failure.row; ++before) tree.uncover(before);
    this.#show(row, suspect ? 0.5 : 0.8);
    if (suspect) this.source.showSuspect(suspect, rank, failure);
    else this.source.show(row);
    this.timeline.frame(row);
    this.reports.openTab('diagnosis');
    this.#record();
  }

  openWithoutFailure() {
    const {model} = this;
    byId('link-note').textContent = '';
    this.banner.show(undefined);
    this.reports.showDiagnosis(model.run.doctor);
    this.reports.openTab('info');
    if (model.length === 0) {
      byId('search-status').textContent = 'This trace has no calls.';
      this.source.show(-1);
      return;
    }
    if (model.run.sections.length === 1 && model.length > 2) this.tree.uncover(2);
    this.tree.show(0);
    this.source.show(0);
    this.values.show(0);
  }
}

try {
  const model = new Model(await readBlock('run'));
  byId('plain').hidden = true;
  byId('app').hidden = false;
  new App(model);
} catch (error) {
  byId('app').hidden = true;
  byId('plain').hidden = false;
  byId('plain-reason').textContent = `The page is damaged, or this browser is too old for it (${error}).`;
  throw error;
}
