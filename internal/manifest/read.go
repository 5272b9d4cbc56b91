// Package manifest reads YAML and JSON files as people save them, and keeps
// the place of every field, so that a mistake can be reported by file and line.
package manifest

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const (
	// MaxSize bounds a file in bytes, both as it is saved and with its aliases expanded.
	MaxSize = 32 << 20
	// MaxDepth bounds how deeply maps and lists nest.
	MaxDepth = 200

	stdinName = "<stdin>"
)

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxSize>>20)

// Read returns the documents in each path in turn. A path is a file, "-" for
// stdin, or a folder, which stands for the .yaml, .yml and .json files at any
// depth below it in lexical order, without those that are hidden.
func Read(paths []string, stdin io.Reader) ([]Document, error) {
	var all []Document
	for _, path := range paths {
		documents, err := readPath(path, stdin)
		if err != nil {
			return nil, err
		}
		all = append(all, documents...)
	}
	return all, nil
}

// ReadFile returns the documents in a file. Empty documents are left out, and
// the items of a list take the list's place.
func ReadFile(path string) ([]Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return Parse(path, file)
}

// Parse is ReadFile for a stream. The name is what errors call it.
func Parse(name string, stream io.Reader) ([]Document, error) {
	data, err := io.ReadAll(io.LimitReader(stream, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > MaxSize {
		return nil, fmt.Errorf("%s: %w", name, errTooLarge)
	}
	p := &parser{file: name}
	text, err := p.text(data)
	if err != nil {
		return nil, err
	}
	for _, s := range split(text) {
		if err := p.section(s); err != nil {
			return nil, err
		}
	}
	return p.documents, nil
}

func readPath(path string, stdin io.Reader) ([]Document, error) {
	if path == "-" {
		return Parse(stdinName, stdin)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return ReadFile(path)
	}
	files, err := filesBelow(path)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no .yaml, .yml or .json file", path)
	}
	return Read(files, stdin)
}

func filesBelow(folder string) ([]string, error) {
	var files []string
	// With the separator, the walk enters a folder that is given by a link.
	root := folder + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			files = append(files, path)
		}
		return nil
	})
	return files, err
}

// text returns a file's content as UTF-8, with "\n" for each line ending.
func (p *parser) text(data []byte) ([]byte, error) {
	if order, is := utf16Order(data); is {
		var err error
		if data, err = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data); err != nil {
			return nil, p.errorf(1, "not UTF-16: %w", err)
		}
	}
	// Files that were joined end to end have a byte order mark at each seam.
	const mark = "\ufeff"
	data = bytes.TrimPrefix(data, []byte(mark))
	for _, ending := range []string{"\r\n", "\r", "\n" + mark} {
		data = bytes.ReplaceAll(data, []byte(ending), []byte("\n"))
	}

	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) {
			return nil, p.errorf(number, "not UTF-8: save the file as UTF-8 or UTF-16")
		}
		if i := bytes.IndexFunc(line, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' }); i >= 0 {
			return nil, p.errorf(number, "the control character %U is not allowed", line[i])
		}
	}
	return data, nil
}

// utf16Order knows UTF-16 by its byte order mark, or by a first character that is ASCII.
func utf16Order(data []byte) (order unicode.Endianness, is bool) {
	switch {
	case len(data) < 2:
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.BigEndian, true
	}
	return order, false
}
