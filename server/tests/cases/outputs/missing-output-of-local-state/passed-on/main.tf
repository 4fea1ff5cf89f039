data "terraform_remote_state" "network" {
  backend = "local"
  config = {
    path = "../network/terraform.tfstate"
  }
}

module "server" {
  source = "./server"
  vpc_id = data.terraform_remote_state.network.outputs.vpc_id
}
