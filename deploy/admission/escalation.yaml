# The hub keeps the author of a role or binding from granting more than they
# have. It never sees an overridden one, so that takes the right to grant anything.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: atoll-author-may-escalate
  labels:
    app.kubernetes.io/part-of: atoll
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [atoll.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [clusteroverridepolicies]
  matchConditions:
    - name: spec-is-new
      expression: oldObject == null || object.spec != oldObject.spec
  validations:
    - expression: >-
        !object.spec.resourceSelectors.exists(s, s.apiVersion.startsWith('rbac.authorization.k8s.io/')) ||
        ['escalate', 'bind'].all(verb, authorizer.group('rbac.authorization.k8s.io').resource('clusterroles').check(verb).allowed())
      message: "spec.resourceSelectors: to override RBAC kinds, you need the rights to escalate and bind clusterroles.rbac.authorization.k8s.io cluster-wide"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: atoll-author-may-escalate
  labels:
    app.kubernetes.io/part-of: atoll
spec:
  policyName: atoll-author-may-escalate
  validationActions: [Deny]
