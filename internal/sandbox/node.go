package sandbox

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

const podsPerNode = "110"

// Node returns a ready node with the given room, which may name any resource,
// and room for 110 pods unless it says otherwise. Once the node is created in a
// member, kwok plays its kubelet.
func Node(name string, allocatable corev1.ResourceList) *corev1.Node {
	room := corev1.ResourceList{corev1.ResourcePods: resource.MustParse(podsPerNode)}
	maps.Copy(room, allocatable.DeepCopy())
	now := metav1.Now()
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: name,
			Labels: map[string]string{
				corev1.LabelHostname:   name,
				corev1.LabelOSStable:   "linux",
				corev1.LabelArchStable: "amd64",
			},
			// One kwok serves all nodes, so metrics-server must ask for each by name.
			Annotations: map[string]string{
				"metrics.k8s.io/resource-metrics-path": "/metrics/nodes/" + name + "/metrics/resource",
			},
		},
		Status: corev1.NodeStatus{
			Capacity:    room,
			Allocatable: room.DeepCopy(),
			Conditions: []corev1.NodeCondition{{
				Type:               corev1.NodeReady,
				Status:             corev1.ConditionTrue,
				Reason:             "Simulated",
				LastHeartbeatTime:  now,
				LastTransitionTime: now,
			}},
		},
	}
}

func createNodes(ctx context.Context, client kubernetes.Interface, m Member) error {
	for i := range m.Nodes {
		node := Node(fmt.Sprintf("%s-node-%d", m.Name, i+1), m.Allocatable)
		if m.Region != "" {
			node.Labels[corev1.LabelTopologyRegion] = m.Region
		}
		if _, err := client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("create node %s: %w", node.Name, err)
		}
	}
	return nil
}
