package programs

import (
	"context"
	_ "embed"
	"io"
	"time"
)

// Where they can be, these are the versions of Kubernetes' pins, so that Go's build cache serves both.
var (
	//go:embed pins/etcdutl/go.mod.txt
	etcdutlGoMod string
	//go:embed pins/etcdutl/go.sum.txt
	etcdutlGoSum string
)

// EnsureEtcdutl returns the path of etcd's tool for restoring snapshots in the user's
// cache, and first builds it if it is not there. Progress may be nil.
func EnsureEtcdutl(ctx context.Context, progress io.Writer) (string, error) {
	etcdutl := program{"etcdutl", "go.etcd.io/etcd/etcdutl/v3", 60 * time.Second}
	return suite{
		title: "etcdutl", disk: "1 GiB", programs: []program{etcdutl},
		files: []moduleFile{{"go.mod", etcdutlGoMod}, {"go.sum", etcdutlGoSum}},
	}.ensureOne(ctx, progress)
}
