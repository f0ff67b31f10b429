// Draws one view of the timeline, and remembers what it drew where.

import {byId, clamp, counted, el} from './dom.js';
import {isDark} from './layout.js';
import {Flag, SliceEnd} from './model.js';
import {sectionTone, splitName} from './row_content.js';

/** @import {Axis, Span} from './axis.js' */
/** @import {Model} from './model.js' */
/** @typedef {{x: number, y: number, width: number, height: number, row: number}} Box */

export const LABEL_WIDTH = 100;
export const OVERVIEW_HEIGHT = 14;
export const RIGHT_MARGIN = 12;
const RULER_HEIGHT = 16;
const TALLEST_LEVEL = 17;
const LOWEST_LEVEL = 3;
const LOWEST_LANE = 15;
const LANE_GAP = 4;
const MOST_LEVELS = 32;
const MOST_LANES = 256;
const HUES = [212, 165, 262, 42, 190, 95, 232, 140];

/** The style sheet's colours, as a canvas takes them. */
export function readPalette() {
  const probe = byId('app').appendChild(el('span', ''));
  const names = /** @type {const} */ (['paper', 'panel', 'rule', 'ink', 'quiet', 'accent', 'chosen', 'bad', 'good', 'warn']);
  const colours = /** @type {Record<typeof names[number], string>} */ (Object.fromEntries(names.map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  })));
  probe.remove();
  /** @type {(hue: number, saturation?: number) => string} */
  const tint = (hue, saturation = 55) => isDark() ? `hsl(${hue} ${saturation * 0.6}% 33%)` : `hsl(${hue} ${saturation}% 81%)`;
  const font = `11px ${getComputedStyle(document.body).fontFamily}`;
  return {...colours, font, calls: HUES.map((hue) => tint(hue)), raised: tint(355, 90), passed: tint(140, 40)};
}

export class Painter {
  /** @type {Box[]} Later ones lie on top. */
  boxes = [];
  threadsNotDrawn = 0;

  /**
   * @param {{model: Model, axis: Axis, view: Span, selected: number, firstThread: number, palette: ReturnType<readPalette>}} scene
   * @param {HTMLCanvasElement} canvas
   * @param {number} width
   */
  constructor(scene, canvas, width) {
    this.scene = scene;
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    this.width = width;
    this.right = width - RIGHT_MARGIN;
  }

  /** @param {number} height The canvas grows past it if the lanes do not fit. */
  paint(height) {
    const {model, palette} = this.scene;
    const lanes = this.#lanesInView();
    const hasTasks = model.run.sections.some(({task}) => task);
    const top = OVERVIEW_HEIGHT + RULER_HEIGHT + (hasTasks ? TALLEST_LEVEL + LANE_GAP : 0);
    /** @type {(levels: unknown[], levelHeight: number) => number} */
    const laneHeight = (levels, levelHeight) => Math.max(LOWEST_LANE, levels.length * levelHeight) + LANE_GAP;
    const needed = (/** @type {number} */ each) => lanes.reduce((sum, {levels}) => sum + laneHeight(levels, each), top);
    let levelHeight = TALLEST_LEVEL;
    while (levelHeight > LOWEST_LEVEL && needed(levelHeight) > height) --levelHeight;
    this.#resize(Math.max(height, needed(levelHeight)));

    this.#paintOverview();
    this.#paintRuler();
    if (hasTasks) this.#paintTasks(OVERVIEW_HEIGHT + RULER_HEIGHT);
    let y = top;
    for (const {thread, levels, isCut} of lanes) {
      const bottom = y + laneHeight(levels, levelHeight);
      this.#fill(palette.rule, 0, y - 2, this.width, 0.5);
      this.#text(model.run.threads[thread], 12, y + 7, LABEL_WIDTH - 18, palette.ink, true);
      if (isCut) this.#text(`first ${counted(MOST_LEVELS, 'level')}`, 12, y + 22, LABEL_WIDTH - 18, palette.quiet);
      levels.forEach((level, depth) => this.#paintLevel(level, y + depth * levelHeight, levelHeight - 1));
      this.#paintFailures(thread, y - 2, bottom - y);
      y = bottom;
    }
  }

  /** @param {number} height */
  #resize(height) {
    this.canvas.style.height = `${height}px`;
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = this.scene.palette.font;
    this.pen.textBaseline = 'middle';
  }

  /** Only the threads and levels that have something in view take up room. */
  #lanesInView() {
    const {model, axis, view: [from, to]} = this.scene;
    const failing = new Set(model.run.failures.filter((failure) => {
      const place = axis.placeOfFailure(failure) ?? -Infinity;
      return from <= place && place <= to;
    }).map(({thread}) => thread));
    const lanes = axis.lanes.map((all, thread) => {
      const levels = [];
      for (let depth = 0; depth < all.length && levels.length <= MOST_LEVELS; ++depth) {
        if (axis.starts[all[depth][axis.firstFrom(all[depth], from)]] <= to) levels.push(all[depth]);
      }
      return {thread, isCut: levels.length > MOST_LEVELS, levels: levels.slice(0, MOST_LEVELS)};
    }).filter(({thread, levels}) => levels.length > 0 || failing.has(thread))
        .sort((a, b) => Number(b.thread === this.scene.firstThread) - Number(a.thread === this.scene.firstThread));
    this.threadsNotDrawn = Math.max(0, lanes.length - MOST_LANES);
    return lanes.slice(0, MOST_LANES);
  }

  /** @type {(at: number, span?: Span) => number} */
  #xOf = (at, [from, to] = this.scene.view) => LABEL_WIDTH + (at - from) / (to - from) * (this.right - LABEL_WIDTH);

  /** @type {(colour: string, x: number, y: number, width: number, height: number) => void} */
  #fill = (colour, x, y, width, height) => {
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width, height);
  };

  /** @type {(text: string, x: number, y: number, room: number, colour: string, keepsEnd?: boolean) => void} */
  #text = (text, x, y, room, colour, keepsEnd = false) => {
    const width = this.pen.measureText(text).width;
    const kept = Math.floor(text.length * room / width) - 2;
    if (width > room && kept < 2) return;
    if (width > room) text = keepsEnd ? `…${text.slice(-kept)}` : `${text.slice(0, kept)}…`;
    this.pen.fillStyle = colour;
    this.pen.fillText(text, x, y, room);
  };

  /**
   * @param {Span} span
   * @param {Omit<Box, 'x' | 'width'>} place
   * @param {string} colour
   * @param {(room: number) => string} label
   */
  #paintBox([start, end], place, colour, label, ink = this.scene.palette.ink) {
    const x = Math.max(LABEL_WIDTH, this.#xOf(start));
    const width = Math.max(1, Math.min(this.right, this.#xOf(end)) - x - 1);
    const {y, height, row} = place;
    this.#fill(colour, x, y, width, height);
    if (width > 24 && height > 9) this.#text(label(width - 7), x + 4, y + height / 2 + 0.5, width - 7, ink);
    if (row === this.scene.selected) {
      this.pen.strokeStyle = this.scene.palette.accent;
      this.pen.lineWidth = 2;
      this.pen.strokeRect(x, y, width, height);
    }
    this.boxes.push({x, width, ...place});
    return x + width;
  }

  #paintOverview() {
    const {model, axis, view, palette} = this.scene;
    /** @type {(colour: string, span: Span, y: number, height: number, least: number) => void} */
    const bar = (colour, span, y, height, least) => {
      const [x, end] = span.map((at) => clamp(this.#xOf(at, axis.whole), LABEL_WIDTH, this.right));
      this.#fill(colour, x, y, Math.max(least, end - x - 1), height);
    };
    this.#text('whole run', 12, 8, LABEL_WIDTH, palette.quiet);
    bar(palette.rule, axis.whole, 7, 1, 1);
    bar(palette.chosen, view, 1, OVERVIEW_HEIGHT - 1, 3);
    for (const section of model.run.sections) {
      const span = axis.spanOfTask(section);
      if (span) bar(sectionTone(section) === 'bad' ? palette.raised : palette.passed, span, 4, 7, 1);
    }
    for (const edge of view) bar(palette.accent, [edge, edge], 1, OVERVIEW_HEIGHT - 1, 1.5);
    for (const failure of model.run.failures) {
      const place = axis.placeOfFailure(failure);
      if (place !== undefined && failure.test !== null) bar(palette.bad, [place, place], 3, 9, 2);
    }
  }

  #paintRuler() {
    const {axis, view, palette} = this.scene;
    for (const {at, label} of axis.ticks(view, (this.right - LABEL_WIDTH) / 110)) {
      const x = Math.round(this.#xOf(at));
      this.#fill(palette.rule, x, OVERVIEW_HEIGHT + 3, 0.6, this.canvas.height);
      if (x + this.pen.measureText(label).width + 4 < this.width) this.#text(label, x + 4, OVERVIEW_HEIGHT + 9, 200, palette.quiet);
    }
  }

  /** @param {number} y */
  #paintTasks(y) {
    const {model, axis, view: [from, to], palette} = this.scene;
    const {sections} = model.run;
    this.#text(sections.some(({verdict}) => verdict) ? 'tests' : 'tasks', 12, y + 8, LABEL_WIDTH, palette.quiet);
    for (const isBad of [false, true]) {
      sections.forEach((section, index) => {
        const span = axis.spanOfTask(section);
        if (!span || span[1] < from || span[0] > to || (sectionTone(section) === 'bad') !== isBad) return;
        const colour = isBad ? palette.bad : section.verdict === 'passed' ? palette.passed : palette.rule;
        this.#paintBox(span, {y, height: TALLEST_LEVEL - 1, row: model.sectionRows[index]}, colour, () => section.name,
            isBad ? palette.paper : palette.ink);
      });
    }
  }

  /**
   * The work goes by pixels and not by slices: those that end inside a pixel already drawn are skipped.
   * @param {number[]} level
   * @param {number} y
   * @param {number} height
   */
  #paintLevel(level, y, height) {
    const {model, axis, view: [from, to], palette} = this.scene;
    const perPixel = (to - from) / (this.right - LABEL_WIDTH);
    for (let at = axis.firstFrom(level, from); at < level.length && axis.starts[level[at]] <= to;) {
      const slice = level[at];
      const row = model.slices.row[slice];
      const colour = model.rows.flags[row] & Flag.raised ? palette.raised : palette.calls[model.rows.code[row] % HUES.length];
      const width = (axis.ends[slice] - axis.starts[slice]) / perPixel;
      const right = this.#paintBox([axis.starts[slice], axis.ends[slice]], {y, height, row}, colour, (room) => {
        const name = model.functionOf(row)?.name ?? '?';
        return this.pen.measureText(name).width < room ? name : splitName(name)[1];
      });
      // A ragged edge: it ran at least this long.
      const end = model.slices.end[slice];
      if (width > 8 && axis.ends[slice] <= to && (end === SliceEnd.never || (axis.isTime && end === SliceEnd.untimed))) {
        for (const back of [2, 5]) this.#fill(palette.paper, right - back, y, 1, height);
      }
      at = Math.max(at + 1, axis.firstFrom(level, Math.max(axis.ends[slice], axis.starts[slice] + perPixel)));
    }
  }

  /**
   * @param {number} thread
   * @param {number} y
   * @param {number} height
   */
  #paintFailures(thread, y, height) {
    const {model, axis, view: [from, to], palette} = this.scene;
    for (const failure of model.run.failures) {
      const place = axis.placeOfFailure(failure);
      if (failure.thread !== thread || place === undefined || place < from || place > to) continue;
      const x = this.#xOf(place);
      this.#fill(failure.test === null ? palette.warn : palette.bad, x - 1, y, 2, height);
      this.pen.fill(new Path2D(`M${x - 5} ${y} h10 l-5 7 z`));
      this.boxes.push({x: x - 4, y, width: 8, height, row: failure.row});
    }
  }
}
