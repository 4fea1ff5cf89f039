/** Configures the language client. */

import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  type ErrorHandler,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { SELECTOR } from "./files";
import { ChosenFix } from "./fixes";
import { copyLog } from "./log";
import { EXPERIMENTAL_CAPABILITIES } from "./protocol";
import { linkToRule, RULE_COMMAND } from "./rules";

export const SECTION = "hcl-deps";

/** A first start that fails is neither retried nor shown here: `Server` explains it, once. */
class Client extends LanguageClient {
  private hasRun = false;

  override async start(): Promise<void> {
    await super.start();
    this.hasRun = true;
  }

  override error(message: string, data?: unknown, notifies?: boolean | "force"): void {
    super.error(message, data, this.hasRun && notifies);
  }

  override createDefaultErrorHandler(maxRestartCount?: number): ErrorHandler {
    const usual = super.createDefaultErrorHandler(maxRestartCount);
    return {
      error: (...details) => usual.error(...details),
      closed: () => (this.hasRun ? usual.closed() : { action: CloseAction.DoNotRestart }),
    };
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = EXPERIMENTAL_CAPABILITIES;
  }
}

/** `cwd` is never the workspace, because Windows looks there for a bare name. */
export function createClient(
  command: string,
  cwd: string,
  log: vscode.LogOutputChannel,
): LanguageClient {
  const executable = { command, args: ["server"], options: { cwd } };
  let fix: ChosenFix | undefined;
  return new Client(SECTION, SECTION, executable, {
    documentSelector: SELECTOR,
    outputChannel: log,
    stdioOptions: { stdout: copyLog, stderr: copyLog },
    revealOutputChannelOn: RevealOutputChannelOn.Never,
    // `trusted` comes last, so that no setting of the workspace can stand in for it.
    initializationOptions: () => ({ ...currentSettings(), trusted: vscode.workspace.isTrusted }),
    initializationFailedHandler: () => false,
    middleware: {
      resolveCodeAction: async (action, token, next) => {
        const resolved = await next(action, token);
        fix = resolved?.edit && (await ChosenFix.of(resolved, resolved.edit));
        return resolved;
      },
      executeCommand: async (command, args, next): Promise<unknown> => {
        if (command === "hcl-deps.explainRule") {
          return vscode.commands.executeCommand(RULE_COMMAND, args[0]);
        }
        const applied = command === "hcl-deps.reportAction" ? fix : undefined;
        fix = undefined;
        return (await applied?.settle()) === false ? undefined : next(command, args);
      },
      handleDiagnostics: (uri, diagnostics, next) => {
        diagnostics.forEach(linkToRule);
        next(uri, diagnostics);
      },
    },
  });
}

export function sendSettings(client: LanguageClient): Promise<void> {
  const settings = { [SECTION]: currentSettings() };
  return client.sendNotification(DidChangeConfigurationNotification.type, { settings });
}

function currentSettings(): object | undefined {
  return vscode.workspace.getConfiguration().get<object>(SECTION);
}
