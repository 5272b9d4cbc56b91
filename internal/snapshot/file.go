package snapshot

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/render"
)

// MaxSize bounds a snapshot in bytes, as UTF-8 and without compression.
const MaxSize = 1 << 30

var errNoSnapshot = errors.New("not a snapshot: expected the JSON that `atoll snapshot` writes")

// Write puts a snapshot's lists in order, and writes it as one line of JSON.
func (s *Snapshot) Write(w io.Writer) error {
	sortBy(s.Kinds, func(k Kind) string { return KindID(k.GroupVersionKind()) })
	sortBy(s.Members, func(m Member) string { return m.Name })
	sortBy(s.PriorityClasses, func(c schedulingv1.PriorityClass) string { return c.Name })
	sortBy(s.FleetQuotas, func(q v1alpha1.FleetQuota) string { return q.Namespace + "/" + q.Name })
	sortBy(s.DisruptionBudgets, func(b policyv1.PodDisruptionBudget) string { return b.Namespace + "/" + b.Name })
	sortBy(s.Interpreters, func(i v1alpha1.ResourceInterpreter) string { return i.Name })
	sortBy(s.Policies, func(p Policy) string { return p.Kind + " " + p.Namespace + "/" + p.Name })
	sortBy(s.Objects, func(o Object) string { return o.Reference().String() + " " + o.Content.GetAPIVersion() })
	sortBy(s.Bindings, func(b Binding) string { return b.Spec.Source.String() + " " + b.Spec.Source.APIVersion })
	return json.NewEncoder(w).Encode(s)
}

func sortBy[T any](items []T, key func(T) string) {
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
}

// Read opens a snapshot, which may have been compressed with gzip, or saved with
// a byte order mark in UTF-8 or UTF-16. Fields that it does not know are ignored.
func Read(r io.Reader) (*Snapshot, error) { return read(r, MaxSize) }

func read(r io.Reader, limit int64) (*Snapshot, error) {
	data, err := text(r, limit)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, errNoSnapshot
	}
	var head metav1.TypeMeta
	err = json.Unmarshal(data, &head)
	switch syntax, broken := errors.AsType[*json.SyntaxError](err); {
	case broken && syntax.Offset >= int64(len(data)):
		return nil, fmt.Errorf("the snapshot is cut short, after %d bytes", len(data))
	case broken:
		return nil, fmt.Errorf("line %d, at byte %d: %w", bytes.Count(data[:syntax.Offset], []byte("\n"))+1, syntax.Offset, err)
	case err != nil || head.Kind != Type.Kind:
		return nil, errNoSnapshot
	case head.APIVersion != Type.APIVersion:
		return nil, fmt.Errorf("the snapshot has the version %.80q, and this atoll reads %s: use the release that wrote it", head.APIVersion, Type.APIVersion)
	}
	s := &Snapshot{}
	if err = json.Unmarshal(data, s); err == nil {
		err = s.check()
	}
	if err != nil {
		return nil, fmt.Errorf("the snapshot is damaged: %w", err)
	}
	return s, nil
}

func text(r io.Reader, limit int64) ([]byte, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) { // An error comes again below.
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit+1))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the snapshot is cut short, after %d bytes", len(data))
	case int64(len(data)) > limit:
		return nil, fmt.Errorf("the snapshot is larger than the limit of %d MiB", limit>>20)
	}
	return data, err
}

// check finds what the hub would never have written, and the code that decides relies on.
func (s *Snapshot) check() error {
	if s.Time.IsZero() {
		return errors.New("it has no time")
	}
	seen := sets.New[string]()
	once := func(what string) error {
		if seen.Has(what) {
			return fmt.Errorf("%.300s is listed twice", what)
		}
		seen.Insert(what)
		return nil
	}
	for i, m := range s.Members {
		if m.Name == "" {
			return fmt.Errorf("members[%d] has no name", i)
		}
		if err := once("the member " + m.Name); err != nil {
			return err
		}
	}
	for i, p := range s.Policies {
		if (p.Propagation == nil) == (p.Override == nil) {
			return fmt.Errorf("policies[%d] needs one of propagation and override", i)
		}
	}
	for i, o := range s.Objects {
		switch r := cmp.Or(o.Reading, &Reading{}); {
		case o.Content == nil || o.Content.GetName() == "":
			return fmt.Errorf("objects[%d] has no name", i)
		case !slices.Contains(divisions, r.Division):
			return fmt.Errorf("objects[%d] has the unknown division %.40q", i, r.Division)
		case r.Division == divisions[interpreter.Divisible] && len(r.Components) != 1:
			return fmt.Errorf("objects[%d] is divisible, and needs one component", i)
		}
	}
	for i, b := range s.Bindings {
		if err := once("the binding " + render.BindingKey(b.Spec.Source).String()); err != nil {
			return err
		}
		if b.Spec.Replicas < 0 || slices.ContainsFunc(b.Spec.Clusters, func(a v1alpha1.Assignment) bool { return a.Replicas < 0 || a.Leaving < 0 }) {
			return fmt.Errorf("bindings[%d] has a negative count", i)
		}
	}
	return nil
}
