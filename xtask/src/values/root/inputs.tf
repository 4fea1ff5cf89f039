# What the generated expressions refer to. Nothing exists yet, so every id and output is unknown.

resource "terraform_data" "text" { input = "a" }
resource "terraform_data" "number" { input = 1 }
resource "terraform_data" "flag" { input = true }
resource "terraform_data" "names" { input = tolist(["a", "b"]) }
resource "terraform_data" "tags" { input = tomap({ a = "b" }) }

resource "terraform_data" "counted" {
  count = 2
  input = "n${count.index}"
}

resource "terraform_data" "keyed" {
  for_each = { a = "one", b = "two" }
  input    = "${each.key}-${each.value}"
}

data "local_file" "x" {
  filename   = "files/note.txt"
  depends_on = [terraform_data.text]
}

module "counted" {
  source = "./item"
  count  = 2
  name   = count.index
}

module "keyed" {
  source   = "./item"
  for_each = toset(["b", "a"])
  name     = each.key
}

locals {
  x       = data.local_file.x.content
  text    = tostring(terraform_data.text.output)
  number  = tonumber(terraform_data.number.output)
  flag    = tobool(terraform_data.flag.output)
  name    = "web-app"
  zones   = tolist(["b", "a", "c"])
  tags    = tomap({ a = "one", env = "prod" })
  partly  = { a = "one", b = terraform_data.text.id }
  service = { name = "api", size = 2, on = true, zones = ["a", local.x] }
}
