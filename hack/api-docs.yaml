# Settings of crd-ref-docs, which writes docs/api.md.
processor:
  ignoreTypes:
    - "List$"
  ignoreFields:
    - "TypeMeta$"
render:
  kubernetesVersion: "1.37"
