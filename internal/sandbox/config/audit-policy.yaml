# Records only what Atoll asks to change: as atoll-manager on the hub, and as a
# ServiceAccount of atoll-system in a member.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  # A review is created, but stores nothing.
  - level: None
    resources: [{group: authentication.k8s.io}, {group: authorization.k8s.io}]

  - {level: Metadata, verbs: [create, update, patch], users: [atoll-manager]}
  - {level: Metadata, verbs: [create, update, patch], userGroups: ["system:serviceaccounts:atoll-system"]}

  # A deletion says in its body whether it is a dry run.
  - {level: Request, verbs: [delete, deletecollection], users: [atoll-manager]}
  - {level: Request, verbs: [delete, deletecollection], userGroups: ["system:serviceaccounts:atoll-system"]}
