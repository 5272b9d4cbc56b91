package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// sabotage does in a member what Atoll must not: it shrinks a copy, and then deletes it.
func sabotage(ctx context.Context, f *fleet, r *recorder, alive []workload) error {
	for _, s := range r.last() {
		i := slices.IndexFunc(alive, func(w workload) bool { return w.Life == s.Life })
		if i < 0 || s.Gone || s.Ready == 0 {
			continue
		}
		member, victim := f.members[s.Member].direct, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: alive[i].Name}}
		if err := errors.Join(member.Patch(ctx, victim, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":0}}`))), member.Delete(ctx, victim)); err != nil {
			return err
		}
		return insist(ctx, func(context.Context) error {
			if !r.last()[s.Copy].Gone {
				return fmt.Errorf("the deletion of %s was not recorded", s.Life)
			}
			return nil
		})
	}
	return errors.New("there is no ready copy to harm")
}
