terraform {
  backend "s3" {
    bucket = "state"
    key    = "network"
  }
}

variable "cidr" {
  type = string
}

output "cidr" {
  value = var.cidr
}
