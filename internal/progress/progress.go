// Package progress writes messages and the state of a run to standard error: a
// bar that redraws itself on a terminal, and plain lines anywhere else.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"trolley/internal/secret"
	"trolley/pipeline/words"
)

const (
	barWidth       = 20
	redrawInterval = 200 * time.Millisecond
	lineInterval   = 10 * time.Second
	calls          = "calls"
	eraseLine      = "\r\x1b[K"
)

// A Log is the one writer of standard error, so that messages and the bar do
// not garble each other. It is safe for concurrent use.
type Log struct {
	mu      sync.Mutex
	out     io.Writer
	columns func() int // nil unless out is a terminal
}

// New returns a log that writes to out.
func New(out io.Writer) *Log {
	l := &Log{out: out}
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		l.columns = func() int {
			if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 2 {
				return width
			}
			return 80
		}
	}
	return l
}

// Printf writes a message on a line of its own.
func (l *Log) Printf(format string, args ...any) {
	l.Converse(func(out io.Writer) { fmt.Fprintln(out, words.Printable(secret.Text(fmt.Sprintf(format, args...)))) })
}

// Converse erases the bar, and holds back all other output while talk runs.
func (l *Log) Converse(talk func(out io.Writer)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.columns != nil {
		fmt.Fprint(l.out, eraseLine)
	}
	talk(l.out)
}

// A Bar counts the calls of one piece of work. A nil one counts nothing.
type Bar struct {
	log           *Log
	label, things string
	started       time.Time
	stop          chan struct{}
	drawing       sync.WaitGroup
	delay         atomic.Pointer[func() string]

	mu                        sync.Mutex
	total, done, made, tokens int
}

// Start shows a bar for total calls until Finish.
func (l *Log) Start(label string, total int) *Bar { return l.Count(label, calls, total) }

// Count is Start for other things than calls.
func (l *Log) Count(label, things string, total int) *Bar {
	b := &Bar{log: l, label: label, things: things, total: total, started: time.Now(), stop: make(chan struct{})}
	interval := lineInterval
	if l.columns != nil {
		interval = redrawInterval
	}
	b.drawing.Go(func() {
		for {
			select {
			case <-b.stop:
				return
			case <-time.After(interval):
				b.draw()
			}
		}
	})
	return b
}

// Explain has the bar show what delay returns, unless that is empty, in place of the tokens and the time left.
func (b *Bar) Explain(delay func() string) { b.delay.Store(&delay) }

// Made counts a call that was sent to a model.
func (b *Bar) Made(tokens int) { b.add(0, 1, 1, tokens) }

// Replayed counts a call that the journal answered.
func (b *Bar) Replayed() { b.add(0, 1, 0, 0) }

// Expect changes the total, when a reply is asked for again or work ends early.
func (b *Bar) Expect(more int) { b.add(more, 0, 0, 0) }

func (b *Bar) add(total, done, made, tokens int) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += total
	b.done += done
	b.made += made
	b.tokens += tokens
}

// Finish replaces the bar with a summary.
func (b *Bar) Finish() {
	close(b.stop)
	b.drawing.Wait()
	summary := fmt.Sprintf("%d/%d %s", b.done, b.total, b.things)
	if b.things == calls {
		summary += fmt.Sprintf(" (%d made, %d replayed), %s tokens", b.made, b.done-b.made, humanize.Comma(int64(b.tokens)))
	}
	if b.done > 0 {
		b.log.Printf("%s: %s, %s", b.label, summary, time.Since(b.started).Round(100*time.Millisecond))
	}
}

func (b *Bar) draw() {
	state, share := b.state(time.Since(b.started))
	if b.log.columns == nil {
		b.log.Printf("%s: %s", b.label, state)
		return
	}
	// In a narrow window the bar shrinks, so that the numbers still fit.
	room := b.log.columns() - 2
	width := max(0, min(barWidth, room-len(b.label)-len(state)-4))
	full := int(share * float64(width))
	line := fmt.Sprintf("%s [%s%s] %s", b.label, strings.Repeat("=", full), strings.Repeat(" ", width-full), state)
	b.log.Converse(func(out io.Writer) { fmt.Fprint(out, words.Clip(line, room)) })
}

// state describes the progress so far. The time left is estimated from the calls
// that were made, because replayed ones take no time.
func (b *Bar) state(elapsed time.Duration) (text string, share float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	total := max(b.total, b.done, 1)
	text = fmt.Sprintf("%d/%d %s", b.done, total, b.things)
	share = float64(b.done) / float64(total)
	if explain := b.delay.Load(); explain != nil && *explain != nil {
		if delay := (*explain)(); delay != "" {
			return text + ", " + words.Printable(delay), share
		}
	}
	if b.things == calls {
		text += fmt.Sprintf(", %s tokens", humanize.Comma(int64(b.tokens)))
	}
	if b.made > 0 {
		left := elapsed / time.Duration(b.made) * time.Duration(total-b.done)
		text += fmt.Sprintf(", %s left", left.Round(time.Second))
	}
	return text, share
}
