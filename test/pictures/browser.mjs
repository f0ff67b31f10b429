// Opens pages in headless Chromium, and holds each to no error and no request.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {pathToFileURL} from 'node:url';

import {require} from '../agents/harness.mjs';

export function onPath(program) {
  const found = process.env.PATH.split(':').map((each) => path.join(each, program)).find(fs.existsSync);
  assert.ok(found, `${program} is not on the PATH`);
  return found;
}

export function launchChromium() {
  return require('playwright-core').chromium.launch({executablePath: onPath('chromium'), args: ['--disable-quic']});
}

// Each of these waits until it is there.
export const see = (page, selector, hasText) => page.locator(selector, {hasText}).first().waitFor();
export const row = (page, hasText) => page.locator('.row', {hasText}).first();
export const selected = (page, text) => see(page, '.row[aria-selected=true]', text);

export async function search(page, text, outcome) {
  await page.focus('#tree');
  await page.keyboard.press('/');
  await page.keyboard.type(text);
  await see(page, '#search-status', outcome);
}

// Calls `use` with the page once it has drawn itself.
export async function withPage(browser, file, use, options = {}) {
  const page = await browser.newPage({viewport: {width: 1440, height: 900}, offline: true, ...options});
  const url = pathToFileURL(file).href;
  const faults = [];
  page.on('console', (message) => faults.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => faults.push(`error: ${error.stack}`));
  page.on('request', (request) => request.url().split('#')[0] !== url && faults.push(`request: ${request.url()}`));
  try {
    await page.goto(url);
    if (options.javaScriptEnabled !== false) await page.waitForSelector('#axis-time[aria-pressed]');
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}
