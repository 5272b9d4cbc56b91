# Code generated from the Helm chart by `make generate`. DO NOT EDIT.
apiVersion: v1
kind: Namespace
metadata:
  name: atoll-system
  labels:
    app.kubernetes.io/part-of: atoll
---
# Source: atoll/templates/deployment.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: atoll-manager
  namespace: "atoll-system"
  labels:
    app.kubernetes.io/name: atoll-manager
    app.kubernetes.io/part-of: atoll
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: atoll-manager

---
# Source: atoll/templates/deployment.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: atoll-manager
  namespace: "atoll-system"
  labels:
    app.kubernetes.io/name: atoll-manager
    app.kubernetes.io/part-of: atoll

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: clusteroverridepolicies.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: ClusterOverridePolicy
    listKind: ClusterOverridePolicyList
    plural: clusteroverridepolicies
    shortNames:
    - cop
    singular: clusteroverridepolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .status.matchedCount
      name: Matched
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ClusterOverridePolicy overrides cluster-scoped objects, and objects
          in any namespace.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: OverridePolicySpec is which objects to change, in which clusters,
              and how.
            properties:
              priority:
                description: |-
                  Priority orders the policies that select an object. The higher applies
                  later, and so has the last word. Among equals, cluster-wide policies go
                  first; then those that select by kind, by labels and by name; then by name.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              resourceSelectors:
                description: |-
                  ResourceSelectors select objects. An object needs to match only one. A
                  GlobalWorkload is selected as itself or as the Deployment that it becomes.
                items:
                  description: ResourceSelector selects objects of one kind on the
                    hub.
                  properties:
                    apiVersion:
                      description: APIVersion is the group and version in which objects
                        are read and sent.
                      maxLength: 317
                      pattern: ^([a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*$
                      type: string
                    kind:
                      description: Kind is the objects' kind.
                      maxLength: 63
                      pattern: ^[A-Z][-A-Za-z0-9]*$
                      type: string
                    labelSelector:
                      description: LabelSelector selects objects by their labels.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  type: string
                                maxItems: 1024
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: each operator must be In or NotIn with values,
                                or Exists or DoesNotExist without
                              rule: (has(self.values) && self.values.size() > 0) ==
                                (self.operator in ['In', 'NotIn'])
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: each key must be a label's name
                            rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                      x-kubernetes-map-type: atomic
                    name:
                      description: Name selects one object.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace confines a cluster-wide policy to one
                        namespace.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .labelSelector
                    message: set name or labelSelector, not both
                    reason: FieldValueForbidden
                    rule: '!has(self.labelSelector) || !has(self.name)'
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              rules:
                description: Rules apply in order, each in the clusters that it matches.
                items:
                  description: 'OverrideRule is some changes, and the clusters that
                    get them: all, if it names none.'
                  properties:
                    annotations:
                      description: Annotations changes the object's own annotations,
                        not those of its pods.
                      properties:
                        remove:
                          description: Remove lists the keys to take out, if they
                            are there.
                          items:
                            maxLength: 317
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                          x-kubernetes-validations:
                          - message: keys under atoll.io/ are Atoll's own
                            rule: self.all(key, !key.startsWith('atoll.io/'))
                        set:
                          additionalProperties:
                            type: string
                          description: Set adds or replaces entries.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: keys under atoll.io/ are Atoll's own
                            rule: self.all(key, !key.startsWith('atoll.io/'))
                      type: object
                    args:
                      description: Args changes containers' arguments.
                      items:
                        description: 'ListOverride changes a command or its arguments:
                          set, then remove, then append.'
                        properties:
                          append:
                            description: Append adds items at the end.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                          container:
                            description: Container names a container or init container.
                              Unset means all.
                            maxLength: 63
                            type: string
                          remove:
                            description: Remove takes out every item that equals one
                              of these.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                          set:
                            description: Set replaces the list. An empty one clears
                              it.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                        x-kubernetes-validations:
                        - message: give set, remove or append
                          rule: has(self.set) || has(self.remove) || has(self.append)
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    clusterNames:
                      description: ClusterNames lists clusters.
                      items:
                        description: ClusterName is the name of a ClusterRegistration.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      maxItems: 1024
                      type: array
                      x-kubernetes-list-type: set
                    clusterSelector:
                      description: ClusterSelector selects clusters by label, as a
                        placement's does.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  type: string
                                maxItems: 1024
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: each operator must be In or NotIn with values,
                                or Exists or DoesNotExist without
                              rule: (has(self.values) && self.values.size() > 0) ==
                                (self.operator in ['In', 'NotIn'])
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: each key must be a label's name
                            rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                      x-kubernetes-map-type: atomic
                    command:
                      description: Command changes containers' commands.
                      items:
                        description: 'ListOverride changes a command or its arguments:
                          set, then remove, then append.'
                        properties:
                          append:
                            description: Append adds items at the end.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                          container:
                            description: Container names a container or init container.
                              Unset means all.
                            maxLength: 63
                            type: string
                          remove:
                            description: Remove takes out every item that equals one
                              of these.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                          set:
                            description: Set replaces the list. An empty one clears
                              it.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                        x-kubernetes-validations:
                        - message: give set, remove or append
                          rule: has(self.set) || has(self.remove) || has(self.append)
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    env:
                      description: Env sets and removes containers' environment variables.
                      items:
                        description: EnvOverride sets an environment variable, in
                          its place or else at the end, or removes it.
                        properties:
                          container:
                            description: Container names a container or init container.
                              Unset means all.
                            maxLength: 63
                            type: string
                          name:
                            description: Name is the variable's name.
                            maxLength: 253
                            pattern: ^[ -<>-~]+$
                            type: string
                          remove:
                            description: Remove removes it.
                            type: boolean
                          value:
                            description: Value is its value.
                            type: string
                          valueFrom:
                            description: ValueFrom is where its value comes from,
                              as in a pod.
                            properties:
                              configMapKeyRef:
                                description: Selects a key of a ConfigMap.
                                properties:
                                  key:
                                    description: |-
                                      The key to select from the ConfigMap's Data field.
                                      Keys in the BinaryData field are not currently propagated to container env vars.
                                    type: string
                                  name:
                                    default: ""
                                    description: |-
                                      Name of the referent.
                                      This field is effectively required, but due to backwards compatibility is
                                      allowed to be empty. Instances of this type with an empty value here are
                                      almost certainly wrong.
                                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                    type: string
                                  optional:
                                    description: Specify whether the ConfigMap or
                                      its key must be defined
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                              fieldRef:
                                description: |-
                                  Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                  spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                properties:
                                  apiVersion:
                                    description: Version of the schema the FieldPath
                                      is written in terms of, defaults to "v1".
                                    type: string
                                  fieldPath:
                                    description: Path of the field to select in the
                                      specified API version.
                                    type: string
                                required:
                                - fieldPath
                                type: object
                                x-kubernetes-map-type: atomic
                              fileKeyRef:
                                description: |-
                                  FileKeyRef selects a key of the env file.
                                  Requires the EnvFiles feature gate to be enabled.
                                properties:
                                  key:
                                    description: |-
                                      The key within the env file. An invalid key will prevent the pod from starting.
                                      The keys defined within a source may consist of any printable ASCII characters except '='.
                                      During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                    type: string
                                  optional:
                                    default: false
                                    description: |-
                                      Specify whether the file or its key must be defined. If the file or key
                                      does not exist, then the env var is not published.
                                      If optional is set to true and the specified key does not exist,
                                      the environment variable will not be set in the Pod's containers.

                                      If optional is set to false and the specified key does not exist,
                                      an error will be returned during Pod creation.
                                    type: boolean
                                  path:
                                    description: |-
                                      The path within the volume from which to select the file.
                                      Must be relative and may not contain the '..' path or start with '..'.
                                    type: string
                                  volumeName:
                                    description: The name of the volume mount containing
                                      the env file.
                                    type: string
                                required:
                                - key
                                - path
                                - volumeName
                                type: object
                                x-kubernetes-map-type: atomic
                              resourceFieldRef:
                                description: |-
                                  Selects a resource of the container: only resources limits and requests
                                  (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                properties:
                                  containerName:
                                    description: 'Container name: required for volumes,
                                      optional for env vars'
                                    type: string
                                  divisor:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Specifies the output format of the
                                      exposed resources, defaults to "1"
                                    minimum: 0
                                    pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  resource:
                                    description: 'Required: resource to select'
                                    type: string
                                required:
                                - resource
                                type: object
                                x-kubernetes-map-type: atomic
                              secretKeyRef:
                                description: Selects a key of a secret in the pod's
                                  namespace
                                properties:
                                  key:
                                    description: The key of the secret to select from.  Must
                                      be a valid secret key.
                                    type: string
                                  name:
                                    default: ""
                                    description: |-
                                      Name of the referent.
                                      This field is effectively required, but due to backwards compatibility is
                                      allowed to be empty. Instances of this type with an empty value here are
                                      almost certainly wrong.
                                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                    type: string
                                  optional:
                                    description: Specify whether the Secret or its
                                      key must be defined
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, valueFrom and remove
                          rule: '[has(self.value), has(self.valueFrom), has(self.remove)
                            && self.remove].exists_one(set, set)'
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    images:
                      description: Images change parts of image references.
                      items:
                        description: ImageOverride replaces the parts of an image
                          reference that it sets.
                        properties:
                          container:
                            description: Container names a container or init container.
                              Unset means all.
                            maxLength: 63
                            type: string
                          digest:
                            description: Digest pins the image, as sha256:HEX. Empty
                              removes it.
                            maxLength: 512
                            type: string
                          path:
                            description: Path is a JSON pointer to one image reference,
                              for a kind that keeps it outside a pod spec.
                            maxLength: 512
                            pattern: ^(/([^/~]|~[01])+)+$
                            type: string
                            x-kubernetes-validations:
                            - message: an image cannot be in apiVersion, kind, metadata
                                or status
                              rule: '!self.startsWith(''/metadata/'') && !self.startsWith(''/status/'')
                                && !(self in [''/apiVersion'', ''/kind'', ''/metadata'',
                                ''/status''])'
                          registry:
                            description: Registry is the host, and may go on with
                              a path. Empty removes it.
                            maxLength: 512
                            type: string
                          repository:
                            description: Repository is the path between the registry
                              and the tag.
                            maxLength: 512
                            minLength: 1
                            type: string
                          tag:
                            description: Tag also drops the image's digest, which
                              would outrank it. Empty removes the tag.
                            maxLength: 512
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: set registry, repository, tag or digest
                          rule: has(self.registry) || has(self.repository) || has(self.tag)
                            || has(self.digest)
                        - fieldPath: .path
                          message: set container or path, not both
                          reason: FieldValueForbidden
                          rule: '!has(self.container) || !has(self.path)'
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    jsonPatch:
                      description: JSONPatch is a JSON patch (RFC 6902).
                      items:
                        description: PatchOperation is one step of a JSON patch.
                        properties:
                          from:
                            description: From is what move and copy take.
                            maxLength: 512
                            pattern: ^(/([^/~]|~[01])+)+$
                            type: string
                          op:
                            description: Op is add, remove, replace, move, copy or
                              test.
                            enum:
                            - add
                            - remove
                            - replace
                            - move
                            - copy
                            - test
                            type: string
                          path:
                            description: Path is where it acts.
                            maxLength: 512
                            pattern: ^(/([^/~]|~[01])+)+$
                            type: string
                          value:
                            description: 'Value is for add, replace and test: any
                              JSON but null.'
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - op
                        - path
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .from
                          message: move and copy need from, and the others take none
                          rule: has(self.from) == (self.op in ['move', 'copy'])
                        - fieldPath: .path
                          message: an override cannot change apiVersion, kind, status
                            or metadata, other than single labels and annotations
                          reason: FieldValueForbidden
                          rule: self.op == 'test' || !(self.path in ['/apiVersion',
                            '/kind', '/metadata', '/status'] || ['/apiVersion/', '/kind/',
                            '/metadata/', '/status/'].exists(p, self.path.startsWith(p)))
                            || ['/metadata/labels/', '/metadata/annotations/'].exists(p,
                            self.path.startsWith(p))
                        - fieldPath: .from
                          message: an override cannot change apiVersion, kind, status
                            or metadata, other than single labels and annotations
                          reason: FieldValueForbidden
                          rule: self.op != 'move' || !has(self.from) || !(self.from
                            in ['/apiVersion', '/kind', '/metadata', '/status'] ||
                            ['/apiVersion/', '/kind/', '/metadata/', '/status/'].exists(p,
                            self.from.startsWith(p))) || ['/metadata/labels/', '/metadata/annotations/'].exists(p,
                            self.from.startsWith(p))
                        - fieldPath: .path
                          message: keys under atoll.io/ are Atoll's own
                          reason: FieldValueForbidden
                          rule: self.op == 'test' || !(self.path.startsWith('/metadata/labels/atoll.io~1')
                            || self.path.startsWith('/metadata/annotations/atoll.io~1'))
                        - fieldPath: .from
                          message: keys under atoll.io/ are Atoll's own
                          reason: FieldValueForbidden
                          rule: self.op != 'move' || !has(self.from) || !(self.from.startsWith('/metadata/labels/atoll.io~1')
                            || self.from.startsWith('/metadata/annotations/atoll.io~1'))
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    labels:
                      description: Labels changes the object's own labels, not those
                        of its pods.
                      properties:
                        remove:
                          description: Remove lists the keys to take out, if they
                            are there.
                          items:
                            maxLength: 317
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                          x-kubernetes-validations:
                          - message: keys under atoll.io/ are Atoll's own
                            rule: self.all(key, !key.startsWith('atoll.io/'))
                        set:
                          additionalProperties:
                            type: string
                          description: Set adds or replaces entries.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: keys under atoll.io/ are Atoll's own
                            rule: self.all(key, !key.startsWith('atoll.io/'))
                      type: object
                    mergePatch:
                      description: 'MergePatch is a JSON merge patch (RFC 7386): maps
                        are merged, and a list is replaced whole.'
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    regions:
                      description: Regions lists regions.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 128
                      type: array
                      x-kubernetes-list-type: set
                  type: object
                maxItems: 128
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
            required:
            - resourceSelectors
            - rules
            type: object
          status:
            default:
              observedGeneration: -1
            description: OverridePolicyStatus is what an override policy has matched.
            properties:
              conditions:
                description: |-
                  Conditions are Ready, Reconciling and Stalled. They are about the policy:
                  a rule that fails on an object shows on that object's binding.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              matchedCount:
                description: MatchedCount counts the placed objects that the policy
                  selects.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: clusterpropagationpolicies.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: ClusterPropagationPolicy
    listKind: ClusterPropagationPolicyList
    plural: clusterpropagationpolicies
    shortNames:
    - cpp
    singular: clusterpropagationpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .spec.placementStrategy
      name: Strategy
      type: string
    - jsonPath: .status.matchedCount
      name: Matched
      type: integer
    - jsonPath: .status.lostCount
      name: Lost
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ClusterPropagationPolicy places cluster-scoped objects, and objects
          in any namespace.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: PropagationPolicySpec is which objects to place, and where.
            properties:
              adopt:
                description: |-
                  Adopt says what to do when a member already has an object of the name that
                  no hub made: Never (the default) leaves it alone and shows a conflict,
                  IfIdentical takes it over if that changes nothing in it, and Always overwrites it.
                enum:
                - Never
                - IfIdentical
                - Always
                type: string
              allOrNothing:
                description: |-
                  AllOrNothing places replicas only when all that wait can be placed at once,
                  and moves them only when all that ought to move can. Under Duplicate, a
                  cluster gets the full count or nothing more.
                type: boolean
              clusterNames:
                description: ClusterNames lists the clusters that may be used. Empty
                  means any.
                items:
                  description: ClusterName is the name of a ClusterRegistration.
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                maxItems: 1024
                type: array
                x-kubernetes-list-type: set
              clusterSelector:
                description: |-
                  ClusterSelector selects the clusters that may be used, by the labels of
                  their registrations. A registration's name, region, zone and provider count as the
                  labels kubernetes.io/metadata.name, topology.kubernetes.io/region, topology.kubernetes.io/zone and
                  atoll.io/provider.
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key:
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          items:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1024
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: each operator must be In or NotIn with values, or
                          Exists or DoesNotExist without
                        rule: (has(self.values) && self.values.size() > 0) == (self.operator
                          in ['In', 'NotIn'])
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a label's name
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                type: object
                x-kubernetes-map-type: atomic
              failback:
                description: |-
                  Failback returns them. By default it does so once the cluster has been
                  healthy for 2m, and waits twice as long after each flap.
                properties:
                  after:
                    description: After is how long the change must last, such as 30s
                      or 1h30m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                  enabled:
                    description: |-
                      Enabled turns the move on or off. Unset, it is on for what is stateless
                      and off for what is stateful.
                    type: boolean
                type: object
              failover:
                description: |-
                  Failover places an unhealthy cluster's replicas elsewhere. By default it
                  does so 15s after the start of the outage.
                properties:
                  after:
                    description: After is how long the change must last, such as 30s
                      or 1h30m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                  enabled:
                    description: |-
                      Enabled turns the move on or off. Unset, it is on for what is stateless
                      and off for what is stateful.
                    type: boolean
                  preemptAfter:
                    description: |-
                      PreemptAfter is how long the outage must last before those that find no
                      free room may preempt. The default is 2m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                type: object
              maxClusters:
                description: MaxClusters bounds the number of clusters that hold a
                  share. Unset means no bound.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              onDeletion:
                description: |-
                  OnDeletion says what becomes of the copies when the object is deleted from
                  the hub. Remove (the default) deletes them, except for Namespaces, CRDs,
                  PersistentVolumes and their claims. RemoveAll deletes those too, also from
                  a cluster that they no longer belong in. Keep deletes none.
                enum:
                - Remove
                - RemoveAll
                - Keep
                type: string
              placementStrategy:
                default: Spread
                description: PlacementStrategy is Spread, BinPack, Weighted or Duplicate.
                enum:
                - Spread
                - BinPack
                - Weighted
                - Duplicate
                type: string
              priority:
                description: |-
                  Priority settles who gets an object that several policies select. The
                  higher wins; then the one that selects by name, then by labels; then the
                  namespaced one; then the one whose name sorts first.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              regionPreference:
                description: RegionPreference lists the regions that may be used,
                  best first. Empty means any.
                items:
                  maxLength: 63
                  minLength: 1
                  type: string
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              replicaOwner:
                description: |-
                  ReplicaOwner says who sets a copy's replica count: the Hub (the default),
                  or the Member, for its own HPA. Then the share is only the count that a copy starts with.
                enum:
                - Hub
                - Member
                type: string
              reschedule:
                description: |-
                  Reschedule places replicas elsewhere that a healthy cluster cannot schedule,
                  or keeps refusing. By default it does so after 1m.
                properties:
                  after:
                    description: After is how long the change must last, such as 30s
                      or 1h30m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                  enabled:
                    description: |-
                      Enabled turns the move on or off. Unset, it is on for what is stateless
                      and off for what is stateful.
                    type: boolean
                  unhealthyAfter:
                    description: |-
                      UnhealthyAfter also makes a workload leave a cluster where it has not been
                      ready for this long, while it is ready in another. Unset, it stays.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                type: object
              resourceSelectors:
                description: ResourceSelectors select objects. An object needs to
                  match only one.
                items:
                  description: ResourceSelector selects objects of one kind on the
                    hub.
                  properties:
                    apiVersion:
                      description: APIVersion is the group and version in which objects
                        are read and sent.
                      maxLength: 317
                      pattern: ^([a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*$
                      type: string
                    kind:
                      description: Kind is the objects' kind.
                      maxLength: 63
                      pattern: ^[A-Z][-A-Za-z0-9]*$
                      type: string
                    labelSelector:
                      description: LabelSelector selects objects by their labels.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  type: string
                                maxItems: 1024
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: each operator must be In or NotIn with values,
                                or Exists or DoesNotExist without
                              rule: (has(self.values) && self.values.size() > 0) ==
                                (self.operator in ['In', 'NotIn'])
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: each key must be a label's name
                            rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                      x-kubernetes-map-type: atomic
                    name:
                      description: Name selects one object.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace confines a cluster-wide policy to one
                        namespace.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .labelSelector
                    message: set name or labelSelector, not both
                    reason: FieldValueForbidden
                    rule: '!has(self.labelSelector) || !has(self.name)'
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              rollout:
                description: Rollout stages changes. Without it, every cluster gets
                  a change at once.
                properties:
                  stages:
                    description: |-
                      Stages are taken in order. A cluster belongs to the first that matches it,
                      and those that match none make up a last stage.
                    items:
                      description: Stage is a group of clusters that get a change
                        together.
                      properties:
                        clusterNames:
                          description: ClusterNames lists clusters.
                          items:
                            description: ClusterName is the name of a ClusterRegistration.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          maxItems: 1024
                          type: array
                          x-kubernetes-list-type: set
                        clusterSelector:
                          description: ClusterSelector selects clusters by label,
                            as a placement's does.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    maxLength: 317
                                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                      type: string
                                    maxItems: 1024
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                                x-kubernetes-validations:
                                - message: each operator must be In or NotIn with
                                    values, or Exists or DoesNotExist without
                                  rule: (has(self.values) && self.values.size() >
                                    0) == (self.operator in ['In', 'NotIn'])
                              maxItems: 64
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              maxProperties: 64
                              type: object
                              x-kubernetes-validations:
                              - message: each key must be a label's name
                                rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                          type: object
                          x-kubernetes-map-type: atomic
                        name:
                          description: Name is how status refers to the stage.
                          maxLength: 63
                          minLength: 1
                          type: string
                        regions:
                          description: Regions lists regions.
                          items:
                            maxLength: 63
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: set
                        soak:
                          description: Soak is how long all of the stage's copies
                            must stay ready before the next stage starts.
                          pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                required:
                - stages
                type: object
              spreadClusters:
                description: SpreadClusters is how many clusters Spread divides over.
                  The default is 3.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              spreadConstraints:
                description: |-
                  SpreadConstraints bound how replicas lie over regions, zones, providers or
                  other groups of clusters. They all hold, and outweigh the strategy.
                items:
                  description: |-
                    SpreadConstraint groups clusters by the value of a label, and bounds how
                    replicas lie over the groups. Replicas that would break it wait.
                  properties:
                    maxGroups:
                      description: MaxGroups is how many groups may hold a share.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    maxSkew:
                      description: |-
                        MaxSkew is how many more replicas one group may have than another. It
                        compares as many groups as maxGroups and maxClusters allow, full ones too,
                        but none whose clusters are all unhealthy or tainted.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    minGroups:
                      description: |-
                        MinGroups is how many groups must hold a share, if there are that many
                        replicas. One replica waits for each group that is missing.
                      format: int32
                      maximum: 1024
                      minimum: 1
                      type: integer
                    topologyKey:
                      description: |-
                        TopologyKey is a label of ClusterRegistrations, as clusterSelector sees them:
                        topology.kubernetes.io/region, topology.kubernetes.io/zone, atoll.io/provider,
                        kubernetes.io/metadata.name or any other. A cluster without it is not used.
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                      type: string
                  required:
                  - topologyKey
                  type: object
                  x-kubernetes-validations:
                  - message: one of minGroups, maxGroups and maxSkew must be set
                    rule: has(self.minGroups) || has(self.maxGroups) || has(self.maxSkew)
                  - fieldPath: .minGroups
                    message: minGroups may not exceed maxGroups
                    rule: '!has(self.minGroups) || !has(self.maxGroups) || self.minGroups
                      <= self.maxGroups'
                maxItems: 4
                type: array
                x-kubernetes-list-map-keys:
                - topologyKey
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: only one constraint may have maxSkew
                  rule: self.filter(c, has(c.maxSkew)).size() <= 1
              suspend:
                description: Suspend stops scheduling, delivery or both.
                properties:
                  delivery:
                    description: Delivery stops all writes to the object's copies,
                      in every member.
                    type: boolean
                  deliveryTo:
                    description: DeliveryTo does so in these members only.
                    items:
                      description: ClusterName is the name of a ClusterRegistration.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    maxItems: 1024
                    type: array
                    x-kubernetes-list-type: set
                  scheduling:
                    description: Scheduling keeps every share as it is, whatever happens.
                      What has no cluster yet gets none.
                    type: boolean
                type: object
              tolerations:
                description: Tolerations are for the taints of clusters. Those of
                  nodes go in the pod template.
                items:
                  description: Toleration lets a workload use clusters that bear a
                    matching taint.
                  properties:
                    effect:
                      description: Effect is the taint's effect. Unset matches both.
                      enum:
                      - NoSchedule
                      - NoExecute
                      type: string
                    key:
                      description: Key is the taint's key. Empty matches every key.
                      maxLength: 317
                      type: string
                    operator:
                      default: Equal
                      description: Operator is Equal or Exists.
                      enum:
                      - Equal
                      - Exists
                      type: string
                    value:
                      description: Value is the taint's value, for the operator Equal.
                      maxLength: 63
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .operator
                    message: 'a toleration without a key needs operator: Exists'
                    rule: (has(self.key) && self.key.size() > 0) || self.operator
                      == 'Exists'
                  - fieldPath: .value
                    message: 'operator: Exists takes no value'
                    rule: self.operator != 'Exists' || !has(self.value) || self.value.size()
                      == 0
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              weights:
                description: |-
                  Weights are the proportions of the Weighted strategy. A cluster has the
                  weight of the first entry that names it. An eligible cluster that none
                  names takes only what the others have no room for.
                items:
                  description: Weight gives each of some clusters a weight.
                  properties:
                    clusterNames:
                      description: ClusterNames are the clusters that each have this
                        weight.
                      items:
                        description: ClusterName is the name of a ClusterRegistration.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      maxItems: 1024
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: set
                    weight:
                      description: Weight is relative to the other clusters' weights.
                      format: int32
                      maximum: 1000000
                      minimum: 1
                      type: integer
                  required:
                  - clusterNames
                  - weight
                  type: object
                maxItems: 1024
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
            required:
            - resourceSelectors
            type: object
            x-kubernetes-validations:
            - fieldPath: .weights
              message: the Weighted strategy needs weights
              reason: FieldValueRequired
              rule: has(self.weights) || !has(self.placementStrategy) || self.placementStrategy
                != 'Weighted'
            - fieldPath: .weights
              message: 'weights need placementStrategy: Weighted'
              reason: FieldValueForbidden
              rule: '!has(self.weights) || (has(self.placementStrategy) && self.placementStrategy
                == ''Weighted'')'
            - fieldPath: .spreadClusters
              message: 'spreadClusters needs placementStrategy: Spread'
              reason: FieldValueForbidden
              rule: '!has(self.spreadClusters) || !has(self.placementStrategy) ||
                self.placementStrategy == ''Spread'''
            - fieldPath: .spreadClusters
              message: spreadClusters may not exceed maxClusters
              rule: '!has(self.spreadClusters) || !has(self.maxClusters) || self.spreadClusters
                <= self.maxClusters'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed maxClusters
              rule: '!has(self.spreadConstraints) || !has(self.maxClusters) || self.spreadConstraints.all(c,
                !has(c.minGroups) || c.minGroups <= self.maxClusters)'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed spreadClusters
              rule: '!has(self.spreadConstraints) || !has(self.spreadClusters) ||
                self.spreadConstraints.all(c, !has(c.minGroups) || c.minGroups <=
                self.spreadClusters)'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed the number of clusterNames
              rule: '!has(self.spreadConstraints) || !has(self.clusterNames) || self.clusterNames.size()
                == 0 || self.spreadConstraints.all(c, !has(c.minGroups) || c.minGroups
                <= self.clusterNames.size())'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed the number of regions in regionPreference
              rule: '!has(self.spreadConstraints) || !has(self.regionPreference) ||
                self.regionPreference.size() == 0 || self.spreadConstraints.all(c,
                !has(c.minGroups) || c.topologyKey != ''topology.kubernetes.io/region''
                || c.minGroups <= self.regionPreference.size())'
            - fieldPath: .spreadConstraints
              message: maxSkew needs a strategy that divides, and Duplicate does not
              rule: '!has(self.spreadConstraints) || !has(self.placementStrategy)
                || self.placementStrategy != ''Duplicate'' || self.spreadConstraints.all(c,
                !has(c.maxSkew))'
            - fieldPath: .spreadConstraints
              message: maxSkew needs failback, which restores it after an outage
              rule: '!has(self.spreadConstraints) || !has(self.failback) || !has(self.failback.enabled)
                || self.failback.enabled || self.spreadConstraints.all(c, !has(c.maxSkew))'
          status:
            default:
              observedGeneration: -1
            description: PropagationPolicyStatus is what a policy has matched.
            properties:
              conditions:
                description: |-
                  Conditions are Ready, Reconciling and Stalled. They are about the policy:
                  how each object fares is on its binding.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lost:
                description: Lost names the first 50 of them.
                items:
                  description: LostObject is an object that went to a better policy.
                  properties:
                    apiVersion:
                      description: APIVersion is the object's group and version.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is unset for a cluster-scoped object.
                      type: string
                    to:
                      description: To is the policy that places it.
                      properties:
                        kind:
                          description: Kind is the policy's kind.
                          type: string
                        name:
                          description: Name is the policy's name.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                  required:
                  - apiVersion
                  - kind
                  - name
                  - to
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              lostCount:
                description: LostCount counts the objects that it selects and another
                  policy places.
                format: int32
                type: integer
              matched:
                description: Matched names the first 50 of them.
                items:
                  description: ObjectReference names an object.
                  properties:
                    apiVersion:
                      description: APIVersion is the object's group and version.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is unset for a cluster-scoped object.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              matchedCount:
                description: MatchedCount counts the objects that the policy selects
                  and places.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: clusterregistrations.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: ClusterRegistration
    listKind: ClusterRegistrationList
    plural: clusterregistrations
    shortNames:
    - creg
    singular: clusterregistration
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.region
      name: Region
      type: string
    - jsonPath: .status.healthy
      name: Healthy
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .status.readyNodes
      name: Nodes
      type: integer
    - jsonPath: .status.observedCapacity.cpu
      name: CPU
      type: string
    - jsonPath: .status.allocatedCapacity.cpu
      name: CPU-Allocated
      type: string
    - jsonPath: .status.kubernetesVersion
      name: Version
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ClusterRegistration makes a cluster a member of the fleet. Deleting it leaves
          whatever runs in the member running.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ClusterRegistrationSpec says where a member is and how to
              reach it.
            properties:
              allowedNamespaces:
                description: |-
                  AllowedNamespaces lists the namespaces whose objects may be sent here,
                  each a name or a prefix that ends in "*". Empty means "*". No pattern
                  matches atoll-system or a kube-* namespace: list those by name.
                items:
                  maxLength: 63
                  minLength: 1
                  pattern: ^[a-z0-9-]*\*?$
                  type: string
                maxItems: 1024
                type: array
                x-kubernetes-list-type: set
              capacityCeiling:
                description: CapacityCeiling lets nodes that the member's autoscaler
                  can add count as room.
                properties:
                  nodeGroups:
                    description: NodeGroups are the sorts of node that it can add.
                    items:
                      description: NodeGroup is some like nodes, of which there may
                        be none yet.
                      properties:
                        allocatable:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            minimum: 0
                            pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                            x-kubernetes-int-or-string: true
                          description: |-
                            Allocatable is what a new node has left for workloads, once its DaemonSets
                            run. Without "pods" it takes 110.
                          maxProperties: 32
                          minProperties: 1
                          type: object
                        labels:
                          additionalProperties:
                            type: string
                          description: Labels are those of a new node. A node that
                            has them all is one of the group.
                          maxProperties: 64
                          minProperties: 1
                          type: object
                        maxNodes:
                          description: MaxNodes is the most that the group can have,
                            with those that it has now.
                          format: int32
                          maximum: 5000
                          minimum: 0
                          type: integer
                        taints:
                          description: Taints are those of a new node.
                          items:
                            description: |-
                              The node this Taint is attached to has the "effect" on
                              any pod that does not tolerate the Taint.
                            properties:
                              effect:
                                description: |-
                                  Required. The effect of the taint on pods
                                  that do not tolerate the taint.
                                  Valid effects are NoSchedule, PreferNoSchedule and NoExecute.
                                type: string
                              key:
                                description: Required. The taint key to be applied
                                  to a node.
                                type: string
                              timeAdded:
                                description: TimeAdded represents the time at which
                                  the taint was added.
                                format: date-time
                                type: string
                              value:
                                description: The taint value corresponding to the
                                  taint key.
                                type: string
                            required:
                            - effect
                            - key
                            type: object
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - allocatable
                      - labels
                      - maxNodes
                      type: object
                    maxItems: 64
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                  provisioningTimeout:
                    description: |-
                      ProvisioningTimeout is how long a pod may wait for a new node before its
                      replica is placed elsewhere. The default is 10m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                required:
                - nodeGroups
                type: object
              clusterID:
                description: |-
                  ClusterID is the UID of the member's kube-system namespace. When it is
                  set, credentials that lead to any other cluster are not used.
                maxLength: 64
                type: string
              cost:
                description: Cost makes a cheaper member score better than an otherwise
                  equal one.
                properties:
                  hourly:
                    additionalProperties:
                      description: Price is a decimal number in a string, such as
                        "0.031".
                      pattern: ^[0-9]{1,12}(\.[0-9]{1,12})?$
                      type: string
                    description: |-
                      Hourly is the price of one unit of each resource for an hour. The unit is
                      a GiB for memory, storage and huge pages, and one for all else.
                    maxProperties: 32
                    type: object
                required:
                - hourly
                type: object
              kubeconfigSecretRef:
                description: |-
                  KubeconfigSecretRef names a Secret in atoll-system whose key "kubeconfig"
                  reaches the member. The kubeconfig may name no local file, and no command
                  but those of the manager's --allow-exec-plugin.
                properties:
                  name:
                    description: Name is the Secret's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              prometheus:
                description: Prometheus is where the usage of the member's containers
                  is read, for the rebalancer and `atoll capacity`.
                properties:
                  headers:
                    additionalProperties:
                      description: HeaderValue is one line of printable ASCII.
                      maxLength: 1024
                      pattern: ^[ -~]*$
                      type: string
                    description: Headers are sent with each query, such as X-Scope-OrgID.
                      Secret ones belong in secretRef.
                    maxProperties: 16
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a header's name, and not Authorization,
                        Host or Content-*
                      rule: self.all(k, k.matches('^[A-Za-z0-9-]{1,128}$') && !k.matches('^(?i)(authorization|host|content-.*)$'))
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: 'MatchLabels picks out this member''s series in a
                      store that several share, such as {cluster: paris}.'
                    maxProperties: 8
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a Prometheus label's name
                      rule: self.all(k, k.matches('^[a-zA-Z_][a-zA-Z0-9_]{0,127}$')
                        && !k.startsWith('__'))
                  scrapeInterval:
                    default: 1m
                    description: ScrapeInterval is how often the server samples containers.
                      Rates are taken over five times that.
                    pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                    type: string
                    x-kubernetes-validations:
                    - message: must be between 1s and 5m
                      rule: duration(self) >= duration('1s') && duration(self) <=
                        duration('5m')
                  secretRef:
                    description: |-
                      SecretRef names a Secret in atoll-system. Its keys, all optional, are token; username and
                      password; ca.crt; tls.crt and tls.key; and header.NAME for any further header.
                    properties:
                      name:
                        description: Name is the Secret's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  url:
                    description: URL is the server's address as the manager dials
                      it, with any path before /api/v1.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be an http or https URL without credentials or
                        a query
                      rule: self.matches('^https?://[^/?#@[:space:]]+(/[^?#[:space:]]*)?$')
                required:
                - url
                type: object
              provider:
                description: Provider is seen by cluster selectors as the label atoll.io/provider.
                maxLength: 63
                type: string
              region:
                description: Region is what a workload's regionPreference refers to.
                maxLength: 63
                minLength: 1
                type: string
              taints:
                description: Taints keep away the workloads that do not tolerate them.
                items:
                  description: Taint marks a member as one to avoid.
                  properties:
                    effect:
                      description: Effect is NoSchedule or NoExecute.
                      enum:
                      - NoSchedule
                      - NoExecute
                      type: string
                    key:
                      description: Key is what a toleration names.
                      maxLength: 317
                      minLength: 1
                      type: string
                    value:
                      description: Value is what a toleration with the operator Equal
                        must match.
                      maxLength: 63
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - key
                - effect
                x-kubernetes-list-type: map
              tunnel:
                description: |-
                  Tunnel takes the place of kubeconfigSecretRef for a member that the hub
                  cannot dial. An agent in the member dials the hub instead.
                properties:
                  serviceAccountName:
                    description: |-
                      ServiceAccountName names the ServiceAccount in the hub's atoll-system as
                      which the agent attaches, with the token of one of its token Secrets.
                      Deleting that Secret closes the tunnel.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - serviceAccountName
                type: object
              zone:
                description: Zone is seen by cluster selectors as the label topology.kubernetes.io/zone.
                maxLength: 63
                type: string
            required:
            - region
            type: object
            x-kubernetes-validations:
            - fieldPath: .kubeconfigSecretRef
              message: exactly one of kubeconfigSecretRef and tunnel must be set
              rule: has(self.kubeconfigSecretRef) != has(self.tunnel)
          status:
            description: |-
              ClusterRegistrationStatus is a member's health and capacity. While the member
              is silent, the figures are the last that were seen.
            properties:
              allocatedCapacity:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: |-
                  AllocatedCapacity is the requests of anyone's pods on those nodes, and of
                  the replicas that Atoll has placed here whose pods have no node yet.
                type: object
              clusterID:
                description: ClusterID is the UID of the member's kube-system namespace.
                type: string
              conditions:
                description: |-
                  Conditions are Ready, Reconciling and Stalled. Ready's last transition is
                  the start of the present outage, or the end of the last.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              healthy:
                description: Healthy is true while the member answers probes and watches
                  and has a ready node.
                type: boolean
              hub:
                description: Hub is true when the member is the hub's own cluster.
                type: boolean
              kubernetesVersion:
                description: KubernetesVersion is the version of the member's API
                  server.
                type: string
              lastProbeTime:
                description: LastProbeTime is when the member was last probed, whatever
                  the outcome.
                format: date-time
                type: string
              observedCapacity:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: ObservedCapacity is the allocatable of all ready, uncordoned
                  nodes.
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              readyNodes:
                description: ReadyNodes counts the nodes that are ready.
                format: int32
                type: integer
              recentOutages:
                description: |-
                  RecentOutages holds the start of the latest outages, oldest first. Each
                  further one within half an hour doubles the wait before failback.
                items:
                  format: date-time
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              strayCount:
                description: |-
                  StrayCount counts the objects in the member that bear this hub's stamp
                  but of which the hub has no record. Atoll leaves them running.
                format: int32
                type: integer
              strays:
                description: Strays names the first 50 of them.
                items:
                  description: ObjectReference names an object.
                  properties:
                    apiVersion:
                      description: APIVersion is the object's group and version.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is unset for a cluster-scoped object.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name must be a DNS label: at most 63 characters and no
            dots'
          rule: self.metadata.name.size() <= 63 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: fleetquotas.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: FleetQuota
    listKind: FleetQuotaList
    plural: fleetquotas
    shortNames:
    - fq
    singular: fleetquota
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.summary
      name: Used
      type: string
    - jsonPath: .status.monthlyCost
      name: Monthly-Cost
      type: string
    - jsonPath: .spec.monthlyBudget
      name: Budget
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          FleetQuota bounds what a namespace may have placed over the whole fleet, and
          grants it the right to preempt. Work over quota waits; nothing is evicted.
          Where a namespace has several, every bound holds and every grant counts.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: FleetQuotaSpec is a namespace's bounds and grants.
            properties:
              allowedPriorityClasses:
                description: AllowedPriorityClasses are the classes with which the
                  namespace's workloads may preempt.
                items:
                  maxLength: 253
                  minLength: 1
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              hard:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  minimum: 0
                  pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                  x-kubernetes-int-or-string: true
                description: |-
                  Hard bounds the requests of the replicas that have a cluster. A key is a
                  resource's name, with or without "requests." before it, or "pods".
                maxProperties: 32
                type: object
                x-kubernetes-validations:
                - message: a FleetQuota bounds only pods and their requests, such
                    as cpu, requests.memory or nvidia.com/gpu
                  rule: self.all(k, k.matches('^(pods|(requests[.])?(cpu|memory|ephemeral-storage|hugepages-[0-9A-Za-z]+|[a-z0-9-]+([.][a-z0-9-]+)+/[-A-Za-z0-9_.]+))$')
                    && !k.startsWith('limits.') && !k.contains('.storageclass.storage.k8s.io/'))
              monthlyBudget:
                description: |-
                  MonthlyBudget bounds what those replicas cost in 730 hours, by the prices on
                  each registration. Members without prices then take nothing new.
                pattern: ^[0-9]{1,12}(\.[0-9]{1,12})?$
                type: string
            type: object
          status:
            description: FleetQuotaStatus is what the namespace has placed.
            properties:
              conditions:
                description: Conditions has Ready, whose reason is WithinQuota or
                  OverQuota.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              monthlyCost:
                description: MonthlyCost is what the replicas cost in 730 hours, in
                  members that have prices.
                pattern: ^[0-9]{1,12}(\.[0-9]{1,12})?$
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              summary:
                description: Summary is used against hard, in one line.
                type: string
              used:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: Used has an entry for each of hard's.
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: globalworkloads.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: GlobalWorkload
    listKind: GlobalWorkloadList
    plural: globalworkloads
    shortNames:
    - gwl
    singular: globalworkload
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.replicas
      name: Desired
      type: integer
    - jsonPath: .status.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .spec.placementStrategy
      name: Strategy
      type: string
    - jsonPath: .status.spread
      name: Clusters
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          GlobalWorkload is a stateless workload and where it may run. Each chosen
          member gets a Deployment of the same namespace and name.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: GlobalWorkloadSpec is what to run, how many, and where.
            properties:
              allOrNothing:
                description: |-
                  AllOrNothing places replicas only when all that wait can be placed at once,
                  and moves them only when all that ought to move can. Under Duplicate, a
                  cluster gets the full count or nothing more.
                type: boolean
              clusterNames:
                description: ClusterNames lists the clusters that may be used. Empty
                  means any.
                items:
                  description: ClusterName is the name of a ClusterRegistration.
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                maxItems: 1024
                type: array
                x-kubernetes-list-type: set
              clusterSelector:
                description: |-
                  ClusterSelector selects the clusters that may be used, by the labels of
                  their registrations. A registration's name, region, zone and provider count as the
                  labels kubernetes.io/metadata.name, topology.kubernetes.io/region, topology.kubernetes.io/zone and
                  atoll.io/provider.
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key:
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          items:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1024
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: each operator must be In or NotIn with values, or
                          Exists or DoesNotExist without
                        rule: (has(self.values) && self.values.size() > 0) == (self.operator
                          in ['In', 'NotIn'])
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a label's name
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                type: object
                x-kubernetes-map-type: atomic
              failback:
                description: |-
                  Failback returns them. By default it does so once the cluster has been
                  healthy for 2m, and waits twice as long after each flap.
                properties:
                  after:
                    description: After is how long the change must last, such as 30s
                      or 1h30m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                  enabled:
                    description: |-
                      Enabled turns the move on or off. Unset, it is on for what is stateless
                      and off for what is stateful.
                    type: boolean
                type: object
              failover:
                description: |-
                  Failover places an unhealthy cluster's replicas elsewhere. By default it
                  does so 15s after the start of the outage.
                properties:
                  after:
                    description: After is how long the change must last, such as 30s
                      or 1h30m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                  enabled:
                    description: |-
                      Enabled turns the move on or off. Unset, it is on for what is stateless
                      and off for what is stateful.
                    type: boolean
                  preemptAfter:
                    description: |-
                      PreemptAfter is how long the outage must last before those that find no
                      free room may preempt. The default is 2m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                type: object
              image:
                description: 'Image is the short form: a pod of one container.'
                maxLength: 1024
                pattern: ^\S+$
                type: string
              maxClusters:
                description: MaxClusters bounds the number of clusters that hold a
                  share. Unset means no bound.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              placementStrategy:
                default: Spread
                description: PlacementStrategy is Spread, BinPack, Weighted or Duplicate.
                enum:
                - Spread
                - BinPack
                - Weighted
                - Duplicate
                type: string
              priorityClassName:
                description: |-
                  PriorityClassName names a PriorityClass on the hub. Workloads of higher
                  value are placed, and failed over, first.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: the system classes are for a cluster's own components
                  rule: '!self.startsWith(''system-'')'
              regionPreference:
                description: RegionPreference lists the regions that may be used,
                  best first. Empty means any.
                items:
                  maxLength: 63
                  minLength: 1
                  type: string
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              replicas:
                default: 1
                description: Replicas is the total over the fleet, or under Duplicate
                  the count in each cluster.
                format: int32
                maximum: 1000000
                minimum: 0
                type: integer
              reschedule:
                description: |-
                  Reschedule places replicas elsewhere that a healthy cluster cannot schedule,
                  or keeps refusing. By default it does so after 1m.
                properties:
                  after:
                    description: After is how long the change must last, such as 30s
                      or 1h30m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                  enabled:
                    description: |-
                      Enabled turns the move on or off. Unset, it is on for what is stateless
                      and off for what is stateful.
                    type: boolean
                  unhealthyAfter:
                    description: |-
                      UnhealthyAfter also makes a workload leave a cluster where it has not been
                      ready for this long, while it is ready in another. Unset, it stays.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                type: object
              resources:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  minimum: 0
                  pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                  x-kubernetes-int-or-string: true
                description: |-
                  Resources are the requests of that container, under any resource name.
                  For extended resources and huge pages they are its limits too.
                maxProperties: 16
                type: object
                x-kubernetes-validations:
                - message: each name must be cpu, memory, ephemeral-storage, hugepages-SIZE,
                    or have a domain as in nvidia.com/gpu
                  rule: self.all(name, name in ['cpu', 'memory', 'ephemeral-storage']
                    || name.startsWith('hugepages-') || name.contains('/'))
              rollout:
                description: Rollout stages changes. Without it, every cluster gets
                  a change at once.
                properties:
                  stages:
                    description: |-
                      Stages are taken in order. A cluster belongs to the first that matches it,
                      and those that match none make up a last stage.
                    items:
                      description: Stage is a group of clusters that get a change
                        together.
                      properties:
                        clusterNames:
                          description: ClusterNames lists clusters.
                          items:
                            description: ClusterName is the name of a ClusterRegistration.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          maxItems: 1024
                          type: array
                          x-kubernetes-list-type: set
                        clusterSelector:
                          description: ClusterSelector selects clusters by label,
                            as a placement's does.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    maxLength: 317
                                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                      type: string
                                    maxItems: 1024
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                                x-kubernetes-validations:
                                - message: each operator must be In or NotIn with
                                    values, or Exists or DoesNotExist without
                                  rule: (has(self.values) && self.values.size() >
                                    0) == (self.operator in ['In', 'NotIn'])
                              maxItems: 64
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              maxProperties: 64
                              type: object
                              x-kubernetes-validations:
                              - message: each key must be a label's name
                                rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                          type: object
                          x-kubernetes-map-type: atomic
                        name:
                          description: Name is how status refers to the stage.
                          maxLength: 63
                          minLength: 1
                          type: string
                        regions:
                          description: Regions lists regions.
                          items:
                            maxLength: 63
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: set
                        soak:
                          description: Soak is how long all of the stage's copies
                            must stay ready before the next stage starts.
                          pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                required:
                - stages
                type: object
              spreadClusters:
                description: SpreadClusters is how many clusters Spread divides over.
                  The default is 3.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              spreadConstraints:
                description: |-
                  SpreadConstraints bound how replicas lie over regions, zones, providers or
                  other groups of clusters. They all hold, and outweigh the strategy.
                items:
                  description: |-
                    SpreadConstraint groups clusters by the value of a label, and bounds how
                    replicas lie over the groups. Replicas that would break it wait.
                  properties:
                    maxGroups:
                      description: MaxGroups is how many groups may hold a share.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    maxSkew:
                      description: |-
                        MaxSkew is how many more replicas one group may have than another. It
                        compares as many groups as maxGroups and maxClusters allow, full ones too,
                        but none whose clusters are all unhealthy or tainted.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    minGroups:
                      description: |-
                        MinGroups is how many groups must hold a share, if there are that many
                        replicas. One replica waits for each group that is missing.
                      format: int32
                      maximum: 1024
                      minimum: 1
                      type: integer
                    topologyKey:
                      description: |-
                        TopologyKey is a label of ClusterRegistrations, as clusterSelector sees them:
                        topology.kubernetes.io/region, topology.kubernetes.io/zone, atoll.io/provider,
                        kubernetes.io/metadata.name or any other. A cluster without it is not used.
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                      type: string
                  required:
                  - topologyKey
                  type: object
                  x-kubernetes-validations:
                  - message: one of minGroups, maxGroups and maxSkew must be set
                    rule: has(self.minGroups) || has(self.maxGroups) || has(self.maxSkew)
                  - fieldPath: .minGroups
                    message: minGroups may not exceed maxGroups
                    rule: '!has(self.minGroups) || !has(self.maxGroups) || self.minGroups
                      <= self.maxGroups'
                maxItems: 4
                type: array
                x-kubernetes-list-map-keys:
                - topologyKey
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: only one constraint may have maxSkew
                  rule: self.filter(c, has(c.maxSkew)).size() <= 1
              suspend:
                description: Suspend stops scheduling, delivery or both.
                properties:
                  delivery:
                    description: Delivery stops all writes to the object's copies,
                      in every member.
                    type: boolean
                  deliveryTo:
                    description: DeliveryTo does so in these members only.
                    items:
                      description: ClusterName is the name of a ClusterRegistration.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    maxItems: 1024
                    type: array
                    x-kubernetes-list-type: set
                  scheduling:
                    description: Scheduling keeps every share as it is, whatever happens.
                      What has no cluster yet gets none.
                    type: boolean
                type: object
              template:
                description: Template is a whole pod template, in place of image and
                  resources.
                properties:
                  metadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      finalizers:
                        items:
                          type: string
                        type: array
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                      name:
                        type: string
                      namespace:
                        type: string
                    type: object
                  spec:
                    properties:
                      activeDeadlineSeconds:
                        format: int64
                        type: integer
                      affinity:
                        properties:
                          nodeAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    preference:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    weight:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                  required:
                                  - preference
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                properties:
                                  nodeSelectorTerms:
                                    items:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - nodeSelectorTerms
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          podAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          podAntiAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        type: object
                      automountServiceAccountToken:
                        type: boolean
                      containers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            default: false
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            minimum: 0
                                            pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                successThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                successThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    minimum: 0
                                    pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    minimum: 0
                                    pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        type: array
                                        x-kubernetes-list-type: set
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                successThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: set
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      dnsConfig:
                        properties:
                          nameservers:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          options:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          searches:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      dnsPolicy:
                        type: string
                      enableServiceLinks:
                        type: boolean
                      ephemeralContainers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            default: false
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            minimum: 0
                                            pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                successThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                successThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    minimum: 0
                                    pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    minimum: 0
                                    pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        type: array
                                        x-kubernetes-list-type: set
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                successThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            targetContainerName:
                              type: string
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: set
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      evictionResponders:
                        items:
                          properties:
                            name:
                              minLength: 1
                              type: string
                            priority:
                              format: int32
                              maximum: 100000
                              minimum: 0
                              type: integer
                          required:
                          - name
                          - priority
                          type: object
                          x-kubernetes-map-type: atomic
                        maxItems: 10
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      hostAliases:
                        items:
                          properties:
                            hostnames:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            ip:
                              type: string
                          required:
                          - ip
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - ip
                        x-kubernetes-list-type: map
                      hostIPC:
                        type: boolean
                      hostNetwork:
                        type: boolean
                      hostPID:
                        type: boolean
                      hostUsers:
                        type: boolean
                      hostname:
                        type: string
                      hostnameOverride:
                        type: string
                      imagePullSecrets:
                        items:
                          properties:
                            name:
                              default: ""
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      initContainers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            default: false
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            minimum: 0
                                            pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                successThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    maximum: 2147483647
                                    minimum: -2147483648
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                successThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    minimum: 0
                                    pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    minimum: 0
                                    pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        type: array
                                        x-kubernetes-list-type: set
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                successThreshold:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: set
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      nodeName:
                        type: string
                      nodeSelector:
                        additionalProperties:
                          type: string
                        type: object
                        x-kubernetes-map-type: atomic
                      os:
                        properties:
                          name:
                            type: string
                        required:
                        - name
                        type: object
                      overhead:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          minimum: 0
                          pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        type: object
                      preemptionPolicy:
                        type: string
                      priority:
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      priorityClassName:
                        type: string
                      readinessGates:
                        items:
                          properties:
                            conditionType:
                              type: string
                          required:
                          - conditionType
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      resourceClaims:
                        items:
                          properties:
                            name:
                              type: string
                            resourceClaimName:
                              type: string
                            resourceClaimTemplateName:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      resources:
                        properties:
                          claims:
                            items:
                              properties:
                                name:
                                  type: string
                                request:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              minimum: 0
                              pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              minimum: 0
                              pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      restartPolicy:
                        type: string
                      runtimeClassName:
                        type: string
                      schedulerName:
                        type: string
                      schedulingGates:
                        items:
                          properties:
                            name:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      schedulingGroup:
                        properties:
                          podGroupName:
                            type: string
                        type: object
                      securityContext:
                        properties:
                          appArmorProfile:
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          fsGroup:
                            format: int64
                            type: integer
                          fsGroupChangePolicy:
                            type: string
                          runAsGroup:
                            format: int64
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            format: int64
                            type: integer
                          seLinuxChangePolicy:
                            type: string
                          seLinuxOptions:
                            properties:
                              level:
                                type: string
                              role:
                                type: string
                              type:
                                type: string
                              user:
                                type: string
                            type: object
                          seccompProfile:
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          supplementalGroups:
                            items:
                              format: int64
                              type: integer
                            type: array
                            x-kubernetes-list-type: atomic
                          supplementalGroupsPolicy:
                            type: string
                          sysctls:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          windowsOptions:
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                            type: object
                        type: object
                      serviceAccount:
                        type: string
                      serviceAccountName:
                        type: string
                      setHostnameAsFQDN:
                        type: boolean
                      shareProcessNamespace:
                        type: boolean
                      subdomain:
                        type: string
                      terminationGracePeriodSeconds:
                        format: int64
                        type: integer
                      tolerations:
                        items:
                          properties:
                            effect:
                              type: string
                            key:
                              type: string
                            operator:
                              type: string
                            tolerationSeconds:
                              format: int64
                              type: integer
                            value:
                              type: string
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      topologySpreadConstraints:
                        items:
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            matchLabelKeys:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            maxSkew:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            minDomains:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            nodeAffinityPolicy:
                              type: string
                            nodeTaintsPolicy:
                              type: string
                            topologyKey:
                              type: string
                            whenUnsatisfiable:
                              type: string
                          required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - topologyKey
                        - whenUnsatisfiable
                        x-kubernetes-list-type: map
                      volumes:
                        items:
                          properties:
                            awsElasticBlockStore:
                              properties:
                                fsType:
                                  type: string
                                partition:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                readOnly:
                                  type: boolean
                                volumeID:
                                  type: string
                              required:
                              - volumeID
                              type: object
                            azureDisk:
                              properties:
                                cachingMode:
                                  type: string
                                diskName:
                                  type: string
                                diskURI:
                                  type: string
                                fsType:
                                  default: ext4
                                  type: string
                                kind:
                                  type: string
                                readOnly:
                                  default: false
                                  type: boolean
                              required:
                              - diskName
                              - diskURI
                              type: object
                            azureFile:
                              properties:
                                readOnly:
                                  type: boolean
                                secretName:
                                  type: string
                                shareName:
                                  type: string
                              required:
                              - secretName
                              - shareName
                              type: object
                            cephfs:
                              properties:
                                monitors:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretFile:
                                  type: string
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                user:
                                  type: string
                              required:
                              - monitors
                              type: object
                            cinder:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                volumeID:
                                  type: string
                              required:
                              - volumeID
                              type: object
                            configMap:
                              properties:
                                defaultMode:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      mode:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - key
                                    - path
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                name:
                                  default: ""
                                  type: string
                                optional:
                                  type: boolean
                              type: object
                              x-kubernetes-map-type: atomic
                            csi:
                              properties:
                                driver:
                                  type: string
                                fsType:
                                  type: string
                                nodePublishSecretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                readOnly:
                                  type: boolean
                                volumeAttributes:
                                  additionalProperties:
                                    type: string
                                  type: object
                              required:
                              - driver
                              type: object
                            downwardAPI:
                              properties:
                                defaultMode:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      mode:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      path:
                                        type: string
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            minimum: 0
                                            pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - path
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            emptyDir:
                              properties:
                                medium:
                                  type: string
                                mode:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                sizeLimit:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  minimum: 0
                                  pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-int-or-string: true
                              type: object
                            ephemeral:
                              properties:
                                volumeClaimTemplate:
                                  properties:
                                    metadata:
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        finalizers:
                                          items:
                                            type: string
                                          type: array
                                        labels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                      type: object
                                    spec:
                                      properties:
                                        accessModes:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        dataSource:
                                          properties:
                                            apiGroup:
                                              type: string
                                            kind:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - kind
                                          - name
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        dataSourceRef:
                                          properties:
                                            apiGroup:
                                              type: string
                                            kind:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                          required:
                                          - kind
                                          - name
                                          type: object
                                        resources:
                                          properties:
                                            limits:
                                              additionalProperties:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                minimum: 0
                                                pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                                x-kubernetes-int-or-string: true
                                              type: object
                                            requests:
                                              additionalProperties:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                minimum: 0
                                                pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                                x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        selector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        storageClassName:
                                          type: string
                                        volumeAttributesClassName:
                                          type: string
                                        volumeMode:
                                          type: string
                                        volumeName:
                                          type: string
                                      type: object
                                  required:
                                  - spec
                                  type: object
                              type: object
                            fc:
                              properties:
                                fsType:
                                  type: string
                                lun:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                readOnly:
                                  type: boolean
                                targetWWNs:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                wwids:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            flexVolume:
                              properties:
                                driver:
                                  type: string
                                fsType:
                                  type: string
                                options:
                                  additionalProperties:
                                    type: string
                                  type: object
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                              required:
                              - driver
                              type: object
                            flocker:
                              properties:
                                datasetName:
                                  type: string
                                datasetUUID:
                                  type: string
                              type: object
                            gcePersistentDisk:
                              properties:
                                fsType:
                                  type: string
                                partition:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                pdName:
                                  type: string
                                readOnly:
                                  type: boolean
                              required:
                              - pdName
                              type: object
                            gitRepo:
                              properties:
                                directory:
                                  type: string
                                repository:
                                  type: string
                                revision:
                                  type: string
                              required:
                              - repository
                              type: object
                            glusterfs:
                              properties:
                                endpoints:
                                  type: string
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                              required:
                              - endpoints
                              - path
                              type: object
                            hostPath:
                              properties:
                                path:
                                  type: string
                                type:
                                  type: string
                              required:
                              - path
                              type: object
                            image:
                              properties:
                                pullPolicy:
                                  type: string
                                reference:
                                  type: string
                              type: object
                            iscsi:
                              properties:
                                chapAuthDiscovery:
                                  type: boolean
                                chapAuthSession:
                                  type: boolean
                                fsType:
                                  type: string
                                initiatorName:
                                  type: string
                                iqn:
                                  type: string
                                iscsiInterface:
                                  default: default
                                  type: string
                                lun:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                portals:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                targetPortal:
                                  type: string
                              required:
                              - iqn
                              - lun
                              - targetPortal
                              type: object
                            name:
                              type: string
                            nfs:
                              properties:
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                                server:
                                  type: string
                              required:
                              - path
                              - server
                              type: object
                            persistentVolumeClaim:
                              properties:
                                claimName:
                                  type: string
                                readOnly:
                                  type: boolean
                              required:
                              - claimName
                              type: object
                            photonPersistentDisk:
                              properties:
                                fsType:
                                  type: string
                                pdID:
                                  type: string
                              required:
                              - pdID
                              type: object
                            portworxVolume:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                volumeID:
                                  type: string
                              required:
                              - volumeID
                              type: object
                            projected:
                              properties:
                                defaultMode:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                sources:
                                  items:
                                    properties:
                                      clusterTrustBundle:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          signerName:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                        required:
                                        - path
                                        type: object
                                      configMap:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  format: int32
                                                  maximum: 2147483647
                                                  minimum: -2147483648
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - key
                                              - path
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      downwardAPI:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                fieldRef:
                                                  properties:
                                                    apiVersion:
                                                      type: string
                                                    fieldPath:
                                                      type: string
                                                  required:
                                                  - fieldPath
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                mode:
                                                  format: int32
                                                  maximum: 2147483647
                                                  minimum: -2147483648
                                                  type: integer
                                                path:
                                                  type: string
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      anyOf:
                                                      - type: integer
                                                      - type: string
                                                      minimum: 0
                                                      pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  required:
                                                  - resource
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - path
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        type: object
                                      podCertificate:
                                        properties:
                                          certificateChainPath:
                                            type: string
                                          credentialBundlePath:
                                            type: string
                                          keyPath:
                                            type: string
                                          keyType:
                                            type: string
                                          maxExpirationSeconds:
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            type: integer
                                          signerName:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                          userAnnotations:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        required:
                                        - keyType
                                        - signerName
                                        type: object
                                      secret:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  format: int32
                                                  maximum: 2147483647
                                                  minimum: -2147483648
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - key
                                              - path
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      serviceAccountToken:
                                        properties:
                                          audience:
                                            type: string
                                          expirationSeconds:
                                            format: int64
                                            type: integer
                                          path:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                        required:
                                        - path
                                        type: object
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            quobyte:
                              properties:
                                group:
                                  type: string
                                readOnly:
                                  type: boolean
                                registry:
                                  type: string
                                tenant:
                                  type: string
                                user:
                                  type: string
                                volume:
                                  type: string
                              required:
                              - registry
                              - volume
                              type: object
                            rbd:
                              properties:
                                fsType:
                                  type: string
                                image:
                                  type: string
                                keyring:
                                  default: /etc/ceph/keyring
                                  type: string
                                monitors:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                pool:
                                  default: rbd
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                user:
                                  default: admin
                                  type: string
                              required:
                              - image
                              - monitors
                              type: object
                            scaleIO:
                              properties:
                                fsType:
                                  default: xfs
                                  type: string
                                gateway:
                                  type: string
                                protectionDomain:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                sslEnabled:
                                  type: boolean
                                storageMode:
                                  default: ThinProvisioned
                                  type: string
                                storagePool:
                                  type: string
                                system:
                                  type: string
                                volumeName:
                                  type: string
                              required:
                              - gateway
                              - secretRef
                              - system
                              type: object
                            secret:
                              properties:
                                defaultMode:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      mode:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - key
                                    - path
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                optional:
                                  type: boolean
                                secretName:
                                  type: string
                              type: object
                            storageos:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                volumeName:
                                  type: string
                                volumeNamespace:
                                  type: string
                              type: object
                            vsphereVolume:
                              properties:
                                fsType:
                                  type: string
                                storagePolicyID:
                                  type: string
                                storagePolicyName:
                                  type: string
                                volumePath:
                                  type: string
                              required:
                              - volumePath
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                    required:
                    - containers
                    type: object
                type: object
                x-kubernetes-validations:
                - fieldPath: .spec.containers
                  message: a pod needs a container
                  reason: FieldValueRequired
                  rule: has(self.spec) && self.spec.containers.size() > 0
                - fieldPath: .spec.restartPolicy
                  message: must be Always
                  rule: '!has(self.spec) || !has(self.spec.restartPolicy) || self.spec.restartPolicy
                    == ''Always'''
                - fieldPath: .spec.activeDeadlineSeconds
                  message: a Deployment's pods have no deadline
                  reason: FieldValueForbidden
                  rule: '!has(self.spec) || !has(self.spec.activeDeadlineSeconds)'
                - fieldPath: .spec.ephemeralContainers
                  message: a template has no ephemeral containers
                  reason: FieldValueForbidden
                  rule: '!has(self.spec) || !has(self.spec.ephemeralContainers)'
                - fieldPath: .spec.nodeName
                  message: 'use nodeSelector: a node''s name means nothing across
                    clusters'
                  reason: FieldValueForbidden
                  rule: '!has(self.spec) || !has(self.spec.nodeName)'
                - fieldPath: .spec.priorityClassName
                  message: the system classes are for a cluster's own components
                  reason: FieldValueForbidden
                  rule: '!has(self.spec) || !has(self.spec.priorityClassName) || !self.spec.priorityClassName.startsWith(''system-'')'
              tolerations:
                description: Tolerations are for the taints of clusters. Those of
                  nodes go in the pod template.
                items:
                  description: Toleration lets a workload use clusters that bear a
                    matching taint.
                  properties:
                    effect:
                      description: Effect is the taint's effect. Unset matches both.
                      enum:
                      - NoSchedule
                      - NoExecute
                      type: string
                    key:
                      description: Key is the taint's key. Empty matches every key.
                      maxLength: 317
                      type: string
                    operator:
                      default: Equal
                      description: Operator is Equal or Exists.
                      enum:
                      - Equal
                      - Exists
                      type: string
                    value:
                      description: Value is the taint's value, for the operator Equal.
                      maxLength: 63
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .operator
                    message: 'a toleration without a key needs operator: Exists'
                    rule: (has(self.key) && self.key.size() > 0) || self.operator
                      == 'Exists'
                  - fieldPath: .value
                    message: 'operator: Exists takes no value'
                    rule: self.operator != 'Exists' || !has(self.value) || self.value.size()
                      == 0
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              weights:
                description: |-
                  Weights are the proportions of the Weighted strategy. A cluster has the
                  weight of the first entry that names it. An eligible cluster that none
                  names takes only what the others have no room for.
                items:
                  description: Weight gives each of some clusters a weight.
                  properties:
                    clusterNames:
                      description: ClusterNames are the clusters that each have this
                        weight.
                      items:
                        description: ClusterName is the name of a ClusterRegistration.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      maxItems: 1024
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: set
                    weight:
                      description: Weight is relative to the other clusters' weights.
                      format: int32
                      maximum: 1000000
                      minimum: 1
                      type: integer
                  required:
                  - clusterNames
                  - weight
                  type: object
                maxItems: 1024
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
            type: object
            x-kubernetes-validations:
            - fieldPath: .template
              message: set image or template, not both
              reason: FieldValueForbidden
              rule: '!(has(self.image) && has(self.template))'
            - fieldPath: .image
              message: set image, or template for a whole pod template
              reason: FieldValueRequired
              rule: has(self.image) || has(self.template)
            - fieldPath: .resources
              message: with a template, requests go in its containers
              reason: FieldValueForbidden
              rule: '!(has(self.resources) && has(self.template))'
            - fieldPath: .weights
              message: the Weighted strategy needs weights
              reason: FieldValueRequired
              rule: has(self.weights) || !has(self.placementStrategy) || self.placementStrategy
                != 'Weighted'
            - fieldPath: .weights
              message: 'weights need placementStrategy: Weighted'
              reason: FieldValueForbidden
              rule: '!has(self.weights) || (has(self.placementStrategy) && self.placementStrategy
                == ''Weighted'')'
            - fieldPath: .spreadClusters
              message: 'spreadClusters needs placementStrategy: Spread'
              reason: FieldValueForbidden
              rule: '!has(self.spreadClusters) || !has(self.placementStrategy) ||
                self.placementStrategy == ''Spread'''
            - fieldPath: .spreadClusters
              message: spreadClusters may not exceed maxClusters
              rule: '!has(self.spreadClusters) || !has(self.maxClusters) || self.spreadClusters
                <= self.maxClusters'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed maxClusters
              rule: '!has(self.spreadConstraints) || !has(self.maxClusters) || self.spreadConstraints.all(c,
                !has(c.minGroups) || c.minGroups <= self.maxClusters)'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed spreadClusters
              rule: '!has(self.spreadConstraints) || !has(self.spreadClusters) ||
                self.spreadConstraints.all(c, !has(c.minGroups) || c.minGroups <=
                self.spreadClusters)'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed the number of clusterNames
              rule: '!has(self.spreadConstraints) || !has(self.clusterNames) || self.clusterNames.size()
                == 0 || self.spreadConstraints.all(c, !has(c.minGroups) || c.minGroups
                <= self.clusterNames.size())'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed the number of regions in regionPreference
              rule: '!has(self.spreadConstraints) || !has(self.regionPreference) ||
                self.regionPreference.size() == 0 || self.spreadConstraints.all(c,
                !has(c.minGroups) || c.topologyKey != ''topology.kubernetes.io/region''
                || c.minGroups <= self.regionPreference.size())'
            - fieldPath: .spreadConstraints
              message: maxSkew needs a strategy that divides, and Duplicate does not
              rule: '!has(self.spreadConstraints) || !has(self.placementStrategy)
                || self.placementStrategy != ''Duplicate'' || self.spreadConstraints.all(c,
                !has(c.maxSkew))'
            - fieldPath: .spreadConstraints
              message: maxSkew needs failback, which restores it after an outage
              rule: '!has(self.spreadConstraints) || !has(self.failback) || !has(self.failback.enabled)
                || self.failback.enabled || self.spreadConstraints.all(c, !has(c.maxSkew))'
          status:
            default:
              observedGeneration: -1
            description: |-
              GlobalWorkloadStatus is where a workload runs and how it fares. Under
              Duplicate its counts are those of the worst cluster.
            properties:
              conditions:
                description: Conditions are Ready, Reconciling, Stalled and Scheduled.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              placements:
                description: Placements are the clusters that hold a share.
                items:
                  description: PlacementStatus is one cluster's share of a workload.
                  properties:
                    clusterName:
                      description: ClusterName is the member.
                      type: string
                    readyReplicas:
                      description: 'ReadyReplicas is how many of them are ready: none
                        while the member is silent.'
                      format: int32
                      type: integer
                    region:
                      description: Region is the member's region.
                      type: string
                    replicas:
                      description: Replicas is the member's share.
                      format: int32
                      type: integer
                    staleSince:
                      description: StaleSince is when the member fell silent. It is
                        unset while it answers.
                      format: date-time
                      type: string
                  required:
                  - clusterName
                  - readyReplicas
                  - replicas
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              readyReplicas:
                description: ReadyReplicas counts the ready replicas in members that
                  answer.
                format: int32
                type: integer
              replicas:
                description: Replicas counts the replicas that have a cluster.
                format: int32
                type: integer
              selector:
                description: Selector selects the workload's pods in any member.
                type: string
              spread:
                description: Spread is the placements in one line, for kubectl get.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name may have at most 63 characters, since it becomes
            a label's value
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: overridepolicies.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: OverridePolicy
    listKind: OverridePolicyList
    plural: overridepolicies
    shortNames:
    - op
    singular: overridepolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .status.matchedCount
      name: Matched
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          OverridePolicy makes the copies of objects in its own namespace differ from
          cluster to cluster. It cannot touch RBAC or quota.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: OverridePolicySpec is which objects to change, in which clusters,
              and how.
            properties:
              priority:
                description: |-
                  Priority orders the policies that select an object. The higher applies
                  later, and so has the last word. Among equals, cluster-wide policies go
                  first; then those that select by kind, by labels and by name; then by name.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              resourceSelectors:
                description: |-
                  ResourceSelectors select objects. An object needs to match only one. A
                  GlobalWorkload is selected as itself or as the Deployment that it becomes.
                items:
                  description: ResourceSelector selects objects of one kind on the
                    hub.
                  properties:
                    apiVersion:
                      description: APIVersion is the group and version in which objects
                        are read and sent.
                      maxLength: 317
                      pattern: ^([a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*$
                      type: string
                    kind:
                      description: Kind is the objects' kind.
                      maxLength: 63
                      pattern: ^[A-Z][-A-Za-z0-9]*$
                      type: string
                    labelSelector:
                      description: LabelSelector selects objects by their labels.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  type: string
                                maxItems: 1024
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: each operator must be In or NotIn with values,
                                or Exists or DoesNotExist without
                              rule: (has(self.values) && self.values.size() > 0) ==
                                (self.operator in ['In', 'NotIn'])
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: each key must be a label's name
                            rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                      x-kubernetes-map-type: atomic
                    name:
                      description: Name selects one object.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace confines a cluster-wide policy to one
                        namespace.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .labelSelector
                    message: set name or labelSelector, not both
                    reason: FieldValueForbidden
                    rule: '!has(self.labelSelector) || !has(self.name)'
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              rules:
                description: Rules apply in order, each in the clusters that it matches.
                items:
                  description: 'OverrideRule is some changes, and the clusters that
                    get them: all, if it names none.'
                  properties:
                    annotations:
                      description: Annotations changes the object's own annotations,
                        not those of its pods.
                      properties:
                        remove:
                          description: Remove lists the keys to take out, if they
                            are there.
                          items:
                            maxLength: 317
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                          x-kubernetes-validations:
                          - message: keys under atoll.io/ are Atoll's own
                            rule: self.all(key, !key.startsWith('atoll.io/'))
                        set:
                          additionalProperties:
                            type: string
                          description: Set adds or replaces entries.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: keys under atoll.io/ are Atoll's own
                            rule: self.all(key, !key.startsWith('atoll.io/'))
                      type: object
                    args:
                      description: Args changes containers' arguments.
                      items:
                        description: 'ListOverride changes a command or its arguments:
                          set, then remove, then append.'
                        properties:
                          append:
                            description: Append adds items at the end.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                          container:
                            description: Container names a container or init container.
                              Unset means all.
                            maxLength: 63
                            type: string
                          remove:
                            description: Remove takes out every item that equals one
                              of these.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                          set:
                            description: Set replaces the list. An empty one clears
                              it.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                        x-kubernetes-validations:
                        - message: give set, remove or append
                          rule: has(self.set) || has(self.remove) || has(self.append)
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    clusterNames:
                      description: ClusterNames lists clusters.
                      items:
                        description: ClusterName is the name of a ClusterRegistration.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      maxItems: 1024
                      type: array
                      x-kubernetes-list-type: set
                    clusterSelector:
                      description: ClusterSelector selects clusters by label, as a
                        placement's does.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  type: string
                                maxItems: 1024
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: each operator must be In or NotIn with values,
                                or Exists or DoesNotExist without
                              rule: (has(self.values) && self.values.size() > 0) ==
                                (self.operator in ['In', 'NotIn'])
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: each key must be a label's name
                            rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                      x-kubernetes-map-type: atomic
                    command:
                      description: Command changes containers' commands.
                      items:
                        description: 'ListOverride changes a command or its arguments:
                          set, then remove, then append.'
                        properties:
                          append:
                            description: Append adds items at the end.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                          container:
                            description: Container names a container or init container.
                              Unset means all.
                            maxLength: 63
                            type: string
                          remove:
                            description: Remove takes out every item that equals one
                              of these.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                          set:
                            description: Set replaces the list. An empty one clears
                              it.
                            items:
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                        x-kubernetes-validations:
                        - message: give set, remove or append
                          rule: has(self.set) || has(self.remove) || has(self.append)
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    env:
                      description: Env sets and removes containers' environment variables.
                      items:
                        description: EnvOverride sets an environment variable, in
                          its place or else at the end, or removes it.
                        properties:
                          container:
                            description: Container names a container or init container.
                              Unset means all.
                            maxLength: 63
                            type: string
                          name:
                            description: Name is the variable's name.
                            maxLength: 253
                            pattern: ^[ -<>-~]+$
                            type: string
                          remove:
                            description: Remove removes it.
                            type: boolean
                          value:
                            description: Value is its value.
                            type: string
                          valueFrom:
                            description: ValueFrom is where its value comes from,
                              as in a pod.
                            properties:
                              configMapKeyRef:
                                description: Selects a key of a ConfigMap.
                                properties:
                                  key:
                                    description: |-
                                      The key to select from the ConfigMap's Data field.
                                      Keys in the BinaryData field are not currently propagated to container env vars.
                                    type: string
                                  name:
                                    default: ""
                                    description: |-
                                      Name of the referent.
                                      This field is effectively required, but due to backwards compatibility is
                                      allowed to be empty. Instances of this type with an empty value here are
                                      almost certainly wrong.
                                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                    type: string
                                  optional:
                                    description: Specify whether the ConfigMap or
                                      its key must be defined
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                              fieldRef:
                                description: |-
                                  Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                  spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                properties:
                                  apiVersion:
                                    description: Version of the schema the FieldPath
                                      is written in terms of, defaults to "v1".
                                    type: string
                                  fieldPath:
                                    description: Path of the field to select in the
                                      specified API version.
                                    type: string
                                required:
                                - fieldPath
                                type: object
                                x-kubernetes-map-type: atomic
                              fileKeyRef:
                                description: |-
                                  FileKeyRef selects a key of the env file.
                                  Requires the EnvFiles feature gate to be enabled.
                                properties:
                                  key:
                                    description: |-
                                      The key within the env file. An invalid key will prevent the pod from starting.
                                      The keys defined within a source may consist of any printable ASCII characters except '='.
                                      During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                    type: string
                                  optional:
                                    default: false
                                    description: |-
                                      Specify whether the file or its key must be defined. If the file or key
                                      does not exist, then the env var is not published.
                                      If optional is set to true and the specified key does not exist,
                                      the environment variable will not be set in the Pod's containers.

                                      If optional is set to false and the specified key does not exist,
                                      an error will be returned during Pod creation.
                                    type: boolean
                                  path:
                                    description: |-
                                      The path within the volume from which to select the file.
                                      Must be relative and may not contain the '..' path or start with '..'.
                                    type: string
                                  volumeName:
                                    description: The name of the volume mount containing
                                      the env file.
                                    type: string
                                required:
                                - key
                                - path
                                - volumeName
                                type: object
                                x-kubernetes-map-type: atomic
                              resourceFieldRef:
                                description: |-
                                  Selects a resource of the container: only resources limits and requests
                                  (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                properties:
                                  containerName:
                                    description: 'Container name: required for volumes,
                                      optional for env vars'
                                    type: string
                                  divisor:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Specifies the output format of the
                                      exposed resources, defaults to "1"
                                    minimum: 0
                                    pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  resource:
                                    description: 'Required: resource to select'
                                    type: string
                                required:
                                - resource
                                type: object
                                x-kubernetes-map-type: atomic
                              secretKeyRef:
                                description: Selects a key of a secret in the pod's
                                  namespace
                                properties:
                                  key:
                                    description: The key of the secret to select from.  Must
                                      be a valid secret key.
                                    type: string
                                  name:
                                    default: ""
                                    description: |-
                                      Name of the referent.
                                      This field is effectively required, but due to backwards compatibility is
                                      allowed to be empty. Instances of this type with an empty value here are
                                      almost certainly wrong.
                                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                    type: string
                                  optional:
                                    description: Specify whether the Secret or its
                                      key must be defined
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, valueFrom and remove
                          rule: '[has(self.value), has(self.valueFrom), has(self.remove)
                            && self.remove].exists_one(set, set)'
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    images:
                      description: Images change parts of image references.
                      items:
                        description: ImageOverride replaces the parts of an image
                          reference that it sets.
                        properties:
                          container:
                            description: Container names a container or init container.
                              Unset means all.
                            maxLength: 63
                            type: string
                          digest:
                            description: Digest pins the image, as sha256:HEX. Empty
                              removes it.
                            maxLength: 512
                            type: string
                          path:
                            description: Path is a JSON pointer to one image reference,
                              for a kind that keeps it outside a pod spec.
                            maxLength: 512
                            pattern: ^(/([^/~]|~[01])+)+$
                            type: string
                            x-kubernetes-validations:
                            - message: an image cannot be in apiVersion, kind, metadata
                                or status
                              rule: '!self.startsWith(''/metadata/'') && !self.startsWith(''/status/'')
                                && !(self in [''/apiVersion'', ''/kind'', ''/metadata'',
                                ''/status''])'
                          registry:
                            description: Registry is the host, and may go on with
                              a path. Empty removes it.
                            maxLength: 512
                            type: string
                          repository:
                            description: Repository is the path between the registry
                              and the tag.
                            maxLength: 512
                            minLength: 1
                            type: string
                          tag:
                            description: Tag also drops the image's digest, which
                              would outrank it. Empty removes the tag.
                            maxLength: 512
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: set registry, repository, tag or digest
                          rule: has(self.registry) || has(self.repository) || has(self.tag)
                            || has(self.digest)
                        - fieldPath: .path
                          message: set container or path, not both
                          reason: FieldValueForbidden
                          rule: '!has(self.container) || !has(self.path)'
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    jsonPatch:
                      description: JSONPatch is a JSON patch (RFC 6902).
                      items:
                        description: PatchOperation is one step of a JSON patch.
                        properties:
                          from:
                            description: From is what move and copy take.
                            maxLength: 512
                            pattern: ^(/([^/~]|~[01])+)+$
                            type: string
                          op:
                            description: Op is add, remove, replace, move, copy or
                              test.
                            enum:
                            - add
                            - remove
                            - replace
                            - move
                            - copy
                            - test
                            type: string
                          path:
                            description: Path is where it acts.
                            maxLength: 512
                            pattern: ^(/([^/~]|~[01])+)+$
                            type: string
                          value:
                            description: 'Value is for add, replace and test: any
                              JSON but null.'
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - op
                        - path
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .from
                          message: move and copy need from, and the others take none
                          rule: has(self.from) == (self.op in ['move', 'copy'])
                        - fieldPath: .path
                          message: an override cannot change apiVersion, kind, status
                            or metadata, other than single labels and annotations
                          reason: FieldValueForbidden
                          rule: self.op == 'test' || !(self.path in ['/apiVersion',
                            '/kind', '/metadata', '/status'] || ['/apiVersion/', '/kind/',
                            '/metadata/', '/status/'].exists(p, self.path.startsWith(p)))
                            || ['/metadata/labels/', '/metadata/annotations/'].exists(p,
                            self.path.startsWith(p))
                        - fieldPath: .from
                          message: an override cannot change apiVersion, kind, status
                            or metadata, other than single labels and annotations
                          reason: FieldValueForbidden
                          rule: self.op != 'move' || !has(self.from) || !(self.from
                            in ['/apiVersion', '/kind', '/metadata', '/status'] ||
                            ['/apiVersion/', '/kind/', '/metadata/', '/status/'].exists(p,
                            self.from.startsWith(p))) || ['/metadata/labels/', '/metadata/annotations/'].exists(p,
                            self.from.startsWith(p))
                        - fieldPath: .path
                          message: keys under atoll.io/ are Atoll's own
                          reason: FieldValueForbidden
                          rule: self.op == 'test' || !(self.path.startsWith('/metadata/labels/atoll.io~1')
                            || self.path.startsWith('/metadata/annotations/atoll.io~1'))
                        - fieldPath: .from
                          message: keys under atoll.io/ are Atoll's own
                          reason: FieldValueForbidden
                          rule: self.op != 'move' || !has(self.from) || !(self.from.startsWith('/metadata/labels/atoll.io~1')
                            || self.from.startsWith('/metadata/annotations/atoll.io~1'))
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    labels:
                      description: Labels changes the object's own labels, not those
                        of its pods.
                      properties:
                        remove:
                          description: Remove lists the keys to take out, if they
                            are there.
                          items:
                            maxLength: 317
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                          x-kubernetes-validations:
                          - message: keys under atoll.io/ are Atoll's own
                            rule: self.all(key, !key.startsWith('atoll.io/'))
                        set:
                          additionalProperties:
                            type: string
                          description: Set adds or replaces entries.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: keys under atoll.io/ are Atoll's own
                            rule: self.all(key, !key.startsWith('atoll.io/'))
                      type: object
                    mergePatch:
                      description: 'MergePatch is a JSON merge patch (RFC 7386): maps
                        are merged, and a list is replaced whole.'
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    regions:
                      description: Regions lists regions.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 128
                      type: array
                      x-kubernetes-list-type: set
                  type: object
                maxItems: 128
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
            required:
            - resourceSelectors
            - rules
            type: object
          status:
            default:
              observedGeneration: -1
            description: OverridePolicyStatus is what an override policy has matched.
            properties:
              conditions:
                description: |-
                  Conditions are Ready, Reconciling and Stalled. They are about the policy:
                  a rule that fails on an object shows on that object's binding.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              matchedCount:
                description: MatchedCount counts the placed objects that the policy
                  selects.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.resourceSelectors
          message: 'a namespaced policy selects only in its own namespace: leave namespace
            out'
          rule: self.spec.resourceSelectors.all(s, !has(s.__namespace__))
        - fieldPath: .spec.resourceSelectors
          message: only a ClusterOverridePolicy may select RBAC kinds, ResourceQuota,
            LimitRange or FleetQuota
          rule: '!self.spec.resourceSelectors.exists(s, s.apiVersion.startsWith(''rbac.authorization.k8s.io/'')
            || (s.apiVersion == ''v1'' && s.kind in [''ResourceQuota'', ''LimitRange''])
            || (s.apiVersion.startsWith(''atoll.io/'') && s.kind == ''FleetQuota''))'
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: pendingremovals.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: PendingRemoval
    listKind: PendingRemovalList
    plural: pendingremovals
    singular: pendingremoval
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .spec.target.kind
      name: Kind
      type: string
    - jsonPath: .spec.target.namespace
      name: Namespace
      type: string
    - jsonPath: .spec.target.name
      name: Target
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          PendingRemoval is the intent to delete a copy from a member that could not be
          reached. It is carried out when the member returns, unless a live binding has
          claimed the copy since. Deleting it leaves the copy running.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: PendingRemovalSpec names a copy, and the stamp that it must
              bear to be deleted.
            properties:
              binding:
                description: Binding is the deleted binding that delivered it.
                properties:
                  created:
                    description: Created is the binding's creation time.
                    format: date-time
                    type: string
                  generation:
                    description: Generation is the binding's last generation.
                    format: int64
                    type: integer
                  name:
                    description: Name is the binding's name.
                    type: string
                  namespace:
                    description: Namespace is the binding's namespace.
                    type: string
                  uid:
                    description: UID is the binding's UID.
                    type: string
                required:
                - created
                - generation
                - name
                - namespace
                - uid
                type: object
              clusterName:
                description: ClusterName is the member.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              target:
                description: Target is the copy.
                properties:
                  apiVersion:
                    description: APIVersion is the object's group and version.
                    type: string
                  kind:
                    description: Kind is the object's kind.
                    type: string
                  name:
                    description: Name is the object's name.
                    type: string
                  namespace:
                    description: Namespace is unset for a cluster-scoped object.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
            required:
            - binding
            - clusterName
            - target
            type: object
            x-kubernetes-validations:
            - message: spec is immutable
              rule: self == oldSelf
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.clusterName
    served: true
    storage: true
    subresources: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: propagationpolicies.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: PropagationPolicy
    listKind: PropagationPolicyList
    plural: propagationpolicies
    shortNames:
    - pp
    singular: propagationpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .spec.placementStrategy
      name: Strategy
      type: string
    - jsonPath: .status.matchedCount
      name: Matched
      type: integer
    - jsonPath: .status.lostCount
      name: Lost
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          PropagationPolicy places the objects that it selects in its own namespace.
          Deleting it leaves their copies running.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: PropagationPolicySpec is which objects to place, and where.
            properties:
              adopt:
                description: |-
                  Adopt says what to do when a member already has an object of the name that
                  no hub made: Never (the default) leaves it alone and shows a conflict,
                  IfIdentical takes it over if that changes nothing in it, and Always overwrites it.
                enum:
                - Never
                - IfIdentical
                - Always
                type: string
              allOrNothing:
                description: |-
                  AllOrNothing places replicas only when all that wait can be placed at once,
                  and moves them only when all that ought to move can. Under Duplicate, a
                  cluster gets the full count or nothing more.
                type: boolean
              clusterNames:
                description: ClusterNames lists the clusters that may be used. Empty
                  means any.
                items:
                  description: ClusterName is the name of a ClusterRegistration.
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                maxItems: 1024
                type: array
                x-kubernetes-list-type: set
              clusterSelector:
                description: |-
                  ClusterSelector selects the clusters that may be used, by the labels of
                  their registrations. A registration's name, region, zone and provider count as the
                  labels kubernetes.io/metadata.name, topology.kubernetes.io/region, topology.kubernetes.io/zone and
                  atoll.io/provider.
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key:
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          items:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1024
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: each operator must be In or NotIn with values, or
                          Exists or DoesNotExist without
                        rule: (has(self.values) && self.values.size() > 0) == (self.operator
                          in ['In', 'NotIn'])
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a label's name
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                type: object
                x-kubernetes-map-type: atomic
              failback:
                description: |-
                  Failback returns them. By default it does so once the cluster has been
                  healthy for 2m, and waits twice as long after each flap.
                properties:
                  after:
                    description: After is how long the change must last, such as 30s
                      or 1h30m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                  enabled:
                    description: |-
                      Enabled turns the move on or off. Unset, it is on for what is stateless
                      and off for what is stateful.
                    type: boolean
                type: object
              failover:
                description: |-
                  Failover places an unhealthy cluster's replicas elsewhere. By default it
                  does so 15s after the start of the outage.
                properties:
                  after:
                    description: After is how long the change must last, such as 30s
                      or 1h30m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                  enabled:
                    description: |-
                      Enabled turns the move on or off. Unset, it is on for what is stateless
                      and off for what is stateful.
                    type: boolean
                  preemptAfter:
                    description: |-
                      PreemptAfter is how long the outage must last before those that find no
                      free room may preempt. The default is 2m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                type: object
              maxClusters:
                description: MaxClusters bounds the number of clusters that hold a
                  share. Unset means no bound.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              onDeletion:
                description: |-
                  OnDeletion says what becomes of the copies when the object is deleted from
                  the hub. Remove (the default) deletes them, except for Namespaces, CRDs,
                  PersistentVolumes and their claims. RemoveAll deletes those too, also from
                  a cluster that they no longer belong in. Keep deletes none.
                enum:
                - Remove
                - RemoveAll
                - Keep
                type: string
              placementStrategy:
                default: Spread
                description: PlacementStrategy is Spread, BinPack, Weighted or Duplicate.
                enum:
                - Spread
                - BinPack
                - Weighted
                - Duplicate
                type: string
              priority:
                description: |-
                  Priority settles who gets an object that several policies select. The
                  higher wins; then the one that selects by name, then by labels; then the
                  namespaced one; then the one whose name sorts first.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              regionPreference:
                description: RegionPreference lists the regions that may be used,
                  best first. Empty means any.
                items:
                  maxLength: 63
                  minLength: 1
                  type: string
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              replicaOwner:
                description: |-
                  ReplicaOwner says who sets a copy's replica count: the Hub (the default),
                  or the Member, for its own HPA. Then the share is only the count that a copy starts with.
                enum:
                - Hub
                - Member
                type: string
              reschedule:
                description: |-
                  Reschedule places replicas elsewhere that a healthy cluster cannot schedule,
                  or keeps refusing. By default it does so after 1m.
                properties:
                  after:
                    description: After is how long the change must last, such as 30s
                      or 1h30m.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                  enabled:
                    description: |-
                      Enabled turns the move on or off. Unset, it is on for what is stateless
                      and off for what is stateful.
                    type: boolean
                  unhealthyAfter:
                    description: |-
                      UnhealthyAfter also makes a workload leave a cluster where it has not been
                      ready for this long, while it is ready in another. Unset, it stays.
                    pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                    type: string
                type: object
              resourceSelectors:
                description: ResourceSelectors select objects. An object needs to
                  match only one.
                items:
                  description: ResourceSelector selects objects of one kind on the
                    hub.
                  properties:
                    apiVersion:
                      description: APIVersion is the group and version in which objects
                        are read and sent.
                      maxLength: 317
                      pattern: ^([a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*$
                      type: string
                    kind:
                      description: Kind is the objects' kind.
                      maxLength: 63
                      pattern: ^[A-Z][-A-Za-z0-9]*$
                      type: string
                    labelSelector:
                      description: LabelSelector selects objects by their labels.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  type: string
                                maxItems: 1024
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: each operator must be In or NotIn with values,
                                or Exists or DoesNotExist without
                              rule: (has(self.values) && self.values.size() > 0) ==
                                (self.operator in ['In', 'NotIn'])
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: each key must be a label's name
                            rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                      x-kubernetes-map-type: atomic
                    name:
                      description: Name selects one object.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace confines a cluster-wide policy to one
                        namespace.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .labelSelector
                    message: set name or labelSelector, not both
                    reason: FieldValueForbidden
                    rule: '!has(self.labelSelector) || !has(self.name)'
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              rollout:
                description: Rollout stages changes. Without it, every cluster gets
                  a change at once.
                properties:
                  stages:
                    description: |-
                      Stages are taken in order. A cluster belongs to the first that matches it,
                      and those that match none make up a last stage.
                    items:
                      description: Stage is a group of clusters that get a change
                        together.
                      properties:
                        clusterNames:
                          description: ClusterNames lists clusters.
                          items:
                            description: ClusterName is the name of a ClusterRegistration.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          maxItems: 1024
                          type: array
                          x-kubernetes-list-type: set
                        clusterSelector:
                          description: ClusterSelector selects clusters by label,
                            as a placement's does.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    maxLength: 317
                                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                      type: string
                                    maxItems: 1024
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                                x-kubernetes-validations:
                                - message: each operator must be In or NotIn with
                                    values, or Exists or DoesNotExist without
                                  rule: (has(self.values) && self.values.size() >
                                    0) == (self.operator in ['In', 'NotIn'])
                              maxItems: 64
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              maxProperties: 64
                              type: object
                              x-kubernetes-validations:
                              - message: each key must be a label's name
                                rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                          type: object
                          x-kubernetes-map-type: atomic
                        name:
                          description: Name is how status refers to the stage.
                          maxLength: 63
                          minLength: 1
                          type: string
                        regions:
                          description: Regions lists regions.
                          items:
                            maxLength: 63
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: set
                        soak:
                          description: Soak is how long all of the stage's copies
                            must stay ready before the next stage starts.
                          pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                required:
                - stages
                type: object
              spreadClusters:
                description: SpreadClusters is how many clusters Spread divides over.
                  The default is 3.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              spreadConstraints:
                description: |-
                  SpreadConstraints bound how replicas lie over regions, zones, providers or
                  other groups of clusters. They all hold, and outweigh the strategy.
                items:
                  description: |-
                    SpreadConstraint groups clusters by the value of a label, and bounds how
                    replicas lie over the groups. Replicas that would break it wait.
                  properties:
                    maxGroups:
                      description: MaxGroups is how many groups may hold a share.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    maxSkew:
                      description: |-
                        MaxSkew is how many more replicas one group may have than another. It
                        compares as many groups as maxGroups and maxClusters allow, full ones too,
                        but none whose clusters are all unhealthy or tainted.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    minGroups:
                      description: |-
                        MinGroups is how many groups must hold a share, if there are that many
                        replicas. One replica waits for each group that is missing.
                      format: int32
                      maximum: 1024
                      minimum: 1
                      type: integer
                    topologyKey:
                      description: |-
                        TopologyKey is a label of ClusterRegistrations, as clusterSelector sees them:
                        topology.kubernetes.io/region, topology.kubernetes.io/zone, atoll.io/provider,
                        kubernetes.io/metadata.name or any other. A cluster without it is not used.
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                      type: string
                  required:
                  - topologyKey
                  type: object
                  x-kubernetes-validations:
                  - message: one of minGroups, maxGroups and maxSkew must be set
                    rule: has(self.minGroups) || has(self.maxGroups) || has(self.maxSkew)
                  - fieldPath: .minGroups
                    message: minGroups may not exceed maxGroups
                    rule: '!has(self.minGroups) || !has(self.maxGroups) || self.minGroups
                      <= self.maxGroups'
                maxItems: 4
                type: array
                x-kubernetes-list-map-keys:
                - topologyKey
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: only one constraint may have maxSkew
                  rule: self.filter(c, has(c.maxSkew)).size() <= 1
              suspend:
                description: Suspend stops scheduling, delivery or both.
                properties:
                  delivery:
                    description: Delivery stops all writes to the object's copies,
                      in every member.
                    type: boolean
                  deliveryTo:
                    description: DeliveryTo does so in these members only.
                    items:
                      description: ClusterName is the name of a ClusterRegistration.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    maxItems: 1024
                    type: array
                    x-kubernetes-list-type: set
                  scheduling:
                    description: Scheduling keeps every share as it is, whatever happens.
                      What has no cluster yet gets none.
                    type: boolean
                type: object
              tolerations:
                description: Tolerations are for the taints of clusters. Those of
                  nodes go in the pod template.
                items:
                  description: Toleration lets a workload use clusters that bear a
                    matching taint.
                  properties:
                    effect:
                      description: Effect is the taint's effect. Unset matches both.
                      enum:
                      - NoSchedule
                      - NoExecute
                      type: string
                    key:
                      description: Key is the taint's key. Empty matches every key.
                      maxLength: 317
                      type: string
                    operator:
                      default: Equal
                      description: Operator is Equal or Exists.
                      enum:
                      - Equal
                      - Exists
                      type: string
                    value:
                      description: Value is the taint's value, for the operator Equal.
                      maxLength: 63
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .operator
                    message: 'a toleration without a key needs operator: Exists'
                    rule: (has(self.key) && self.key.size() > 0) || self.operator
                      == 'Exists'
                  - fieldPath: .value
                    message: 'operator: Exists takes no value'
                    rule: self.operator != 'Exists' || !has(self.value) || self.value.size()
                      == 0
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              weights:
                description: |-
                  Weights are the proportions of the Weighted strategy. A cluster has the
                  weight of the first entry that names it. An eligible cluster that none
                  names takes only what the others have no room for.
                items:
                  description: Weight gives each of some clusters a weight.
                  properties:
                    clusterNames:
                      description: ClusterNames are the clusters that each have this
                        weight.
                      items:
                        description: ClusterName is the name of a ClusterRegistration.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      maxItems: 1024
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: set
                    weight:
                      description: Weight is relative to the other clusters' weights.
                      format: int32
                      maximum: 1000000
                      minimum: 1
                      type: integer
                  required:
                  - clusterNames
                  - weight
                  type: object
                maxItems: 1024
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
            required:
            - resourceSelectors
            type: object
            x-kubernetes-validations:
            - fieldPath: .weights
              message: the Weighted strategy needs weights
              reason: FieldValueRequired
              rule: has(self.weights) || !has(self.placementStrategy) || self.placementStrategy
                != 'Weighted'
            - fieldPath: .weights
              message: 'weights need placementStrategy: Weighted'
              reason: FieldValueForbidden
              rule: '!has(self.weights) || (has(self.placementStrategy) && self.placementStrategy
                == ''Weighted'')'
            - fieldPath: .spreadClusters
              message: 'spreadClusters needs placementStrategy: Spread'
              reason: FieldValueForbidden
              rule: '!has(self.spreadClusters) || !has(self.placementStrategy) ||
                self.placementStrategy == ''Spread'''
            - fieldPath: .spreadClusters
              message: spreadClusters may not exceed maxClusters
              rule: '!has(self.spreadClusters) || !has(self.maxClusters) || self.spreadClusters
                <= self.maxClusters'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed maxClusters
              rule: '!has(self.spreadConstraints) || !has(self.maxClusters) || self.spreadConstraints.all(c,
                !has(c.minGroups) || c.minGroups <= self.maxClusters)'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed spreadClusters
              rule: '!has(self.spreadConstraints) || !has(self.spreadClusters) ||
                self.spreadConstraints.all(c, !has(c.minGroups) || c.minGroups <=
                self.spreadClusters)'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed the number of clusterNames
              rule: '!has(self.spreadConstraints) || !has(self.clusterNames) || self.clusterNames.size()
                == 0 || self.spreadConstraints.all(c, !has(c.minGroups) || c.minGroups
                <= self.clusterNames.size())'
            - fieldPath: .spreadConstraints
              message: minGroups may not exceed the number of regions in regionPreference
              rule: '!has(self.spreadConstraints) || !has(self.regionPreference) ||
                self.regionPreference.size() == 0 || self.spreadConstraints.all(c,
                !has(c.minGroups) || c.topologyKey != ''topology.kubernetes.io/region''
                || c.minGroups <= self.regionPreference.size())'
            - fieldPath: .spreadConstraints
              message: maxSkew needs a strategy that divides, and Duplicate does not
              rule: '!has(self.spreadConstraints) || !has(self.placementStrategy)
                || self.placementStrategy != ''Duplicate'' || self.spreadConstraints.all(c,
                !has(c.maxSkew))'
            - fieldPath: .spreadConstraints
              message: maxSkew needs failback, which restores it after an outage
              rule: '!has(self.spreadConstraints) || !has(self.failback) || !has(self.failback.enabled)
                || self.failback.enabled || self.spreadConstraints.all(c, !has(c.maxSkew))'
          status:
            default:
              observedGeneration: -1
            description: PropagationPolicyStatus is what a policy has matched.
            properties:
              conditions:
                description: |-
                  Conditions are Ready, Reconciling and Stalled. They are about the policy:
                  how each object fares is on its binding.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lost:
                description: Lost names the first 50 of them.
                items:
                  description: LostObject is an object that went to a better policy.
                  properties:
                    apiVersion:
                      description: APIVersion is the object's group and version.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is unset for a cluster-scoped object.
                      type: string
                    to:
                      description: To is the policy that places it.
                      properties:
                        kind:
                          description: Kind is the policy's kind.
                          type: string
                        name:
                          description: Name is the policy's name.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                  required:
                  - apiVersion
                  - kind
                  - name
                  - to
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              lostCount:
                description: LostCount counts the objects that it selects and another
                  policy places.
                format: int32
                type: integer
              matched:
                description: Matched names the first 50 of them.
                items:
                  description: ObjectReference names an object.
                  properties:
                    apiVersion:
                      description: APIVersion is the object's group and version.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is unset for a cluster-scoped object.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              matchedCount:
                description: MatchedCount counts the objects that the policy selects
                  and places.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.resourceSelectors
          message: 'a namespaced policy selects only in its own namespace: leave namespace
            out'
          rule: self.spec.resourceSelectors.all(s, !has(s.__namespace__))
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: rebalanceplans.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: RebalancePlan
    listKind: RebalancePlanList
    plural: rebalanceplans
    singular: rebalanceplan
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.transfer.cluster
      name: Cluster
      type: string
    - jsonPath: .spec.transfer.receiver.name
      name: Receiver
      type: string
    - jsonPath: .spec.transfer.cause
      name: Cause
      type: string
    - jsonPath: .status.step
      name: Step
      type: integer
    - jsonPath: .spec.transfer.steps
      name: Steps
      type: integer
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RebalancePlan is one transfer of requests to a saturated workload in one member, proposed or applied.
          Atoll makes it, and an operator may set approved and undo. Deleting it leaves its finished steps in force.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: RebalancePlanSpec is a transfer, and what an operator has
              said of it.
            properties:
              approved:
                description: Approved lets steps begin while the policy's mode is
                  Recommend.
                type: boolean
              transfer:
                description: Transfer never changes.
                properties:
                  cause:
                    description: Cause is how the receiver is starved.
                    enum:
                    - Unschedulable
                    - AtMaxReplicas
                    - Pressure
                    - Throttled
                    - SLOBreached
                    type: string
                  cluster:
                    description: Cluster is the member.
                    maxLength: 63
                    type: string
                  donors:
                    description: Donors give up requests, or replicas to other members.
                    items:
                      description: Party is one workload's part in a transfer.
                      properties:
                        changes:
                          description: Changes are those of each pod's requests.
                          items:
                            description: RequestChange is the course of one request.
                            properties:
                              container:
                                description: Container is the container's name.
                                maxLength: 63
                                type: string
                              declared:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Declared is the request as the workload's
                                  owner gave it. Once they give another, the adjustment
                                  lapses.
                                minimum: 0
                                pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                x-kubernetes-int-or-string: true
                              from:
                                anyOf:
                                - type: integer
                                - type: string
                                description: From is the request before the plan.
                                minimum: 0
                                pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                x-kubernetes-int-or-string: true
                              position:
                                description: Position is its index, counting the init
                                  containers first.
                                format: int32
                                maximum: 2147483647
                                minimum: 0
                                type: integer
                              resource:
                                description: Resource is cpu or memory.
                                enum:
                                - cpu
                                - memory
                                type: string
                              steps:
                                description: Steps is the request after each step.
                                items:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  minimum: 0
                                  pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-int-or-string: true
                                maxItems: 32
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                              withLimit:
                                description: WithLimit is set if the limit moves along,
                                  as it must in a Guaranteed pod.
                                type: boolean
                            required:
                            - container
                            - declared
                            - from
                            - position
                            - resource
                            - steps
                            type: object
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        departure:
                          description: Departure is set for a donor that gives replicas
                            instead. They leave in the first step.
                          properties:
                            pods:
                              description: Pods names those that are to go.
                              items:
                                type: string
                              maxItems: 256
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            requests:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                minimum: 0
                                pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                x-kubernetes-int-or-string: true
                              description: Requests are those of each.
                              maxProperties: 2
                              type: object
                            to:
                              additionalProperties:
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              description: To is how many the planner would give each
                                other member.
                              type: object
                          required:
                          - pods
                          - requests
                          - to
                          type: object
                        evidence:
                          description: Evidence is what was seen of it then.
                          maxLength: 8192
                          type: string
                        kind:
                          description: Kind is Deployment or StatefulSet.
                          enum:
                          - Deployment
                          - StatefulSet
                          type: string
                        method:
                          description: Method is how its changes are made.
                          enum:
                          - InPlace
                          - Rollout
                          type: string
                        name:
                          description: Name is its name.
                          maxLength: 253
                          type: string
                        namespace:
                          description: Namespace is its namespace.
                          maxLength: 63
                          type: string
                        replicas:
                          description: Replicas is its count in the member when the
                            plan was made.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        source:
                          description: Source is the object on the hub, if Atoll placed
                            the workload.
                          properties:
                            apiVersion:
                              description: APIVersion is the object's group and version.
                              type: string
                            kind:
                              description: Kind is the object's kind.
                              type: string
                            name:
                              description: Name is the object's name.
                              type: string
                            namespace:
                              description: Namespace is unset for a cluster-scoped
                                object.
                              type: string
                          required:
                          - apiVersion
                          - kind
                          - name
                          type: object
                        uid:
                          description: UID tells it from a later workload of its name.
                            It is unset for one that has no copy in the member yet.
                          type: string
                      required:
                      - evidence
                      - kind
                      - name
                      - namespace
                      - replicas
                      type: object
                      x-kubernetes-validations:
                      - message: a donor gives either requests or replicas
                        rule: '!has(self.departure) || !has(self.changes)'
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                  policy:
                    description: Policy is the RebalancePolicy whose rules it follows.
                    maxLength: 253
                    type: string
                  receiver:
                    description: Receiver is the starved workload.
                    properties:
                      changes:
                        description: Changes are those of each pod's requests.
                        items:
                          description: RequestChange is the course of one request.
                          properties:
                            container:
                              description: Container is the container's name.
                              maxLength: 63
                              type: string
                            declared:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Declared is the request as the workload's
                                owner gave it. Once they give another, the adjustment
                                lapses.
                              minimum: 0
                              pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            from:
                              anyOf:
                              - type: integer
                              - type: string
                              description: From is the request before the plan.
                              minimum: 0
                              pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            position:
                              description: Position is its index, counting the init
                                containers first.
                              format: int32
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            resource:
                              description: Resource is cpu or memory.
                              enum:
                              - cpu
                              - memory
                              type: string
                            steps:
                              description: Steps is the request after each step.
                              items:
                                anyOf:
                                - type: integer
                                - type: string
                                minimum: 0
                                pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                x-kubernetes-int-or-string: true
                              maxItems: 32
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            withLimit:
                              description: WithLimit is set if the limit moves along,
                                as it must in a Guaranteed pod.
                              type: boolean
                          required:
                          - container
                          - declared
                          - from
                          - position
                          - resource
                          - steps
                          type: object
                        maxItems: 32
                        type: array
                        x-kubernetes-list-type: atomic
                      departure:
                        description: Departure is set for a donor that gives replicas
                          instead. They leave in the first step.
                        properties:
                          pods:
                            description: Pods names those that are to go.
                            items:
                              type: string
                            maxItems: 256
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              minimum: 0
                              pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            description: Requests are those of each.
                            maxProperties: 2
                            type: object
                          to:
                            additionalProperties:
                              format: int32
                              maximum: 2147483647
                              minimum: -2147483648
                              type: integer
                            description: To is how many the planner would give each
                              other member.
                            type: object
                        required:
                        - pods
                        - requests
                        - to
                        type: object
                      evidence:
                        description: Evidence is what was seen of it then.
                        maxLength: 8192
                        type: string
                      kind:
                        description: Kind is Deployment or StatefulSet.
                        enum:
                        - Deployment
                        - StatefulSet
                        type: string
                      method:
                        description: Method is how its changes are made.
                        enum:
                        - InPlace
                        - Rollout
                        type: string
                      name:
                        description: Name is its name.
                        maxLength: 253
                        type: string
                      namespace:
                        description: Namespace is its namespace.
                        maxLength: 63
                        type: string
                      replicas:
                        description: Replicas is its count in the member when the
                          plan was made.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      source:
                        description: Source is the object on the hub, if Atoll placed
                          the workload.
                        properties:
                          apiVersion:
                            description: APIVersion is the object's group and version.
                            type: string
                          kind:
                            description: Kind is the object's kind.
                            type: string
                          name:
                            description: Name is the object's name.
                            type: string
                          namespace:
                            description: Namespace is unset for a cluster-scoped object.
                            type: string
                        required:
                        - apiVersion
                        - kind
                        - name
                        type: object
                      uid:
                        description: UID tells it from a later workload of its name.
                          It is unset for one that has no copy in the member yet.
                        type: string
                    required:
                    - evidence
                    - kind
                    - name
                    - namespace
                    - replicas
                    type: object
                    x-kubernetes-validations:
                    - message: a donor gives either requests or replicas
                      rule: '!has(self.departure) || !has(self.changes)'
                  seats:
                    description: Seats is the room that is to be made for unschedulable
                      replicas, an entry for each.
                    items:
                      description: Seat is room on one node.
                      properties:
                        cluster:
                          description: Cluster is the member.
                          type: string
                        hostPorts:
                          description: HostPorts are the ports that are held.
                          items:
                            description: HostPort is a port on a node.
                            properties:
                              ip:
                                description: IP is unset for all of the node's addresses.
                                type: string
                              port:
                                description: Port is its number.
                                format: int32
                                maximum: 2147483647
                                minimum: -2147483648
                                type: integer
                              protocol:
                                description: Protocol is TCP, UDP or SCTP.
                                type: string
                            required:
                            - port
                            - protocol
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        node:
                          description: Node is the node.
                          type: string
                        requests:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            minimum: 0
                            pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                            x-kubernetes-int-or-string: true
                          description: Requests is how much is held.
                          type: object
                      required:
                      - cluster
                      - node
                      - requests
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  steps:
                    description: Steps is the number of steps.
                    format: int32
                    maximum: 32
                    minimum: 1
                    type: integer
                required:
                - cause
                - cluster
                - policy
                - receiver
                - steps
                type: object
                x-kubernetes-validations:
                - message: 'a transfer cannot be edited: delete the plan, and another
                    is proposed'
                  rule: self == oldSelf
                - message: every change must have a value for each step
                  rule: (!has(self.receiver.changes) || self.receiver.changes.all(c,
                    size(c.steps) == self.steps)) && (!has(self.donors) || self.donors.all(d,
                    !has(d.changes) || d.changes.all(c, size(c.steps) == self.steps)))
                - message: only a donor has a departure
                  rule: '!has(self.receiver.departure)'
              undo:
                description: Undo ends the plan, and gives each of its workloads the
                  requests that it declares, or that an earlier plan left it with.
                type: boolean
            required:
            - transfer
            type: object
            x-kubernetes-validations:
            - fieldPath: .undo
              message: undo cannot be taken back
              rule: '!oldSelf.?undo.orValue(false) || self.?undo.orValue(false)'
          status:
            default:
              phase: Proposed
            description: RebalancePlanStatus is how far a plan has come. It holds
              all that a new leader needs to go on.
            properties:
              conditions:
                description: Conditions are Ready, Reconciling and Stalled.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              fault:
                description: Fault is why a step is or was rolled back, or what was
                  reverted.
                properties:
                  kind:
                    description: Kind is Deployment or StatefulSet.
                    enum:
                    - Deployment
                    - StatefulSet
                    type: string
                  message:
                    description: Message says what happened.
                    type: string
                  name:
                    description: Name is its name.
                    maxLength: 253
                    type: string
                  namespace:
                    description: Namespace is its namespace.
                    maxLength: 63
                    type: string
                  reason:
                    description: Reason is Stalled, Harmed, Reverted or Deleted.
                    type: string
                required:
                - kind
                - message
                - name
                - namespace
                - reason
                type: object
              held:
                description: Held is the room that nothing else may take meanwhile.
                items:
                  description: Seat is room on one node.
                  properties:
                    cluster:
                      description: Cluster is the member.
                      type: string
                    hostPorts:
                      description: HostPorts are the ports that are held.
                      items:
                        description: HostPort is a port on a node.
                        properties:
                          ip:
                            description: IP is unset for all of the node's addresses.
                            type: string
                          port:
                            description: Port is its number.
                            format: int32
                            type: integer
                          protocol:
                            description: Protocol is TCP, UDP or SCTP.
                            type: string
                        required:
                        - port
                        - protocol
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    node:
                      description: Node is the node.
                      type: string
                    requests:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: Requests is how much is held.
                      type: object
                  required:
                  - cluster
                  - node
                  - requests
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              orders:
                description: Orders are the adjustments that the plan has asked for,
                  and that are in force once it has ended.
                items:
                  description: Order is what a plan asks of one workload.
                  properties:
                    held:
                      description: Held pauses the workload's rollouts for the moment
                        in which its template changes, so that no pod is replaced.
                      type: boolean
                    kind:
                      description: Kind is Deployment or StatefulSet.
                      enum:
                      - Deployment
                      - StatefulSet
                      type: string
                    name:
                      description: Name is its name.
                      maxLength: 253
                      type: string
                    namespace:
                      description: Namespace is its namespace.
                      maxLength: 63
                      type: string
                    requests:
                      description: Requests has an entry for each request that differs.
                      items:
                        description: AdjustedRequest is a request and its value.
                        properties:
                          container:
                            description: Container is the container's name.
                            maxLength: 63
                            type: string
                          declared:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Declared is the request as the workload's
                              owner gave it. Once they give another, the adjustment
                              lapses.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          position:
                            description: Position is its index, counting the init
                              containers first.
                            format: int32
                            minimum: 0
                            type: integer
                          request:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Request takes the place of Declared.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          resource:
                            description: Resource is cpu or memory.
                            enum:
                            - cpu
                            - memory
                            type: string
                          withLimit:
                            description: WithLimit is set if the limit moves along,
                              as it must in a Guaranteed pod.
                            type: boolean
                        required:
                        - container
                        - declared
                        - position
                        - request
                        - resource
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    seen:
                      description: Seen is set once the workload's template in the
                        member has shown the adjustment.
                      type: boolean
                    time:
                      description: Time is when it last changed.
                      format: date-time
                      type: string
                  required:
                  - kind
                  - name
                  - namespace
                  - time
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              phase:
                description: |-
                  Phase is Proposed, Shrinking, Growing, Observing, RollingBack or Undoing, and in
                  the end Completed, Abandoned, RolledBack, Reverted or Undone.
                type: string
              since:
                description: Since is when the phase began.
                format: date-time
                type: string
              step:
                description: Step counts the steps that have begun, less one that
                  has been rolled back.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: rebalancepolicies.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: RebalancePolicy
    listKind: RebalancePolicyList
    plural: rebalancepolicies
    singular: rebalancepolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=="HistoryComplete")].reason
      name: History
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RebalancePolicy names the workloads among which requests may be moved, within each
          member. A workload that several policies select belongs to the first by name.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: RebalancePolicySpec says who may give and take, and how carefully.
            properties:
              clusterSelector:
                description: ClusterSelector selects members, as a placement's does.
                  Unset means all.
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key:
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          items:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1024
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: each operator must be In or NotIn with values, or
                          Exists or DoesNotExist without
                        rule: (has(self.values) && self.values.size() > 0) == (self.operator
                          in ['In', 'NotIn'])
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a label's name
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                type: object
                x-kubernetes-map-type: atomic
              cooldown:
                default: 30m
                description: Cooldown is how long a workload is left alone after each
                  step, and watched for harm.
                pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$
                type: string
              history:
                default: 168h
                description: History is how much of a donor's usage must be known.
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                type: string
                x-kubernetes-validations:
                - message: must be between 1s and 2160h
                  rule: duration(self) >= duration('1s') && duration(self) <= duration('2160h')
              maxStepPercent:
                default: 10
                description: MaxStepPercent is the most by which one step changes
                  a container's request.
                format: int32
                maximum: 100
                minimum: 1
                type: integer
              minimums:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  minimum: 0
                  pattern: ^\+?([0-9]{1,19}(\.[0-9]{0,19})?|\.[0-9]{1,19})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                  x-kubernetes-int-or-string: true
                description: 'Minimums are the least that a donor''s container keeps:
                  25m and 64Mi, unless given here.'
                maxProperties: 2
                type: object
                x-kubernetes-validations:
                - message: only cpu and memory have minimums
                  rule: self.all(k, k in ['cpu', 'memory'])
              mode:
                default: Recommend
                description: Mode is Recommend or Auto.
                enum:
                - Recommend
                - Auto
                type: string
              namespaces:
                description: Namespaces lists namespaces in the members. Empty means
                  all that a member's allowedNamespaces open.
                items:
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                maxItems: 1024
                type: array
                x-kubernetes-list-type: set
              resources:
                default:
                - cpu
                - memory
                description: Resources are those that may be moved.
                items:
                  description: ResourceName is the name identifying various resources
                    in a ResourceList.
                  enum:
                  - cpu
                  - memory
                  type: string
                maxItems: 2
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              slos:
                description: SLOs are queries whose results name the workloads that
                  are in breach.
                items:
                  description: SLO is an objective that workloads may breach.
                  properties:
                    name:
                      description: Name is how plans refer to it.
                      maxLength: 63
                      minLength: 1
                      type: string
                    query:
                      description: |-
                        Query is PromQL which, like an alert's, has a series only while there is a breach. Each series names
                        its workload by the labels namespace and workload, and also by kind where two have that name.
                      maxLength: 8192
                      minLength: 1
                      type: string
                  required:
                  - name
                  - query
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              stepTimeout:
                default: 10m
                description: StepTimeout is how long each part of a step may take
                  before the step is undone.
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                type: string
                x-kubernetes-validations:
                - message: must be at least 1s
                  rule: duration(self) >= duration('1s')
              sustainedFor:
                default: 10m
                description: SustainedFor is how long a workload must be saturated
                  before it receives.
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                type: string
                x-kubernetes-validations:
                - message: must be between 1s and 24h
                  rule: duration(self) >= duration('1s') && duration(self) <= duration('24h')
              workloadSelector:
                description: WorkloadSelector selects Deployments and StatefulSets
                  by their labels, and those of their source on the hub.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1024
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: each operator must be In or NotIn with values, or
                          Exists or DoesNotExist without
                        rule: (has(self.values) && self.values.size() > 0) == (self.operator
                          in ['In', 'NotIn'])
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a label's name
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                type: object
                x-kubernetes-map-type: atomic
            type: object
            x-kubernetes-validations:
            - fieldPath: .sustainedFor
              message: sustainedFor cannot be longer than history
              rule: '!has(self.sustainedFor) || !has(self.history) || duration(self.sustainedFor)
                <= duration(self.history)'
          status:
            description: RebalancePolicyStatus says whether there is evidence to act
              on.
            properties:
              conditions:
                description: Conditions are Ready, Reconciling, Stalled and HistoryComplete.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: resourcebindings.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: ResourceBinding
    listKind: ResourceBindingList
    plural: resourcebindings
    shortNames:
    - rb
    singular: resourcebinding
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.source.kind
      name: Kind
      type: string
    - jsonPath: .spec.source.name
      name: Source
      type: string
    - jsonPath: .spec.replicas
      name: Replicas
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Scheduled")].reason
      name: Scheduled
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .spec.policy.name
      name: Policy
      priority: 1
      type: string
    - jsonPath: .spec.replicaOwner
      name: Replica-Owner
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ResourceBinding records what one object asks of the fleet, where Atoll has
          put it, and the state of each copy. Only Atoll writes it. Deleting it removes
          the copies, and an object that is still there is then placed afresh.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ResourceBindingSpec is a demand and the scheduler's decision
              on it.
            properties:
              adjustments:
                description: Adjustments are the rebalancer's changes to the requests
                  of some members' copies.
                items:
                  description: ClusterAdjustment is the adjustment of a binding's
                    copy in one member.
                  properties:
                    cluster:
                      description: Cluster is the member.
                      type: string
                    held:
                      description: Held pauses the workload's rollouts for the moment
                        in which its template changes, so that no pod is replaced.
                      type: boolean
                    requests:
                      description: Requests has an entry for each request that differs.
                      items:
                        description: AdjustedRequest is a request and its value.
                        properties:
                          container:
                            description: Container is the container's name.
                            maxLength: 63
                            type: string
                          declared:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Declared is the request as the workload's
                              owner gave it. Once they give another, the adjustment
                              lapses.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          position:
                            description: Position is its index, counting the init
                              containers first.
                            format: int32
                            minimum: 0
                            type: integer
                          request:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Request takes the place of Declared.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          resource:
                            description: Resource is cpu or memory.
                            enum:
                            - cpu
                            - memory
                            type: string
                          withLimit:
                            description: WithLimit is set if the limit moves along,
                              as it must in a Guaranteed pod.
                            type: boolean
                        required:
                        - container
                        - declared
                        - position
                        - request
                        - resource
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    time:
                      description: Time is when it last changed.
                      format: date-time
                      type: string
                  required:
                  - cluster
                  - time
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              adopt:
                description: |-
                  Adopt says what to do when a member already has an object of the name that
                  no hub made: Never (the default) leaves it alone and shows a conflict,
                  IfIdentical takes it over if that changes nothing in it, and Always overwrites it.
                enum:
                - Never
                - IfIdentical
                - Always
                type: string
              clusters:
                description: Clusters are the members that have, or may still have,
                  a copy.
                items:
                  description: Assignment is what one member is to run.
                  properties:
                    leaving:
                      description: |-
                        Leaving counts replicas that run on top of the share: until their
                        replacements elsewhere are ready, or until failback wants them again.
                      format: int32
                      type: integer
                    name:
                      description: Name is the member.
                      type: string
                    overridden:
                      description: |-
                        Overridden is what one replica runs here, where overrides or an adjustment make that
                        differ from the spec's requirements or components.
                      items:
                        description: Component is a group of like pods.
                        properties:
                          name:
                            description: Name tells the component from the object's
                              others.
                            type: string
                          replicas:
                            description: Replicas is the number of pods.
                            format: int32
                            type: integer
                          requirements:
                            description: Requirements are what each needs.
                            properties:
                              antiAffinity:
                                description: AntiAffinity lists the node labels for
                                  each value of which there may be only one replica.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                              hostPorts:
                                description: HostPorts are the ports that the pod
                                  takes on its node.
                                items:
                                  description: HostPort is a port on a node.
                                  properties:
                                    ip:
                                      description: IP is unset for all of the node's
                                        addresses.
                                      type: string
                                    port:
                                      description: Port is its number.
                                      format: int32
                                      type: integer
                                    protocol:
                                      description: Protocol is TCP, UDP or SCTP.
                                      type: string
                                  required:
                                  - port
                                  - protocol
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              nodeAffinity:
                                description: NodeAffinity is the pod's required node
                                  affinity.
                                properties:
                                  nodeSelectorTerms:
                                    description: Required. A list of node selector
                                      terms. The terms are ORed.
                                    items:
                                      description: |-
                                        A null or empty node selector term matches no objects. The requirements of
                                        them are ANDed.
                                        The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                      properties:
                                        matchExpressions:
                                          description: A list of node selector requirements
                                            by node's labels.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          description: A list of node selector requirements
                                            by node's fields.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - nodeSelectorTerms
                                type: object
                                x-kubernetes-map-type: atomic
                              nodeSelector:
                                additionalProperties:
                                  type: string
                                description: NodeSelector is the pod's node selector.
                                type: object
                              quotaScope:
                                description: QuotaScope decides which of a member's
                                  ResourceQuotas the pod counts towards.
                                properties:
                                  crossNamespaceAffinity:
                                    description: CrossNamespaceAffinity is set if
                                      a pod affinity or anti-affinity term names namespaces.
                                    type: boolean
                                  deadline:
                                    description: Deadline is set if the pod has activeDeadlineSeconds,
                                      which a quota calls Terminating.
                                    type: boolean
                                  priorityClassName:
                                    description: PriorityClassName is the pod's priority
                                      class.
                                    type: string
                                type: object
                              requests:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                description: Requests are the pod's requests, as kube-scheduler
                                  counts them, before any member's defaults.
                                type: object
                              stated:
                                description: |-
                                  Stated is the resources as the template gives them, which a member completes
                                  with its own defaults. It is unset when a script gave the requests.
                                properties:
                                  containers:
                                    description: Containers are those of its containers.
                                    items:
                                      description: ContainerResources is what one
                                        container states.
                                      properties:
                                        limits:
                                          additionalProperties:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          description: Limits are its limits.
                                          type: object
                                        requests:
                                          additionalProperties:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          description: Requests are its requests.
                                          type: object
                                        sidecar:
                                          description: Sidecar is set for an init
                                            container that keeps running.
                                          type: boolean
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  initContainers:
                                    description: InitContainers are those of its init
                                      containers, in their order.
                                    items:
                                      description: ContainerResources is what one
                                        container states.
                                      properties:
                                        limits:
                                          additionalProperties:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          description: Limits are its limits.
                                          type: object
                                        requests:
                                          additionalProperties:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          description: Requests are its requests.
                                          type: object
                                        sidecar:
                                          description: Sidecar is set for an init
                                            container that keeps running.
                                          type: boolean
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  limits:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    description: Limits are the pod-level limits.
                                    type: object
                                  overhead:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    description: Overhead is the pod's overhead.
                                    type: object
                                  requests:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    description: Requests are the pod-level requests.
                                    type: object
                                  runtimeClassName:
                                    description: RuntimeClassName names the class
                                      that sets the overhead in a member.
                                    type: string
                                type: object
                              tolerations:
                                description: Tolerations are the pod's tolerations.
                                items:
                                  description: |-
                                    The pod this Toleration is attached to tolerates any taint that matches
                                    the triple <key,value,effect> using the matching operator <operator>.
                                  properties:
                                    effect:
                                      description: |-
                                        Effect indicates the taint effect to match. Empty means match all taint effects.
                                        When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                                      type: string
                                    key:
                                      description: |-
                                        Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                        If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                                      type: string
                                    operator:
                                      description: |-
                                        Operator represents a key's relationship to the value.
                                        Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                        Exists is equivalent to wildcard for value, so that a pod can
                                        tolerate all taints of a particular category.
                                        Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                                      type: string
                                    tolerationSeconds:
                                      description: |-
                                        TolerationSeconds represents the period of time the toleration (which must be
                                        of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                        it is not set, which means tolerate the taint forever (do not evict). Zero and
                                        negative values will be treated as 0 (evict immediately) by the system.
                                      format: int64
                                      type: integer
                                    value:
                                      description: |-
                                        Value is the taint value the toleration matches to.
                                        If the operator is Exists, the value should be empty, otherwise just a regular string.
                                      type: string
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              topologySpread:
                                description: TopologySpread is the pod's constraints
                                  of the kind DoNotSchedule.
                                items:
                                  description: TopologySpread keeps a workload's replicas
                                    even over the values of a node label.
                                  properties:
                                    honorsTaints:
                                      description: 'HonorsTaints stands for nodeTaintsPolicy:
                                        Honor.'
                                      type: boolean
                                    ignoresNodeAffinity:
                                      description: 'IgnoresNodeAffinity stands for
                                        nodeAffinityPolicy: Ignore.'
                                      type: boolean
                                    maxSkew:
                                      description: MaxSkew is unset if the constraint
                                        does not select the workload's own pods.
                                      format: int32
                                      type: integer
                                    minDomains:
                                      description: MinDomains is the constraint's
                                        own.
                                      format: int32
                                      type: integer
                                    topologyKey:
                                      description: TopologyKey is the label. A node
                                        without it takes no replica.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        required:
                        - replicas
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    remove:
                      description: Remove records the intent to delete the copy. The
                        entry goes once the copy has.
                      type: boolean
                    replicas:
                      description: Replicas is its share.
                      format: int32
                      type: integer
                    revision:
                      description: |-
                        Revision is set while the member stays on an earlier one: until its stage
                        of a rollout, or because it is being left and the new one would not fit.
                      type: string
                  required:
                  - name
                  - replicas
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              companions:
                description: Companions are the objects that go wherever this one
                  does.
                items:
                  description: ObjectReference names an object.
                  properties:
                    apiVersion:
                      description: APIVersion is the object's group and version.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is unset for a cluster-scoped object.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              components:
                description: Components are the pods that one copy of a whole object
                  runs.
                items:
                  description: Component is a group of like pods.
                  properties:
                    name:
                      description: Name tells the component from the object's others.
                      type: string
                    replicas:
                      description: Replicas is the number of pods.
                      format: int32
                      type: integer
                    requirements:
                      description: Requirements are what each needs.
                      properties:
                        antiAffinity:
                          description: AntiAffinity lists the node labels for each
                            value of which there may be only one replica.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        hostPorts:
                          description: HostPorts are the ports that the pod takes
                            on its node.
                          items:
                            description: HostPort is a port on a node.
                            properties:
                              ip:
                                description: IP is unset for all of the node's addresses.
                                type: string
                              port:
                                description: Port is its number.
                                format: int32
                                type: integer
                              protocol:
                                description: Protocol is TCP, UDP or SCTP.
                                type: string
                            required:
                            - port
                            - protocol
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        nodeAffinity:
                          description: NodeAffinity is the pod's required node affinity.
                          properties:
                            nodeSelectorTerms:
                              description: Required. A list of node selector terms.
                                The terms are ORed.
                              items:
                                description: |-
                                  A null or empty node selector term matches no objects. The requirements of
                                  them are ANDed.
                                  The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                properties:
                                  matchExpressions:
                                    description: A list of node selector requirements
                                      by node's labels.
                                    items:
                                      description: |-
                                        A node selector requirement is a selector that contains values, a key, and an operator
                                        that relates the key and values.
                                      properties:
                                        key:
                                          description: The label key that the selector
                                            applies to.
                                          type: string
                                        operator:
                                          description: |-
                                            Represents a key's relationship to a set of values.
                                            Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                          type: string
                                        values:
                                          description: |-
                                            An array of string values. If the operator is In or NotIn,
                                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                            the values array must be empty. If the operator is Gt or Lt, the values
                                            array must have a single element, which will be interpreted as an integer.
                                            This array is replaced during a strategic merge patch.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchFields:
                                    description: A list of node selector requirements
                                      by node's fields.
                                    items:
                                      description: |-
                                        A node selector requirement is a selector that contains values, a key, and an operator
                                        that relates the key and values.
                                      properties:
                                        key:
                                          description: The label key that the selector
                                            applies to.
                                          type: string
                                        operator:
                                          description: |-
                                            Represents a key's relationship to a set of values.
                                            Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                          type: string
                                        values:
                                          description: |-
                                            An array of string values. If the operator is In or NotIn,
                                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                            the values array must be empty. If the operator is Gt or Lt, the values
                                            array must have a single element, which will be interpreted as an integer.
                                            This array is replaced during a strategic merge patch.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                type: object
                                x-kubernetes-map-type: atomic
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - nodeSelectorTerms
                          type: object
                          x-kubernetes-map-type: atomic
                        nodeSelector:
                          additionalProperties:
                            type: string
                          description: NodeSelector is the pod's node selector.
                          type: object
                        quotaScope:
                          description: QuotaScope decides which of a member's ResourceQuotas
                            the pod counts towards.
                          properties:
                            crossNamespaceAffinity:
                              description: CrossNamespaceAffinity is set if a pod
                                affinity or anti-affinity term names namespaces.
                              type: boolean
                            deadline:
                              description: Deadline is set if the pod has activeDeadlineSeconds,
                                which a quota calls Terminating.
                              type: boolean
                            priorityClassName:
                              description: PriorityClassName is the pod's priority
                                class.
                              type: string
                          type: object
                        requests:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: Requests are the pod's requests, as kube-scheduler
                            counts them, before any member's defaults.
                          type: object
                        stated:
                          description: |-
                            Stated is the resources as the template gives them, which a member completes
                            with its own defaults. It is unset when a script gave the requests.
                          properties:
                            containers:
                              description: Containers are those of its containers.
                              items:
                                description: ContainerResources is what one container
                                  states.
                                properties:
                                  limits:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    description: Limits are its limits.
                                    type: object
                                  requests:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    description: Requests are its requests.
                                    type: object
                                  sidecar:
                                    description: Sidecar is set for an init container
                                      that keeps running.
                                    type: boolean
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            initContainers:
                              description: InitContainers are those of its init containers,
                                in their order.
                              items:
                                description: ContainerResources is what one container
                                  states.
                                properties:
                                  limits:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    description: Limits are its limits.
                                    type: object
                                  requests:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    description: Requests are its requests.
                                    type: object
                                  sidecar:
                                    description: Sidecar is set for an init container
                                      that keeps running.
                                    type: boolean
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            limits:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              description: Limits are the pod-level limits.
                              type: object
                            overhead:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              description: Overhead is the pod's overhead.
                              type: object
                            requests:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              description: Requests are the pod-level requests.
                              type: object
                            runtimeClassName:
                              description: RuntimeClassName names the class that sets
                                the overhead in a member.
                              type: string
                          type: object
                        tolerations:
                          description: Tolerations are the pod's tolerations.
                          items:
                            description: |-
                              The pod this Toleration is attached to tolerates any taint that matches
                              the triple <key,value,effect> using the matching operator <operator>.
                            properties:
                              effect:
                                description: |-
                                  Effect indicates the taint effect to match. Empty means match all taint effects.
                                  When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                                type: string
                              key:
                                description: |-
                                  Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                  If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                                type: string
                              operator:
                                description: |-
                                  Operator represents a key's relationship to the value.
                                  Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                  Exists is equivalent to wildcard for value, so that a pod can
                                  tolerate all taints of a particular category.
                                  Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                                type: string
                              tolerationSeconds:
                                description: |-
                                  TolerationSeconds represents the period of time the toleration (which must be
                                  of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                  it is not set, which means tolerate the taint forever (do not evict). Zero and
                                  negative values will be treated as 0 (evict immediately) by the system.
                                format: int64
                                type: integer
                              value:
                                description: |-
                                  Value is the taint value the toleration matches to.
                                  If the operator is Exists, the value should be empty, otherwise just a regular string.
                                type: string
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        topologySpread:
                          description: TopologySpread is the pod's constraints of
                            the kind DoNotSchedule.
                          items:
                            description: TopologySpread keeps a workload's replicas
                              even over the values of a node label.
                            properties:
                              honorsTaints:
                                description: 'HonorsTaints stands for nodeTaintsPolicy:
                                  Honor.'
                                type: boolean
                              ignoresNodeAffinity:
                                description: 'IgnoresNodeAffinity stands for nodeAffinityPolicy:
                                  Ignore.'
                                type: boolean
                              maxSkew:
                                description: MaxSkew is unset if the constraint does
                                  not select the workload's own pods.
                                format: int32
                                type: integer
                              minDomains:
                                description: MinDomains is the constraint's own.
                                format: int32
                                type: integer
                              topologyKey:
                                description: TopologyKey is the label. A node without
                                  it takes no replica.
                                type: string
                            required:
                            - topologyKey
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                  required:
                  - replicas
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              displaced:
                description: Displaced is set from a failover until its failback.
                properties:
                  from:
                    description: From are the clusters that lost replicas and do not
                      have them back yet.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  home:
                    additionalProperties:
                      format: int32
                      type: integer
                    description: Home is each cluster's share before the first of
                      them failed.
                    type: object
                required:
                - from
                - home
                type: object
              evictions:
                description: Evictions are the replicas that it has lately given up
                  to more urgent work.
                items:
                  description: Eviction is the loss of some replicas in one member.
                  properties:
                    cluster:
                      description: Cluster is the member.
                      type: string
                    id:
                      description: ID lets it be carried out exactly once.
                      type: string
                    pods:
                      description: Pods are those that are to go.
                      items:
                        description: PodReference names a pod in its binding's namespace.
                        properties:
                          name:
                            description: Name is the pod's name.
                            type: string
                          uid:
                            description: UID tells it from a later pod of that name.
                            type: string
                        required:
                        - name
                        - uid
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    replicas:
                      description: Replicas is by how many the count falls.
                      format: int32
                      type: integer
                    time:
                      description: Time is when it was decided.
                      format: date-time
                      type: string
                  required:
                  - cluster
                  - id
                  - replicas
                  - time
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              finished:
                description: Finished records that end. The object is never delivered
                  again.
                properties:
                  cluster:
                    description: Cluster is where it ran.
                    type: string
                  failed:
                    description: Failed is set unless it succeeded.
                    type: boolean
                  message:
                    description: Message gives the cause of a failure.
                    type: string
                  status:
                    description: Status is the copy's last status, in JSON, since
                      the member may delete the copy.
                    type: string
                required:
                - cluster
                type: object
              formerCompanions:
                description: FormerCompanions are those of them that only an earlier
                  revision needs.
                items:
                  description: ObjectReference names an object.
                  properties:
                    apiVersion:
                      description: APIVersion is the object's group and version.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is unset for a cluster-scoped object.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              lastMove:
                description: LastMove says why replicas last went from one cluster
                  to another.
                properties:
                  message:
                    description: Message says how many went where.
                    type: string
                  reason:
                    description: Reason is FailedOver, FailedBack, Evicted, Rescheduled,
                      Rebalanced, Preempted, PlacementChanged or RequirementsChanged.
                    type: string
                  time:
                    description: Time is when it was decided.
                    format: date-time
                    type: string
                required:
                - message
                - reason
                - time
                type: object
              limits:
                description: Limits keep replicas from returning to members that did
                  not run them.
                items:
                  description: Limit bounds the share of a member that has failed
                    to run more.
                  properties:
                    cluster:
                      description: Cluster is the member.
                      type: string
                    reason:
                      description: Reason is Unschedulable, Refused or Unhealthy.
                      type: string
                    replicas:
                      description: Replicas is how many it did run.
                      format: int32
                      type: integer
                    time:
                      description: Time is when the limit was set, or last moved replicas.
                      format: date-time
                      type: string
                  required:
                  - cluster
                  - reason
                  - replicas
                  - time
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              nomination:
                description: Nomination is set while room is being freed for this
                  binding.
                properties:
                  clusters:
                    description: Clusters are where the room is.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  seats:
                    description: Seats is the room that is held. It is unset once
                      the replicas have their shares.
                    items:
                      description: Seat is room on one node.
                      properties:
                        cluster:
                          description: Cluster is the member.
                          type: string
                        hostPorts:
                          description: HostPorts are the ports that are held.
                          items:
                            description: HostPort is a port on a node.
                            properties:
                              ip:
                                description: IP is unset for all of the node's addresses.
                                type: string
                              port:
                                description: Port is its number.
                                format: int32
                                type: integer
                              protocol:
                                description: Protocol is TCP, UDP or SCTP.
                                type: string
                            required:
                            - port
                            - protocol
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        node:
                          description: Node is the node.
                          type: string
                        requests:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: Requests is how much is held.
                          type: object
                      required:
                      - cluster
                      - node
                      - requests
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  time:
                    description: Time is when it was made, or when the room had become
                      free.
                    format: date-time
                    type: string
                  victims:
                    description: Victims is what other bindings are to give up.
                    items:
                      description: Victim asks another binding for some of its replicas.
                      properties:
                        cluster:
                          description: Cluster is the member.
                          type: string
                        id:
                          description: ID lets it be carried out exactly once.
                          type: string
                        pods:
                          description: Pods are those that are to go.
                          items:
                            description: PodReference names a pod in its binding's
                              namespace.
                            properties:
                              name:
                                description: Name is the pod's name.
                                type: string
                              uid:
                                description: UID tells it from a later pod of that
                                  name.
                                type: string
                            required:
                            - name
                            - uid
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        replicas:
                          description: Replicas is by how many the count falls.
                          format: int32
                          type: integer
                        source:
                          description: Source is that binding's source.
                          properties:
                            apiVersion:
                              description: APIVersion is the object's group and version.
                              type: string
                            kind:
                              description: Kind is the object's kind.
                              type: string
                            name:
                              description: Name is the object's name.
                              type: string
                            namespace:
                              description: Namespace is unset for a cluster-scoped
                                object.
                              type: string
                          required:
                          - apiVersion
                          - kind
                          - name
                          type: object
                        time:
                          description: Time is when it was decided.
                          format: date-time
                          type: string
                      required:
                      - cluster
                      - id
                      - replicas
                      - source
                      - time
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - clusters
                - time
                type: object
              onDeletion:
                description: |-
                  OnDeletion says what becomes of the copies when the object is deleted from
                  the hub. Remove (the default) deletes them, except for Namespaces, CRDs,
                  PersistentVolumes and their claims. RemoveAll deletes those too, also from
                  a cluster that they no longer belong in. Keep deletes none.
                enum:
                - Remove
                - RemoveAll
                - Keep
                type: string
              once:
                description: Once is set for an object that runs to an end, such as
                  a Job.
                type: boolean
              placementHash:
                description: |-
                  PlacementHash is a hash of the rules by which the shares were divided.
                  When the rules change, they are divided afresh.
                type: string
              policy:
                description: |-
                  Policy is the policy that places the source. It is unset for a
                  GlobalWorkload, and for a companion that no policy selects.
                properties:
                  kind:
                    description: Kind is the policy's kind.
                    type: string
                  name:
                    description: Name is the policy's name.
                    type: string
                required:
                - kind
                - name
                type: object
              priority:
                description: Priority is the value of the source's PriorityClass.
                format: int32
                type: integer
              released:
                description: |-
                  Released is set while nothing selects the source. Its copies are then left
                  as they are, until a policy takes it up or it is deleted.
                type: boolean
              replicaOwner:
                description: |-
                  ReplicaOwner says who sets a copy's replica count: the Hub (the default),
                  or the Member, for its own HPA. Then the share is only the count that a copy starts with.
                enum:
                - Hub
                - Member
                type: string
              replicas:
                description: Replicas is the count asked for.
                format: int32
                type: integer
              requirements:
                description: Requirements are what one replica of this revision needs.
                properties:
                  antiAffinity:
                    description: AntiAffinity lists the node labels for each value
                      of which there may be only one replica.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  hostPorts:
                    description: HostPorts are the ports that the pod takes on its
                      node.
                    items:
                      description: HostPort is a port on a node.
                      properties:
                        ip:
                          description: IP is unset for all of the node's addresses.
                          type: string
                        port:
                          description: Port is its number.
                          format: int32
                          type: integer
                        protocol:
                          description: Protocol is TCP, UDP or SCTP.
                          type: string
                      required:
                      - port
                      - protocol
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  nodeAffinity:
                    description: NodeAffinity is the pod's required node affinity.
                    properties:
                      nodeSelectorTerms:
                        items:
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchFields:
                              items:
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                          x-kubernetes-map-type: atomic
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - nodeSelectorTerms
                    type: object
                    x-kubernetes-map-type: atomic
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector is the pod's node selector.
                    type: object
                  quotaScope:
                    description: QuotaScope decides which of a member's ResourceQuotas
                      the pod counts towards.
                    properties:
                      crossNamespaceAffinity:
                        description: CrossNamespaceAffinity is set if a pod affinity
                          or anti-affinity term names namespaces.
                        type: boolean
                      deadline:
                        description: Deadline is set if the pod has activeDeadlineSeconds,
                          which a quota calls Terminating.
                        type: boolean
                      priorityClassName:
                        description: PriorityClassName is the pod's priority class.
                        type: string
                    type: object
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: Requests are the pod's requests, as kube-scheduler
                      counts them, before any member's defaults.
                    type: object
                  stated:
                    description: |-
                      Stated is the resources as the template gives them, which a member completes
                      with its own defaults. It is unset when a script gave the requests.
                    properties:
                      containers:
                        description: Containers are those of its containers.
                        items:
                          description: ContainerResources is what one container states.
                          properties:
                            limits:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              description: Limits are its limits.
                              type: object
                            requests:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              description: Requests are its requests.
                              type: object
                            sidecar:
                              description: Sidecar is set for an init container that
                                keeps running.
                              type: boolean
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      initContainers:
                        description: InitContainers are those of its init containers,
                          in their order.
                        items:
                          description: ContainerResources is what one container states.
                          properties:
                            limits:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              description: Limits are its limits.
                              type: object
                            requests:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              description: Requests are its requests.
                              type: object
                            sidecar:
                              description: Sidecar is set for an init container that
                                keeps running.
                              type: boolean
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: Limits are the pod-level limits.
                        type: object
                      overhead:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: Overhead is the pod's overhead.
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: Requests are the pod-level requests.
                        type: object
                      runtimeClassName:
                        description: RuntimeClassName names the class that sets the
                          overhead in a member.
                        type: string
                    type: object
                  tolerations:
                    description: Tolerations are the pod's tolerations.
                    items:
                      properties:
                        effect:
                          type: string
                        key:
                          type: string
                        operator:
                          type: string
                        tolerationSeconds:
                          format: int64
                          type: integer
                        value:
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  topologySpread:
                    description: TopologySpread is the pod's constraints of the kind
                      DoNotSchedule.
                    items:
                      description: TopologySpread keeps a workload's replicas even
                        over the values of a node label.
                      properties:
                        honorsTaints:
                          description: 'HonorsTaints stands for nodeTaintsPolicy:
                            Honor.'
                          type: boolean
                        ignoresNodeAffinity:
                          description: 'IgnoresNodeAffinity stands for nodeAffinityPolicy:
                            Ignore.'
                          type: boolean
                        maxSkew:
                          description: MaxSkew is unset if the constraint does not
                            select the workload's own pods.
                          format: int32
                          type: integer
                        minDomains:
                          description: MinDomains is the constraint's own.
                          format: int32
                          type: integer
                        topologyKey:
                          description: TopologyKey is the label. A node without it
                            takes no replica.
                          type: string
                      required:
                      - topologyKey
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              revision:
                description: |-
                  Revision is a hash of the manifest that was decided on, with its overrides
                  and without its replica count. Delivery renders only what the binding pins.
                type: string
              rollout:
                description: Rollout is set while Revision is on its way through the
                  stages.
                properties:
                  failedIn:
                    description: FailedIn is the cluster whose failure has halted
                      the rollout.
                    type: string
                  passed:
                    description: Passed names the stages that the new revision has
                      soaked in.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  readySince:
                    description: ReadySince is when the stage's soak began.
                    format: date-time
                    type: string
                  resumed:
                    description: Resumed is the value of the annotation atoll.io/rollout-resumed
                      that was last acted on.
                    type: string
                  stable:
                    description: Stable is the last revision that reached every cluster.
                    type: string
                  stage:
                    description: Stage is the stage in hand. It is unset for the last,
                      unnamed one.
                    type: string
                required:
                - stable
                type: object
              source:
                description: Source is the object on the hub.
                properties:
                  apiVersion:
                    description: APIVersion is the object's group and version.
                    type: string
                  kind:
                    description: Kind is the object's kind.
                    type: string
                  name:
                    description: Name is the object's name.
                    type: string
                  namespace:
                    description: Namespace is unset for a cluster-scoped object.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
              sourceGeneration:
                description: |-
                  SourceGeneration is the generation of the source that the decision answers.
                  It is unset for a kind whose generation does not follow its spec.
                format: int64
                type: integer
              sourceUID:
                description: SourceUID tells the source from earlier objects of its
                  name.
                type: string
              startedIn:
                description: StartedIn are the clusters where such an object is known
                  to have been delivered.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              suspended:
                description: Suspended names the members to which nothing is written.
                properties:
                  delivery:
                    description: Delivery stops all writes to the object's copies,
                      in every member.
                    type: boolean
                  deliveryTo:
                    description: DeliveryTo does so in these members only.
                    items:
                      description: ClusterName is the name of a ClusterRegistration.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    maxItems: 1024
                    type: array
                    x-kubernetes-list-type: set
                type: object
              target:
                description: Target is the object that each chosen member gets.
                properties:
                  apiVersion:
                    description: APIVersion is the object's group and version.
                    type: string
                  kind:
                    description: Kind is the object's kind.
                    type: string
                  name:
                    description: Name is the object's name.
                    type: string
                  namespace:
                    description: Namespace is unset for a cluster-scoped object.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
              whole:
                description: |-
                  Whole is set for an object that has no replicas to divide. Each copy of
                  it counts as one replica.
                type: boolean
            required:
            - replicas
            - source
            - sourceUID
            - target
            type: object
            x-kubernetes-map-type: atomic
          status:
            description: ResourceBindingStatus is the state of each copy.
            properties:
              clusters:
                description: Clusters has an entry for each of the spec's.
                items:
                  description: CopyStatus is the state of the copy in one member.
                  properties:
                    message:
                      description: Message gives the cause of a state that needs attention.
                      type: string
                    name:
                      description: Name is the member.
                      type: string
                    readyReplicas:
                      description: ReadyReplicas is the count that the member last
                        reported.
                      format: int32
                      type: integer
                    staleSince:
                      description: StaleSince is when the member fell silent. The
                        other fields are no newer.
                      format: date-time
                      type: string
                    state:
                      description: |-
                        State is Pending, Progressing, Ready, RolloutFailed, Conflict, Contested,
                        Refused, RenderFailed, Unreadable, Held, DeliverySuspended, Removing or Removed.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: Conditions are Ready, Reconciling, Stalled and Scheduled.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              heldBy:
                description: |-
                  HeldBy is the stamp, as member/UID/generation, that was found to be newer
                  than this binding. Delivery is held for as long as a copy bears it.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: resourceinterpreters.atoll.io
spec:
  group: atoll.io
  names:
    categories:
    - atoll
    kind: ResourceInterpreter
    listKind: ResourceInterpreterList
    plural: resourceinterpreters
    singular: resourceinterpreter
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.target.apiVersion
      name: API Version
      type: string
    - jsonPath: .spec.target.kind
      name: Kind
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ResourceInterpreter teaches Atoll a custom kind, with one Lua script for each
          thing that it needs to know. A script that fails stalls the objects of that
          kind, and leaves their copies as they are.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ResourceInterpreterSpec is a kind and its scripts.
            properties:
              customizations:
                description: Customizations are the scripts.
                minProperties: 1
                properties:
                  completionInterpretation:
                    description: |-
                      CompletionInterpretation defines InterpretCompletion(observedObj), which
                      returns nil while a copy runs, and then whether it succeeded and a message.
                      An object of such a kind goes whole to one cluster, and never runs again
                      once it has ended.
                    properties:
                      luaScript:
                        description: LuaScript is Lua 5.1 that defines the operation's
                          function.
                        maxLength: 65536
                        minLength: 1
                        type: string
                    required:
                    - luaScript
                    type: object
                  componentResource:
                    description: |-
                      ComponentResource defines GetComponents(desiredObj), which returns the
                      groups of like pods of an object that goes whole to one cluster.
                    properties:
                      luaScript:
                        description: LuaScript is Lua 5.1 that defines the operation's
                          function.
                        maxLength: 65536
                        minLength: 1
                        type: string
                    required:
                    - luaScript
                    type: object
                  dependencyInterpretation:
                    description: |-
                      DependencyInterpretation defines GetDependencies(desiredObj), which
                      returns the objects that go wherever this one does.
                    properties:
                      luaScript:
                        description: LuaScript is Lua 5.1 that defines the operation's
                          function.
                        maxLength: 65536
                        minLength: 1
                        type: string
                    required:
                    - luaScript
                    type: object
                  healthInterpretation:
                    description: |-
                      HealthInterpretation defines InterpretHealth(observedObj), which returns
                      whether a copy is healthy.
                    properties:
                      luaScript:
                        description: LuaScript is Lua 5.1 that defines the operation's
                          function.
                        maxLength: 65536
                        minLength: 1
                        type: string
                    required:
                    - luaScript
                    type: object
                  replicaResource:
                    description: |-
                      ReplicaResource defines GetReplicas(desiredObj), which returns the replica
                      count and what one replica needs.
                    properties:
                      luaScript:
                        description: LuaScript is Lua 5.1 that defines the operation's
                          function.
                        maxLength: 65536
                        minLength: 1
                        type: string
                    required:
                    - luaScript
                    type: object
                  replicaRevision:
                    description: |-
                      ReplicaRevision defines ReviseReplica(desiredObj, desiredReplica), which
                      returns the object with another replica count.
                    properties:
                      luaScript:
                        description: LuaScript is Lua 5.1 that defines the operation's
                          function.
                        maxLength: 65536
                        minLength: 1
                        type: string
                    required:
                    - luaScript
                    type: object
                  retention:
                    description: |-
                      Retention defines Retain(desiredObj, observedObj), which returns the
                      object to apply, with the values that a member's copy is to keep.
                    properties:
                      luaScript:
                        description: LuaScript is Lua 5.1 that defines the operation's
                          function.
                        maxLength: 65536
                        minLength: 1
                        type: string
                    required:
                    - luaScript
                    type: object
                  statusAggregation:
                    description: |-
                      StatusAggregation defines AggregateStatus(desiredObj, statusItems), which
                      returns the hub's object with the status of the whole fleet.
                    properties:
                      luaScript:
                        description: LuaScript is Lua 5.1 that defines the operation's
                          function.
                        maxLength: 65536
                        minLength: 1
                        type: string
                    required:
                    - luaScript
                    type: object
                  statusReflection:
                    description: |-
                      StatusReflection defines ReflectStatus(observedObj), which returns as much
                      of a copy's status as aggregation needs.
                    properties:
                      luaScript:
                        description: LuaScript is Lua 5.1 that defines the operation's
                          function.
                        maxLength: 65536
                        minLength: 1
                        type: string
                    required:
                    - luaScript
                    type: object
                type: object
              target:
                description: Target is the kind that the scripts are for.
                properties:
                  apiVersion:
                    description: APIVersion is the kind's group and version.
                    maxLength: 317
                    pattern: ^([a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*$
                    type: string
                  kind:
                    description: Kind is the kind's name.
                    maxLength: 63
                    pattern: ^[A-Za-z][-A-Za-z0-9]*$
                    type: string
                required:
                - apiVersion
                - kind
                type: object
            required:
            - customizations
            - target
            type: object
          status:
            default:
              observedGeneration: -1
            description: ResourceInterpreterStatus says whether the scripts are in
              use.
            properties:
              conditions:
                description: Conditions are Ready, and Stalled when a script does
                  not compile.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: atoll/templates/hub.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: atoll
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: atoll-edit
rules:
- apiGroups:
  - atoll.io
  resources:
  - globalworkloads
  - propagationpolicies
  - overridepolicies
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - atoll.io
  resources:
  - globalworkloads/scale
  verbs:
  - get
  - update
  - patch
- apiGroups:
  - atoll.io
  resources:
  - resourcebindings
  - fleetquotas
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cluster.atoll.io
  resources:
  - works
  verbs:
  - get
  - list
- apiGroups:
  - metrics.k8s.io
  resources:
  - pods
  verbs:
  - get
  - list

---
# Source: atoll/templates/hub.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: atoll
    rbac.authorization.k8s.io/aggregate-to-view: "true"
  name: atoll-view
rules:
- apiGroups:
  - atoll.io
  resources:
  - globalworkloads
  - propagationpolicies
  - overridepolicies
  - resourcebindings
  - fleetquotas
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - atoll.io
  resources:
  - globalworkloads/scale
  verbs:
  - get
- apiGroups:
  - cluster.atoll.io
  resources:
  - works
  verbs:
  - get
  - list
- apiGroups:
  - metrics.k8s.io
  resources:
  - pods
  verbs:
  - get
  - list

---
# Source: atoll/templates/hub.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-proxy
rules:
- apiGroups:
  - cluster.atoll.io
  resources:
  - clusters
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cluster.atoll.io
  resources:
  - clusters/proxy
  verbs:
  - get
  - create
  - update
  - patch
  - delete

---
# Source: atoll/templates/hub.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-what-if
rules:
- apiGroups:
  - cluster.atoll.io
  resources:
  - snapshots
  verbs:
  - get

---
# Source: atoll/templates/manager-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-manager
rules:
- apiGroups:
  - '*'
  resources:
  - '*'
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - atoll.io
  - autoscaling
  resources:
  - '*/status'
  verbs:
  - patch
- apiGroups:
  - atoll.io
  resources:
  - clusterregistrations
  - globalworkloads
  verbs:
  - update
  - patch
- apiGroups:
  - atoll.io
  resources:
  - resourcebindings
  - pendingremovals
  - rebalanceplans
  verbs:
  - create
  - update
  - patch
  - delete
- apiGroups:
  - atoll.io
  resources:
  - '*/status'
  verbs:
  - update
- apiGroups:
  - atoll.io
  resources:
  - clusterregistrations/finalizers
  - globalworkloads/finalizers
  - resourcebindings/finalizers
  verbs:
  - update
- apiGroups:
  - apps
  resources:
  - controllerrevisions
  verbs:
  - create
  - update
  - patch
  - delete
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - apiregistration.k8s.io
  resourceNames:
  - v1alpha1.cluster.atoll.io
  resources:
  - apiservices
  verbs:
  - delete

---
# Source: atoll/templates/manager-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-manager
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: atoll-manager
subjects:
- kind: ServiceAccount
  name: atoll-manager
  namespace: atoll-system

---
# Source: atoll/templates/manager-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-manager
  namespace: atoll-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - update
  - patch

---
# Source: atoll/templates/manager-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-manager
  namespace: atoll-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: atoll-manager
subjects:
- kind: ServiceAccount
  name: atoll-manager
  namespace: atoll-system

---
# Source: atoll/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: atoll-manager
  namespace: "atoll-system"
  labels:
    app.kubernetes.io/name: atoll-manager
    app.kubernetes.io/part-of: atoll
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: atoll-manager
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: atoll-manager
        app.kubernetes.io/part-of: atoll
    spec:
      serviceAccountName: atoll-manager
      automountServiceAccountToken: true
      # The image names its user, so that a cluster may assign another.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: atoll-manager
              topologyKey: kubernetes.io/hostname
            weight: 100
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: atoll-manager
              topologyKey: topology.kubernetes.io/zone
            weight: 100
      nodeSelector:
        kubernetes.io/os: linux
      containers:
        - name: manager
          image: "localhost/atoll:dev"
          imagePullPolicy: IfNotPresent
          args:
            - manager
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            - --log-format=json
            - --verbosity=0
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError

---
# Source: atoll/templates/hub.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-author-may-escalate
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: oldObject == null || object.spec != oldObject.spec
    name: spec-is-new
  matchConstraints:
    resourceRules:
    - apiGroups:
      - atoll.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - clusteroverridepolicies
  validations:
  - expression: '!object.spec.resourceSelectors.exists(s, s.apiVersion.startsWith(''rbac.authorization.k8s.io/''))
      || [''escalate'', ''bind''].all(verb, authorizer.group(''rbac.authorization.k8s.io'').resource(''clusterroles'').check(verb).allowed())'
    message: 'spec.resourceSelectors: to override RBAC kinds, you need the rights
      to escalate and bind clusterroles.rbac.authorization.k8s.io cluster-wide'
    reason: Forbidden

---
# Source: atoll/templates/hub.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-author-may-patch
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: oldObject == null || object.spec != oldObject.spec
    name: spec-is-new
  - expression: '!authorizer.group(''*'').resource(''*'').namespace(request.?namespace.orValue('''')).check(''*'').allowed()'
    name: author-is-restricted
  matchConstraints:
    resourceRules:
    - apiGroups:
      - atoll.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - propagationpolicies
      - clusterpropagationpolicies
      - overridepolicies
      - clusteroverridepolicies
  validations:
  - expression: size(variables.needs) <= 25
    message: 'spec.resourceSelectors: a policy may select at most 25 kinds, each counted
      once for every namespace that is named: split it'
  - expression: size(variables.checks) < 1 || variables.checks[0].check(variables.verb).allowed()
    messageExpression: variables.refusals[0]
    reason: Forbidden
  - expression: size(variables.checks) < 2 || variables.checks[1].check(variables.verb).allowed()
    messageExpression: variables.refusals[1]
    reason: Forbidden
  - expression: size(variables.checks) < 3 || variables.checks[2].check(variables.verb).allowed()
    messageExpression: variables.refusals[2]
    reason: Forbidden
  - expression: size(variables.checks) < 4 || variables.checks[3].check(variables.verb).allowed()
    messageExpression: variables.refusals[3]
    reason: Forbidden
  - expression: size(variables.checks) < 5 || variables.checks[4].check(variables.verb).allowed()
    messageExpression: variables.refusals[4]
    reason: Forbidden
  - expression: size(variables.checks) < 6 || variables.checks[5].check(variables.verb).allowed()
    messageExpression: variables.refusals[5]
    reason: Forbidden
  - expression: size(variables.checks) < 7 || variables.checks[6].check(variables.verb).allowed()
    messageExpression: variables.refusals[6]
    reason: Forbidden
  - expression: size(variables.checks) < 8 || variables.checks[7].check(variables.verb).allowed()
    messageExpression: variables.refusals[7]
    reason: Forbidden
  - expression: size(variables.checks) < 9 || variables.checks[8].check(variables.verb).allowed()
    messageExpression: variables.refusals[8]
    reason: Forbidden
  - expression: size(variables.checks) < 10 || variables.checks[9].check(variables.verb).allowed()
    messageExpression: variables.refusals[9]
    reason: Forbidden
  - expression: size(variables.checks) < 11 || variables.checks[10].check(variables.verb).allowed()
    messageExpression: variables.refusals[10]
    reason: Forbidden
  - expression: size(variables.checks) < 12 || variables.checks[11].check(variables.verb).allowed()
    messageExpression: variables.refusals[11]
    reason: Forbidden
  - expression: size(variables.checks) < 13 || variables.checks[12].check(variables.verb).allowed()
    messageExpression: variables.refusals[12]
    reason: Forbidden
  - expression: size(variables.checks) < 14 || variables.checks[13].check(variables.verb).allowed()
    messageExpression: variables.refusals[13]
    reason: Forbidden
  - expression: size(variables.checks) < 15 || variables.checks[14].check(variables.verb).allowed()
    messageExpression: variables.refusals[14]
    reason: Forbidden
  - expression: size(variables.checks) < 16 || variables.checks[15].check(variables.verb).allowed()
    messageExpression: variables.refusals[15]
    reason: Forbidden
  - expression: size(variables.checks) < 17 || variables.checks[16].check(variables.verb).allowed()
    messageExpression: variables.refusals[16]
    reason: Forbidden
  - expression: size(variables.checks) < 18 || variables.checks[17].check(variables.verb).allowed()
    messageExpression: variables.refusals[17]
    reason: Forbidden
  - expression: size(variables.checks) < 19 || variables.checks[18].check(variables.verb).allowed()
    messageExpression: variables.refusals[18]
    reason: Forbidden
  - expression: size(variables.checks) < 20 || variables.checks[19].check(variables.verb).allowed()
    messageExpression: variables.refusals[19]
    reason: Forbidden
  - expression: size(variables.checks) < 21 || variables.checks[20].check(variables.verb).allowed()
    messageExpression: variables.refusals[20]
    reason: Forbidden
  - expression: size(variables.checks) < 22 || variables.checks[21].check(variables.verb).allowed()
    messageExpression: variables.refusals[21]
    reason: Forbidden
  - expression: size(variables.checks) < 23 || variables.checks[22].check(variables.verb).allowed()
    messageExpression: variables.refusals[22]
    reason: Forbidden
  - expression: size(variables.checks) < 24 || variables.checks[23].check(variables.verb).allowed()
    messageExpression: variables.refusals[23]
    reason: Forbidden
  - expression: size(variables.checks) < 25 || variables.checks[24].check(variables.verb).allowed()
    messageExpression: variables.refusals[24]
    reason: Forbidden
  variables:
  - expression: '''patch'''
    name: verb
  - expression: 'object.spec.resourceSelectors.map(s, (s.apiVersion.contains(''/'')
      ? s.apiVersion.split(''/'')[0] : '''') + ''/'' + s.kind + ''/'' + (request.?namespace.orValue('''')
      != '''' ? request.namespace : ''namespace'' in s ? s[''namespace''] : ''''))'
    name: selected
  - expression: '[ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
      19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37,
      38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56,
      57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75,
      76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94,
      95, 96, 97, 98, 99 ].filter(i, i < size(variables.selected) && variables.selected.indexOf(variables.selected[i])
      == i) .map(i, variables.selected[i].split(''/''))'
    name: distinct
  - expression: 'variables.distinct.map(d, {''group'': string(d[0]), ''kind'': string(d[1]),
      ''scope'': string(d[2]), ''resource'': ( d[0] == '''' && d[1] == ''Endpoints''
      ? d[1] : d[1].matches(''(?i)(s|x|z|ch|sh)$'') ? d[1] + ''es'' : d[1].matches(''(?i)[^aeiou]y$'')
      ? d[1].substring(0, size(d[1]) - 1) + ''ies'' : d[1] + ''s'').lowerAscii()})'
    name: needs
  - expression: variables.needs.map(n, authorizer.group(n.group).resource(n.resource).namespace(n.scope))
    name: checks
  - expression: 'variables.needs.map(n, ''spec.resourceSelectors: to select '' + n.kind
      + '', you need the right to '' + variables.verb + '' '' + n.resource + (n.group
      == '''' ? '''' : ''.'' + n.group) + (n.scope == '''' ? '' cluster-wide'' : ''
      in the namespace '' + n.scope))'
    name: refusals

---
# Source: atoll/templates/hub.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-author-may-create
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: oldObject == null || object.spec != oldObject.spec
    name: spec-is-new
  - expression: '!authorizer.group(''*'').resource(''*'').namespace(request.?namespace.orValue('''')).check(''*'').allowed()'
    name: author-is-restricted
  matchConstraints:
    resourceRules:
    - apiGroups:
      - atoll.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - propagationpolicies
      - clusterpropagationpolicies
  validations:
  - expression: size(variables.needs) <= 25
    message: 'spec.resourceSelectors: a policy may select at most 25 kinds, each counted
      once for every namespace that is named: split it'
  - expression: size(variables.checks) < 1 || variables.checks[0].check(variables.verb).allowed()
    messageExpression: variables.refusals[0]
    reason: Forbidden
  - expression: size(variables.checks) < 2 || variables.checks[1].check(variables.verb).allowed()
    messageExpression: variables.refusals[1]
    reason: Forbidden
  - expression: size(variables.checks) < 3 || variables.checks[2].check(variables.verb).allowed()
    messageExpression: variables.refusals[2]
    reason: Forbidden
  - expression: size(variables.checks) < 4 || variables.checks[3].check(variables.verb).allowed()
    messageExpression: variables.refusals[3]
    reason: Forbidden
  - expression: size(variables.checks) < 5 || variables.checks[4].check(variables.verb).allowed()
    messageExpression: variables.refusals[4]
    reason: Forbidden
  - expression: size(variables.checks) < 6 || variables.checks[5].check(variables.verb).allowed()
    messageExpression: variables.refusals[5]
    reason: Forbidden
  - expression: size(variables.checks) < 7 || variables.checks[6].check(variables.verb).allowed()
    messageExpression: variables.refusals[6]
    reason: Forbidden
  - expression: size(variables.checks) < 8 || variables.checks[7].check(variables.verb).allowed()
    messageExpression: variables.refusals[7]
    reason: Forbidden
  - expression: size(variables.checks) < 9 || variables.checks[8].check(variables.verb).allowed()
    messageExpression: variables.refusals[8]
    reason: Forbidden
  - expression: size(variables.checks) < 10 || variables.checks[9].check(variables.verb).allowed()
    messageExpression: variables.refusals[9]
    reason: Forbidden
  - expression: size(variables.checks) < 11 || variables.checks[10].check(variables.verb).allowed()
    messageExpression: variables.refusals[10]
    reason: Forbidden
  - expression: size(variables.checks) < 12 || variables.checks[11].check(variables.verb).allowed()
    messageExpression: variables.refusals[11]
    reason: Forbidden
  - expression: size(variables.checks) < 13 || variables.checks[12].check(variables.verb).allowed()
    messageExpression: variables.refusals[12]
    reason: Forbidden
  - expression: size(variables.checks) < 14 || variables.checks[13].check(variables.verb).allowed()
    messageExpression: variables.refusals[13]
    reason: Forbidden
  - expression: size(variables.checks) < 15 || variables.checks[14].check(variables.verb).allowed()
    messageExpression: variables.refusals[14]
    reason: Forbidden
  - expression: size(variables.checks) < 16 || variables.checks[15].check(variables.verb).allowed()
    messageExpression: variables.refusals[15]
    reason: Forbidden
  - expression: size(variables.checks) < 17 || variables.checks[16].check(variables.verb).allowed()
    messageExpression: variables.refusals[16]
    reason: Forbidden
  - expression: size(variables.checks) < 18 || variables.checks[17].check(variables.verb).allowed()
    messageExpression: variables.refusals[17]
    reason: Forbidden
  - expression: size(variables.checks) < 19 || variables.checks[18].check(variables.verb).allowed()
    messageExpression: variables.refusals[18]
    reason: Forbidden
  - expression: size(variables.checks) < 20 || variables.checks[19].check(variables.verb).allowed()
    messageExpression: variables.refusals[19]
    reason: Forbidden
  - expression: size(variables.checks) < 21 || variables.checks[20].check(variables.verb).allowed()
    messageExpression: variables.refusals[20]
    reason: Forbidden
  - expression: size(variables.checks) < 22 || variables.checks[21].check(variables.verb).allowed()
    messageExpression: variables.refusals[21]
    reason: Forbidden
  - expression: size(variables.checks) < 23 || variables.checks[22].check(variables.verb).allowed()
    messageExpression: variables.refusals[22]
    reason: Forbidden
  - expression: size(variables.checks) < 24 || variables.checks[23].check(variables.verb).allowed()
    messageExpression: variables.refusals[23]
    reason: Forbidden
  - expression: size(variables.checks) < 25 || variables.checks[24].check(variables.verb).allowed()
    messageExpression: variables.refusals[24]
    reason: Forbidden
  variables:
  - expression: '''create'''
    name: verb
  - expression: 'object.spec.resourceSelectors.map(s, (s.apiVersion.contains(''/'')
      ? s.apiVersion.split(''/'')[0] : '''') + ''/'' + s.kind + ''/'' + (request.?namespace.orValue('''')
      != '''' ? request.namespace : ''namespace'' in s ? s[''namespace''] : ''''))'
    name: selected
  - expression: '[ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
      19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37,
      38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56,
      57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75,
      76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94,
      95, 96, 97, 98, 99 ].filter(i, i < size(variables.selected) && variables.selected.indexOf(variables.selected[i])
      == i) .map(i, variables.selected[i].split(''/''))'
    name: distinct
  - expression: 'variables.distinct.map(d, {''group'': string(d[0]), ''kind'': string(d[1]),
      ''scope'': string(d[2]), ''resource'': ( d[0] == '''' && d[1] == ''Endpoints''
      ? d[1] : d[1].matches(''(?i)(s|x|z|ch|sh)$'') ? d[1] + ''es'' : d[1].matches(''(?i)[^aeiou]y$'')
      ? d[1].substring(0, size(d[1]) - 1) + ''ies'' : d[1] + ''s'').lowerAscii()})'
    name: needs
  - expression: variables.needs.map(n, authorizer.group(n.group).resource(n.resource).namespace(n.scope))
    name: checks
  - expression: 'variables.needs.map(n, ''spec.resourceSelectors: to select '' + n.kind
      + '', you need the right to '' + variables.verb + '' '' + n.resource + (n.group
      == '''' ? '''' : ''.'' + n.group) + (n.scope == '''' ? '' cluster-wide'' : ''
      in the namespace '' + n.scope))'
    name: refusals

---
# Source: atoll/templates/hub.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  annotations:
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-policy-specs
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: oldObject == null || object.spec != oldObject.spec
    name: spec-is-new
  matchConstraints:
    resourceRules:
    - apiGroups:
      - atoll.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - propagationpolicies
      - clusterpropagationpolicies
      - overridepolicies
      - clusteroverridepolicies
  validations:
  - expression: size(variables.badSelectors) == 0
    messageExpression: '''spec.'' + variables.badSelectors[0] + '': each operator
      must be In or NotIn with values, or Exists or DoesNotExist without'''
  - expression: variables.mergePatches.all(p, !('apiVersion' in p || 'kind' in p ||
      'status' in p)) && variables.metadataPatches.all(m, type(m) == map && m.all(field,
      field in ['labels', 'annotations'] && type(m[field]) == map))
    message: 'spec.rules[*].mergePatch: an override cannot change apiVersion, kind,
      status or metadata, other than single labels and annotations'
  - expression: variables.metadataPatches.all(m, type(m) != map || m.all(field, type(m[field])
      != map || m[field].all(key, !key.startsWith('atoll.io/'))))
    message: 'spec.rules[*].mergePatch: keys under atoll.io/ are Atoll''s own'
  - expression: variables.rules.all(r, r.?jsonPatch.orValue([]).all(step, ('value'
      in step && step['value'] != null) == (step.op in ['add', 'replace', 'test'])))
    message: 'spec.rules[*].jsonPatch[*].value: add, replace and test need a value
      other than null, and the others take none'
  variables:
  - expression: object.spec.?rules.orValue([])
    name: rules
  - expression: variables.rules.filter(r, has(r.mergePatch)).map(r, r.mergePatch)
    name: mergePatches
  - expression: variables.mergePatches.filter(p, 'metadata' in p).map(p, p['metadata'])
    name: metadataPatches
  - expression: '[ [dyn(''resourceSelectors[*].labelSelector''), dyn(object.spec.resourceSelectors.map(s,
      s.?labelSelector.?matchExpressions.orValue([])))], [dyn(''rules[*].clusterSelector''),
      dyn(variables.rules.map(r, r.?clusterSelector.?matchExpressions.orValue([])))],
      [dyn(''rollout.stages[*].clusterSelector''), dyn(object.spec.?rollout.?stages.orValue([]).map(s,
      s.?clusterSelector.?matchExpressions.orValue([])))] ].filter(field, !field[1].all(expressions,
      expressions.all(e, e.operator in (size(e.?values.orValue([])) > 0 ? [''In'',
      ''NotIn''] : [''Exists'', ''DoesNotExist''])))) .map(field, string(field[0]))'
    name: badSelectors

---
# Source: atoll/templates/hub.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-author-may-escalate
spec:
  policyName: atoll-author-may-escalate
  validationActions:
  - Deny

---
# Source: atoll/templates/hub.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-author-may-patch
spec:
  policyName: atoll-author-may-patch
  validationActions:
  - Deny

---
# Source: atoll/templates/hub.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-author-may-create
spec:
  policyName: atoll-author-may-create
  validationActions:
  - Deny

---
# Source: atoll/templates/hub.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  annotations:
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/part-of: atoll
  name: atoll-policy-specs
spec:
  policyName: atoll-policy-specs
  validationActions:
  - Deny
