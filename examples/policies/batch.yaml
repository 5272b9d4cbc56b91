# A Job and a CronJob each go whole to one cluster: the best that has room for all of its pods.
apiVersion: atoll.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: batch
spec:
  resourceSelectors:
    - {apiVersion: batch/v1, kind: Job, name: import}
    - {apiVersion: batch/v1, kind: CronJob, name: report}
  regionPreference: [eu-central, us-east]
  # Without this they stay in a cluster that falls silent, since it may still be running them.
  # A Job that has finished never runs again either way.
  failover: {enabled: true, after: 10m}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: import
spec:
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: import
          image: busybox:1.37
          command: [echo, imported]
          resources:
            requests: {cpu: 100m}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  schedule: "0 6 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: report
              image: busybox:1.37
              command: [echo, reported]
