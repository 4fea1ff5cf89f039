variable "enabled" {
  type = number
}

resource "aws_wafv2_ip_set" "blocked" {
  count = var.enabled
}

resource "aws_wafv2_web_acl" "this" {
  count = var.enabled

  dynamic "rule" {
    for_each = aws_wafv2_ip_set.blocked
    content {
      name = rule.value.arn
    }
  }
}
