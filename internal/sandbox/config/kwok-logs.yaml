# All of a member's containers share one log, which is a file in its folder.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: ClusterLogs
metadata: {name: shared-log}
spec:
  logs:
    - logsFile: ./containers.txt
