// The timeline's view, and how the pointer and the keys move it.

import {Axis} from './axis.js';
import {byId, clamp, counted, timeText} from './dom.js';
import {Kind} from './model.js';
import {LABEL_WIDTH, OVERVIEW_HEIGHT, Painter, readPalette, RIGHT_MARGIN} from './painter.js';

/** @import {Span} from './axis.js' */
/** @import {Model, Select} from './model.js' */
/** @import {Box} from './painter.js' */

const NARROWEST_VIEW = 8;
const VIEW_MARGIN = 0.04;
const LEAST_DRAG = 4;
// A selection narrower than this part of the view is zoomed to.
const SMALLEST_VISIBLE = 1 / 400;

export class Timeline {
  #model;
  #select;
  #axis;
  /** @type {Span} */
  #view = [0, 1];
  #selected = -1;
  #firstThread = 0;
  #palette = readPalette();
  #box = byId('timeline-box');
  #canvas = /** @type {HTMLCanvasElement} */ (byId('timeline'));
  /** @type {Box[]} */
  #boxes = [];
  #frameRequest = 0;
  #hovered = -1;
  /** @type {{x: number, view: Span, hasMoved: boolean, isInOverview: boolean} | undefined} */
  #drag;

  /**
   * @param {Model} model
   * @param {Select} select
   * @param {boolean} byTime
   */
  constructor(model, select, byTime) {
    this.#model = model;
    this.#select = select;
    this.#axis = new Axis(model, byTime);
    this.#fit(this.#axis.whole);
    new ResizeObserver(() => this.#repaint()).observe(this.#box);
    const buttons = {
      'axis-time': () => this.#setAxis(true),
      'axis-events': () => this.#setAxis(false),
      'zoom-in': () => this.#zoom(0.5),
      'zoom-out': () => this.#zoom(2),
      'zoom-all': () => this.#fit(this.#axis.whole),
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener('click', action);
    this.#canvas.addEventListener('wheel', (event) => this.#onWheel(event), {passive: false});
    this.#canvas.addEventListener('keydown', (event) => this.#onKey(event));
    this.#canvas.addEventListener('pointerdown', (event) => this.#onPress(event));
    this.#canvas.addEventListener('pointermove', (event) => this.#onMove(event));
    this.#canvas.addEventListener('pointerup', (event) => this.#onRelease(event));
    this.#canvas.addEventListener('pointercancel', () => this.#drag = undefined);
    this.#canvas.addEventListener('pointerleave', (event) => this.#hover(-1, event));
    this.#canvas.addEventListener('dblclick', () => this.#fit(this.#axis.spanAround(this.#selected) ?? this.#view));
  }

  changeTheme() {
    this.#palette = readPalette();
    this.#repaint();
  }

  /**
   * Marks the row, and moves the view only if the row could not be seen in it.
   * @param {number} row
   * @param {number} [firstThread] Its lane is the top one.
   */
  show(row, firstThread = this.#firstThread) {
    this.#selected = row;
    this.#firstThread = firstThread;
    const span = this.#axis.spanAround(row);
    const [from, to] = this.#view;
    if (span && !this.#drag && (span[1] < from || span[0] > to || span[1] - span[0] < (to - from) * SMALLEST_VISIBLE)) {
      this.frame(row);
    }
    this.#repaint();
  }

  /**
   * Fits the view to the row's section, or to as much around the row as leaves it visible.
   * @param {number} row
   */
  frame(row) {
    const model = this.#model;
    const outer = this.#axis.spanAround(model.sectionRow[row]) ?? this.#axis.whole;
    const [start, end] = this.#axis.spanAround(row) ?? outer;
    const reach = Math.max(end - start, 1) * 20;
    this.#fit([Math.min(start, Math.max(outer[0], start - reach)), Math.max(end, Math.min(outer[1], end + reach))]);
  }

  /** @param {boolean} isTime */
  #setAxis(isTime) {
    this.#axis = new Axis(this.#model, isTime);
    if (this.#selected >= 0) this.frame(this.#selected);
    else this.#fit(this.#axis.whole);
  }

  /** @param {Span} span */
  #fit([from, to]) {
    const margin = (to - from) * VIEW_MARGIN;
    this.#setView([from - margin, to + margin]);
  }

  /** @param {Span} span */
  #setView([from, to]) {
    const [first, last] = this.#axis.whole;
    const margin = Math.min(last - first, to - from) * VIEW_MARGIN / 2;
    const width = clamp(to - from, NARROWEST_VIEW, last - first + 2 * margin);
    const start = clamp((from + to - width) / 2, first - margin, last + margin - width);
    this.#view = [start, start + width];
    this.#repaint();
  }

  /**
   * @param {number} factor
   * @param {number} [fixed] The part of the way across that stays where it is.
   */
  #zoom(factor, fixed = 0.5) {
    const [from, to] = this.#view;
    const width = Math.max(NARROWEST_VIEW, (to - from) * factor);
    const start = from + (to - from - width) * fixed;
    this.#setView([start, start + width]);
  }

  /** @param {number} widths */
  #pan(widths, [from, to] = this.#view) {
    this.#setView([from + (to - from) * widths, to + (to - from) * widths]);
  }

  #repaint() {
    cancelAnimationFrame(this.#frameRequest);
    this.#frameRequest = requestAnimationFrame(() => {
      const axis = this.#axis;
      const scene = {model: this.#model, axis, view: this.#view, selected: this.#selected, firstThread: this.#firstThread, palette: this.#palette};
      const painter = new Painter(scene, this.#canvas, this.#box.clientWidth);
      painter.paint(Math.floor(this.#box.getBoundingClientRect().height));
      this.#boxes = painter.boxes;
      byId('axis-time').ariaPressed = String(axis.isTime);
      byId('axis-events').ariaPressed = String(!axis.isTime);
      const {callsNotStored, run} = this.#model;
      const missing = [
        axis.isTime && axis.untimed > 0 && counted(axis.untimed, 'untimed call'),
        callsNotStored > 0 && `${counted(callsNotStored, 'call')} not stored`,
        run.rowsLeftOut > 0 && 'the rows left out of the page',
        painter.threadsNotDrawn > 0 && `${counted(painter.threadsNotDrawn, 'more thread')} in this view`,
      ].filter(Boolean).join(', ');
      const doubt = !axis.isTime && axis.untimed > 0 && run.threads.length > 1 ? ' Untimed calls have no known order between threads.' : '';
      byId('timeline-note').title = byId('timeline-note').textContent =
          (missing ? `Not drawn: ${missing}.` : 'Scroll to zoom, drag to pan.') + doubt;
    });
  }

  /**
   * How far across the view the pointer is, from 0 to 1.
   * @param {number} x
   */
  #partAt(x) {
    return (x - LABEL_WIDTH) / (this.#box.clientWidth - RIGHT_MARGIN - LABEL_WIDTH);
  }

  /** @param {MouseEvent} event */
  #rowAt({offsetX, offsetY}) {
    const hit = this.#boxes.findLast(({x, y, width, height}) =>
      offsetX >= x - 1 && offsetX <= x + width + 1 && offsetY >= y && offsetY <= y + height + 1);
    return hit?.row ?? -1;
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    if (event.offsetX < LABEL_WIDTH) return; // There it scrolls through the threads.
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.#pan(event.deltaX / this.#box.clientWidth);
    else this.#zoom(2 ** (event.deltaY / 240), this.#partAt(event.offsetX));
  }

  /** @param {KeyboardEvent} event */
  #onKey({key, ctrlKey, metaKey}) {
    if (ctrlKey || metaKey) return;
    if (key === 'ArrowLeft' || key === 'ArrowRight') this.#pan(key === 'ArrowLeft' ? -0.2 : 0.2);
    if (key === '+' || key === '=' || key === '-') this.#zoom(key === '-' ? 2 : 0.5);
    if (key === '0') this.#fit(this.#axis.whole);
  }

  /** @param {PointerEvent} event */
  #onPress(event) {
    if (event.button !== 0) return;
    this.#canvas.setPointerCapture(event.pointerId);
    this.#drag = {x: event.offsetX, view: this.#view, hasMoved: false, isInOverview: event.offsetY < OVERVIEW_HEIGHT};
    this.#onMove(event);
  }

  /** @param {PointerEvent} event */
  #onMove(event) {
    const drag = this.#drag;
    this.#hover(drag ? -1 : this.#rowAt(event), event);
    if (drag?.isInOverview) {
      const [first, last] = this.#axis.whole;
      const middle = first + (last - first) * this.#partAt(event.offsetX);
      const half = (drag.view[1] - drag.view[0]) / 2;
      this.#setView([middle - half, middle + half]);
    } else if (drag && (drag.hasMoved ||= Math.abs(event.offsetX - drag.x) >= LEAST_DRAG)) {
      this.#pan(this.#partAt(drag.x) - this.#partAt(event.offsetX), drag.view);
    }
  }

  /** @param {PointerEvent} event */
  #onRelease(event) {
    const row = this.#rowAt(event);
    if (this.#drag && !this.#drag.hasMoved && !this.#drag.isInOverview && row >= 0) this.#select(row);
    this.#drag = undefined;
  }

  /**
   * @param {number} row
   * @param {MouseEvent} event
   */
  async #hover(row, {clientX, clientY}) {
    const tooltip = byId('tooltip');
    this.#hovered = row;
    this.#canvas.style.cursor = row >= 0 ? 'pointer' : 'grab';
    const text = row >= 0 ? await this.#describe(row) : '';
    if (row !== this.#hovered) return;
    tooltip.hidden = !text;
    tooltip.textContent = text;
    tooltip.style.left = '0';
    tooltip.style.left = `${Math.min(clientX + 12, innerWidth - tooltip.offsetWidth - 8)}px`;
    tooltip.style.top = `${clientY + 16}px`;
  }

  /** @param {number} row */
  async #describe(row) {
    const model = this.#model;
    const {head, tail} = await model.wordsOf(row);
    if (model.failureOf(row)) return `${head}\nIt has no time of its own, and is drawn at the event before it.`;
    if (model.rows.kind[row] === Kind.section) {
      const {name, verdict, calls} = model.sectionOf(row);
      return `${name}  ${verdict}\n${counted(calls, 'call')}`;
    }
    const duration = model.durationOf(row);
    return `${model.idOf(row)} ${model.functionOf(row)?.name}${head} ${tail}\n${duration === undefined ? 'no duration on record' : timeText(duration)}`;
  }
}
