# Helm can make an object in the same install as its CRD only if that is in crds/,
# and only a subchart can put a condition on that folder.
apiVersion: v2
name: operator
description: The CRD of Atoll's operator
version: 0.0.0
