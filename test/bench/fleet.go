package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

const memberCount = 3

// A cluster is the client of the hub or of a member.
type cluster struct {
	name     string
	typed    kubernetes.Interface
	metadata metadata.Interface
}

func connect(s *sandbox.Sandbox, name string) (cluster, error) {
	config, err := s.RESTConfig(name)
	if err != nil {
		return cluster{}, err
	}
	protobuf := rest.CopyConfig(config)
	protobuf.ContentType = runtime.ContentTypeProtobuf
	c := cluster{name: name}
	if c.typed, err = kubernetes.NewForConfig(protobuf); err != nil {
		return cluster{}, err
	}
	c.metadata, err = metadata.NewForConfig(config)
	return c, err
}

// apply asks for no warnings and only the metadata in return, as Atoll does, so that the floor
// pays for nothing that Atoll is spared.
func (c cluster) apply(ctx context.Context, namespace string, o object) error {
	data, err := json.Marshal(o.manifest)
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: "bench", FieldValidation: metav1.FieldValidationIgnore}
	_, err = c.metadata.Resource(o.resource).Namespace(namespace).Patch(ctx, o.name, types.ApplyPatchType, data, options)
	if err != nil {
		return fmt.Errorf("applying %s/%s to %s: %w", namespace, o.name, c.name, err)
	}
	return nil
}

// A fleet is a sandbox under measurement.
type fleet struct {
	bench
	sandbox *sandbox.Sandbox
	// bare is set when the members run no controllers, so that nothing becomes ready.
	bare    bool
	hub     cluster
	members []cluster
}

// withSandbox starts a sandbox, and takes it down after measure.
func (b bench) withSandbox(ctx context.Context, options sandbox.Options, measure func(*sandbox.Sandbox) error) (err error) {
	dir, err := os.MkdirTemp("", "atoll-bench-")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("%w\nThe logs are in %s", err, dir)
		} else {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}()
	options.Dir, options.Atoll, options.Progress = dir, b.atoll, b.progress.Writer()
	s, err := sandbox.Up(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Down()) }()
	return measure(s)
}

// withFleet starts a fleet that has the namespaces, warms it up, and takes it
// down after measure.
func (b bench) withFleet(ctx context.Context, bare bool, namespaces []string, measure func(*fleet) error) error {
	return b.withEmptyFleet(ctx, bare, func(f *fleet) error {
		if err := f.prepare(ctx, namespaces); err != nil {
			return err
		}
		return measure(f)
	})
}

func (b bench) withEmptyFleet(ctx context.Context, bare bool, measure func(*fleet) error) error {
	members := sandbox.DefaultMembers(memberCount)
	for i := range members {
		members[i].Nodes = b.Nodes
	}
	options := sandbox.Options{Members: members, Bare: bare, NoMetrics: true}
	if b.profiles != "" {
		options.ManagerArgs = []string{"--pprof-bind-address", b.pprof}
	}
	return b.withSandbox(ctx, options, func(s *sandbox.Sandbox) error {
		f := &fleet{bench: b, sandbox: s, bare: bare, members: make([]cluster, len(members))}
		if err := f.connect(); err != nil {
			return err
		}
		return measure(f)
	})
}

func (f *fleet) connect() (err error) {
	if f.hub, err = connect(f.sandbox, sandbox.Hub); err != nil {
		return err
	}
	for i, m := range f.sandbox.Members() {
		if f.members[i], err = connect(f.sandbox, m.Name); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) prepare(ctx context.Context, namespaces []string) error {
	for _, namespace := range append([]string{warmFloor, warmAtoll}, namespaces...) {
		if err := f.createNamespace(ctx, namespace); err != nil {
			return err
		}
	}
	if err := f.warmUp(ctx); err != nil {
		return fmt.Errorf("warming up: %w", err)
	}
	return nil
}

func (f *fleet) clusters() []cluster { return append([]cluster{f.hub}, f.members...) }

// createNamespace makes it everywhere, so that neither side is timed making it.
func (f *fleet) createNamespace(ctx context.Context, name string) error {
	for _, c := range f.clusters() {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if _, err := c.typed.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("creating the namespace %s in %s: %w", name, c.name, err)
		}
	}
	if f.source == nil {
		return nil
	}
	for _, o := range f.source.shared() {
		if err := f.hub.apply(ctx, name, o); err != nil {
			return err
		}
	}
	return nil
}
