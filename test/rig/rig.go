// Package rig has what the tests on sandboxes share: their start and end, the atoll binary, and waiting.
package rig

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// ServerEnv saves processor time, which is what the tests wait for. Servers collect garbage
// less often, and since they far outnumber the cores, none keeps a second thread looking for work.
var ServerEnv = []string{"GOGC=250", "GOMAXPROCS=1"}

// A Suite holds what the tests of one package share. Its methods may be called concurrently.
type Suite struct {
	// Dir is a temporary folder. It is kept, with the logs in it, if anything fails.
	Dir string

	mu       sync.Mutex
	cleanups []func() error
}

// Main is the body of a TestMain: it calls setUp, runs the tests and cleans up. Tests on a sandbox
// mostly wait, so parallel, which is the default for -parallel, may be well over the number of cores.
func Main(m *testing.M, name string, parallel int, setUp func(context.Context, *Suite) error) {
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	if err := flag.Set("test.parallel", strconv.Itoa(parallel)); err != nil {
		log.Fatal(err)
	}
	flag.Parse()
	dir, err := os.MkdirTemp("", "atoll-"+name+"-")
	if err != nil {
		log.Fatal(err)
	}

	suite := &Suite{Dir: dir}
	if err = setUp(context.Background(), suite); err == nil && m.Run() != 0 {
		err = errors.New("a test failed")
	}
	for _, cleanup := range slices.Backward(suite.cleanups) {
		err = errors.Join(err, cleanup())
	}
	if err != nil {
		log.Fatalf("%v\nThe logs are in %s", err, dir)
	}
	if err := os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
}

// Cleanup has a function called after the tests, or after a failed set-up. The last one added is called first.
func (s *Suite) Cleanup(cleanup func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
}

// Up starts a sandbox that outlasts all the tests. Its folder is the suite's, unless opts names one.
func (s *Suite) Up(ctx context.Context, opts sandbox.Options) (*sandbox.Sandbox, error) {
	if opts.Dir == "" {
		opts.Dir = s.Dir
	}
	opts.Progress, opts.ServerEnv = os.Stderr, ServerEnv
	fleet, err := sandbox.Up(ctx, opts)
	if err != nil {
		return nil, err
	}
	s.Cleanup(fleet.Down)
	return fleet, nil
}

// Up starts a sandbox that ends with one test. Its folder is a temporary one, unless opts names one.
func Up(t *testing.T, opts sandbox.Options) *sandbox.Sandbox {
	t.Helper()
	if opts.Dir == "" {
		opts.Dir = t.TempDir()
	}
	opts.Progress, opts.ServerEnv = t.Output(), ServerEnv
	fleet, err := sandbox.Up(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := fleet.Down(); err != nil {
			t.Error(err)
		}
	})
	return fleet
}

// Clients returns an administrator's client for the hub and for each member, by name.
// They know the built-in kinds and those of a hub.
func Clients(fleet *sandbox.Sandbox) (map[string]client.WithWatch, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	names := []string{sandbox.Hub}
	for _, member := range fleet.Members() {
		names = append(names, member.Name)
	}
	clients := map[string]client.WithWatch{}
	for _, name := range names {
		config, err := fleet.RESTConfig(name)
		if err != nil {
			return nil, err
		}
		if clients[name], err = client.NewWithWatch(config, client.Options{Scheme: scheme}); err != nil {
			return nil, err
		}
	}
	return clients, nil
}
