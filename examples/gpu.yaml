# Needs: nodes with two free nvidia.com/gpu in all.
#
# Any resource name is counted, node by node. Until a member has such nodes, the
# workload waits with the reason InsufficientCapacity.
apiVersion: atoll.io/v1alpha1
kind: GlobalWorkload
metadata:
  name: inference
spec:
  image: vllm/vllm-openai:v0.6.6
  resources: {cpu: "2", memory: 8Gi, nvidia.com/gpu: 1}
  replicas: 2
