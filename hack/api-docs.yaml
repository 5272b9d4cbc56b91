# Settings of crd-ref-docs, which writes docs/api.md.
processor:
  ignoreTypes:
    - "List$"
  ignoreFields:
    - "TypeMeta$"
render:
  kubernetesVersion: "1.37"
  # It gives these no heading, and would link to one.
  knownTypes:
    - {package: github.com/atoll-fleet/atoll/api/v1alpha1, name: ClusterName, link: clusterregistration.md}
    - {package: github.com/atoll-fleet/atoll/api/v1alpha1, name: JSONPointer, link: "https://www.rfc-editor.org/rfc/rfc6901"}
