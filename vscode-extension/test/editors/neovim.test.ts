import assert from "node:assert/strict";
import path from "node:path";
import { test, type TestContext } from "node:test";
import {
  assertRewrittenOnDisk,
  CAUSE_HINT,
  COUNTED,
  EDIT_HINT,
  EDITED_READ_HINT,
  JSON_CALL,
  lineOf,
  READ_HINT,
  REWRITE,
  WARNING,
} from "./support/example";
import { DOWNLOAD_ACTION, installEngine, REMOTE_CALL, REMOTE_HINT } from "./support/missing-module";
import { Sandbox, SERVER } from "./support/sandbox";
import { Terminal } from "./support/terminal";
import { installTerraformLs, OTHER_HOVER } from "./support/terraform-ls";
import { commitUnits, OUTPUT, UNIT_EDIT_HINT } from "./support/units";
import { until } from "./support/until";

/** The count of warnings in the status line. */
const ONE_WARNING = /main\.tf.* W:1/;

function start(
  t: TestContext,
  sandbox: Sandbox,
  file: string,
  adapt?: (text: string) => string,
): Terminal {
  sandbox.install("neovim.lua", ".config/nvim/plugin/hcl-deps.lua", adapt);
  sandbox.addToPath(path.dirname(SERVER));
  return new Terminal(t, sandbox, ["nvim", file]);
}

async function chooseAction(neovim: Terminal, title: string): Promise<void> {
  neovim.press("g", "r", "a");
  const offer = new RegExp(`^(\\d+): ${title}`, "m");
  neovim.enter(offer.exec(await neovim.sees(offer))?.[1] ?? assert.fail());
}

test("Neovim shows the warning, the hints and the lens, and applies the rewrite", async (t) => {
  const sandbox = new Sandbox();
  const neovim = start(t, sandbox, "endpoint/main.tf");
  await neovim.sees(READ_HINT);

  neovim.enter(`:edit +${lineOf("main.tf", "depends_on")} main.tf`);
  await neovim.sees(CAUSE_HINT);
  await neovim.sees(/defers 2 reads, may replace/);
  await neovim.sees(ONE_WARNING);
  neovim.press("C-w", "d");
  await neovim.sees(WARNING);

  await chooseAction(neovim, REWRITE);
  // A long message, such as the rewrite's effects, holds the screen until a key is pressed.
  const dismiss = () => {
    neovim.press("Escape");
  };
  await neovim.sees(/main\.tf \[\+\](?!.*W:)/, dismiss);
  neovim.enter(":wall");
  await until(() => {
    assertRewrittenOnDisk(sandbox.project);
  });

  // The warning went because it was mended, not because the server did.
  sandbox.restoreExample();
  neovim.enter(":execute 'bufdo edit!' | edit main.tf");
  await neovim.sees(ONE_WARNING, dismiss);
});

test("Neovim shows what an edit does, until it is committed", async (t) => {
  const sandbox = new Sandbox();
  sandbox.commit();
  const neovim = start(t, sandbox, "endpoint/main.tf");
  await neovim.sees(READ_HINT);
  neovim.enter(":split network/main.tf");
  neovim.enter(':%s/Tier = "private"/&, Team = "a"/');
  await neovim.sees(EDIT_HINT);
  await neovim.sees(EDITED_READ_HINT);
  await neovim.sees(/network\/main\.tf.* W:1/);

  neovim.enter(":write");
  await neovim.sees(/written/);
  sandbox.commit();
  await neovim.stopsSeeing(EDIT_HINT);
  await neovim.sees(READ_HINT);
});

test("Neovim writes the moved block for a rename, and chains a second", async (t) => {
  const sandbox = new Sandbox();
  sandbox.commit();
  const neovim = start(t, sandbox, "endpoint/main.tf");
  await neovim.sees(READ_HINT);
  neovim.enter(':%s/"this"/"ssm"/');
  await neovim.sees(/"ssm".*this edit destroys/);
  neovim.press("g", "r", "a");
  await neovim.sees(/^1: Add a moved block from aws_vpc_endpoint\.this to aws_vpc_endpoint\.ssm/m);
  neovim.enter("1");
  await neovim.sees(/from = aws_vpc_endpoint\.this/);
  await neovim.stopsSeeing(/this edit/);

  neovim.enter(':%s/"ssm"/"link"/');
  await neovim.sees(/this edit/);
  await chooseAction(neovim, "Add a moved block");
  const screen = await neovim.sees(/to += aws_vpc_endpoint\.link/);
  assert.deepEqual(screen.match(/(?<=from = aws_vpc_endpoint\.)\w+/g)?.sort(), ["ssm", "this"]);
  await neovim.stopsSeeing(/this edit/);
});

test("Neovim shows what both servers say beside terraform-ls, and renames", async (t) => {
  const sandbox = new Sandbox();
  installTerraformLs(sandbox);
  sandbox.write(
    ".config/nvim/plugin/terraform-ls.lua",
    `vim.lsp.config("terraformls", { cmd = { "terraform-ls", "serve" }, filetypes = { "terraform" } })
    vim.lsp.enable("terraformls")`,
  );
  const neovim = start(t, sandbox, "main.tf");
  await neovim.sees(CAUSE_HINT);
  await neovim.sees(/defers 2 reads, may replace/);
  await neovim.sees(/main\.tf.* W:1 I:1/);
  neovim.enter(":lua vim.lsp.buf.format()");
  await neovim.sees(/# formatted/);

  neovim.enter('/module "endpoint"');
  neovim.press("K");
  await neovim.sees(OTHER_HOVER);
  await neovim.sees(/# hcl-deps|^.*hcl-deps\s*$/m);
  neovim.enter(':lua vim.lsp.buf.rename("link")');
  await neovim.sees(/to += module\.link/);
});

test("Neovim serves .tofu files", async (t) => {
  const sandbox = new Sandbox();
  sandbox.rename("main.tf", "main.tofu");
  await start(t, sandbox, "main.tofu").sees(CAUSE_HINT);
});

test("Neovim serves .tf.json files", async (t) => {
  const sandbox = new Sandbox();
  sandbox.writeInProject("more.tf.json", JSON_CALL);
  await start(t, sandbox, "more.tf.json").sees(/defers 2 data reads/);
});

test("Neovim passes on the settings where the configuration shows them", async (t) => {
  const neovim = start(t, new Sandbox(), "main.tf", (text) =>
    text
      .replace("-- settings", "settings")
      .replace('engine = "tofu"', 'rules = { ["deferred-read"] = "error" }'),
  );
  await neovim.sees(/main\.tf.* E:1/);
});

test("Neovim downloads a missing module, once the configuration opts in", async (t) => {
  const sandbox = new Sandbox();
  installEngine(sandbox);
  sandbox.writeInProject("remote.tf", REMOTE_CALL);
  const neovim = start(t, sandbox, "remote.tf", (text) =>
    text.replace("-- init_options", "init_options"),
  );
  await neovim.sees(/remote\.tf.* I:1/);
  neovim.press("]", "d");
  await chooseAction(neovim, DOWNLOAD_ACTION);
  await neovim.sees(REMOTE_HINT, () => {
    neovim.press("Escape");
  });
});

test("Neovim marks Terragrunt's files, and goes from a read to the other unit's output", async (t) => {
  const sandbox = new Sandbox();
  commitUnits(sandbox);
  const neovim = start(t, sandbox, "app/terragrunt.hcl");
  await neovim.sees(/terragrunt\.hcl.* E:1/);
  neovim.enter("/outputs");
  neovim.press("C-]");
  await neovim.sees(OUTPUT);
  neovim.enter(":edit net/terragrunt.hcl");
  neovim.enter(":s/10.0/10.1/");
  await neovim.sees(UNIT_EDIT_HINT);
});

test("Neovim turns count into for_each, renames the block, and moves a key", async (t) => {
  const sandbox = new Sandbox();
  sandbox.writeInProject("users/main.tf", COUNTED);
  sandbox.commit();
  const neovim = start(t, sandbox, "main.tf");
  await neovim.sees(CAUSE_HINT);
  neovim.enter(":edit +3 users/main.tf");
  await neovim.sees(/count = length/);
  await chooseAction(neovim, "Turn count");
  await neovim.sees(/to += terraform_data\.user\["b"\]/);
  neovim.enter(':3 | lua vim.lsp.buf.rename("person")');
  await neovim.sees(/to += terraform_data\.person/);
  neovim.enter(":write");
  await neovim.sees(/written/);
  sandbox.commit();
  neovim.enter(':1s/"a"/"c"/');
  await neovim.sees(/this edit destroys/);
  await chooseAction(neovim, "Add a moved block");
  await neovim.sees(/to += terraform_data\.person\["c"\]/);
  await neovim.stopsSeeing(/this edit/);
});
