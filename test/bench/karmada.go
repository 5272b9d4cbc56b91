package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
	"k8s.io/client-go/util/cert"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

const (
	karmadaAggregator  = "karmada-aggregated-apiserver"
	karmadaWebhook     = "karmada-webhook"
	karmadaControllers = "karmada-controller-manager"
	karmadaScheduler   = "karmada-scheduler"

	karmadaNamespace = "karmada-system"
	karmadaCRDs      = "crds"
	karmadaHooks     = "webhook-configuration.yaml"
)

// karmada is the folder that holds the peer's programs and manifests.
type karmada string

func newKarmada(dir string) (karmada, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	var missing []string
	for _, name := range []string{karmadaAggregator, karmadaWebhook, karmadaControllers, karmadaScheduler, karmadaCRDs, karmadaHooks} {
		if _, err := os.Stat(filepath.Join(dir, name)); errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return "", fmt.Errorf("the peer's folder %s lacks %s", dir, strings.Join(missing, ", "))
	}
	return karmada(dir), nil
}

// A karmadaPlane is the peer at work on a sandbox's hub.
type karmadaPlane struct {
	karmada
	fleet    *fleet
	dir      string
	lifeline process.Lifeline
	running  []process.Process
	// certificate is that of both its servers, and their authority.
	certificate                 []byte
	aggregatorPort, webhookPort string
}

func (k karmada) start(ctx context.Context, f *fleet, hasty bool) (pids []int, _ func() error, err error) {
	p := &karmadaPlane{karmada: k, fleet: f, dir: filepath.Join(f.sandbox.Dir(), "peer")}
	p.lifeline = process.Lifeline(filepath.Join(p.dir, "owner.fifo"))
	if err := p.prepare(ctx); err != nil {
		return nil, nil, err
	}
	letGo, err := p.lifeline.Hold()
	if err != nil {
		return nil, nil, err
	}
	stop := func() error {
		var errs []error
		for _, running := range p.running {
			errs = append(errs, running.Kill(context.WithoutCancel(ctx)))
		}
		return errors.Join(append(errs, letGo())...)
	}
	if err := p.run(ctx, hasty); err != nil {
		return nil, nil, errors.Join(err, stop())
	}
	for _, running := range p.running {
		pid, err := running.PID()
		if err != nil {
			return nil, nil, errors.Join(fmt.Errorf("%s: %w", running.LogFile(), err), stop())
		}
		pids = append(pids, pid)
	}
	return pids, stop, nil
}

func (p *karmadaPlane) prepare(ctx context.Context) error {
	ports, err := freePorts(ctx, 2)
	if err != nil {
		return err
	}
	p.aggregatorPort, p.webhookPort = ports[0], ports[1]
	var key []byte
	p.certificate, key, err = cert.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{"localhost", karmadaAggregator + "." + karmadaNamespace + ".svc"})
	return errors.Join(err, os.Mkdir(p.dir, 0o700),
		os.WriteFile(filepath.Join(p.dir, "tls.crt"), p.certificate, 0o600), os.WriteFile(filepath.Join(p.dir, "tls.key"), key, 0o600))
}

func (p *karmadaPlane) run(ctx context.Context, hasty bool) error {
	etcd, err := p.etcdFlags()
	if err != nil {
		return err
	}
	if err := p.install(ctx); err != nil {
		return err
	}
	// No limit of rate holds it back, and nothing runs that the work does not need.
	gates := "--feature-gates=CustomizedClusterResourceModeling=false"
	kubeconfig := p.fleet.sandbox.Kubeconfig(sandbox.Hub)
	unlimited := []string{"--rate-limiter-qps=5000", "--rate-limiter-bucket-size=10000", "--leader-elect=false"}
	controllers := []string{
		"--controllers=*,-namespace", // The benchmark makes namespaces everywhere, for both sides.
		"--cluster-api-qps=5000", "--cluster-api-burst=10000",
		"--concurrent-resource-template-syncs=20", "--concurrent-resourcebinding-syncs=20", "--concurrent-work-syncs=20",
	}
	if hasty {
		gates += ",Failover=true"
		controllers = append(controllers, "--enable-no-execute-taint-eviction", "--cluster-status-update-frequency=500ms",
			"--cluster-failure-threshold=0s", "--cluster-success-threshold=1s", "--resource-eviction-rate=1000", "--rate-limiter-max-delay=5s")
	}
	quiet := []string{gates, "--metrics-bind-address=0", "--health-probe-bind-address=0"}
	return errors.Join(
		p.launch(karmadaAggregator, etcd, []string{
			"--bind-address=127.0.0.1", "--secure-port=" + p.aggregatorPort, "--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key",
			"--authentication-kubeconfig=" + kubeconfig, "--authorization-kubeconfig=" + kubeconfig,
		}),
		p.launch(karmadaWebhook, quiet, []string{"--bind-address=127.0.0.1", "--secure-port=" + p.webhookPort, "--cert-dir=.", "--allow-no-execute-taint-policy"}),
		p.register(ctx, hasty),
		p.launch(karmadaControllers, quiet, unlimited, controllers),
		p.launch(karmadaScheduler, quiet, unlimited),
		p.awaitMembers(ctx),
	)
}

func (p *karmadaPlane) launch(program string, args ...[]string) error {
	common := []string{"--kubeconfig=" + p.fleet.sandbox.Kubeconfig(sandbox.Hub), "--kube-api-qps=5000", "--kube-api-burst=10000"}
	started := process.Process(filepath.Join(p.dir, program))
	p.running = append(p.running, started)
	return started.Start(process.Command{
		Path: filepath.Join(string(p.karmada), program), Args: append(common, slices.Concat(args...)...), Dir: p.dir, Lifeline: p.lifeline,
	})
}

// etcdFlags returns those of the hub's API server, whose etcd the peer's shares.
func (p *karmadaPlane) etcdFlags() ([]string, error) {
	pid, err := p.fleet.sandbox.PID(sandbox.Hub)
	if err != nil {
		return nil, err
	}
	server, err := procfs.NewProc(pid)
	if err != nil {
		return nil, err
	}
	args, err := server.CmdLine()
	return slices.DeleteFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "--etcd-") }), err
}
