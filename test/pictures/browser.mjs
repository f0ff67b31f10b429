// Opens pages in headless Chromium, and holds each to no error and no request.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {pathToFileURL} from 'node:url';

import {require} from '../agents/harness.mjs';

export function launchChromium() {
  const executablePath = process.env.PATH.split(':').map((each) => path.join(each, 'chromium')).find(fs.existsSync);
  assert.ok(executablePath, 'chromium is not on the PATH');
  return require('playwright-core').chromium.launch({executablePath, args: ['--disable-quic']});
}

// Calls `use` with the page once it has drawn itself.
export async function withPage(browser, file, use, options = {}) {
  const page = await browser.newPage({viewport: {width: 1440, height: 900}, offline: true, ...options});
  const url = pathToFileURL(file).href;
  const faults = [];
  page.on('console', (message) => faults.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => faults.push(`error: ${error.stack}`));
  page.on('request', (request) => request.url() !== url && faults.push(`request: ${request.url()}`));
  try {
    await page.goto(url);
    if (options.javaScriptEnabled !== false) await page.waitForSelector('#axis-time[aria-pressed]');
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}
