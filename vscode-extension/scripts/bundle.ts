import { build } from "esbuild";
import { cp } from "node:fs/promises";
import path from "node:path";
import { EXTENSION, REPOSITORY } from "./paths";

/** Writes the extension, the panel's assets and the manual to `outdir`; returns the bundled files. */
export async function bundle(outdir: string): Promise<string[]> {
  const shared = {
    absWorkingDir: EXTENSION,
    outdir,
    bundle: true,
    minify: true,
    metafile: true,
  } as const;
  const results = await Promise.all([
    build({
      ...shared,
      entryPoints: ["src/extension.ts"],
      outExtension: { ".js": ".cjs" },
      platform: "node",
      target: "node20",
      external: ["vscode"],
    }),
    build({
      ...shared,
      entryPoints: [
        { in: "webview/main.ts", out: "graph" },
        { in: "webview/graph.css", out: "graph" },
      ],
      target: "chrome122",
    }),
  ]);
  const docs = path.resolve(EXTENSION, outdir, "docs");
  await cp(path.join(REPOSITORY, "docs"), docs, { recursive: true });
  return results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
}
