import path from "node:path";
import { test, type TestContext } from "node:test";
import {
  assertRewrittenOnDisk,
  CAUSE_HINT,
  COUNTED,
  lineOf,
  READ_HINT,
  REWRITE,
  WARNING,
} from "./support/example";
import { DOWNLOAD_ACTION, installEngine, REMOTE_CALL } from "./support/missing-module";
import { Sandbox, SERVER } from "./support/sandbox";
import { Terminal } from "./support/terminal";
import { installTerraformLs, OTHER_HOVER, OTHER_REMARK } from "./support/terraform-ls";
import { commitUnits, OUTPUT, UNIT_EDIT_HINT, UNIT_ERROR } from "./support/units";
import { until } from "./support/until";

/** The count of warnings in the status line. */
const ONE_WARNING = /NOR .*● 1/;

function start(
  t: TestContext,
  sandbox: Sandbox,
  file: string,
  adapt?: (text: string) => string,
): Terminal {
  sandbox.install("helix-languages.toml", ".config/helix/languages.toml", adapt);
  sandbox.install("helix-config.toml", ".config/helix/config.toml");
  sandbox.addToPath(path.dirname(SERVER));
  return new Terminal(t, sandbox, ["hx", file]);
}

test("Helix shows the warning and the hints beside another server, and applies the rewrite", async (t) => {
  const sandbox = new Sandbox();
  installTerraformLs(sandbox);
  const helix = start(t, sandbox, "endpoint/main.tf");
  await helix.sees(READ_HINT);

  helix.enter(`:open main.tf:${lineOf("main.tf", "depends_on")}:3`);
  await helix.sees(CAUSE_HINT);
  await helix.sees(WARNING);
  await helix.sees(ONE_WARNING);

  helix.press("Space", "a");
  // Helix puts the preferred action first.
  await helix.sees(new RegExp(REWRITE));
  helix.press("Enter");
  await helix.stopsSeeing(/depends_on = \[module\.vpc\]/);
  await helix.stopsSeeing(ONE_WARNING);
  // Helix has one line for a message, so all of it must fit there.
  await helix.sees(/^.{20,63} More in the log\.$/m);
  // Helix asks for hints only once it is idle after a key, and keys in its menu do not count.
  helix.press("Escape");
  await helix.stopsSeeing(/defers 2 data reads/);
  helix.enter(":write-all");
  await until(() => {
    assertRewrittenOnDisk(sandbox.project);
  });

  // The warning went because it was mended, not because the server did.
  sandbox.restoreExample();
  helix.enter(":reload-all");
  await helix.sees(ONE_WARNING);
});

test("Helix still gets diagnostics, hovers, definitions and formatting from terraform-ls", async (t) => {
  const sandbox = new Sandbox();
  installTerraformLs(sandbox);
  const helix = start(t, sandbox, "main.tf");
  await helix.sees(CAUSE_HINT);
  await helix.sees(OTHER_REMARK);
  helix.enter(":format");
  await helix.sees(/# formatted/);
  await helix.sees(CAUSE_HINT);

  helix.enter("/pends_o");
  helix.press("Space", "k");
  await helix.sees(/\[1\/2\]/);
  helix.press("M-n");
  await helix.sees(OTHER_HOVER);
  helix.press("Escape");
  await helix.stopsSeeing(OTHER_HOVER);
  helix.press("g", "d");
  await helix.sees(/NOR +network\/main\.tf/);
});

test("Helix serves .tofu files, without terraform-ls", async (t) => {
  const sandbox = new Sandbox();
  sandbox.rename("main.tf", "main.tofu");
  await start(t, sandbox, "main.tofu").sees(CAUSE_HINT);
});

test("Helix passes on the settings where the configuration shows them", async (t) => {
  const helix = start(t, new Sandbox(), "main.tf", (text) =>
    text.replace('# config.engine = "tofu"', 'config.rules.deferred-read = "error"'),
  );
  await helix.sees(CAUSE_HINT);
  helix.press("Space", "d");
  await helix.sees(/ERROR.*deferred-read/);
});

test("Helix downloads a missing module, once the configuration opts in", async (t) => {
  const sandbox = new Sandbox();
  installEngine(sandbox);
  sandbox.writeInProject("remote.tf", REMOTE_CALL);
  const helix = start(t, sandbox, "remote.tf:3:3", (text) =>
    text.replace("# config.trusted", "config.trusted"),
  );
  await helix.sees(/not analysed/);
  helix.press("Space", "a");
  await helix.sees(new RegExp(DOWNLOAD_ACTION));
  helix.press("Enter");
  await helix.sees(ONE_WARNING);
});

test("Helix marks Terragrunt's files, and goes from a read to the other unit's output", async (t) => {
  const sandbox = new Sandbox();
  commitUnits(sandbox);
  const helix = start(t, sandbox, "app/terragrunt.hcl:3:27");
  await helix.sees(UNIT_ERROR);
  helix.enter("/outputs");
  helix.press("g", "d");
  await helix.sees(OUTPUT);
  helix.enter(":open net/terragrunt.hcl:1:23");
  helix.press("r", "1");
  await helix.sees(UNIT_EDIT_HINT, () => {
    helix.press("Escape");
  });
});

test("Helix turns count into for_each, renames the block, and moves a key", async (t) => {
  const sandbox = new Sandbox();
  sandbox.writeInProject("users/main.tf", COUNTED);
  sandbox.commit();
  const helix = start(t, sandbox, "main.tf");
  await helix.sees(CAUSE_HINT);
  helix.enter(":open users/main.tf:3:1");
  await helix.sees(/count = length/);
  helix.press("Space", "a");
  await helix.sees(/Turn count/);
  helix.press("Enter");
  await helix.sees(/to += terraform_data\.user\["b"\]/);
  helix.enter(":goto 3");
  helix.press("Space", "r");
  await helix.sees(/rename-to:user/);
  helix.enter("s");
  await helix.sees(/to += terraform_data\.users/);
  helix.enter(":write");
  await helix.sees(/written/);
  sandbox.commit();
  helix.enter(":goto 1");
  helix.enter('/"a');
  helix.press("l", "h", "r", "c");
  await helix.sees(/this edit destroys/);
  helix.press("Space", "a");
  await helix.sees(/Add a moved block/);
  helix.press("Enter");
  await helix.sees(/to += terraform_data\.users\["c"\]/);
});
