// The page of `view`, in a browser.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test, {after} from 'node:test';

import {launchChromium, row, search, see, selected, withPage} from './browser.mjs';
import {altered, answerOf, emptyTrace, newDirectory, oddHeader, pythonTrace, sensorium, traceOf, vector} from './harness.mjs';

const browser = await launchChromium();
after(() => browser.close());

const pageOf = (trace, ...flags) => answerOf('view', trace, '-o', path.join(newDirectory(), 'the page.html'), ...flags);
const visit = (trace, use, options) => withPage(browser, pageOf(trace).path, use, options);

test('the banner leads to the failure, and a call expands', () => visit(traceOf('suite'), async (page) => {
  assert.match(await page.title(), /^FAILED Kiosk.AddsUp: assertion at kiosk_test.cc:\d+/);
  await see(page, '#verdict', /FAILED\s*Kiosk.AddsUp[^]*Which is: 770/);
  await page.click('#verdict-title');
  await selected(page, /FAILED.*assertion at kiosk_test.cc/);
  await see(page, '.line.current', 'EXPECT_EQ(Total({100, 250}), 700)');
  await see(page, '#diagnosis', /Total\(.*\) -> 770/);

  assert.equal(await page.locator('.row', {hasText: 'Parse('}).count(), 0);
  await row(page, 'Kiosk.Throws').locator('.twisty').click();
  await row(page, /Throws_Test::TestBody/).locator('.twisty').click();
  await row(page, 'Parse(digit=12)').click();
  await see(page, '#values', /digit = 12[^]*std::out_of_range\('no digit'\)[^]*sensorium frame .* f\d+/);
  await see(page, '.line', /throw std::out_of_range.*raise std::out_of_range/);
}));

test("a focused line has its values beside it, and they lead to the line's statements", () =>
  visit(traceOf('suite'), async (page) => {
    await page.click('#verdict-title');
    const line = page.locator('.line', {hasText: 'total += Price(cents, 2);'}).first();
    await line.waitFor();
    assert.deepEqual(await line.locator('.chip').allTextContents(), ['Price -> 200', 'total=200', 'Price -> 500', 'total=700']);
    await see(page, '.line', /return total \+ Tip\(total\);.*-> 770/);
    assert.equal(await page.locator('.listing').count(), 2, 'Price is not focused');
    await line.locator('.chip', {hasText: 'total=200'}).click();
    await selected(page, 'total=200');
    await see(page, '.chip.later', 'total=700');

    const command = await page.locator('.command', {hasText: 'sensorium why'}).textContent();
    const [, event] = command.match(/ (e\d+) total$/);
    assert.match(sensorium(['why', traceOf('suite'), event, 'total']).stdout, /total ?= ?200/);
  }));

test('the tree has the rows of `tree`, in its order', () => visit(traceOf('suite'), async (page) => {
  const printed = sensorium(['tree', traceOf('suite'), '--depth', '99']).stdout.matchAll(/^( +)(f\d+ e\d+) /gm);
  const expected = [...printed].map(([, indent, ids]) => `${indent.length / 2 + 1} ${ids}`);
  assert.ok(expected.length > 15);
  await search(page, '(', 'matches');
  await see(page, '.row', 'Login(');
  const rows = await page.$$eval('.row.call', (all) => all.map((each) => `${each.ariaLevel} ${each.lastChild.textContent}`));
  assert.deepEqual(rows, expected);
}, {viewport: {width: 1440, height: 2400}}));

test('the keyboard searches, steps and folds', () => visit(traceOf('suite'), async (page) => {
  await page.click('#verdict-title');
  await search(page, 'CENTS=250', '2 matches');
  await page.keyboard.press('Enter');
  await selected(page, 'cents=250');
  await page.keyboard.press('Enter');
  await selected(page, 'Price(cents=250, count=2)');
  await page.keyboard.press('Escape');
  await see(page, '.row', 'Kiosk.LogsIn');
  await page.keyboard.press('ArrowLeft');
  await selected(page, 'Total(');
  await page.keyboard.press('ArrowLeft');
  await see(page, '.row[aria-expanded=false]', 'Total(prices');
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowDown');
  await selected(page, 'total=0');
  await search(page, 'f1', '1 match');
  await search(page, 'no such [text', /^No match\.$/);
}));

test('the timeline names what is under the pointer, and a click selects it', () => visit(traceOf('suite'), async (page) => {
  await page.click('#axis-events');
  await page.click('#zoom-all');
  await see(page, '#axis-events[aria-pressed=true]');
  const {x, y, width} = await page.locator('#timeline').boundingBox();
  const names = new Set();
  for (let across = 140; across < width; across += 40) {
    await page.mouse.move(x + across, y + 38);
    if (await page.isVisible('#tooltip')) names.add((await page.textContent('#tooltip')).split('\n')[0]);
  }
  assert.deepEqual([...names], ['Kiosk.LogsIn  passed', 'Kiosk.Throws  passed', 'Kiosk.BrewsOnTwoThreads  passed', 'Kiosk.AddsUp  FAILED']);
  await page.mouse.click(x + width - 200, y + 38);
  await selected(page, 'Kiosk.AddsUp');
}, {colorScheme: 'dark'}));

test('markup in a value, a name, a path and the source stays text', async () => {
  const markup = '</script></title></pre><img id=planted src=x><!--';
  const trace = altered(traceOf('suite'), `
    UPDATE code_objects SET qualname = '${markup}Price' WHERE qualname = 'Price';
    UPDATE tasks SET name = '${markup}AddsUp' WHERE name = 'Kiosk.AddsUp';
    UPDATE cpp_threads SET name = '${markup}';
    UPDATE meta SET value = '["${markup.replaceAll('/', '')}", "${markup}"]' WHERE key = 'argv'`);
  const file = pageOf(trace).path;
  const value = '</script><img id=planted src=x><!--{{title}}';
  await withPage(browser, file, async (page) => {
    assert.ok((await page.title()).includes(`${markup}AddsUp`));
    await see(page, '#verdict-title', `${markup}AddsUp`);
    await see(page, '#verdict-text', value);
    await see(page, '#program', markup);
    await page.click('#verdict-title');
    await see(page, '.row', `${markup}Price`);
    await see(page, '.line', `Label("${value}")`);
    await row(page, 'Label(').click();
    await see(page, '#values', `text = "${value}"`);
    await row(page, 'Tip(').click();
    await see(page, '.place', `${oddHeader}:2`);
    const lines = await page.locator('.listing').first().locator('code').allTextContents();
    assert.deepEqual(lines, ['// For the café.', 'inline int Tip(int cents) {', '    return cents / 10;', '}']);
    await page.click('#tab-output');
    await see(page, '#output', value);
    assert.equal(await page.locator('#planted, img').count(), 0);
  });
  await withPage(browser, file, async (page) => {
    await see(page, '#plain pre', `FAILED ${markup}AddsUp`);
    assert.equal(await page.locator('#planted, img').count(), 0);
  }, {javaScriptEnabled: false});
});

test('a thinned page keeps the failure, and shows in place what is missing', () => {
  const answer = pageOf(traceOf('long'), '--limit', '3000');
  assert.ok(answer.rows <= 3000 && answer.rows_left_out > 90_000, JSON.stringify(answer));
  return withPage(browser, answer.path, async (page) => {
    await see(page, '#caveats', /TRUNCATED: \d+ call[^]*THINNED: [\d,]+ stored rows/);
    await page.click('#verdict-title');
    await selected(page, 'FAILED');
    await see(page, '.row', /Price\(cents=7, count=6\).*-> 42/);
    await row(page, /count=119999.*○/).click();
    await see(page, '#values', /untimed[^]*count = 119999|count = 119999[^]*untimed/);
    assert.doesNotMatch(await page.textContent('#values'), /took/);
    await page.click('#axis-time');
    await see(page, '#timeline-note', /Not drawn: [\d,]+ untimed calls, [\d,]+ calls not stored/);
    await search(page, 'count=50000', /No match\. Not searched: [\d,]+ calls not stored, [\d,]+ rows left out/);
    await search(page, 'f100001', '1 match');
    await page.keyboard.press('Enter');
    await page.keyboard.press('Escape');
    await see(page, '.row.gap', /gap: [\d,]+ calls counted, not stored/);
    const omitted = page.locator('.row.gap', {hasText: /[\d,]+ rows stored, but left out of this page/});
    for (let pages = 0; await omitted.count() === 0; pages += 1) {
      assert.ok(pages < 200, 'no row stands for those left out');
      const before = await page.getAttribute('.row[aria-selected=true]', 'id');
      await page.keyboard.press('PageUp');
      // Rows are drawn a moment later, and a page that was never looked at could be the one.
      await see(page, `.row[aria-selected=true]:not(#${before})`);
    }
    assert.ok(await page.locator('.row').count() < 50);
  });
});

test('a crash opens at the bottom of its deep stack', () => visit(traceOf('crash'), async (page) => {
  await see(page, '#verdict', /Kiosk.DISABLED_Crashes\s*SIGSEGV/);
  await selected(page, 'Descend(depth=0)');
  await page.click('#verdict-title');
  await selected(page, 'SIGSEGV');
  const innermost = row(page, 'Descend(depth=0)');
  assert.equal(await innermost.getAttribute('aria-level'), '5003');
  assert.ok((await innermost.locator('.name').boundingBox()).x < 400);
  await see(page, '.line.current', 'static_cast<volatile int*>(nullptr)');
}));

test('a killed run is INCOMPLETE, and says that its source is not here', () => visit(vector('killed'), async (page) => {
  await see(page, '#caveats', 'INCOMPLETE: ');
  await selected(page, 'FAILED');
  await see(page, '.row', '(open)');
  await see(page, '#source', /No source for .*: not found/);
}));

test('a passing run and an empty one claim no failure', async () => {
  await visit(traceOf('passing'), async (page) => {
    await see(page, '#verdict.good', 'nothing failed in this run');
    await see(page, '.row', /Kiosk.Throws\s*passed/);
  });
  await visit(emptyTrace(), (page) => see(page, '#search-status', 'This trace has no calls.'));
});

test("another language's trace is in its own words", () => visit(pythonTrace(), async (page) => {
  await selected(page, 'KeyError(\'port\')');
  await see(page, '.row', 'load(strict=True)');
}));

test('a page that was cut short still says what failed', async () => {
  const file = pageOf(traceOf('suite')).path;
  fs.truncateSync(file, fs.readFileSync(file).indexOf('id="block-run"') + 100);
  const page = await browser.newPage();
  await page.goto(`file://${file}`);
  await see(page, '#plain', 'FAILED Kiosk.AddsUp');
});
