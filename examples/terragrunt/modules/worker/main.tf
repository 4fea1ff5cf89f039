variable "queue" {
  type = string
}

resource "aws_cloudwatch_log_group" "worker" {
  name = var.queue
}
