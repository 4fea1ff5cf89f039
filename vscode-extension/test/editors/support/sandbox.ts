/** A scratch home for one editor, with a copy of the bundled example. */

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { builtServer, REPOSITORY } from "../../../scripts/paths";
import { until } from "./until";

export const EXAMPLE = path.join(REPOSITORY, "examples", "vpc-endpoint");
export const SERVER = builtServer("debug");

export class Sandbox {
  readonly home = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "hcl-deps-")));
  readonly project = path.join(this.home, path.basename(EXAMPLE));
  readonly env: NodeJS.ProcessEnv = {
    /** Stand-ins for other programs go into `bin`. */
    PATH: [path.join(this.home, "bin"), process.env.PATH].join(path.delimiter),
    HOME: this.home,
    LANG: "C.UTF-8",
  };

  constructor() {
    this.restoreExample();
  }

  restoreExample(): void {
    fs.cpSync(EXAMPLE, this.project, { recursive: true });
  }

  /** `file` is relative to the home. */
  write(file: string, text: string): void {
    const target = path.join(this.home, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, text);
  }

  /** Writes a shell script that can be run, and returns its path. */
  writeScript(file: string, body: string): string {
    this.write(file, `#!/bin/sh\n${body}\n`);
    fs.chmodSync(path.join(this.home, file), 0o755);
    return path.join(this.home, file);
  }

  /** Makes a folder beside the project, and returns its path. */
  writeFolder(name: string, files: Record<string, string>): string {
    for (const [file, text] of Object.entries(files)) {
      this.write(path.join(name, file), text);
    }
    return path.join(this.home, name);
  }

  writeInProject(file: string, text: string): void {
    this.write(path.join(path.basename(this.project), file), text);
  }

  /** Commits all of the project, in a new repository if it is none. */
  commit(): void {
    const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    for (const args of [["init"], ["add", "--all"], [...author, "commit", "--message", "change"]]) {
      execFileSync("git", args, { cwd: this.project, env: this.env, stdio: "pipe" });
    }
  }

  forgetCommits(): void {
    fs.rmSync(path.join(this.project, ".git"), { recursive: true });
  }

  rename(from: string, to: string): void {
    fs.renameSync(path.join(this.project, from), path.join(this.project, to));
  }

  /** Puts one of the configurations from the manual where the editor looks for it. */
  install(documented: string, file: string, adapt = (text: string) => text): void {
    this.write(
      file,
      adapt(fs.readFileSync(path.join(REPOSITORY, "docs", "editors", documented), "utf8")),
    );
  }

  addToPath(directory: string): void {
    this.env.PATH = `${directory}${path.delimiter}${this.env.PATH ?? ""}`;
  }

  /** An editor that is ending may still write its history here. */
  remove(): Promise<void> {
    return until(() => fs.promises.rm(this.home, { recursive: true, force: true }));
  }
}
