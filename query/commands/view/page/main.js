// Joins the panes through the one selected row, and opens the page at the failure.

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

/** @import {Failure} from './model.js' */

// A failure this few rows into its section opens with everything before it in sight.
const SMALL_SECTION = 40;

class App {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    const inspect = (/** @type {number} */ row) => {
      this.select(row);
      this.reports.openTab('values');
    };
    this.tree = new Tree(model, inspect);
    this.search = new Search(model, this.tree, inspect);
    this.source = new SourcePane(model, inspect);
    this.values = new ValuesPane(model, inspect);
    this.reports = new Reports(model, (row) => this.select(row));
    this.banner = new Banner(model, (failure) => this.goToFailure(failure));
    this.timeline = new Timeline(model, inspect, !model.slices.startNs.includes(-1));
    enableLayout(() => this.timeline.changeTheme());

    const {failures, firstFailure} = model.run;
    if (firstFailure === null) this.openWithoutFailure();
    else this.goToFailure(failures[firstFailure]);
    const followAddress = () => {
      const row = model.findId(location.hash.slice(1));
      if (row >= 0) inspect(row);
    };
    addEventListener('hashchange', followAddress);
    followAddress();
    byId('tree').focus({preventScroll: true});
  }

  /**
   * @param {number} row
   * @param {number} [place] As for Tree.show.
   */
  select(row, place) {
    const failure = this.model.failureOf(row);
    if (failure && failure.test !== null) this.explain(failure);
    this.tree.show(row, place);
    this.timeline.show(row);
    this.source.show(row);
    this.values.show(row);
  }

  /** @param {Failure} failure */
  explain(failure) {
    const {failures, reference} = this.model.run;
    const finding = failure.finding ?? failures.find((other) => other.test === failure.test && other.finding)?.finding;
    const {taskWord} = this.model.sectionOf(failure.row);
    this.model.clues = new Set(failure.finding?.clues);
    this.banner.show(failure);
    this.reports.showDiagnosis(finding?.doctor ??
        ['This page has no diagnosis of it. Ask:', `  sensorium doctor ${reference}${taskWord ? ` --task ${taskWord}` : ''}`]);
  }

  /** @param {Failure} failure */
  goToFailure(failure) {
    const {model, tree} = this;
    const suspect = failure.finding?.suspect ?? -1;
    const row = suspect >= 0 ? suspect : failure.row;
    tree.leaveSearch();
    this.explain(failure);
    const isSmall = row - model.sectionRow[row] <= SMALL_SECTION;
    for (let before = model.sectionRow[row]; isSmall && before < row; ++before) tree.uncover(before);
    this.select(row, 0.8);
    this.timeline.frame(row);
    this.reports.openTab('diagnosis');
  }

  openWithoutFailure() {
    const {model} = this;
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
