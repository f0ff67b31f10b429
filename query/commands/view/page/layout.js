// The splitters between the panes, and the choice of light or dark.

import {byId} from './dom.js';

const SPLITTER_STEP = 24;

/** @param {HTMLElement} splitter It sizes the pane before it. */
function enableSplitter(splitter) {
  const pane = byId(splitter.getAttribute('aria-controls') ?? '');
  const isVertical = splitter.ariaOrientation === 'vertical';
  const side = isVertical ? 'width' : 'height';
  /** @param {number} size */
  const resize = (size) => pane.style.setProperty(side, `${Math.max(0, size)}px`);
  splitter.addEventListener('pointerdown', (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener('pointermove', (event) => {
    const {left, top} = pane.getBoundingClientRect();
    if (splitter.hasPointerCapture(event.pointerId)) resize(isVertical ? event.clientX - left : event.clientY - top);
  });
  splitter.addEventListener('keydown', ({key}) => {
    const direction = Number(/Down|Right/.test(key)) - Number(/Up|Left/.test(key));
    if (direction) resize(pane.getBoundingClientRect()[side] + direction * SPLITTER_STEP);
  });
}

const darkPreference = matchMedia('(prefers-color-scheme: dark)');

export function isDark() {
  const {theme} = document.documentElement.dataset;
  return theme ? theme === 'dark' : darkPreference.matches;
}

/** @param {() => void} onThemeChange */
export function enableLayout(onThemeChange) {
  for (const splitter of document.querySelectorAll('.splitter')) enableSplitter(/** @type {HTMLElement} */ (splitter));
  darkPreference.addEventListener('change', onThemeChange);
  byId('theme').addEventListener('click', () => {
    document.documentElement.dataset.theme = isDark() ? 'light' : 'dark';
    onThemeChange();
  });
}
