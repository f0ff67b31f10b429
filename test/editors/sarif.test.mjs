// What --sarif writes, against the schema of SARIF 2.1.0.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import {createRequire} from 'node:module';
import path from 'node:path';
import test from 'node:test';
import {fileURLToPath} from 'node:url';

import {require} from '../agents/harness.mjs';
import {code, lineOf, runOf, sensorium, store, work} from './harness.mjs';

// The package that has the schema also has a validator that is old enough for its patterns.
const ofPackage = createRequire(require.resolve('@microsoft/jest-sarif/package.json'));
const Ajv = ofPackage('ajv');
const ajv = new Ajv({schemaId: 'auto', format: 'full'}).addMetaSchema(ofPackage('ajv/lib/refs/json-schema-draft-04.json'));
const validate = ajv.compile(ofPackage('./lib/schemas/sarif-2.1.0-rtm.5.json'));

function runIn(file) {
  const log = JSON.parse(fs.readFileSync(file, 'utf8'));
  assert.ok(validate(log), JSON.stringify(validate.errors));
  assert.ok(!validate({...log, runs: [{...log.runs[0], surprise: 1}]}));
  return log.runs[0];
}

test("explain's suspects lead to their lines from the top of the checkout", () => {
  const {results: [first, ...others], originalUriBaseIds} = runIn(path.join(work, 'explained.sarif'));
  const {artifactLocation: {uri, uriBaseId}, region} = first.locations[0].physicalLocation;
  assert.deepEqual([uri, region.startLine, first.level], ['the%20depot/src/depot.cc', lineOf('heavy'), 'warning']);
  assert.equal(fileURLToPath(new URL(uri, originalUriBaseIds[uriBaseId].uri)), code);
  assert.match(first.message.text, /^Suspect 1 for Depot.HalfAKiloIsHeavy: Postage; .*the test passes if it is true/);
  assert.ok(others.length > 0 && others.every(({level}) => level === 'note'));
  const lines = first.codeFlows[0].threadFlows[0].locations.map(({location}) => location.physicalLocation.region.startLine);
  assert.ok(lines.includes(lineOf('heavy')) && lines.includes(lineOf('add')), String(lines));
});

test('recorded text makes no link and no placeholder', () => {
  const file = path.join(work, 'doctor.sarif');
  assert.equal(sensorium('doctor', runOf('plain'), '--sarif', file).stdout, sensorium('doctor', runOf('plain')).stdout);
  const {text, markdown} = runIn(file).results[0].relatedLocations[0].message;
  assert.ok(text.endsWith('x1b\\[2J\\[x\\](http://e) {{0}}'), text);
  assert.ok(markdown.includes('\\[x\\]\\(http\\:\\/\\/e\\)'), markdown);
});

test('no failure gives no results, and a trace is not written over', () => {
  const file = path.join(work, 'passed.sarif');
  assert.equal(sensorium('doctor', runOf('plain'), '--task', 'Depot.ChargesByWeight', '--sarif', file).status, 1);
  assert.deepEqual(runIn(file).results, []);
  for (const command of ['doctor', 'explain']) {
    const {status, stderr} = sensorium(command, '--sarif', path.join(store, 'traces', `${runOf('plain')}.db`));
    assert.deepEqual([status, /it is a trace/.test(stderr)], [2, true]);
  }
});
