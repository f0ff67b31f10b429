// The packaged extension, with a stand-in for VS Code and the real `sensorium`.

import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';

import {require} from '../agents/harness.mjs';
import {program, runOf, source, store, work} from './harness.mjs';

const unpacked = fs.mkdtempSync(path.join(work, 'extension '));
spawnSync('cmake', ['-E', 'tar', 'xf', path.join(program, '../../share/sensorium/sensorium.vsix')], {cwd: unpacked});
const manifest = JSON.parse(fs.readFileSync(path.join(unpacked, 'extension/package.json')));

function activate(settings, activeDebugSession) {
  const seen = {commands: {}, errors: [], launches: []};
  const vscode = {
    ProgressLocation: {},
    DebugAdapterExecutable: function(...parts) {
      this.parts = parts;
    },
    commands: {registerCommand: (name, action) => seen.commands[name] = action},
    debug: {
      activeDebugSession,
      registerDebugAdapterDescriptorFactory: (type, factory) => seen.adapter = {type, factory},
      startDebugging: (folder, launch) => seen.launches.push(launch),
      stopDebugging() {},
    },
    window: {
      showErrorMessage: (message) => seen.errors.push(message),
      withProgress: (options, action) => action({}, {onCancellationRequested() {}}),
    },
    workspace: {
      getConfiguration: () => ({get: (name, otherwise) => settings[name] ?? otherwise}),
      workspaceFolders: [{uri: {fsPath: source}}],
    },
  };
  const exports = {};
  const text = fs.readFileSync(path.join(unpacked, 'extension', manifest.main), 'utf8');
  new Function('require', 'exports', text)((name) => name === 'vscode' ? vscode : require(name), exports);
  exports.activate({subscriptions: []});
  return seen;
}

test('it provides what its manifest declares', () => {
  const {commands, adapter} = activate({path: program});
  assert.deepEqual(Object.keys(commands), manifest.contributes.commands.map(({command}) => command));
  assert.equal(adapter.type, manifest.contributes.debuggers[0].type);
  assert.deepEqual(adapter.factory.createDebugAdapterDescriptor({}).parts.slice(0, 2), [program, ['dap']]);
  assert.throws(() => activate({path: 'no-such-program'}).adapter.factory.createDebugAdapterDescriptor({}), /sensorium\.path/);
  assert.ok(spawnSync(program, ['--version'], {encoding: 'utf8'}).stdout.includes(manifest.version));
});

test('it explains the failure that is being stepped through, and launches the new trace', async () => {
  const copy = fs.mkdtempSync(path.join(work, 'store '));
  fs.cpSync(store, copy, {recursive: true});
  const configuration = {run: runOf('plain'), task: 'Depot.KnowsZones'};
  const {commands, errors, launches} = activate({path: program, store: copy}, {type: 'sensorium', configuration});
  await commands['sensorium.explain']();
  assert.deepEqual([errors, launches.length, launches[0].task], [[], 1, configuration.task]);
  const {stdout} = spawnSync(program, ['doctor', launches[0].run], {env: {SENSORIUM_DIR: copy}, encoding: 'utf8'});
  assert.match(stdout, /FAILED Depot.KnowsZones[^]*experiments on run/);
});

test('a program that is missing is named', async () => {
  const {commands, errors, launches} = activate({path: '/no/sensorium'});
  await commands['sensorium.explain']();
  assert.deepEqual(launches, []);
  assert.match(errors[0], /\/no\/sensorium.*sensorium\.path/);
});
