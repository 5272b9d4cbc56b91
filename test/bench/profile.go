package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// profile starts profiles of the processors, for about as long as a burst of n and its
// status take. The function that it returns waits for them, and adds the manager's heap.
func (f *fleet) profile(ctx context.Context, n int) (finish func() error) {
	if f.profiles == "" || f.atoll == "" {
		return func() error { return nil }
	}
	cpu := fmt.Sprintf("/debug/pprof/profile?seconds=%d", min(5+n/40, 55)) // An API server cuts a request short after a minute.
	save := func(name string, config *rest.Config, path string) error {
		client, err := rest.HTTPClientFor(config)
		if err != nil {
			return err
		}
		data, err := get(ctx, client, config.Host+path)
		if err := errors.Join(err, os.MkdirAll(f.profiles, 0o755)); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(f.profiles, fmt.Sprintf("%s-%d-%s.pprof", strings.ToLower(f.source.name()), n, name)), data, 0o644)
	}
	manager := &rest.Config{Host: "http://" + f.pprof}
	var group errgroup.Group
	group.Go(func() error { return save("manager", manager, cpu) })
	for name, cluster := range map[string]string{"hub": sandbox.Hub, "member": f.members[0].name} {
		group.Go(func() error {
			config, err := f.sandbox.RESTConfig(cluster)
			if err != nil {
				return err
			}
			return save(name, config, cpu)
		})
	}
	return func() error {
		return errors.Join(group.Wait(), save("manager-heap", manager, "/debug/pprof/heap?gc=1"))
	}
}

func get(ctx context.Context, client *http.Client, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", url, response.Status)
	}
	return body, errors.Join(err, response.Body.Close())
}

func freePorts(ctx context.Context, n int) (ports []string, _ error) {
	for range n {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		_, port, _ := strings.Cut(listener.Addr().String(), ":")
		ports = append(ports, port)
	}
	return ports, nil
}
