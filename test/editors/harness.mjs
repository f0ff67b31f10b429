// The recorded project: a checkout whose source directory lies below its top.

import fs from 'node:fs';
import path from 'node:path';

import {run} from '../agents/harness.mjs';

export const work = path.resolve('../editors/work');
export const checkout = path.join(work, 'the checkout');
export const source = path.join(checkout, 'the depot');
export const build = path.join(source, 'build');
export const store = path.join(work, 'store');
export const code = path.join(source, 'src/depot.cc');
export const tests = path.join(source, 'depot_test.cc');
export const program = path.join(process.env.SENSORIUM_BIN_DIR, 'sensorium');

// `plain` has only calls, `focused` has statements too, and `explained` is what `explain` wrote.
export const runOf = (name) => JSON.parse(fs.readFileSync(path.join(work, 'runs.json')))[name];

export const sensorium = (...args) => run(store, ['sensorium', ...args], {cwd: build});

// The line that ends in `// @name`.
export function lineOf(name) {
  const lines = [code, tests].map((file) => fs.readFileSync(file, 'utf8').split(/\r?\n/).findIndex((line) => line.endsWith(`// @${name}`)));
  return Math.max(...lines) + 1;
}
