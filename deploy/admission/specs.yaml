# What the CRDs cannot check: their rules do not see into free-form patches, and
# cannot afford the unbounded lists in label selectors.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: atoll-policy-specs
  labels:
    app.kubernetes.io/part-of: atoll
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [atoll.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [propagationpolicies, clusterpropagationpolicies, overridepolicies, clusteroverridepolicies]
  matchConditions:
    - name: spec-is-new
      expression: oldObject == null || object.spec != oldObject.spec
  variables:
    - name: rules
      expression: object.spec.?rules.orValue([])
    - name: mergePatches
      expression: variables.rules.filter(r, has(r.mergePatch)).map(r, r.mergePatch)
    - name: metadataPatches
      expression: variables.mergePatches.filter(p, 'metadata' in p).map(p, p['metadata'])
    # The fields that hold a label selector with a wrong operator.
    - name: badSelectors
      expression: >-
        [
        [dyn('resourceSelectors[*].labelSelector'), dyn(object.spec.resourceSelectors.map(s, s.?labelSelector.?matchExpressions.orValue([])))],
        [dyn('rules[*].clusterSelector'), dyn(variables.rules.map(r, r.?clusterSelector.?matchExpressions.orValue([])))],
        [dyn('rollout.stages[*].clusterSelector'), dyn(object.spec.?rollout.?stages.orValue([]).map(s, s.?clusterSelector.?matchExpressions.orValue([])))]
        ].filter(field, !field[1].all(expressions, expressions.all(e,
        e.operator in (size(e.?values.orValue([])) > 0 ? ['In', 'NotIn'] : ['Exists', 'DoesNotExist']))))
        .map(field, string(field[0]))
  validations:
    - expression: size(variables.badSelectors) == 0
      messageExpression: >-
        'spec.' + variables.badSelectors[0] + ': each operator must be In or NotIn with values, or Exists or DoesNotExist without'
    - expression: >-
        variables.mergePatches.all(p, !('apiVersion' in p || 'kind' in p || 'status' in p)) &&
        variables.metadataPatches.all(m, type(m) == map && m.all(field, field in ['labels', 'annotations'] && type(m[field]) == map))
      message: "spec.rules[*].mergePatch: an override cannot change apiVersion, kind, status or metadata, other than single labels and annotations"
    - expression: >-
        variables.metadataPatches.all(m, type(m) != map ||
        m.all(field, type(m[field]) != map || m[field].all(key, !key.startsWith('atoll.io/'))))
      message: "spec.rules[*].mergePatch: keys under atoll.io/ are Atoll's own"
    - expression: >-
        variables.rules.all(r, r.?jsonPatch.orValue([]).all(step,
        ('value' in step && step['value'] != null) == (step.op in ['add', 'replace', 'test'])))
      message: "spec.rules[*].jsonPatch[*].value: add, replace and test need a value other than null, and the others take none"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: atoll-policy-specs
  labels:
    app.kubernetes.io/part-of: atoll
spec:
  policyName: atoll-policy-specs
  validationActions: [Deny]
