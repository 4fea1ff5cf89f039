# `«old¦new»` marks an edit. Each block is a case of its own.

resource "aws_vpc" "to_default_tenancy" {
  cidr_block       = "10.1.0.0/16"
  instance_tenancy = "«dedicated¦default»"
}

resource "aws_vpc" "to_dedicated_tenancy" {
  cidr_block       = "10.2.0.0/16"
  instance_tenancy = "«default¦dedicated»"
}

resource "aws_security_group" "default_written_out" {
  name = "a"
  «¦description = "Managed by Terraform"»
}

resource "aws_security_group" "default_left" {
  name = "b"
  «¦description = "Other"»
}

resource "aws_ebs_volume" "grows" {
  availability_zone = "eu-west-1a"
  size              = «10¦20»
}

resource "aws_dynamodb_table" "other_key" {
  name         = "orders"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "«id¦order»"

  attribute {
    name = "«id¦order»"
    type = "S"
  }
}

resource "aws_ecr_repository" "images" {
  name = "images"
}

resource "aws_ecr_lifecycle_policy" "respelled" {
  repository = aws_ecr_repository.images.«name¦id»
  policy = «<<-JSON
    {"rules": [{"rulePriority": 1, "action": {"type": "expire"},
      "selection": {"tagStatus": "any", "countType": "imageCountMoreThan", "countNumber": 5}}]}
  JSON¦jsonencode({
    rules = [{
      rulePriority = 1
      action       = { type = "expire" }
      selection    = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 5 }
    }]
  })»
}

resource "aws_secretsmanager_secret" "all" {
  for_each = toset(["plain", "write-only"])
  name     = each.key
}

resource "aws_secretsmanager_secret_version" "other_value" {
  secret_id     = aws_secretsmanager_secret.all["plain"].id
  secret_string = "«one¦two»"
}

resource "aws_secretsmanager_secret_version" "write_only" {
  secret_id                = aws_secretsmanager_secret.all["write-only"].id
  secret_string_wo         = "«one¦two»"
  secret_string_wo_version = 1
}

resource "aws_ssm_parameter" "tier" {
  for_each = «{ up = "Standard", down = "Advanced" }¦{ up = "Advanced", down = "Standard" }»
  name     = each.key
  type     = "String"
  value    = "a"
  tier     = each.value
}
