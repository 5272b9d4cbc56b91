package main

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A file has nothing of the machine that it came from: no owner, time or umask.
type file struct {
	name       string
	data       []byte
	executable bool
	// link, if set, makes it a symbolic link.
	link string
}

func readFiles(root string, names []string) ([]file, error) {
	var files []file
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, data: data})
	}
	return files, nil
}

func (f file) writeTo(w io.Writer) error {
	_, err := w.Write(f.data)
	return err
}

func (f file) header(modified time.Time) *tar.Header {
	header := &tar.Header{Name: f.name, Typeflag: tar.TypeReg, Mode: 0o755, Size: int64(len(f.data)), ModTime: modified}
	switch {
	case strings.HasSuffix(f.name, "/"):
		header.Typeflag = tar.TypeDir
	case f.link != "":
		header.Typeflag, header.Linkname = tar.TypeSymlink, f.link
	case !f.executable:
		header.Mode = 0o644
	}
	return header
}

// An archive is a tar file that depends on these fields alone.
type archive struct {
	modified time.Time
	files    []file
}

func (a archive) under(folder string) archive {
	a.files = slices.Clone(a.files)
	for i, f := range a.files {
		a.files[i].name = path.Join(folder, f.name)
	}
	return a
}

// entries adds the folders, whose modes would otherwise be left to whoever unpacks them.
func (a archive) entries() []file {
	entries := slices.Clone(a.files)
	for _, f := range a.files {
		for folder := path.Dir(f.name); folder != "."; folder = path.Dir(folder) {
			entries = append(entries, file{name: folder + "/"})
		}
	}
	slices.SortFunc(entries, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(entries, func(a, b file) bool { return a.name == b.name })
}

func (a archive) writeTo(w io.Writer) error {
	out := tar.NewWriter(w)
	for _, f := range a.entries() {
		if err := out.WriteHeader(f.header(a.modified)); err != nil {
			return err
		}
		if err := f.writeTo(out); err != nil {
			return err
		}
	}
	return out.Close()
}

func (a archive) writeCompressedTo(w io.Writer) error {
	out := gzip.NewWriter(w)
	return errors.Join(a.writeTo(out), out.Close())
}
