package dashboard

import (
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
)

// contentPolicy allows this server's own files and nothing inline. With Trusted Types
// required and no policy to make any, the browser refuses to parse a string as markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// CheckAddress refuses an address that another machine could reach.
func CheckAddress(address string) error {
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("the address %q must be HOST:PORT, such as 127.0.0.1:8080", address)
	}
	if !isLoopback(host) {
		return fmt.Errorf("the address %q is not a loopback one: the dashboard acts with your credentials, so it serves only this machine", address)
	}
	return nil
}

// isLoopback resolves no name, since whoever owns one can point it here.
func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// guard lets in only requests that are addressed to this machine, and that no other site has caused.
// The port is not checked, so that a forwarded one works.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = strings.Trim(r.Host, "[]")
		}
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback(host):
			http.Error(w, "the dashboard answers only to localhost and loopback addresses", http.StatusForbidden)
		case origin != "http://"+r.Host && (origin != "" || r.Method == http.MethodPost):
			http.Error(w, "the dashboard answers only to its own pages", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// withToken takes the token from a header, and never from a cookie, which a browser would also send to every other port of this machine.
func withToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "open the address that `atoll dashboard` printed, with its token", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
