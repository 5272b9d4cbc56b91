package capacity

import (
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// DisruptionBudget is what the ledger keeps of a PodDisruptionBudget.
type DisruptionBudget struct {
	Identity
	// Selector selects no pod if it is nil, and all if it is empty.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	Allowed  int32                 `json:"allowed,omitempty"`
}

// TrimDisruptionBudget reduces a budget to what the ledger keeps.
func TrimDisruptionBudget(b *policyv1.PodDisruptionBudget) DisruptionBudget {
	kept := DisruptionBudget{Identity: Identity{b.Namespace, b.Name}, Selector: b.Spec.Selector}
	if b.Status.ObservedGeneration >= b.Generation {
		kept.Allowed = b.Status.DisruptionsAllowed
	}
	return kept
}

func budgetLoosened(_ string, before, after *DisruptionBudget) bool {
	return before != nil && (after == nil || after.Allowed > before.Allowed || !equality.Semantic.DeepEqual(before.Selector, after.Selector))
}

// SetBudgetsKnown says whether the table's budgets are current, as those of a new table are taken to be.
func (t *Table) SetBudgetsKnown(known bool) {
	t.update(func() (freed bool) {
		freed, t.budgetsUnknown = known && t.budgetsUnknown, !known
		return freed
	})
}

// Budget is how many more of some pods may be disrupted.
type Budget struct {
	Name     string
	Selector labels.Selector
	// Allowed is zero while the member has not caught up with the budget's spec.
	Allowed int32
}

// Budgets returns a namespace's PodDisruptionBudgets in a member, by name.
// While they are not known, one without a name stands for them and protects every pod.
func (l *Ledger) Budgets(cluster, namespace string) (budgets []Budget) {
	t := l.table(cluster)
	unknown := []Budget{{Selector: labels.Everything()}}
	if t == nil {
		return unknown
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.budgetsUnknown {
		return unknown
	}
	for _, b := range t.Budgets.items[namespace] {
		selector, err := metav1.LabelSelectorAsSelector(b.Selector)
		if err != nil {
			selector = labels.Nothing() // As the member's eviction API reads it.
		}
		budgets = append(budgets, Budget{b.Name, selector, b.Allowed})
	}
	return budgets
}
