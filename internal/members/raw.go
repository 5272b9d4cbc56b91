package members

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
)

// parts are the top-level fields of an object. They are never changed in place.
type parts map[string]json.RawMessage

// rawObject is an object of which only the metadata has been decoded.
type rawObject struct {
	metav1.PartialObjectMetadata
	parts parts
}

// readObject is told the kind, since the items of a list may not say it.
func readObject(kind schema.GroupVersionKind, fields parts) (*rawObject, error) {
	object := &rawObject{parts: fields}
	object.SetGroupVersionKind(kind)
	if err := json.Unmarshal(fields["metadata"], &object.ObjectMeta); err != nil {
		return nil, fmt.Errorf("reading the metadata of a %s: %w", kind.Kind, err)
	}
	return object, nil
}

// DeepCopyObject implements runtime.Object.
func (o *rawObject) DeepCopyObject() runtime.Object {
	return &rawObject{*o.DeepCopy(), maps.Clone(o.parts)}
}

// rawClient lists and watches the objects of one kind. Copies are kept as JSON, and a dynamic
// client would scan each a dozen times to make maps that are only encoded again.
type rawClient struct {
	client   rest.Interface
	kind     schema.GroupVersionKind
	resource string
}

func (c rawClient) request(options metav1.ListOptions) *rest.Request {
	prefix := "/apis"
	if c.kind.Group == "" {
		prefix = "/api"
	}
	return c.client.Get().SetHeader("Accept", runtime.ContentTypeJSON).AbsPath(prefix, c.kind.Group, c.kind.Version).
		Resource(c.resource).SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// List implements source.
func (c rawClient) List(ctx context.Context, options metav1.ListOptions) (*metav1.List, error) {
	result := c.request(options).Do(ctx)
	body, err := result.Raw()
	if err != nil {
		return nil, result.Error() // It has the member's own reason.
	}
	var page struct {
		Kind     string          `json:"kind"`
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []parts         `json:"items"`
	}
	if err := json.Unmarshal(body, &page); err != nil {
		return nil, err
	}
	if !strings.HasSuffix(page.Kind, "List") {
		return nil, fmt.Errorf("the answer is no list of %s", c.resource) // It must not pass for an empty one.
	}
	list := &metav1.List{ListMeta: page.Metadata, Items: make([]runtime.RawExtension, len(page.Items))}
	for i, fields := range page.Items {
		if list.Items[i].Object, err = readObject(c.kind, fields); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Watch implements source.
func (c rawClient) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	body, err := c.request(options).Stream(ctx)
	if utilnet.IsProbableEOF(err) { // It may have met a connection that was just closing.
		body, err = c.request(options).Stream(ctx)
	}
	if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcher(rawEvents{c.kind, body, json.NewDecoder(body)}, reporter), nil
}

// rawEvents is a watch.Decoder.
type rawEvents struct {
	kind   schema.GroupVersionKind
	body   io.Closer
	stream *json.Decoder
}

func (e rawEvents) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object parts           `json:"object"`
	}
	if err := e.stream.Decode(&event); err != nil {
		return "", nil, err
	}
	if event.Type == watch.Error {
		status := &metav1.Status{}
		return event.Type, status, json.Unmarshal(encode(event.Object), status)
	}
	object, err := readObject(e.kind, event.Object)
	return event.Type, object, err
}

func (e rawEvents) Close() { _ = e.body.Close() }

// encode is for what has been read from JSON, and so cannot fail to be written as such.
func encode[T any](value T) []byte {
	data, _ := json.Marshal(value)
	return data
}
