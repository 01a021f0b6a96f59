//go:build browser

// Package browser drives the built program's pages in a real Chromium.
package browser

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	program  = "../../../bin/trolley"
	patience = time.Minute
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// trolley runs a command in a workspace.
func trolley(t *testing.T, dir string, args ...string) {
	t.Helper()
	if out, err := exec.Command(program, append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("trolley %v: %v: %s", args, err, out)
	}
}

// testToken stays the same when a server is started again. Visit a link with signIn first.
const testToken = "the-token-of-these-tests"

const signIn = "?token=" + testToken

// serve starts the server on a free port, unless args name one, and returns the
// address that it prints and a function that kills it.
func serve(t *testing.T, dir string, args ...string) (link string, kill func()) {
	t.Helper()
	c := exec.Command(program, append([]string{"-C", dir, "serve", "--addr=127.0.0.1:0"}, args...)...)
	c.Env = append([]string{"TROLLEY_TOKEN=" + testToken}, os.Environ()...) // a test may set its own
	var messages strings.Builder
	c.Stderr = &messages
	out, err := c.StdoutPipe()
	must(t, err)
	must(t, c.Start())
	kill = sync.OnceFunc(func() { _, _ = c.Process.Kill(), c.Wait() })
	t.Cleanup(kill)
	if link, err = bufio.NewReader(out).ReadString('\n'); err != nil {
		kill()
		t.Fatal(messages.String())
	}
	return strings.TrimSpace(link), kill
}

// A tab fails its test on any exception, breach of the content policy, or
// request to anything but loopback or a file.
type tab struct {
	t     *testing.T
	ctx   context.Context
	close func()
}

// chromium starts a browser that can resolve no name, and returns its first tab.
func chromium(t *testing.T) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1200, 900), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	return (&tab{t: t, ctx: ctx}).newTab()
}

func (b *tab) newTab() *tab {
	ctx, cancel := chromedp.NewContext(b.ctx)
	must(b.t, chromedp.Listen(ctx, func(event any) {
		if e, ok := event.(*network.EventRequestWillBeSent); ok {
			if url := e.Request.URL; !strings.HasPrefix(url, "http://127.0.0.1:") &&
				!strings.HasPrefix(url, "file:") && !strings.HasPrefix(url, "data:") {
				b.t.Errorf("a request to %s", url)
			}
		}
	}))
	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			} else if m.IsException() || m.Source == "security" {
				b.t.Errorf("in the console: %s", m)
			}
		}
	})
	next := &tab{b.t, ctx, func() { cancel(); listening.Wait() }}
	b.t.Cleanup(next.close)
	return next
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	must(b.t, err)
	return value
}

// until waits for an expression to be true, across any loading of pages.
func (b *tab) until(expression string) {
	b.t.Helper()
	for start := time.Now(); time.Since(start) < patience; time.Sleep(30 * time.Millisecond) {
		if met, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+expression+`)`)); met {
			return
		}
	}
	b.t.Fatalf("%s never held on this page:\n%s", expression, evaluate[string](b, "document.body.innerText"))
}

// sees waits for a text to be shown.
func (b *tab) sees(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// tabTo presses Tab until the focus is on a control whose text or name starts so.
func (b *tab) tabTo(label string) {
	b.t.Helper()
	there := fmt.Sprintf(`(e => e.matches("a, button, summary, input, select, textarea") && (e.name || e.innerText).startsWith(%q))(document.activeElement)`, label)
	for range 200 {
		if evaluate[bool](b, there) {
			return
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.t.Fatalf("the keyboard does not reach %q on this page:\n%s", label, evaluate[string](b, "document.body.innerText"))
}

// press works a control with the keyboard alone.
func (b *tab) press(label string) {
	b.t.Helper()
	b.tabTo(label)
	b.do(chromedp.KeyEvent(kb.Enter))
}

// look checks that the page fits a phone, a tablet and a desktop. If SCREENSHOTS names a folder, it leaves pictures there.
func (b *tab) look(name string) {
	b.t.Helper()
	for _, width := range []int64{360, 820, 1200} {
		b.do(chromedp.EmulateViewport(width, 800))
		if over := evaluate[int](b, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
			b.t.Errorf("%s is %d pixels too wide for %d", name, over, width)
		}
		if folder := os.Getenv("SCREENSHOTS"); folder != "" {
			b.do(chromedp.Sleep(400 * time.Millisecond)) // for animations
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			must(b.t, err)
			must(b.t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%d.png", name, width)), picture, 0o666))
		}
	}
}
