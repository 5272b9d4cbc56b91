package main

// rebalancing is the walk-through of docs/rebalancing.md.
func rebalancing() []scene {
	const requests = "kubectl --context region-a get pods -o custom-columns=POD:.metadata.name,CPU:.status.containerStatuses[0].resources.requests.cpu"
	return []scene{
		{"Start a hub, one member and a Prometheus. $D is a temporary folder.\n" +
			"The first start builds Kubernetes and Prometheus, which takes minutes.", []step{
			do(`export PATH="$PWD/bin:$D/bin:$PATH"`),
			do(`atoll sandbox up --dir "$D" --members 1 --prometheus --detach`),
			do(`export KUBECONFIG="$D/hub.kubeconfig:$D/region-a.kubeconfig"`),
		}},
		{"Two workloads request 4 CPUs each. One uses 0.3. The other uses 3.5, and its HPA is at its maximum.", []step{
			do("kubectl apply -f examples/rebalance.yaml"),
			see(requests, `busy\S+ 4`, `idle\S+ 4`),
		}},
		{"Once that has lasted, Atoll proposes a transfer, and changes nothing.", []step{
			see("atoll rebalance", "busy .*AtMaxReplicas", "HAS SPARE", "Proposed", "4000m to 3000m", "4000m to 5000m", "approve"),
			see("atoll capacity", "USED RECLAIMABLE"),
		}},
		{"Approve it. The same pods are resized, by at most a tenth at a time.", []step{
			do("atoll rebalance approve"),
			see("kubectl get rebalanceplans", "3 3 Completed"),
			see(requests, `busy\S+ 5`, `idle\S+ 3`),
		}},
		{"Undo restores what was declared.", []step{
			do("atoll rebalance undo"),
			see("kubectl get rebalanceplans", "Undone"),
			see(requests, `busy\S+ 4`, `idle\S+ 4`),
			do(`atoll sandbox down --dir "$D"`),
		}},
	}
}
