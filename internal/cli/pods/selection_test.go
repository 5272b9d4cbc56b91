package pods

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestParseSelector(t *testing.T) {
	for raw, want := range map[string]string{
		`{"app": "web", "tier": "front"}`: "app=web,tier=front",
		`{"matchLabels": {"app": "web"}, "matchExpressions": [{"key": "canary", "operator": "DoesNotExist"}]}`: "app=web,!canary",
		`{"matchExpressions": [{"key": "app", "operator": "Like"}]}`:                                           "",
		`{"matchLabels": null}`: "",
		`{}`:                    "",
		`["web"]`:               "",
		``:                      "",
	} {
		if got := parseSelector([]byte(raw)); got != want {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}

func TestACronJobHasOnlyThePodsOfItsOwnJobs(t *testing.T) {
	for job, want := range map[string]bool{"db.backup-29454480": true, "db.backup-full-29454480": false, "db-backup-29454480": false, "db.backup-2": false} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{batchv1.JobNameLabel: job}}}
		if got := scheduledBy("db.backup").admits(pod); got != want {
			t.Errorf("a pod of the Job %s: got %t", job, got)
		}
	}
}
