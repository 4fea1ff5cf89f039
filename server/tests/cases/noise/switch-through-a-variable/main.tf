variable "on" {}
variable "number" {}

module "switched" {
  source  = "./waf"
  enabled = var.on ? 1 : 0
}

module "checked" {
  source  = "./checked"
  enabled = var.number
}

module "counted" {
  source  = "./waf"
  enabled = var.number
}
