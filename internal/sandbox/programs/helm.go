package programs

import (
	"context"
	_ "embed"
	"io"
	"time"
)

var (
	//go:embed pins/helm/go.mod.txt
	helmGoMod string
	//go:embed pins/helm/go.sum.txt
	helmGoSum string
)

// EnsureHelm returns the path of Helm in the user's cache, and first builds it if
// it is not there. No sandbox needs it, so it has pins and a folder of its own.
// Progress may be nil.
func EnsureHelm(ctx context.Context, progress io.Writer) (string, error) {
	helm := program{"helm", "helm.sh/helm/v4/cmd/helm", 300 * time.Second}
	return suite{
		title: "Helm", disk: "2 GiB", programs: []program{helm},
		files: []moduleFile{{"go.mod", helmGoMod}, {"go.sum", helmGoSum}},
	}.ensureOne(ctx, progress)
}
