// Starts `sensorium dap` for the launch type, and runs `explain` before stepping through its trace.

const {execFile, spawnSync} = require('node:child_process');
const vscode = require('vscode');

/** @typedef {{run?: string, task?: string, source?: string}} Launch */
/** @typedef {{exit: number, answer?: {run: {id: string}, finding?: string}, error?: {message: string}}} Reply */

/** @param {vscode.WorkspaceFolder | undefined} folder */
function programIn(folder) {
  const settings = vscode.workspace.getConfiguration('sensorium', folder);
  const store = settings.get('store', '');
  /** @type {Record<string, string>} */
  const env = store ? {SENSORIUM_DIR: store} : {};
  return {path: settings.get('path', 'sensorium'), env, cwd: folder?.uri.fsPath};
}

/**
 * A notification makes a link of `[text](command:...)`, and a recorded name could spell one.
 * @param {string} text
 */
function withoutLinks(text) {
  return text.replaceAll('](', '] (');
}

/**
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @param {Launch} launch
 */
function replay(folder, {run, task, source}) {
  return vscode.debug.startDebugging(folder, {type: 'sensorium', request: 'launch', name: 'Sensorium', run, task, source});
}

/**
 * Cancelling is Ctrl-C, after which it answers with what it has found.
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @param {Launch} launch
 * @param {vscode.CancellationToken} cancellation
 * @returns {Promise<Reply>}
 */
function runExplain(folder, {run, task}, cancellation) {
  const {path, env, cwd} = programIn(folder);
  const words = ['explain', '--json', ...task ? [`--task=${task}`] : [], ...run && run !== 'last' ? ['--', run] : []];
  return new Promise((resolve) => {
    const child = execFile(path, words, {cwd, env: {...process.env, ...env}}, (error, stdout) =>
      resolve(stdout.endsWith('}\n') ? JSON.parse(stdout) : {exit: 2, error: {message: `${error?.message}; check the setting sensorium.path`}}));
    cancellation.onCancellationRequested(() => child.kill('SIGINT'));
  });
}

function currentFolder() {
  const document = vscode.window.activeTextEditor?.document.uri;
  return (document && vscode.workspace.getWorkspaceFolder(document)) ?? vscode.workspace.workspaceFolders?.[0];
}

// The failure that is being stepped through, or else the newest.
async function explain() {
  const active = vscode.debug.activeDebugSession;
  const session = active?.type === 'sensorium' ? active : undefined;
  const folder = session?.workspaceFolder ?? currentFolder();
  const launch = /** @type {Launch} */ (session?.configuration ?? {});
  const {exit, answer, error} = await vscode.window.withProgress(
      {location: vscode.ProgressLocation.Notification, title: 'Sensorium is running the failing test with one change at a time', cancellable: true},
      (_progress, cancellation) => runExplain(folder, launch, cancellation));
  if (!answer) {
    vscode.window.showErrorMessage(withoutLinks(`Sensorium: ${error?.message}`));
  } else if (exit === 1) {
    vscode.window.showInformationMessage(withoutLinks(`Sensorium: ${answer.finding}`));
  } else {
    if (exit === 3) vscode.window.showWarningMessage('Sensorium: the failure never came back, so this is the first recording');
    if (session) await vscode.debug.stopDebugging(session);
    await replay(folder, {...launch, run: answer.run.id});
  }
}

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
  context.subscriptions.push(
      vscode.debug.registerDebugAdapterDescriptorFactory('sensorium', {
        createDebugAdapterDescriptor(session) {
          const {path, env, cwd} = programIn(session.workspaceFolder);
          // VS Code ends the session without a word if the adapter cannot be started.
          const {error} = spawnSync(path, ['--version'], {cwd});
          if (error) throw new Error(withoutLinks(`Sensorium: ${error.message}; check the setting sensorium.path`));
          return new vscode.DebugAdapterExecutable(path, ['dap'], {env, cwd});
        },
      }),
      vscode.commands.registerCommand('sensorium.explain', explain),
      vscode.commands.registerCommand('sensorium.replay', () => replay(currentFolder(), {})));
};
