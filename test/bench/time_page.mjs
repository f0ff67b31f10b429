// usage: node time_page.mjs PAGE
// Times what a reader does with a page of `view`, until the result has been painted.

import {launchChromium, withPage} from '../pictures/browser.mjs';

const ROUNDS = 5;

const steps = {
  'expand a call': (page) => page.locator('.row[aria-expanded=false] .twisty').last().dispatchEvent('click'),
  'draw the whole run': (page) => page.dispatchEvent('#zoom-all', 'click'),
  'search every row': async (page) => {
    await page.fill('#search', 'n=1');
    await page.waitForFunction(() => /^[\d,]+ matches;/.test(document.querySelector('#search-status').textContent));
  },
};

const painted = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

const browser = await launchChromium();
const times = {};
for (let round = 0; round < ROUNDS; ++round) {
  await withPage(browser, process.argv[2], async (page) => {
    await painted(page);
    (times['open the page'] ??= []).push(await page.evaluate(() => performance.now()));
    for (const [name, step] of Object.entries(steps)) {
      const start = performance.now();
      await step(page);
      await painted(page);
      (times[name] ??= []).push(performance.now() - start);
    }
  });
}
await browser.close();
for (const [name, all] of Object.entries(times)) {
  console.log(`  ${name.padEnd(20)} ${all.sort((a, b) => a - b)[ROUNDS >> 1].toFixed(0).padStart(7)} ms`);
}
