package main

import (
	"fmt"
	"net/url"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

func TestBrowserSaysWhatItHasLost(t *testing.T) {
	s, stop := serve(t, fleet.Kubeconfig(sandbox.Hub))
	b := newTab(t, site{s.origin, "stale"}).open("/")
	b.sees("main", "needs its token")
	b.lacks("body", "region-a")
	evaluate[string](b, fmt.Sprintf("location.hash = %q", "token="+s.token))
	b.sees("body", "Live", "3 / 3 clusters healthy")
	if address := evaluate[string](b, "location.href"); address != s.origin+"/" {
		t.Errorf("the address is still %s", address)
	}

	must(t, fleet.Stop(t.Context(), sandbox.Hub))
	b.sees("body", "Disconnected", "The hub does not answer", "present state is not known", "region-a")
	must(t, fleet.Start(t.Context(), sandbox.Hub))
	b.sees("header", "Live")
	b.lacks("main", "The hub does not answer")

	stop()
	b.sees("body", "Disconnected", "The dashboard does not answer", "region-a")
}

func TestBrowserFollowsAMemberThatDies(t *testing.T) {
	t.Parallel()
	const member = "article[aria-label=region-c]"
	awaitReady(t, "roamer")
	b := newTab(t, admin()).open("/")
	b.sees(member, "Healthy", `CPU \d+% .* free .* of 8 requested`)
	evaluate[bool](b, "window.neverReloaded = true")

	must(t, fleet.Stop(t.Context(), "region-c"))
	b.sees("h1", "1 cluster is unhealthy")
	b.sees(member, "Unreachable", "as last seen")
	b.sees(card("Needs attention"), "^Needs attention.* region-c Unreachable")
	b.sees(card("What moved, and why"), `FailedOver default/roamer replicas moved from region-c \(2 to 0\) to region-b \(2 to 4\)`)

	must(t, fleet.Start(t.Context(), "region-c"))
	b.sees(member, "Healthy")
	b.sees(card("What moved, and why"), "FailedBack default/roamer")
	if !evaluate[bool](b, "window.neverReloaded === true") {
		t.Error("the page was loaded again")
	}
}

func TestBrowserPlaysAnOutage(t *testing.T) {
	t.Parallel()
	awaitReady(t, "mover", "homebound")
	b := newTab(t, admin()).open("/")
	b.sees(card("If a region were lost"), `us-west the fleet falls short no place for \d+ replicas`)
	b.press("nav a", "What if", kb.Enter)
	b.sees("main", "Everything is on")
	b.press("[role=switch]", "us-west", " ")
	outcome := []string{
		"would not survive the loss of region-a",
		"default/mover GlobalWorkload region-a 2 region-b 2 region-b 4 Moved",
		"default/homebound GlobalWorkload region-a 3 nowhere 3 replicas short",
	}
	b.sees("main", outcome...)
	b.do(chromedp.Reload())
	b.sees("main", outcome...)
	if got := kubectl(t, "get globalworkload mover -o jsonpath={.status.placements[*].replicas}"); got != "2 2" {
		t.Errorf("a simulation has changed the shares to %s", got)
	}
	b.press("[role=switch]", "us-west", " ")
	b.sees("main", "Everything is on")
}

func TestBrowserScalesOnlyOnceConfirmed(t *testing.T) {
	t.Parallel()
	awaitReady(t, "grower")
	b := newTab(t, admin()).open("/workloads")
	b.press("input[type=search]", "", "grow")
	b.sees("main", `1 workload .* default/grower .* region-a 1/1 region-b 1/1`)
	b.press("main a", "default/grower", kb.Enter)
	propose := func() {
		b.press("main button", "Scale", kb.Enter)
		b.press("dialog input", "2", kb.End+kb.Backspace)
		b.sees("dialog", "must be 0 or more")
		b.do(chromedp.KeyEvent("6"))
		b.sees("dialog", "from 2 to 6 replicas", "region-a 1 region-b 1 region-a 3 region-b 3 Scaled")
	}
	propose()
	b.do(chromedp.KeyEvent(kb.Escape))
	if got := kubectl(t, "get globalworkload grower -o jsonpath={.spec.replicas}"); got != "2" {
		t.Fatalf("a preview has set the count to %s", got)
	}
	propose()
	b.press("dialog button", "Confirm: scale", kb.Enter)
	b.sees("[role=status]", "now asks for 6 replicas")
	b.sees("main", "6 of 6 replicas ready", "region-a 3/3 region-b 3/3")
}

func TestBrowserKeepsTheFocusOnItsRow(t *testing.T) {
	t.Parallel()
	b := newTab(t, admin()).open("/workloads?q=default/twin")
	b.press("main a", "default/twin-b", "x")
	kubectl(t, "delete globalworkload twin-a")
	b.sees("h2", "^1 workload")
	b.sees("a:focus", "^default/twin-b$")
}

func TestBrowserShowsATenantOnlyItsNamespace(t *testing.T) {
	t.Parallel()
	const others = "default/|tuning|mover|roamer|homebound"
	s, _ := serve(t, kubeconfigOf(t, "shop", "viewer"))
	b := newTab(t, s)
	for page, patterns := range map[string][]string{
		"/":          {"viewer on hub, in shop", "shop/batch", "may not list clusterregistrations", "were not simulated"},
		"/workloads": {"2 workloads", "shop/batch", "shop/web"},
		"/policies":  {"2 policies", "may not list clusterpropagationpolicies"},
		"/queue":     {"shop/batch", "shop/budget"},
		"/rebalance": {"may not list rebalanceplans", "shop/web"},

		"/what-if?region=us-west": {"shop/web Deployment region-a 1"},
		"/clusters/region-a":      {"Not allowed"},
	} {
		b.open(page).sees("body", patterns...)
		b.lacks("body", others)
	}
	b.open("/workloads/default/GlobalWorkload.atoll.io/mover").sees("main", "Not allowed")

	b.open("/workloads/shop/Deployment.apps/web").sees("main", "2 of 2 replicas ready", "image: nginx:1.27")
	b.press("main button", "Scale", kb.Enter)
	b.sees("dialog", "rights do not cover", `cannot patch resource "deployments/scale"`)
	b.sees("dialog button:disabled", "Confirm")
}

func TestBrowserKeepsMarkupAsText(t *testing.T) {
	t.Parallel()
	const name, message = `<img src=x onerror=alert(1)>`, `<script>alert(2)</script><marquee>moved</marquee>`
	b := newTab(t, admin())
	check := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			b.sees("body", regexp.QuoteMeta(text))
		}
		if n := evaluate[int](b, `document.body.querySelectorAll('img:not(.brand img), script, marquee').length`); n != 0 {
			t.Errorf("text has become %d elements", n)
		}
	}
	b.open("/policies")
	check(name)
	b.press("main a", name, kb.Enter)
	b.sees(card("Events"), regexp.QuoteMeta(message))
	b.sees(card("Manifest"), regexp.QuoteMeta(message))
	check(name)
	b.press("main button", "Suspend", kb.Enter)
	b.sees("dialog", regexp.QuoteMeta(name), "Afterwards")
	check()
	for _, page := range []string{"/workloads?policy=" + url.QueryEscape(name), "/clusters/" + url.PathEscape(name), "/what-if?region=" + url.QueryEscape(name)} {
		b.open(page)
		check(name)
	}
}

func TestBrowserShowsEveryPageOnAPhone(t *testing.T) {
	t.Parallel()
	b := newTab(t, admin())
	b.do(chromedp.EmulateViewport(375, 800))
	for page, patterns := range map[string][]string{
		"/":                  {"clusters healthy", "us-west region-a", `, \S+ used`},
		"/workloads":         {"shop/batch .* no place 3"},
		"/clusters/region-b": {`region-b-node-2 Ready \d+ CPU \d+% \S+ free`, "default/mover", "Ready True"},
		"/policies":          {"shop/everything PropagationPolicy Conflict Deployment shop/web goes to PropagationPolicy web"},
		"/queue":             {`\d shop/batch GlobalWorkload 0 4 replicas, 3 unplaced 1500m CPU each QuotaExceeded`, `shop/budget .* 1.7 of 2 requested`},
		"/rebalance":         {`tuning/idle gives \S+ CPU`, `tuning/busy gets \S+ CPU`, `Has spare .* uses 0.\d+ .* requests`},

		"/what-if?cluster=region-b":           {"Replicas lost and gained"},
		"/workloads/shop/Deployment.apps/web": {"Strategy Spread", "region-a us-west Eligible", "canary region-b", "Range 2 to 5", "kind: Deployment"},
	} {
		b.open(page).sees("main", patterns...)
		if width := evaluate[int](b, "document.documentElement.scrollWidth"); width > 375 {
			t.Errorf("%s is %d pixels wide", page, width)
		}
	}

	const background = "getComputedStyle(document.body).backgroundColor"
	light := evaluate[string](b, background)
	b.do(chromedp.SendKeys(chromedp.CSS("[aria-label=Theme]"), "D"), chromedp.Reload())
	if dark := evaluate[string](b, background); dark == light {
		t.Errorf("the background is %s in both themes", dark)
	}
}

func awaitReady(t testing.TB, workloads ...string) {
	t.Helper()
	for _, name := range workloads {
		kubectl(t, fmt.Sprintf("wait --for=condition=Ready --timeout=%s -n default globalworkload/%s", patience, name))
	}
}
