terraform {
  source = "../../modules/worker"
}

dependency "jobs" {
  config_path = "../jobs"
}

inputs = {
  queue = dependency.jobs.outputs.name
}
