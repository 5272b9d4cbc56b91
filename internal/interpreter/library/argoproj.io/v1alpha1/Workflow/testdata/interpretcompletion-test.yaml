name: has not ended without a status
operation: InterpretCompletion
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: report, namespace: shop}
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
output: {finished: false}
---
name: has not ended while it runs
operation: InterpretCompletion
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: report, namespace: shop}
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
  status: {phase: Running}
output: {finished: false}
---
name: has succeeded
operation: InterpretCompletion
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: report, namespace: shop}
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
  status: {phase: Succeeded}
output: {finished: true, succeeded: true}
---
name: has failed
operation: InterpretCompletion
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: report, namespace: shop}
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
  status: {phase: Failed, message: a step failed}
output: {finished: true, succeeded: false, message: a step failed}
---
name: has failed on an error
operation: InterpretCompletion
observedObj:
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: report, namespace: shop}
  spec: {entrypoint: main, templates: [{name: main, container: {image: 'app:1'}}]}
  status: {phase: Error}
output: {finished: true, succeeded: false, message: ''}
