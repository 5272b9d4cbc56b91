package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

const (
	stateDir   = "state"
	lockName   = "sandbox.lock"
	recordName = "sandbox.json"

	lockRetry = 20 * time.Millisecond
)

// A folder is the absolute path of a sandbox. All that the sandbox writes is in
// its state folder, which the lock file marks as the sandbox's own. The paths
// that users are given are links into it, so they too can be told from the
// user's files, and only these two kinds are ever deleted.
type folder string

// A record is what later commands need to know about a sandbox.
type record struct {
	// ID tells this sandbox from a later one in the same folder.
	ID          string               `json:"id"`
	Programs    string               `json:"programs"`
	Members     []Member             `json:"members"`
	Ports       map[string]portBlock `json:"ports"`
	HasManager  bool                 `json:"hasManager"`
	ServerEnv   []string             `json:"serverEnv,omitempty"`
	HubArgs     []string             `json:"hubArgs,omitempty"`
	ManagerArgs []string             `json:"managerArgs"`
	Bare        bool                 `json:"bare"`
	NoMetrics   bool                 `json:"noMetrics"`
	Confined    bool                 `json:"confined"`
	Audit       bool                 `json:"audit"`
	Detached    bool                 `json:"detached"`
	// Prometheus is the path of that program, if the sandbox runs it.
	Prometheus string `json:"prometheus,omitempty"`
	Dashboard  bool   `json:"dashboard,omitempty"`
}

func (f folder) path(elem ...string) string {
	return filepath.Join(string(f), filepath.Join(elem...))
}

func (f folder) state(elem ...string) string {
	return f.path(stateDir, filepath.Join(elem...))
}

func (f folder) lock() *flock.Flock { return flock.New(f.state(lockName)) }

func (f folder) readRecord() (record, error) {
	var r record
	data, err := os.ReadFile(f.state(recordName))
	if errors.Is(err, fs.ErrNotExist) {
		return r, fmt.Errorf("%w in %s", ErrNoSandbox, f)
	} else if err != nil {
		return r, err
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return r, fmt.Errorf("read %s: %w", f.state(recordName), err)
	}
	return r, nil
}

func (f folder) writeRecord(r record) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	draft := f.state(recordName + ".new")
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, f.state(recordName))
}

// running finds the live processes by their pid files, whatever the record says.
func (f folder) running() []process.Process {
	var live []process.Process
	for _, name := range f.glob(stateDir + "/*/*.pid") {
		if p := process.Process(f.path(strings.TrimSuffix(name, ".pid"))); p.Running() {
			live = append(live, p)
		}
	}
	return live
}

// glob returns paths relative to the folder, whose own name is not taken as a pattern.
func (f folder) glob(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(string(f)), pattern) // Fails only on a malformed pattern.
	return names
}

// checkUsable refuses a folder in which a sandbox runs, or where a new one
// with the given links would replace a file of the user's.
func (f folder) checkUsable(links []link) error {
	if entries, err := os.ReadDir(f.state()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if len(entries) > 0 && !exists(f.state(lockName)) {
		return inTheWay(f.state())
	}
	for _, l := range links {
		if exists(f.path(l.name)) && !f.ownsLink(l.name) {
			return inTheWay(f.path(l.name))
		}
	}
	if len(f.running()) > 0 {
		return fmt.Errorf("%w in %s: take it down first, or choose another folder", ErrRunning, f)
	}
	return nil
}

func inTheWay(path string) error {
	return fmt.Errorf("%s exists and is not a sandbox's: move it, or choose another folder", path)
}

// claim locks the folder and empties it of any earlier sandbox.
func (f folder) claim(ctx context.Context, links []link) (unlock func() error, err error) {
	if err := os.MkdirAll(f.state(), 0o700); err != nil {
		return nil, err
	}
	lock := f.lock()
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("lock %s: %w", f, err)
	}
	if err = f.checkUsable(links); err == nil {
		err = f.clear()
	}
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return lock.Unlock, nil
}

func (f folder) clear() error {
	var errs []error
	for _, name := range append(f.glob("*.kubeconfig"), f.glob("bin/*")...) {
		if f.ownsLink(name) {
			errs = append(errs, os.Remove(f.path(name)))
		}
	}
	for _, name := range f.glob(stateDir + "/*") {
		if filepath.Base(name) != lockName {
			errs = append(errs, os.RemoveAll(f.path(name)))
		}
	}
	return errors.Join(errs...)
}

// A link gives a file in the state folder a name in the sandbox's folder.
type link struct{ name, target string }

func (f folder) link(l link) error {
	if err := os.MkdirAll(filepath.Dir(f.path(l.name)), 0o755); err != nil {
		return err
	}
	return os.Symlink(f.state(l.target), f.path(l.name))
}

// ownsLink looks only at the end of the link's target, since the folder may
// have been moved, or named by another path, since the link was made.
func (f folder) ownsLink(name string) bool {
	target, err := os.Readlink(f.path(name))
	return err == nil && exists(f.state(lockName)) &&
		filepath.Base(target) == filepath.Base(name) &&
		filepath.Base(filepath.Dir(filepath.Dir(target))) == stateDir
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// keepProgram makes a program available as dst even after src is deleted.
func keepProgram(src *os.File, dst string) error {
	if os.Link(src.Name(), dst) == nil {
		return nil
	}
	out, err := os.OpenFile(dst, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, src)
	return errors.Join(err, out.Close())
}
