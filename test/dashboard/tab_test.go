package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/atoll-fleet/atoll/test/rig"
)

// A tab is a browser of its own, on one dashboard. An exception or a breach of the content policy fails its test.
type tab struct {
	site

	t   testing.TB
	ctx context.Context
}

func newTab(t testing.TB, s site) *tab {
	t.Helper()
	rig.TrackSource(t)
	// chromedp turns off Chromium's sandbox for root alone, for whom it does not start otherwise.
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findBrowser()), chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Without a GPU, each frame of a spinner is drawn by the cores that the fleet needs.
		chromedp.Flag("force-prefers-reduced-motion", true),
	)...)
	ctx, cancel := chromedp.NewContext(allocator)
	console, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range console {
			if err != nil {
				return
			}
			// Refused and broken requests are logged too, and some tests cause those.
			if message.IsException() || message.Type == chromedp.ConsoleError && message.Source != "network" {
				t.Errorf("the browser's console has %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		cancel()
		release()
		<-done
	})
	return &tab{s, t, ctx}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

// open loads a page as the printed address does, with the token.
func (b *tab) open(page string) *tab {
	b.t.Helper()
	b.do(chromedp.Navigate(b.origin + page + "#token=" + b.token))
	return b
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

// text is what a reader sees in the elements that match, on one line.
func (b *tab) text(selector string) string {
	b.t.Helper()
	return strings.Join(strings.Fields(evaluate[string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText).join(' ')`, selector))), " ")
}

// sees waits until the text of some elements matches every pattern.
func (b *tab) sees(selector string, patterns ...string) {
	b.t.Helper()
	eventually(b.t, func() (err error) {
		text := b.text(selector)
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(text) {
				err = errors.Join(err, fmt.Errorf("%s lacks %q in: %s", selector, pattern, text))
			}
		}
		return err
	})
}

func (b *tab) lacks(selector, pattern string) {
	b.t.Helper()
	if text := b.text(selector); regexp.MustCompile(pattern).MatchString(text) {
		b.t.Errorf("%s has %q in: %s", selector, pattern, text)
	}
}

// press works a control by the keyboard, once it is there and enabled. It is known by its text, or else its value.
func (b *tab) press(selector, name, key string) {
	b.t.Helper()
	eventually(b.t, func() error {
		if !evaluate[bool](b, fmt.Sprintf(`{
			const control = [...document.querySelectorAll(%q)].find(e => (e.innerText || e.value) === %q && !e.disabled);
			control?.focus();
			control === document.activeElement }`, selector, name)) {
			return fmt.Errorf("no %s %q takes the focus, in: %s", selector, name, b.text("body"))
		}
		return nil
	})
	b.do(chromedp.KeyEvent(key))
}

func card(title string) string { return fmt.Sprintf("section[aria-label=%q]", title) }
