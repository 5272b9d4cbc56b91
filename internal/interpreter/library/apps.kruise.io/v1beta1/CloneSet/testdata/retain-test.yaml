name: does not name deleted pods again
operation: Retain
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: CloneSet
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
    scaleStrategy: {maxUnavailable: 1, podsToDelete: [web-a, web-b]}
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: CloneSet
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
    scaleStrategy: {podsToDelete: [web-b]}
output:
  retained:
    apiVersion: apps.kruise.io/v1beta1
    kind: CloneSet
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec:
      replicas: 4
      selector: {matchLabels: {app: web}}
      template: {spec: {containers: [{name: app, image: 'app:1'}]}}
      scaleStrategy: {maxUnavailable: 1, podsToDelete: [web-b]}
---
name: leaves alone a list that only the member has
operation: Retain
desiredObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: CloneSet
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
observedObj:
  apiVersion: apps.kruise.io/v1beta1
  kind: CloneSet
  metadata:
    name: web
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template: {spec: {containers: [{name: app, image: 'app:1'}]}}
    scaleStrategy: {podsToDelete: [web-b]}
output:
  retained:
    apiVersion: apps.kruise.io/v1beta1
    kind: CloneSet
    metadata:
      name: web
      namespace: shop
      generation: 2
      creationTimestamp: '2026-03-01T09:00:00Z'
    spec:
      replicas: 4
      selector: {matchLabels: {app: web}}
      template: {spec: {containers: [{name: app, image: 'app:1'}]}}
