"use strict";

const execFile = require("util").promisify(require("child_process").execFile);
const vscode = require("vscode");

function resolveDebugConfiguration(folder, given) {
  const defaults = { type: "clscope", request: "launch", name: "Kernels", program: "${file}", cwd: folder?.uri.fsPath };
  const configuration = { ...defaults, ...given };
  // debugpy starts the program then, and the adapter waits for it.
  return configuration.debugPython ? { ...configuration, request: "attach" } : configuration;
}

async function createDebugAdapterDescriptor(session) {
  const command = vscode.workspace.getConfiguration("clscope", session.workspaceFolder).get("path");
  // VS Code says nothing when an adapter's command is missing.
  await execFile(command, ["--version"]).catch(() => {
    throw new Error(`Cannot run '${command}'. Install clscope, or give its path in the setting clscope.path.`);
  });
  return new vscode.DebugAdapterExecutable(command, ["dap"]);
}

/** Starts the script under debugpy, in the environment that leads it to the clscope session. */
async function startPython({ session, event, body }) {
  if (session.type !== "clscope" || event !== "clscopeEnvironment" || !session.configuration.debugPython) return;
  const { program, args, cwd, env, python } = session.configuration;
  const configuration = { type: "debugpy", request: "launch", name: "Python", program, args, cwd, python };
  const started = await vscode.debug.startDebugging(
    session.workspaceFolder,
    { ...configuration, env: { ...env, ...body.env }, clscopeSession: session.id },
    { parentSession: session },
  );
  if (!started) vscode.debug.stopDebugging(session);
}

/** debugpy moves a breakpoint inside a kernel's string to the line that opens the string. This passes over such stops. */
function createDebugAdapterTracker(session) {
  if (!session.configuration.clscopeSession) return undefined;
  const wanted = new Map();
  let stopped;
  return {
    onWillReceiveMessage({ command, arguments: request }) {
      if (command === "setBreakpoints") wanted.set(request.source.path, request.breakpoints.map(({ line }) => line));
    },
    async onDidSendMessage({ event, command, body }) {
      if (event === "stopped") stopped = body.reason === "breakpoint" ? body.threadId : undefined;
      // VS Code asks for the stack of a thread as soon as it stops.
      if (command !== "stackTrace" || stopped === undefined) return;
      const threadId = stopped;
      stopped = undefined;
      const [{ source, line }] = body.stackFrames;
      if (wanted.get(source.path)?.includes(line) !== false) return;
      const { text } = (await vscode.workspace.openTextDocument(source.path)).lineAt(line - 1);
      if (/"""|'''/.test(text)) session.customRequest("continue", { threadId });
    },
  };
}

function endWithPython(session) {
  const parent = session.parentSession;
  if (parent && parent.id === session.configuration.clscopeSession) vscode.debug.stopDebugging(parent);
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider("clscope", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("clscope", { createDebugAdapterDescriptor }),
    vscode.debug.registerDebugAdapterTrackerFactory("debugpy", { createDebugAdapterTracker }),
    vscode.debug.onDidReceiveDebugSessionCustomEvent(startPython),
    vscode.debug.onDidTerminateDebugSession(endWithPython),
  );
};
