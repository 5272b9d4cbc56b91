package autoscale

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
)

// serveAutoscalers shows the hub's autoscalers as if there were only the labelled ones.
// No label selector can say "this label or that", so answers are filtered on their way back.
func (s *Service) serveAutoscalers(w http.ResponseWriter, r *http.Request, info *request.RequestInfo) error {
	var filter func(*http.Response) error
	switch info.Verb {
	case "list":
		filter = filterList
	case "watch":
		filter = func(response *http.Response) error {
			shown, err := s.shownBefore(r, info)
			response.Body = &eventFilter{Closer: response.Body, events: json.NewDecoder(response.Body), shown: shown}
			return err
		}
	case "deletecollection":
		return apierrors.NewMethodNotSupported(resourceOf(info).GroupResource(), info.Verb)
	default:
		if err := s.admitOne(r, info); err != nil {
			return err
		}
		s.relay.Serve(w, r, nil)
		return nil
	}
	caller.AskForJSON(r)
	s.relay.Serve(w, r, func(response *http.Response) error {
		if response.StatusCode != http.StatusOK {
			return nil
		}
		response.ContentLength = -1
		response.Header.Del("Content-Length")
		return filter(response)
	})
	return nil
}

// admitOne refuses a request for an autoscaler that has no label, or would be made without one.
func (s *Service) admitOne(r *http.Request, info *request.RequestInfo) error {
	resource := resourceOf(info)
	if err := s.Rights.Check(r.Context(), info); err != nil {
		return err
	}
	if info.Name != "" {
		switch found, err := s.Hub.Dynamic.Resource(resource).Namespace(info.Namespace).Get(r.Context(), info.Name, metav1.GetOptions{}); {
		case err == nil && v1alpha1.ScalesCentrally(found.GetLabels()):
			return nil
		case err == nil:
			return apierrors.NewNotFound(resource.GroupResource(), info.Name)
		case !apierrors.IsNotFound(err) || info.Verb == "get" || info.Verb == "delete":
			return err
		}
	}
	var made metav1.PartialObjectMetadata
	if err := s.relay.Rehearse(r.Context(), r, &made); err != nil || v1alpha1.ScalesCentrally(made.Labels) {
		return err
	}
	return apierrors.NewForbidden(resource.GroupResource(), made.Name, fmt.Errorf(`the front takes only those with the label %s: "true"`, v1alpha1.CentralHPALabel))
}

func filterList(response *http.Response) error {
	var list unstructured.UnstructuredList
	if err := errors.Join(json.NewDecoder(response.Body).Decode(&list), response.Body.Close()); err != nil {
		return err
	}
	list.Items = slices.DeleteFunc(list.Items, func(item unstructured.Unstructured) bool { return !v1alpha1.ScalesCentrally(item.GetLabels()) })
	list.SetRemainingItemCount(nil)
	data, err := list.MarshalJSON()
	response.Body = io.NopCloser(bytes.NewReader(data))
	return err
}

// shownBefore returns the autoscalers that a watch's caller knows when it begins.
func (s *Service) shownBefore(r *http.Request, info *request.RequestInfo) (sets.Set[types.UID], error) {
	var asked metav1.ListOptions
	if err := scheme.ParameterCodec.DecodeParameters(r.URL.Query(), podsResource.GroupVersion(), &asked); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	shown := sets.New[types.UID]()
	version, _ := strconv.ParseUint(asked.ResourceVersion, 10, 64)
	if ptr.Deref(asked.SendInitialEvents, version == 0) {
		return shown, nil
	}
	var then metav1.ListOptions
	if version != 0 {
		then.ResourceVersion, then.ResourceVersionMatch = asked.ResourceVersion, metav1.ResourceVersionMatchExact
	}
	list, err := s.Hub.Dynamic.Resource(resourceOf(info)).Namespace(info.Namespace).List(r.Context(), then)
	if err != nil {
		return nil, err
	}
	for _, item := range list.Items {
		if v1alpha1.ScalesCentrally(item.GetLabels()) {
			shown.Insert(item.GetUID())
		}
	}
	return shown, nil
}

// eventFilter reads a watch. To its caller, gaining the label is being added, and losing it is being deleted.
type eventFilter struct {
	io.Closer
	events  *json.Decoder
	shown   sets.Set[types.UID]
	pending bytes.Buffer
}

func (f *eventFilter) Read(p []byte) (int, error) {
	for f.pending.Len() == 0 {
		if err := f.next(); err != nil {
			return 0, err
		}
	}
	return f.pending.Read(p)
}

func (f *eventFilter) next() error {
	var event metav1.WatchEvent
	if err := f.events.Decode(&event); err != nil {
		return err
	}
	if kind := watch.EventType(event.Type); kind != watch.Bookmark && kind != watch.Error {
		var object metav1.PartialObjectMetadata
		if err := json.Unmarshal(event.Object.Raw, &object); err != nil {
			return err
		}
		switch was, is := f.shown.Has(object.UID), kind != watch.Deleted && v1alpha1.ScalesCentrally(object.Labels); {
		case is && !was:
			f.shown.Insert(object.UID)
			event.Type = string(watch.Added)
		case was && !is:
			f.shown.Delete(object.UID)
			event.Type = string(watch.Deleted)
		case !is:
			return nil
		}
	}
	return json.NewEncoder(&f.pending).Encode(event)
}
