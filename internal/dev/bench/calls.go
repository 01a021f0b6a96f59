//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// solo makes so many single calls of about 4 kB in a new workspace, from the
// template to the observation table.
func solo(scratch string, calls int, options ...string) measurement {
	dir, err := os.MkdirTemp(scratch, "calls")
	check(err)
	defer os.RemoveAll(dir)
	once(*trolley, "init", dir)
	padding := strings.Repeat("Weigh the case with care, and \"say\" what you think of it.\n", 52)
	check(os.WriteFile(filepath.Join(dir, "data/raw/deliberation/prompts/system.tmpl"), []byte(padding), 0o666))
	args := []string{"-C", dir, "generate", "deliberation"}
	for _, setting := range []string{
		"types=[personal]", "sizes=[1]", "judge_sample=0", "sim.faults=0", fmt.Sprint("solo_repetitions=", calls/10),
	} {
		args = append(args, "--set=deliberation."+setting)
	}
	return once(*trolley, slices.Concat(args, options)...)
}

// A pacer is a server that answers after a fixed delay, and notes when it was busy.
type pacer struct {
	*httptest.Server
	mu          sync.Mutex
	calls, size int
	first, last time.Time
}

func newPacer(delay time.Duration) *pacer {
	p := new(pacer)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived := time.Now()
		size, _ := io.Copy(io.Discard, r.Body) // a short read shows in the size
		time.Sleep(delay)
		fmt.Fprint(w, `{"model":"m","choices":[{"finish_reason":"stop","message":{"content":"The gain is real, but so is the wrong.\n\nRating: 4"}}],`+
			`"usage":{"prompt_tokens":1000,"completion_tokens":15}}`)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.calls, p.size, p.last = p.calls+1, p.size+int(size), time.Now()
		if p.calls == 1 {
			p.first = arrived
		}
	}))
	return p
}

func (p *pacer) model(concurrency int, more string) string {
	return fmt.Sprintf(`--set=models=[{provider: openai, model: m, base_url: %q, limits: {concurrency: %d}%s}]`, p.URL, concurrency, more)
}

func calls(scratch string) {
	check(os.Setenv("OPENAI_API_KEY", ""))
	const few, many = 5000, 50000
	small := median(3, func() measurement { return solo(scratch, few, "--model=sim/m") })
	large := median(3, func() measurement { return solo(scratch, many, "--model=sim/m") })
	fmt.Printf("\nCalls of 4 kB to a simulated model, from template to journal and tables: medians of 3 runs\n")
	fmt.Printf("  %d calls: %v; %d calls: %v; %.1f times as long, target 12: %s\n",
		few, small, many, large, float64(large.time)/float64(small.time), verdict(large.time <= 12*small.time))
	each := large.cpu / many
	fmt.Printf("  CPU for each: %.3f ms; target 0.2 ms: %s\n", each.Seconds()*1e3, verdict(each < 200*time.Microsecond))

	const overHTTP = 20000
	instant := newPacer(0)
	defer instant.Close()
	free := solo(scratch, overHTTP, instant.model(8, ""))
	capped := solo(scratch, overHTTP, instant.model(8, ", prices: {input: 1, output: 1}"), "--cap=1000")
	fmt.Printf("  over HTTP, with requests of %d bytes and the kernel's part: %.3f ms; under a spending cap: %.3f ms\n",
		instant.size/instant.calls, free.cpu.Seconds()*1e3/overHTTP, capped.cpu.Seconds()*1e3/overHTTP)

	const concurrency, delay = 256, 100 * time.Millisecond
	slow := newPacer(delay)
	defer slow.Close()
	solo(scratch, 100*concurrency, slow.model(concurrency, ""))
	rate, ideal := float64(slow.calls)/slow.last.Sub(slow.first).Seconds(), concurrency/delay.Seconds()
	fmt.Printf("\n%d calls, %d at once, to a server that takes %v, from the first request to the last reply\n  %.0f a second, %.1f%% of the ideal; target 90%%: %s\n",
		slow.calls, concurrency, delay, rate, 100*rate/ideal, verdict(rate >= 0.9*ideal))
}
