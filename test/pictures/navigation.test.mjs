// Finding one's way in the page of `view`: suspects, failures, the address and the keyboard.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import test, {after} from 'node:test';
import {pathToFileURL} from 'node:url';

import {require} from '../agents/harness.mjs';
import {launchChromium, onPath, row, search, see, selected, withPage} from './browser.mjs';
import {answerOf, newDirectory, traceOf} from './harness.mjs';

const browser = await launchChromium();
after(() => browser.close());

const pageOf = (name) => answerOf('view', traceOf(name), '-o', path.join(newDirectory(), 'the page.html')).path;
const several = pageOf('several');
const visit = (file, use, width = 1280, height = 720) => withPage(browser, file, use, {viewport: {width, height}});

async function chooseFailure(page, label) {
  const option = page.locator('#failure-list option', {hasText: label}).first();
  await page.selectOption('#failure-list', await option.getAttribute('value'));
}

// Waits until all of it can be seen without scrolling.
function inSight(page, selector) {
  return page.waitForFunction((wanted) => {
    const element = document.querySelector(wanted);
    const {left, top, bottom} = element?.getBoundingClientRect() ?? {};
    return element && [top + 3, bottom - 3].every((y) => element.contains(document.elementFromPoint(left + 60, y)));
  }, selector);
}

const shown = (page) => page.evaluate(() => ['.row[aria-selected=true]', '#verdict-place', '.listing > header', '#search']
    .map((selector) => document.querySelector(selector)).map((element) => element?.value ?? element?.textContent));

async function expectShown(page, expected) {
  for (let tries = 0; tries < 200 && JSON.stringify(await shown(page)) !== JSON.stringify(expected); ++tries) await page.waitForTimeout(50);
  assert.deepEqual(await shown(page), expected);
}

test("it opens at the first failure's top suspect, with its evidence and the path of the value", () => visit(several, async (page) => {
  await see(page, '#verdict', /Stall.SumsUp[^]*Which is: 120/);
  await selected(page, 'Sum(');
  await see(page, '.listing:first-child .line.current', 'if (ticket.cents < 0)');
  await see(page, '.evidence', 'found this condition true');
  await inSight(page, '.evidence');
  await page.locator('#diagnosis .report-line', {hasText: 'sum=120'}).locator('button').click();
  await selected(page, 'sum=120');
  await see(page, '.line.current', 'sum += ticket.cents');
  await page.locator('.suspect button').first().click();
  await see(page, '.listing:first-child .line.current', 'if (ticket.cents < 0)');
}));

async function checkAddresses(page) {
  const steps = [
    () => see(page, '.listing', 'suspect 1'),
    () => chooseFailure(page, 'Stall.FindsShelves').then(() => see(page, '.listing', 'no such shelf')).then(() => selected(page, 'Shelf')),
    () => row(page, 'Round(').click().then(() => selected(page, 'Round(')).then(() => see(page, '.listing:first-child > header', 'Round')),
    () => search(page, 'cents=47', 'match'),
  ];
  const places = [];
  for (const step of steps) {
    await step();
    places.push({address: page.url(), shown: await shown(page)});
  }
  await page.reload();
  await expectShown(page, places.at(-1).shown);
  for (const place of places.toReversed().slice(1)) {
    await page.goBack();
    await expectShown(page, place.shown);
  }
  for (const place of places) {
    await page.goto('about:blank');
    await page.goto(place.address);
    await expectShown(page, place.shown);
  }
}

test('reloading, Back and a copied address lead to the same place', () => visit(several, checkAddresses, 1280, 1000));

test('they do so too when the page is served', async (t) => {
  const server = http.createServer((request, response) => response.setHeader('content-type', 'text/html').end(fs.readFileSync(several)));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const page = await browser.newPage({viewport: {width: 1280, height: 1000}});
  t.after(() => page.close().then(() => server.close()));
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await checkAddresses(page);
});

test('another failed test, one of its calls, and a second failed assertion each have their own diagnosis', () => visit(several, async (page) => {
  await row(page, 'Stall.Prints').click();
  await see(page, '#verdict', /Stall.Prints[^]*Unexpected mock function call/);
  assert.match(await page.textContent('#diagnosis'), /1\. Stall::Close/);

  const id = answerOf('frame', traceOf('several'), '--fn', 'Shelf').frame.call.frame_id;
  await page.evaluate((hash) => location.hash = hash, `f${id}`);
  await see(page, '#verdict-title', 'Stall.FindsShelves');
  assert.match(await page.textContent('#diagnosis'), /1\. Stall::Shelf/);

  await chooseFailure(page, '2 of');
  await see(page, '#verdict-text', 'stall.Round(47)');
  await see(page, '.suspect[aria-current=true]', /1\. Stall::Round[^]*cents=47\) -> 40/);
}, 1280, 1000));

test('a link to an id that is not in the page says so', () => visit(several, async (page) => {
  await page.goto(`${page.url()}#f99999999`);
  await page.reload();
  await see(page, '#link-note', 'f99999999, which is not in this page');
  assert.equal(await page.locator('.row[aria-selected=true], .listing').count(), 0);
  await page.click('#verdict-title');
  await page.waitForSelector('#link-note', {state: 'hidden'});
}));

test('a failure by gMock or by an exception has its line, and its diagnosis has room', () => visit(several, async (page) => {
  for (const [name, line] of [['Stall.Prints', 'printer.Print(41)'], ['Stall.FindsShelves', 'throw std::out_of_range']]) {
    await chooseFailure(page, name);
    await see(page, '.line.current', line);
    await inSight(page, '.line.current');
    assert.ok((await page.locator('#diagnosis').boundingBox()).height > 200);
  }
}));

for (const threads of [12, 82]) {
  test(`a crash with ${threads} threads shows where each stood, its own first, and the assert's message`, () => visit(pageOf(threads), async (page) => {
    await see(page, '#verdict-text', 'too many customers');
    await see(page, '#diagnosis .heading', `where each of ${threads} threads stood`);
    const lines = await page.locator('#diagnosis .report-line', {hasText: /^ +f\d+ main\S* in /}).allTextContents();
    assert.deepEqual([lines.length, lines.filter((line) => line.includes('Queue')).length], [threads, threads - 2]);
    assert.match(lines[0], /in Serve at stall_test.cc:\d+/);
    await selected(page, 'Serve(');
    await page.click('#axis-events');
    await page.click('#zoom-all');
    const {x, y, width} = await page.locator('#timeline').boundingBox();
    const inFirstLane = new Set();
    for (let across = width - 1; across > 0 && ![...inFirstLane].join().includes('SIGABRT'); across -= 2) {
      await page.mouse.move(x + across, y + 52);
      if (await page.isVisible('#tooltip')) inFirstLane.add(await page.textContent('#tooltip'));
    }
    assert.match([...inFirstLane].join(), /^(?![^]*Queue)[^]*SIGABRT/);
    assert.doesNotMatch(await page.textContent('#timeline-note'), /more thread/);
  }));
}

test('Down goes on from a value in the source', () => visit(several, async (page) => {
  await page.locator('.chip', {hasText: /^-> true/}).first().click();
  await selected(page, '-> true');
  for (const next of ['id=9', '-> false', 'sum=120']) {
    await page.keyboard.press('ArrowDown');
    await see(page, '.chip[aria-current=true]', next);
    await inSight(page, '.line.current');
  }
  await page.keyboard.press('ArrowUp');
  await selected(page, '-> false');
}));

for (const [width, height] of [[700, 700], [1280, 700], [700, 500]]) {
  test(`the selection stays in sight in a window of ${width} by ${height}`, () => visit(several, async (page) => {
    await page.keyboard.press('*');
    for (let presses = 0; presses < 20; ++presses) {
      await page.keyboard.press('ArrowDown');
      await inSight(page, '.row[aria-selected=true]');
    }
  }, width, height));
}

test('a row has its whole id, and the arguments before `this`', () => visit(several, async (page) => {
  await search(page, 'paid=59999', 'match');
  const isWhole = await row(page, 'paid=59999').evaluate((element) => {
    const [ids, given] = ['.ids', '.arguments'].map((selector) => element.querySelector(selector));
    const due = [...given.querySelectorAll('.number')].find(({textContent}) => textContent === '250');
    return [ids.getBoundingClientRect().right <= element.getBoundingClientRect().right, ids.scrollWidth <= ids.clientWidth,
      due.getBoundingClientRect().right <= given.getBoundingClientRect().right];
  });
  assert.deepEqual(isWhole, [true, true, true]);
}));

test('a search finds a field as the page prints it, and a `continue` that ran is marked', () => visit(several, async (page) => {
  await see(page, '.line.ran', /continue;\s*ran$/);
  await search(page, 'id = 31337', /^\d+ match/);
  await search(page, 'paid=3,', 'match');
  await page.goto(`${page.url().split('#')[0]}#f${answerOf('frame', traceOf('several'), '--fn', 'Sum', '--nth', '1').frame.call.frame_id}`);
  await see(page, '.listing:first-child > header', '-> 5');
  assert.equal(await page.locator('.line.ran', {hasText: 'continue;'}).count(), 0);
}));

// Playwright drives only its own build of Firefox.
test('it opens in Firefox, and Back works there', async (t) => {
  const firefox = await require('puppeteer-core').launch({browser: 'firefox', executablePath: onPath('firefox-esr'), timeout: 120_000});
  t.after(() => firefox.close());
  const page = await firefox.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  const isSelected = (text) => page.waitForFunction((wanted) => document.querySelector('.row[aria-selected=true]')?.textContent.includes(wanted), {}, text);
  await page.goto(pathToFileURL(several).href);
  await isSelected('Sum(');
  await page.waitForSelector('.evidence');
  await page.click('#verdict-title');
  await isSelected('FAILED');
  await page.evaluate(() => history.back());
  await isSelected('Sum(');
  await page.type('#search', 'id = 31337');
  await page.waitForFunction(() => /^\d+ match/.test(document.querySelector('#search-status').textContent));
  assert.deepEqual(faults, []);
});
