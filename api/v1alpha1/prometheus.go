package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Prometheus is a server with the Prometheus query API, which holds a member's cAdvisor series.
type Prometheus struct {
	// URL is the server's address as the manager dials it, with any path before /api/v1.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/?#@[:space:]]+(/[^?#[:space:]]*)?$')",message="must be an http or https URL without credentials or a query"
	URL string `json:"url"`

	// MatchLabels picks out this member's series in a store that several share, such as {cluster: paris}.
	// +kubebuilder:validation:MaxProperties=8
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^[a-zA-Z_][a-zA-Z0-9_]{0,127}$') && !k.startsWith('__'))",message="each key must be a Prometheus label's name"
	// +optional
	MatchLabels map[string]string `json:"matchLabels,omitempty"`

	// Headers are sent with each query, such as X-Scope-OrgID. Secret ones belong in secretRef.
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^[A-Za-z0-9-]{1,128}$') && !k.matches('^(?i)(authorization|host|content-.*)$'))",message="each key must be a header's name, and not Authorization, Host or Content-*"
	// +optional
	Headers map[string]HeaderValue `json:"headers,omitempty"`

	// SecretRef names a Secret in atoll-system. Its keys, all optional, are token; username and
	// password; ca.crt; tls.crt and tls.key; and header.NAME for any further header.
	// +optional
	SecretRef SecretReference `json:"secretRef,omitzero"`

	// ScrapeInterval is how often the server samples containers. Rates are taken over five times that.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s') && duration(self) <= duration('5m')",message="must be between 1s and 5m"
	// +kubebuilder:default="1m"
	// +optional
	ScrapeInterval *metav1.Duration `json:"scrapeInterval,omitempty"`
}

// HeaderValue is one line of printable ASCII.
// +kubebuilder:validation:Pattern=`^[ -~]*$`
// +kubebuilder:validation:MaxLength=1024
type HeaderValue string
