/** Two Terragrunt units, of which one reads the other. */

import type { Sandbox } from "./sandbox";

export const UNITS = {
  "net/terragrunt.hcl": 'inputs = { cidr = "10.0.0.0/16" }\n',
  "net/outputs.tf": 'variable "cidr" {}\noutput "block" { value = var.cidr }\n',
  "app/terragrunt.hcl": `dependency "net" { config_path = "../net" }
inputs = { range = dependency.net.outputs.block }
dependencies { paths = ["../gone"] }
`,
  "app/main.tf": `variable "range" {}
resource "terraform_data" "server" { triggers_replace = var.range }
`,
};
export const UNIT_ERROR = /gone is no unit/;
export const OUTPUT = /output "block"/;
/** After an edit to the input of `net`. */
export const UNIT_EDIT_HINT = /this edit replaces terraform_data\.server/;

export function commitUnits(sandbox: Sandbox): void {
  for (const [file, text] of Object.entries(UNITS)) {
    sandbox.writeInProject(file, text);
  }
  sandbox.commit();
}
