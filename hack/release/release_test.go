package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return data
}

// standIn takes the place of a program, each of which takes minutes to compile.
func standIn(target platform) string { return "atoll for " + target.os + "/" + target.arch }

func sample(t *testing.T, root string) release {
	t.Helper()
	platforms, err := parsePlatforms("linux/amd64,linux/arm64,darwin/arm64")
	must(t, err)
	return release{
		source:    source{root: root, version: "v1.2.3", time: time.Unix(1700000000, 0).UTC(), shipped: []string{"README.md", "examples/hello.yaml"}},
		platforms: platforms, out: t.TempDir(),
		compile: func(_ context.Context, target platform, path string) error {
			return os.WriteFile(path, []byte(standIn(target)), 0o600)
		},
	}
}

type entry struct {
	*tar.Header
	text string
}

func untar(t *testing.T, stream io.Reader) map[string]entry {
	t.Helper()
	entries := map[string]entry{}
	for in := tar.NewReader(stream); ; {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			return entries
		}
		must(t, err)
		data, err := io.ReadAll(in)
		must(t, err)
		entries[header.Name] = entry{header, string(data)}
	}
}

func unzip(t *testing.T, path ...string) map[string]entry {
	t.Helper()
	in, err := gzip.NewReader(bytes.NewReader(read(t, path...)))
	must(t, err)
	return untar(t, in)
}

func listing(entries map[string]entry, prefix string) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e := entries[name]
		lines = append(lines, strings.TrimSpace(fmt.Sprint(e.FileInfo().Mode(), " ", strings.TrimPrefix(name, prefix), " ", e.Linkname)))
	}
	return lines
}

func TestRelease(t *testing.T) {
	r := sample(t, "../..")
	must(t, r.write(t.Context()))

	t.Run("each file has its checksum", func(t *testing.T) {
		var want string
		for _, name := range []string{"1.2.3.tgz", "v1.2.3-linux-amd64.tar.gz", "v1.2.3-linux-arm64.tar.gz", "v1.2.3-darwin-arm64.tar.gz", "v1.2.3-image.tar"} {
			want += fmt.Sprintf("%x  atoll-%s\n", sha256.Sum256(read(t, r.out, "atoll-"+name)), name)
		}
		same(t, checksumsName, string(read(t, r.out, checksumsName)), want)
	})
	t.Run("an archive is laid out like a clone", func(t *testing.T) {
		const top = "atoll-v1.2.3-darwin-arm64/"
		entries := unzip(t, r.out, "atoll-v1.2.3-darwin-arm64.tar.gz")
		same(t, "the archive", listing(entries, top), []string{
			"drwxr-xr-x", "-rw-r--r-- README.md",
			"drwxr-xr-x bin/", "-rwxr-xr-x bin/atoll", "Lrwxr-xr-x bin/kubectl-atoll atoll", "Lrwxr-xr-x bin/kubectl_complete-atoll atoll",
			"drwxr-xr-x examples/", "-rw-r--r-- examples/hello.yaml",
			"drwxr-xr-x manifests/", "-rw-r--r-- manifests/controlplane.yaml", "-rw-r--r-- manifests/manager.yaml", "-rw-r--r-- manifests/operator.yaml",
		})
		same(t, "the program", entries[top+"bin/atoll"].text, standIn(platform{"darwin", "arm64"}))
		// These come from the package, and so show that it holds all that the links led to.
		for _, name := range []string{"manifests/manager.yaml", "manifests/operator.yaml"} {
			same(t, name, entries[top+name].text, strings.ReplaceAll(string(read(t, r.root, name)), imageRepository+":dev", imageRepository+":v1.2.3"))
		}
	})
	t.Run("the image has each Linux program", func(t *testing.T) {
		dir := t.TempDir()
		if out, err := exec.CommandContext(t.Context(), "tar", "-C", dir, "-xf", filepath.Join(r.out, "atoll-v1.2.3-image.tar")).CombinedOutput(); err != nil {
			t.Fatalf("tar: %v\n%s", err, out)
		}
		outer, err := layout.ImageIndexFromPath(dir)
		must(t, err)
		must(t, validate.Index(outer))
		named := descriptors(t, outer)[0]
		same(t, "its name", named.Annotations["io.containerd.image.name"], "localhost/atoll:v1.2.3")
		index, err := outer.ImageIndex(named.Digest)
		must(t, err)
		var platforms []string
		for _, d := range descriptors(t, index) {
			image, err := index.Image(d.Digest)
			must(t, err)
			checkImage(t, image, platform{d.Platform.OS, d.Platform.Architecture})
			platforms = append(platforms, d.Platform.String())
		}
		same(t, "its platforms", platforms, []string{"linux/amd64", "linux/arm64"})
	})
	t.Run("a copy elsewhere gives the same bytes", func(t *testing.T) {
		again := sample(t, t.TempDir())
		for _, folder := range []string{"charts", "deploy", "examples", "monitoring"} {
			must(t, os.CopyFS(filepath.Join(again.root, folder), os.DirFS(filepath.Join(r.root, folder))))
		}
		for _, name := range []string{"LICENSE", "README.md"} {
			must(t, os.WriteFile(filepath.Join(again.root, name), read(t, r.root, name), 0o600))
		}
		must(t, again.write(t.Context()))
		same(t, checksumsName, string(read(t, again.out, checksumsName)), string(read(t, r.out, checksumsName)))
	})
	t.Run("a failed build leaves no checksums", func(t *testing.T) {
		r.compile = func(context.Context, platform, string) error { return errors.New("no space") }
		same(t, "the error", fmt.Sprint(r.write(t.Context())), "build for linux/amd64: no space")
		if _, err := os.Stat(filepath.Join(r.out, checksumsName)); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("the earlier checksums remain: %v", err)
		}
	})
}

func descriptors(t *testing.T, index v1.ImageIndex) []v1.Descriptor {
	t.Helper()
	manifest, err := index.IndexManifest()
	must(t, err)
	return manifest.Manifests
}

func checkImage(t *testing.T, image v1.Image, target platform) {
	t.Helper()
	config, err := image.ConfigFile()
	must(t, err)
	same(t, "how it runs", append([]string{config.Architecture, config.Config.User}, config.Config.Entrypoint...), []string{target.arch, "65532:65532", "/atoll"})
	content := mutate.Extract(image)
	defer func() { must(t, content.Close()) }()
	entries := untar(t, content)
	same(t, "its files", listing(entries, ""), []string{
		"-rw-r--r-- LICENSE", "-rwxr-xr-x atoll", "drwxr-xr-x etc", "drwxr-xr-x etc/ssl", "drwxr-xr-x etc/ssl/certs", "-rw-r--r-- " + rootsPath,
	})
	same(t, "its program", entries["atoll"].text, standIn(target))
	if !x509.NewCertPool().AppendCertsFromPEM([]byte(entries[rootsPath].text)) {
		t.Error("it trusts no authority")
	}
}

func TestOnlyCommittedFilesAreShipped(t *testing.T) {
	root := t.TempDir()
	if _, err := readSource(t.Context(), root, "v1.2.3"); !strings.Contains(fmt.Sprint(err), "made from a git clone") {
		t.Errorf("outside a clone, the error is %v", err)
	}
	script := exec.CommandContext(t.Context(), "sh", "-ec", `
		mkdir deploy examples; touch README.md Makefile deploy/deploy.go deploy/namespace.yaml
		git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm first
		touch examples/admin.kubeconfig`)
	script.Env = append(os.Environ(), "GIT_COMMITTER_DATE=1700000000 +0200", "GIT_CONFIG_GLOBAL="+os.DevNull)
	_, err := source{root: root}.output(script)
	must(t, err)
	s, err := readSource(t.Context(), root, "v1.2.3")
	must(t, err)
	same(t, "the files", s.shipped, []string{"README.md", "deploy/namespace.yaml"})
	same(t, "the time", s.time, time.Unix(1700000000, 0))
}

func TestVersionsAndPlatforms(t *testing.T) {
	for name, want := range map[string]string{
		"v1.2.3": "1.2.3", "1.2.3-rc.1": "1.2.3-rc.1", "v1.2.3-4-g0abc123-dirty": "1.2.3-4-g0abc123-dirty", "0123456": "0.0.0-dev-0123456",
	} {
		same(t, name, source{version: name}.chartVersion(), want)
	}
	for _, name := range []string{"", "../v1", "v1.2.3+build", "v1 -X a=b", "v1..2"} {
		if _, err := readSource(t.Context(), ".", name); !strings.Contains(fmt.Sprint(err), "the version must be") {
			t.Errorf("the version %q gives %v", name, err)
		}
	}
	for _, list := range []string{"", "linux", "windows/amd64", "linux/amd64,"} {
		if _, err := parsePlatforms(list); err == nil {
			t.Errorf("the platforms %q are accepted", list)
		}
	}
}
