variable "name" { type = string }

resource "terraform_data" "this" {}

output "name" { value = "item-${var.name}" }
output "id" { value = terraform_data.this.id }
