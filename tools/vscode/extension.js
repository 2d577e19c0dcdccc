"use strict";

const vscode = require("vscode");

function resolveDebugConfiguration(folder, given) {
  const defaults = { type: "clscope", request: "launch", name: "Kernels", program: "${file}", cwd: folder?.uri.fsPath };
  const configuration = { ...defaults, ...given };
  // debugpy starts the program then, and the adapter waits for it.
  return configuration.debugPython ? { ...configuration, request: "attach" } : configuration;
}

function createDebugAdapterDescriptor(session) {
  const command = vscode.workspace.getConfiguration("clscope", session.workspaceFolder).get("path");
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

function endWithPython(session) {
  const parent = session.parentSession;
  if (parent && parent.id === session.configuration.clscopeSession) vscode.debug.stopDebugging(parent);
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider("clscope", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("clscope", { createDebugAdapterDescriptor }),
    vscode.debug.onDidReceiveDebugSessionCustomEvent(startPython),
    vscode.debug.onDidTerminateDebugSession(endWithPython),
  );
};
