data "terraform_remote_state" "network" {
  backend   = "s3"
  workspace = "prod"
  config = {
    bucket = "state"
    key    = "network"
  }
}

resource "aws_vpc" "app" {
  cidr_block = data.terraform_remote_state.network.outputs.cidr
}
