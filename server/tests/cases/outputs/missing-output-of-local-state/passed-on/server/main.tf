variable "vpc_id" {}

resource "terraform_data" "server" {
  input = var.vpc_id
}
