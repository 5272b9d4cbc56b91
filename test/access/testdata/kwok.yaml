# In the namespace shop, exec runs its command on this machine, and every port echoes.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: ClusterExec
metadata: {name: local}
spec:
  selector: {matchNamespaces: [shop]}
  execs: [{local: {}}]
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: ClusterPortForward
metadata: {name: echo}
spec:
  selector: {matchNamespaces: [shop]}
  forwards: [{command: [/bin/cat]}]
