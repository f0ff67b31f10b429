// usage: node time_steps.mjs SENSORIUM
// Times what an editor asks of `sensorium dap` about the last run, which is of the workload's loop.

import {createRequire} from 'node:module';

const {DebugClient} = createRequire(`${process.cwd()}/`)('@vscode/debugadapter-testsupport');
const ROUNDS = 50;

const editor = new DebugClient(process.argv[2], 'dap', 'sensorium');
editor.defaultTimeout = 60_000;
await editor.start();
const slowest = {};

async function timed(label, work) {
  const start = performance.now();
  const result = await work();
  slowest[label] = Math.max(slowest[label] ?? 0, performance.now() - start);
  return result;
}

async function go(label, request) {
  const [{body: {threadId}}] = await timed(label, () => Promise.all([editor.waitForEvent('stopped'), request()]));
  await timed('stack, scopes and variables', async () => {
    const [frame] = (await editor.stackTraceRequest({threadId})).body.stackFrames;
    const {scopes} = (await editor.scopesRequest({frameId: frame.id})).body;
    for (const {variablesReference} of scopes) await editor.variablesRequest({variablesReference});
  });
  return {threadId};
}

const thread = await go('launch', () => Promise.all([editor.configurationSequence(), editor.launch({})]));
await editor.setBreakpointsRequest({source: {path: 'workload.c'}, breakpoints: [{line: 1000}]});
await go('reverseContinue', () => editor.reverseContinueRequest(thread));
for (const command of ['stepBack', 'stepBack', 'next', 'stepIn']) {
  for (let round = 0; round < ROUNDS; ++round) await go(command, () => editor[`${command}Request`](thread));
}
await editor.stop();
for (const [label, milliseconds] of Object.entries(slowest)) {
  console.log(`  ${`dap, slowest ${label}`.padEnd(50)} ${milliseconds.toFixed(0).padStart(7)} ms`);
}
