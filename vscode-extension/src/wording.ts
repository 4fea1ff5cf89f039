import type { Status } from "./protocol";

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function describeStatus(status: Status): { text: string; tooltip: string } {
  const { roots, files, warnings, coverage, message } = status;
  switch (status.state) {
    case "indexing":
      return { text: "$(sync~spin) hcl-deps", tooltip: "Reading the workspace" };
    case "error":
      return { text: "$(error) hcl-deps", tooltip: message ?? "The analysis failed; see the log." };
    case "ready": {
      const scope = `${count(roots, "root module")}, ${count(files, "file")}`;
      const gaps = describeGaps(status);
      const icon = warnings > 0 ? "warning" : gaps ? "info" : "check";
      const news = [warnings && count(warnings, "warning"), gaps].filter(Boolean).join(", ");
      const lines = [
        `${count(warnings, "warning")} in ${scope}`,
        status.halfTyped,
        coverage,
        message,
      ];
      return {
        text: `$(${icon}) hcl-deps${news && `: ${news}`}`,
        tooltip: lines.filter(Boolean).join("\n"),
      };
    }
  }
}

function describeGaps(status: Status): string | undefined {
  const { halfTyped, hasGaps, calls = 0, callsAnalysed = 0 } = status;
  if (halfTyped) {
    return "last edit not checked";
  }
  if (callsAnalysed < calls) {
    return `${count(calls - callsAnalysed, "call")} not analysed`;
  }
  return hasGaps ? "partly analysed" : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
