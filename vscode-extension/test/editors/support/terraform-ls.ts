import { buildSync } from "esbuild";
import path from "node:path";
import type { Sandbox } from "./sandbox";

export const OTHER_HOVER = /The other server's hover/;
export const OTHER_REMARK = /The other server's remark/;

/** Puts `other-server.ts` on the sandbox's PATH under that name. */
export function installTerraformLs(sandbox: Sandbox): void {
  const outfile = path.join(sandbox.home, "other-server.cjs");
  buildSync({
    entryPoints: [path.join(import.meta.dirname, "other-server.ts")],
    outfile,
    bundle: true,
    platform: "node",
  });
  sandbox.writeScript("bin/terraform-ls", `exec node "${outfile}"`);
}
