package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

// A Write is a request by Atoll to change something, whether or not it succeeded.
type Write struct {
	// Time is when the API server received the request.
	Time time.Time
	// Verb is create, update, patch, delete or deletecollection. An apply is a patch.
	Verb string
	// Resource is the plural name without its group, such as deployments.
	Resource    string
	Subresource string
	Namespace   string
	Name        string
	// Code is the response's HTTP status.
	Code   int
	DryRun bool
}

// Writes returns all that Atoll has asked a cluster to change, in order of
// completion: the manager's requests on the hub, and those of the atoll-system
// ServiceAccounts in a member. Leases and Events count too. It needs Options.Audit.
func (s *Sandbox) Writes(name string) ([]Write, error) {
	if err := checkName(name, s.clusterNames()); err != nil {
		return nil, err
	}
	if !s.record.Audit {
		return nil, errors.New("this sandbox records no writes: it was started without Audit")
	}
	log, err := os.ReadFile(s.cluster(name).file(auditLog))
	if err != nil {
		return nil, err
	}
	return parseWrites(log)
}

// parseWrites leaves the choice of events to the audit policy.
func parseWrites(log []byte) ([]Write, error) {
	var writes []Write
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // The API server is still writing it.
		}
		write, err := parseWrite(line)
		if err != nil {
			return nil, fmt.Errorf("line %d of the audit log: %w", len(writes)+1, err)
		}
		writes = append(writes, write)
	}
	return writes, nil
}

func parseWrite(line []byte) (Write, error) {
	var event auditv1.Event
	if err := json.Unmarshal(line, &event); err != nil {
		return Write{}, err
	}
	uri, err := url.ParseRequestURI(event.RequestURI)
	if err != nil {
		return Write{}, err
	}
	write := Write{Time: event.RequestReceivedTimestamp.Time, Verb: event.Verb, DryRun: uri.Query().Has("dryRun")}
	if ref := event.ObjectRef; ref != nil {
		write.Resource, write.Subresource, write.Namespace, write.Name = ref.Resource, ref.Subresource, ref.Namespace, ref.Name
	}
	if event.ResponseStatus != nil {
		write.Code = int(event.ResponseStatus.Code)
	}
	if event.RequestObject != nil {
		var options metav1.DeleteOptions
		if err := json.Unmarshal(event.RequestObject.Raw, &options); err != nil {
			return Write{}, err
		}
		write.DryRun = write.DryRun || len(options.DryRun) > 0
	}
	return write, nil
}
