package history

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"

	prometheusv1 "github.com/prometheus/client_golang/api/prometheus/v1"
)

var (
	errWarnings      = fmt.Errorf("%w: Prometheus answers with warnings", ErrIncomplete)
	errNoNumber      = fmt.Errorf("%w: Prometheus answers with NaN, an infinity or a histogram", ErrIncomplete)
	errTooMuch       = errors.New("a query loads more samples than Prometheus allows, or its answer is over 64 MiB")
	errNotPrometheus = errors.New("the answer is not that of the Prometheus query API")
	errSlow          = errors.New("no answer from Prometheus in time")
)

type statusError int

func (code statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("Prometheus answers %d %s", int(code), http.StatusText(int(code))))
	if code/100 == 3 {
		text += ", and redirects are not followed"
	}
	return text
}

// describe replaces an error by one with a fixed text. Those of the network and of the
// server hold ports, times and the names of pods, which differ from call to call.
func (s *server) describe(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errSlow
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	if status, ok := errors.AsType[statusError](err); ok {
		return status
	}
	if refusal, ok := errors.AsType[*prometheusv1.Error](err); ok {
		return s.describeRefusal(refusal)
	}
	switch {
	case has[*http.MaxBytesError](err):
		return errTooMuch
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("the connection to Prometheus is refused")
	case has[*net.DNSError](err):
		return errors.New("the host of Prometheus cannot be resolved")
	case has[x509.HostnameError](err):
		return errors.New("the certificate of Prometheus is for another host")
	case has[x509.UnknownAuthorityError](err):
		return errors.New("the certificate of Prometheus is signed by an unknown authority, which belongs in the Secret's " + caKey)
	case has[*tls.CertificateVerificationError](err):
		return errors.New("the certificate of Prometheus has expired or is not valid")
	case has[*url.Error](err) || has[*net.OpError](err):
		// A server that wants a client certificate is seen to say so, or to hang up, by chance.
		return errors.New("the connection to Prometheus fails: check its scheme, and whether it needs a client certificate")
	}
	return errNotPrometheus
}

func has[E error](err error) bool { return errors.As(err, new(E)) }

func (s *server) describeRefusal(refusal *prometheusv1.Error) error {
	switch {
	case refusal.Type == prometheusv1.ErrBadResponse:
		return errNotPrometheus
	case refusal.Type == prometheusv1.ErrTimeout:
		return errSlow
	case strings.Contains(refusal.Msg, "too many samples"):
		return errTooMuch
	case refusal.Type != prometheusv1.ErrBadData:
		return errors.New("a query fails in Prometheus")
	}
	// What is wrong with a query's text depends on nothing else, so it is worth quoting.
	aboutText := strings.Contains(refusal.Msg, "parse error") || strings.Contains(refusal.Msg, "invalid expression type")
	if !aboutText || slices.ContainsFunc(s.secrets, func(secret string) bool { return strings.Contains(refusal.Msg, secret) }) {
		return errors.New("a query is not valid")
	}
	return fmt.Errorf("a query is not valid: %.200s", strings.TrimPrefix(refusal.Msg, `invalid parameter "query": `))
}
