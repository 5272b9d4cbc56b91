package enroll

import (
	"context"
	"io"
	"log"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestADeadHoldersLockIsTakenOnlyOnceItsWorkMustHaveEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: "enroll-1", UID: "dead"}}
		hub := fake.NewClientBuilder().WithObjects(lease).Build()
		start := time.Now()
		var waited time.Duration
		err := withLock(t.Context(), hub, "1", log.New(io.Discard, "", 0), func(context.Context) error {
			waited = time.Since(start)
			return nil
		})
		if err != nil || waited < holdTimeout+2*cleanupTimeout {
			t.Errorf("the work began after %s: %v", waited, err)
		}
		if err := hub.Get(t.Context(), systemKey(lease.Name), lease); !apierrors.IsNotFound(err) {
			t.Errorf("the lock was not released: %v", err)
		}
	})
}
