# A pod uses what its annotations say, shared evenly among its containers. The
# default is not zero, since metrics-server discards samples of zero.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: ClusterResourceUsage
metadata: {name: annotated-usage}
spec:
  usages:
    - usage:
        cpu:
          expression: >-
            Quantity("kwok.x-k8s.io/usage-cpu" in pod.metadata.annotations
              ? pod.metadata.annotations["kwok.x-k8s.io/usage-cpu"] : "1m")
            / double(size(pod.spec.containers))
        memory:
          expression: >-
            Quantity("kwok.x-k8s.io/usage-memory" in pod.metadata.annotations
              ? pod.metadata.annotations["kwok.x-k8s.io/usage-memory"] : "1Mi")
            / double(size(pod.spec.containers))
---
# The series that metrics-server reads from a kubelet. A node uses 10m and 64 MiB
# of its own, so that an empty one has metrics too.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Metric
metadata: {name: kubelet-resources}
spec:
  path: /metrics/nodes/{nodeName}/metrics/resource
  metrics:
    - name: node_cpu_usage_seconds_total
      dimension: node
      kind: counter
      value: node.CumulativeUsage("cpu") + 0.01 * node.SinceSecond()
    - name: node_memory_working_set_bytes
      dimension: node
      kind: gauge
      value: node.Usage("memory") + 64.0 * 1024.0 * 1024.0
    - name: container_cpu_usage_seconds_total
      dimension: container
      kind: counter
      value: pod.CumulativeUsage("cpu", container.name)
      labels: &container
        - {name: namespace, value: pod.metadata.namespace}
        - {name: pod, value: pod.metadata.name}
        - {name: container, value: container.name}
    - name: container_memory_working_set_bytes
      dimension: container
      kind: gauge
      value: pod.Usage("memory", container.name)
      labels: *container
