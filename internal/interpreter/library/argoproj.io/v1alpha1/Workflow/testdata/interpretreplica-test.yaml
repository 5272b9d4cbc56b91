name: asks for the most of each resource that a step needs
operation: InterpretReplica
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec:
    entrypoint: main
    templates:
      - name: main
        steps:
          - - {name: first, template: crunch}
            - name: second
              inline: {container: {image: 'app:1', resources: {requests: {memory: 4Gi}}}}
      - name: crunch
        script: {image: 'python:3', source: pass, resources: {requests: {cpu: '2', memory: 1Gi}}}
        sidecars: [{name: proxy, image: 'proxy:1', resources: {limits: {cpu: 500m}}}]
    nodeSelector: {disk: ssd, zone: '{{workflow.parameters.zone}}'}
    podPriorityClassName: batch
output:
  replica: 1
  requires:
    resourceRequest: {cpu: 2500m, memory: 4Gi}
    nodeClaim: {nodeSelector: {disk: ssd}}
    priorityClassName: batch
---
name: asks for one pod when its templates are elsewhere
operation: InterpretReplica
desiredObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata:
    name: report
    namespace: shop
    generation: 2
    creationTimestamp: '2026-03-01T09:00:00Z'
  spec: {workflowTemplateRef: {name: nightly}}
output: {replica: 1, requires: {}}
