package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const checksumsName = "SHA256SUMS"

type platform struct{ os, arch string }

func parsePlatforms(list string) (platforms []platform, err error) {
	for name := range strings.SplitSeq(list, ",") {
		system, arch, _ := strings.Cut(name, "/")
		if system != "linux" && system != "darwin" || arch != "amd64" && arch != "arm64" {
			return nil, fmt.Errorf("a platform is linux or darwin, a slash, and amd64 or arm64, not %q", name)
		}
		if p := (platform{system, arch}); !slices.Contains(platforms, p) {
			platforms = append(platforms, p)
		}
	}
	return platforms, nil
}

// A binary is atoll, built for a platform.
type binary struct {
	platform
	data []byte
}

type release struct {
	source
	platforms []platform
	compile   func(ctx context.Context, target platform, path string) error
	out       string
}

func (r release) write(ctx context.Context) (err error) {
	work, err := os.MkdirTemp("", "atoll-release-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
	// The checksums are written last, so a folder that has them is whole.
	if err := errors.Join(os.MkdirAll(r.out, 0o755), os.RemoveAll(filepath.Join(r.out, checksumsName))); err != nil {
		return err
	}
	chart, err := r.packageChart(ctx, work)
	if err != nil {
		return err
	}
	common, err := r.commonFiles(ctx, filepath.Join(work, chart.name))
	if err != nil {
		return err
	}
	out := &folder{path: r.out}
	if err := out.put(chart.name, chart.writeTo); err != nil {
		return err
	}
	var linux []binary
	for _, target := range r.platforms {
		b, err := r.build(ctx, target, work)
		if err != nil {
			return fmt.Errorf("build for %s/%s: %w", target.os, target.arch, err)
		}
		name := fmt.Sprintf("atoll-%s-%s-%s", r.version, b.os, b.arch)
		if err := out.put(name+".tar.gz", archive{r.time, slices.Concat(b.files(), common)}.under(name).writeCompressedTo); err != nil {
			return err
		}
		if b.os == "linux" {
			linux = append(linux, b)
		}
	}
	if len(linux) > 0 {
		image, err := r.image(linux, filepath.Join(work, "image"))
		if err != nil {
			return fmt.Errorf("make the image: %w", err)
		}
		if err := out.put("atoll-"+r.version+"-image.tar", image.writeTo); err != nil {
			return err
		}
	}
	return out.put(checksumsName, file{data: out.checksums}.writeTo)
}

func (r release) build(ctx context.Context, target platform, work string) (binary, error) {
	log.Printf("Building for %s/%s", target.os, target.arch)
	path := filepath.Join(work, target.os+"-"+target.arch)
	if err := r.compile(ctx, target, path); err != nil {
		return binary{}, err
	}
	data, err := os.ReadFile(path)
	return binary{target, data}, err
}

// files puts the program where a clone has it, so that the README holds for an archive too.
func (b binary) files() []file {
	return []file{
		{name: "bin/atoll", data: b.data, executable: true},
		{name: "bin/kubectl-atoll", link: "atoll"},
		{name: "bin/kubectl_complete-atoll", link: "atoll"},
	}
}

// commonFiles are in every archive. Their manifests name this release's image.
func (r release) commonFiles(ctx context.Context, chart string) ([]file, error) {
	files, err := r.manifests(ctx, chart)
	if err != nil {
		return nil, err
	}
	shipped, err := readFiles(r.root, r.shipped)
	return append(files, shipped...), err
}

// A folder remembers the checksums of what is put in it, as sha256sum prints them.
type folder struct {
	path      string
	checksums []byte
}

func (f *folder) put(name string, write func(io.Writer) error) error {
	out, err := os.Create(filepath.Join(f.path, name))
	if err != nil {
		return err
	}
	hash := sha256.New()
	if err := errors.Join(write(io.MultiWriter(out, hash)), out.Close()); err != nil {
		return fmt.Errorf("write %s: %w", out.Name(), err)
	}
	f.checksums = fmt.Appendf(f.checksums, "%x  %s\n", hash.Sum(nil), name)
	log.Printf("Wrote %s", out.Name())
	return nil
}
