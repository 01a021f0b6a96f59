package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/pipeline/workspace"
)

var (
	labSeeds = flag.Int("lab-seeds", 2, "how many labs take random steps")
	labSteps = flag.Int("lab-steps", 14, "how many steps each takes")
)

// A walk is a lab whose workspaces take random steps. What each should know follows from the
// provider's log and the steps alone, and never from trolley's own files.
type walk struct {
	*lab
	random      *rand.Rand
	dirs        []string
	known       []map[int]bool // for each workspace, the provider's exchanges that it has heard of
	lost        map[int]bool   // the exchanges that were billed as their process was killed
	liveKills   int
	repetitions int
	story       []string
}

func TestWorkspacesThatTakeRandomStepsMerge(t *testing.T) {
	t.Parallel()
	for seed := range *labSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &walk{lab: newLab(t), random: rand.New(rand.NewPCG(uint64(seed), 31)), lost: map[int]bool{}, repetitions: 1}
			w.dirs = clones(t, w.newWorkspace(), 1+seed%2)
			for range w.dirs {
				w.known = append(w.known, map[int]bool{})
			}
			for step := 0; step < *labSteps && !t.Failed(); step++ {
				w.step()
			}
			if !t.Failed() {
				w.finish()
			}
			if t.Failed() {
				t.Log("the steps were:\n" + strings.Join(w.story, "\n"))
			}
		})
	}
}

func (w *walk) tell(format string, args ...any) {
	w.story = append(w.story, fmt.Sprintf(format, args...))
}

func (w *walk) step() {
	here := w.random.IntN(len(w.dirs))
	other := (here + 1 + w.random.IntN(len(w.dirs)-1)) % len(w.dirs)
	switch n := w.random.IntN(10); {
	case n < 6:
		w.generate(here, other)
	case n < 9:
		w.share(here, other, w.random.IntN(2) == 0)
	default:
		w.tell("clean %d", here)
		clean(w.t, w.dirs[here])
	}
	for i, dir := range w.dirs {
		if counted, billed := spentIn(w.t, dir), w.billOf(i); counted < billed-1e-6 {
			w.t.Errorf("workspace %d counts $%v, and knows of $%v", i, counted, billed)
		}
	}
}

func (w *walk) share(from, to int, byGit bool) {
	w.tell("share %d to %d, by Git: %t", from, to, byGit)
	if byGit {
		pull(w.t, w.dirs[from], w.dirs[to])
	} else {
		copyRaw(w.t, w.dirs[from], w.dirs[to], isFurther)
	}
	maps.Copy(w.known[to], w.known[from])
}

var revision = regexp.MustCompile(`"revision":(\d+)`)

// isFurther keeps a file that a killed run was still writing from being replaced by an older copy of itself, as `rsync -u` does.
func isFurther(held, offered string) bool {
	progress := func(file string) int {
		data, _ := os.ReadFile(file) // both exist
		if !strings.HasSuffix(file, ".open.jsonl") {
			return len(data)
		}
		highest := 0
		for _, match := range revision.FindAllSubmatch(data, -1) {
			n, _ := strconv.Atoi(string(match[1])) // they are digits
			highest = max(highest, n)
		}
		return highest
	}
	return strings.HasSuffix(held, workspace.OpenSegmentSuffix) && progress(held) > progress(offered)
}

// generate makes calls, live or in batches. The run may meet a tight cap, be killed, or be shared as it goes.
func (w *walk) generate(here, other int) {
	w.repetitions += w.random.IntN(2)
	limit := 1000.0
	if w.random.IntN(3) == 0 {
		limit = spentIn(w.t, w.dirs[here]) + 1.5*w.random.Float64()
	}
	args := toy("generate", w.repetitions, fmt.Sprint("--cap=", limit), fmt.Sprint("--batch=", w.random.IntN(2) == 0))
	held, first := w.heldBy(here), len(w.Exchanges())
	learn := func() {
		for i := range w.Exchanges()[first:] {
			w.known[here][first+i] = true
		}
	}
	request, heads := 1+w.random.IntN(6), w.random.IntN(2) == 0
	var said string
	switch w.random.IntN(3) {
	case 0:
		var killedAt *http.Request
		killedAt, said = w.killAt(nthRequest(request), heads, w.dirs[here], args...)
		w.tell("in %d, %v, killed at request %d: %t, once served: %t", here, args, request, killedAt != nil, heads)
		if killedAt != nil && strings.Contains(killedAt.URL.Path, "completions") {
			w.liveKills++
			w.lost[len(w.Exchanges())-1] = w.lost[len(w.Exchanges())-1] || heads
		}
	case 1:
		w.at(nthRequest(request), func(_ *http.Request, serve func()) {
			learn()
			w.tell("at request %d of the next run:", request)
			w.share(here, other, heads)
			serve()
		})
		fallthrough
	default:
		out, err := w.command(w.dirs[here], args...).CombinedOutput()
		w.serveAll()
		w.tell("in %d, %v: %v", here, args, err)
		if said = string(out); err != nil && (limit == 1000 || !strings.Contains(said, "stopped at the spending cap")) {
			w.t.Errorf("the run failed:\n%s", said)
		}
	}
	learn()
	for _, x := range w.Exchanges()[first:] {
		if held[w.callOf(x)] {
			w.t.Errorf("workspace %d bought %s again:\n%s", here, w.callOf(x), said)
		}
		held[w.callOf(x)] = true
	}
	if billed := w.billOf(here); len(w.Exchanges()) > first && billed > limit {
		w.t.Errorf("workspace %d knows of $%v, under a cap of $%v", here, billed, limit)
	}
}

// callOf tells a call from all others.
func (w *walk) callOf(x fakehost.Exchange) string {
	var request struct{ Seed int32 }
	check(w.t, json.Unmarshal(x.Body, &request))
	return fmt.Sprint(request.Seed, " ", x.Prompt)
}

func (w *walk) heldBy(workspace int) map[string]bool {
	held := map[string]bool{}
	for i, x := range w.Exchanges() {
		if w.known[workspace][i] && !w.lost[i] {
			held[w.callOf(x)] = true
		}
	}
	return held
}

func (w *walk) billOf(workspace int) (dollars float64) {
	for i, x := range w.Exchanges() {
		if w.known[workspace][i] {
			dollars += costOf(x)
		}
	}
	return dollars
}

// finish merges all into the first workspace, which then has only to buy what nobody holds.
func (w *walk) finish() {
	for from := 1; from < len(w.dirs); from++ {
		w.share(from, 0, true)
	}
	dir, held := w.dirs[0], w.heldBy(0)
	w.buys(toyItems*w.repetitions-len(held), dir, toy("run", w.repetitions)...)

	// Every live reply is kept. One from a batch may have been dropped for another reply to the same call.
	kept, keptLive, boughtLive := map[string]bool{}, map[string]bool{}, 0
	for _, r := range journaled(w.t, dir, "toy") {
		kept[fmt.Sprint(*r.Request.Seed, " ", r.Request.Messages[0].Content)] = true
		if r.Reply.Tier == "" {
			keptLive[fmt.Sprint(r.Key, r.Time)] = true
		}
	}
	for i, x := range w.Exchanges() {
		if !w.lost[i] && x.Tier == "" {
			boughtLive++
		}
	}
	if len(keptLive) != boughtLive || slices.ContainsFunc(slices.Collect(maps.Keys(held)), func(call string) bool { return !kept[call] }) {
		w.t.Errorf("the journal has %d of %d live replies, and %d of %d calls", len(keptLive), boughtLive, len(kept), len(held))
	}
	if counted, bill := spentIn(w.t, dir), w.bill(); counted < bill-1e-6 || counted > bill+float64(w.liveKills)*toyHighest+1e-6 {
		w.t.Errorf("$%v is counted, and the bill is $%v, with %d calls in flight at a kill", counted, bill, w.liveKills)
	}
	run(w.t, dir, nil, "verify", "toy")
}
