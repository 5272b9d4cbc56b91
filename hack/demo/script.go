package main

import (
	"regexp"
	"strings"
)

// A scene is a few commands and what is said of them.
type scene struct {
	narration string
	steps     []step
}

// A step is one command line.
type step struct {
	command string
	// until, if set, has the command repeated until its output matches.
	until *regexp.Regexp
}

func do(command string) step { return step{command: command} }

// see waits for a command to print what matches each pattern, in their order.
// A space in a pattern stands for any number of them.
func see(command string, patterns ...string) step {
	pattern := strings.ReplaceAll(strings.Join(patterns, `(?s:.*)`), " ", " +")
	return step{command: command, until: regexp.MustCompile(pattern)}
}

func deploymentsIn(member string) string { return "kubectl --context " + member + " get deployments" }

// script is the README's walk-through.
func script() []scene {
	const (
		// Capacity is reported a moment after readiness, so it is awaited too.
		evenly  = `(region-. .* Healthy .* 1/24 .*\n){3}\n.*\nhello 6/6 Available Spread region-a 2/2, region-b 2/2, region-c 2/2`
		moved   = `(region-. .* Healthy .* 1\.5/24 .*\n){2}\n.*\nhello 6/6 Available Spread region-b 3/3, region-c 3/3`
		nothing = "No resources found"
	)
	return []scene{
		{"Start a hub and three member clusters. $D is a temporary folder.\n" +
			"The first start builds Kubernetes, which takes minutes.\n" +
			"Open the dashboard's address, which it prints, to watch what follows.", []step{
			do(`export PATH="$PWD/bin:$D/bin:$PATH"`),
			do(`atoll sandbox up --dir "$D" --detach`),
			do(`export KUBECONFIG="$D/hub.kubeconfig:$D/region-a.kubeconfig:$D/region-b.kubeconfig:$D/region-c.kubeconfig"`),
		}},
		{"Declare a workload once, on the hub.", []step{
			do("cat examples/hello.yaml"),
			do("kubectl apply -f examples/hello.yaml"),
		}},
		{"It spreads over the fleet. Each member gets an ordinary Deployment.", []step{
			see("atoll status", evenly),
			see(deploymentsIn("region-a"), "hello 2/2"),
			see(deploymentsIn("region-b"), "hello 2/2"),
			see(deploymentsIn("region-c"), "hello 2/2"),
		}},
		{"Kill region-a's API server. Atoll stops counting its replicas as ready.", []step{
			do(`atoll sandbox stop region-a --dir "$D"`),
			see("kubectl get globalworkloads", "hello 6 4 .*ClusterSilent"),
		}},
		{"Fifteen seconds into the outage, they are placed on the survivors.", []step{
			see("atoll status", "region-a us-west Unreachable", moved, "FailedOver"),
			see(deploymentsIn("region-b"), "hello 3/3"),
			see(deploymentsIn("region-c"), "hello 3/3"),
		}},
		{"Start region-a again. Once it has been healthy for failback.after, its replicas return.", []step{
			do(`atoll sandbox start region-a --dir "$D"`),
			see("atoll status", evenly),
			see(deploymentsIn("region-a"), "hello 2/2"),
			see(deploymentsIn("region-b"), "hello 2/2"),
			see(deploymentsIn("region-c"), "hello 2/2"),
			see("kubectl events --for globalworkload/hello", "FailedOver", "FailedBack"),
		}},
		{"Delete the workload. It goes only once every member is clean.", []step{
			do("kubectl delete -f examples/hello.yaml --timeout 2m"),
			see(deploymentsIn("region-a"), nothing),
			see(deploymentsIn("region-b"), nothing),
			see(deploymentsIn("region-c"), nothing),
			see("kubectl get globalworkloads,resourcebindings,pendingremovals", nothing),
		}},
		{"Take the fleet down. The README has these steps, to type by hand.", []step{
			do(`atoll sandbox down --dir "$D"`),
		}},
	}
}
