package main

import (
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	// imageRepository is the chart's default. Under localhost, no stranger can publish one of that name.
	imageRepository = "localhost/atoll"
	// imageUser is a number, since a kubelet cannot tell that a name is not root's.
	imageUser = "65532:65532"
	// rootsPath is the first place where Go looks.
	rootsPath = "etc/ssl/certs/ca-certificates.crt"
)

// image returns an OCI layout that holds one image for all the platforms. It makes that in dir.
func (s source) image(binaries []binary, dir string) (archive, error) {
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, b := range binaries {
		image, err := s.imageOf(b)
		if err != nil {
			return archive{}, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: b.os, Architecture: b.arch}},
		})
	}
	written, err := layout.Write(dir, empty.Index)
	if err != nil {
		return archive{}, err
	}
	err = written.AppendIndex(index, layout.WithAnnotations(map[string]string{
		"org.opencontainers.image.ref.name": s.version,
		"io.containerd.image.name":          imageRepository + ":" + s.version,
	}))
	if err != nil {
		return archive{}, err
	}
	blobs, err := fs.Glob(os.DirFS(dir), "blobs/*/*")
	if err != nil {
		return archive{}, err
	}
	files, err := readFiles(dir, append(blobs, "index.json", "oci-layout"))
	return archive{s.time, files}, err
}

func (s source) imageOf(b binary) (v1.Image, error) {
	license, err := os.ReadFile(filepath.Join(s.root, "LICENSE"))
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	files := []file{{name: "atoll", data: b.data, executable: true}, {name: "LICENSE", data: license}, {name: rootsPath, data: publicRoots()}}
	if err := (archive{s.time, files}).writeTo(&content); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil },
		tarball.WithMediaType(types.OCILayer), tarball.WithCompressionLevel(gzip.DefaultCompression), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	scratch := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(scratch, &v1.ConfigFile{
		OS: b.os, Architecture: b.arch, Created: v1.Time{Time: s.time}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{"/atoll"}, User: imageUser, Labels: map[string]string{
			"org.opencontainers.image.title":    "atoll",
			"org.opencontainers.image.version":  s.version,
			"org.opencontainers.image.licenses": "Apache-2.0",
		}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.Append(image, mutate.Addendum{Layer: layer, History: v1.History{Created: v1.Time{Time: s.time}, CreatedBy: "make release"}})
}

// publicRoots returns Mozilla's authorities, as go.mod pins them. Those that are
// trusted only in part are left out, since a PEM file cannot say so.
func publicRoots() (roots []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}
