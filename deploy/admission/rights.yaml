# Nobody gains rights through Atoll: the author of a policy needs the rights on
# the kinds that it selects. Every policy takes `patch`, since it decides what
# becomes of objects that others made. A propagation policy also takes `create`.
#
# An API server allows two authorizer checks in an expression and 28 in a
# binding. Hence one admission policy for each verb, one validation for each
# kind, and the limit of 25 kinds. The List lets the two share their text.
apiVersion: v1
kind: List
items:
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata:
      name: atoll-author-may-patch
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
      matchConditions: &conditions
        - name: spec-is-new
          expression: oldObject == null || object.spec != oldObject.spec
        # Whoever may do anything within the policy's reach is spared the limit.
        - name: author-is-restricted
          expression: >-
            !authorizer.group('*').resource('*').namespace(request.?namespace.orValue('')).check('*').allowed()
      variables:
        - name: verb
          expression: "'patch'"
        # Each selector as GROUP/KIND/NAMESPACE. No namespace means cluster-wide.
        - &selected
          name: selected
          expression: >-
            object.spec.resourceSelectors.map(s,
            (s.apiVersion.contains('/') ? s.apiVersion.split('/')[0] : '') + '/' + s.kind + '/' +
            (request.?namespace.orValue('') != '' ? request.namespace : 'namespace' in s ? s['namespace'] : ''))
        # The same, once each. Older servers lack distinct(), and a policy has at most 100 selectors.
        - &distinct
          name: distinct
          expression: >-
            [
            0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19,
            20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39,
            40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59,
            60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79,
            80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99
            ].filter(i, i < size(variables.selected) && variables.selected.indexOf(variables.selected[i]) == i)
            .map(i, variables.selected[i].split('/'))
        # Admission has no discovery, so a resource is the regular plural of its kind. A wrong
        # guess refuses the policy, unless it is the name of another resource in the same group.
        - &needs
          name: needs
          expression: >-
            variables.distinct.map(d, {'group': string(d[0]), 'kind': string(d[1]), 'scope': string(d[2]), 'resource': (
            d[0] == '' && d[1] == 'Endpoints' ? d[1] :
            d[1].matches('(?i)(s|x|z|ch|sh)$') ? d[1] + 'es' :
            d[1].matches('(?i)[^aeiou]y$') ? d[1].substring(0, size(d[1]) - 1) + 'ies' :
            d[1] + 's').lowerAscii()})
        - &checks
          name: checks
          expression: variables.needs.map(n, authorizer.group(n.group).resource(n.resource).namespace(n.scope))
        - &refusals
          name: refusals
          expression: >-
            variables.needs.map(n, 'spec.resourceSelectors: to select ' + n.kind + ', you need the right to ' +
            variables.verb + ' ' + n.resource + (n.group == '' ? '' : '.' + n.group) +
            (n.scope == '' ? ' cluster-wide' : ' in the namespace ' + n.scope))
      validations: &validations
        - expression: size(variables.needs) <= 25
          message: "spec.resourceSelectors: a policy may select at most 25 kinds, each counted once for every namespace that is named: split it"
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
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata:
      name: atoll-author-may-patch
      labels:
        app.kubernetes.io/part-of: atoll
    spec:
      policyName: atoll-author-may-patch
      validationActions: [Deny]
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata:
      name: atoll-author-may-create
      labels:
        app.kubernetes.io/part-of: atoll
    spec:
      failurePolicy: Fail
      matchConstraints:
        resourceRules:
          - apiGroups: [atoll.io]
            apiVersions: ["*"]
            operations: [CREATE, UPDATE]
            resources: [propagationpolicies, clusterpropagationpolicies]
      matchConditions: *conditions
      variables:
        - name: verb
          expression: "'create'"
        - *selected
        - *distinct
        - *needs
        - *checks
        - *refusals
      validations: *validations
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata:
      name: atoll-author-may-create
      labels:
        app.kubernetes.io/part-of: atoll
    spec:
      policyName: atoll-author-may-create
      validationActions: [Deny]
