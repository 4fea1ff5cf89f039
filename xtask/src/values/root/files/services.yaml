a: &base
  name: queue # a comment
  size: 3
  on_call: yes
  "on": no
  zones: [a, 'b', "10.0.0.0/16"]
b:
  <<: *base
  name: >-
    folded
    text
  zones:
    - 1.2.3
    - 8Gi
