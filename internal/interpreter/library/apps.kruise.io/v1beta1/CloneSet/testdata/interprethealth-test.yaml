name: is healthy when all are updated and available
operation: InterpretHealth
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
  status:
    replicas: 4
    readyReplicas: 4
    availableReplicas: 4
    updatedReplicas: 4
    updatedReadyReplicas: 4
    updatedAvailableReplicas: 4
    expectedUpdatedReplicas: 4
    observedGeneration: 2
output: {healthy: true}
---
name: is healthy at its partition
operation: InterpretHealth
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
    updateStrategy: {rollingUpdate: {partition: 50%}}
  status:
    replicas: 4
    readyReplicas: 4
    availableReplicas: 4
    updatedReplicas: 2
    updatedReadyReplicas: 2
    updatedAvailableReplicas: 2
    expectedUpdatedReplicas: 2
    observedGeneration: 2
output: {healthy: true}
---
name: is not healthy halfway
operation: InterpretHealth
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
  status:
    replicas: 4
    readyReplicas: 4
    availableReplicas: 4
    updatedReplicas: 2
    updatedReadyReplicas: 2
    updatedAvailableReplicas: 2
    expectedUpdatedReplicas: 4
    observedGeneration: 2
output: {healthy: false}
---
name: is not healthy on an earlier generation
operation: InterpretHealth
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
  status:
    replicas: 4
    readyReplicas: 4
    availableReplicas: 4
    updatedReplicas: 4
    updatedReadyReplicas: 4
    updatedAvailableReplicas: 4
    expectedUpdatedReplicas: 4
    observedGeneration: 1
output: {healthy: false}
---
name: is not healthy without a status
operation: InterpretHealth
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
output: {healthy: false}
