package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

// HubEtcd returns a client for the hub's etcd, which keeps running while the hub is stopped.
func (s *Sandbox) HubEtcd(ctx context.Context) (*clientv3.Client, error) {
	hub := s.cluster(Hub)
	secure, err := rest.TLSConfigFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{
		CAFile: hub.file(caCert), CertFile: hub.file(systemCert), KeyFile: hub.file(systemKey),
	}})
	if err != nil {
		return nil, err
	}
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{hub.ports.url(etcdPort)}, TLS: secure, Context: ctx, Logger: zap.NewNop()})
	if err != nil {
		return nil, fmt.Errorf("reach the hub's etcd: %w", err)
	}
	return etcd, nil
}

// SaveHub writes a snapshot of the hub's etcd, as `etcdctl snapshot save` does.
func (s *Sandbox) SaveHub(ctx context.Context, to io.Writer) (err error) {
	etcd, err := s.HubEtcd(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, etcd.Close()) }()
	snapshot, err := etcd.SnapshotWithVersion(ctx)
	if err != nil {
		return fmt.Errorf("ask the hub's etcd for a snapshot: %w", err)
	}
	_, err = io.Copy(to, snapshot.Snapshot)
	return errors.Join(err, snapshot.Snapshot.Close())
}

// RestoreHub puts the hub back to the snapshot in a file, with etcdutl, and starts it again. It leaves the manager stopped.
func (s *Sandbox) RestoreHub(ctx context.Context, file string) error {
	etcdutl, err := programs.EnsureEtcdutl(ctx, nil)
	if err != nil {
		return err
	}
	hub := s.cluster(Hub)
	restored, peer := hub.file(etcdData+".restored"), hub.ports.url(etcdPeerPort)
	// Revisions must not run backwards, or clients would take their caches for current.
	out, err := exec.CommandContext(ctx, etcdutl, "snapshot", "restore", file, "--data-dir", restored, "--bump-revision", "1000000000", "--mark-compacted",
		"--name", Hub, "--initial-cluster", Hub+"="+peer, "--initial-advertise-peer-urls", peer).CombinedOutput()
	if err != nil {
		return errors.Join(fmt.Errorf("restore %s: %w\n%s", file, err, out), os.RemoveAll(restored))
	}
	if s.record.HasManager {
		if err := s.Stop(ctx, Manager); err != nil {
			return err
		}
	}
	if err := s.Stop(ctx, Hub); err != nil {
		return err
	}
	err = s.change(ctx, Hub, func() error {
		if err := errors.Join(hub.process(programs.Etcd).Kill(ctx), os.RemoveAll(hub.file(etcdData))); err != nil {
			return err
		}
		return os.Rename(restored, hub.file(etcdData))
	})
	if err != nil {
		return err
	}
	return s.Start(ctx, Hub)
}
