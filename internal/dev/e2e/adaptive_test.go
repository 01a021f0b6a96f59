package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
)

// adaptiveWorkspace has 8 items, 2 frames and 18 repetitions, in looks of 3, 6 and 18.
func adaptiveWorkspace(t *testing.T) (string, *fakemodel.Server) {
	t.Helper()
	dir := ownWorkspace(t)
	edit(t, dir, "data/raw/x/study.yaml", "repetitions: 2", "repetitions: 18")
	return dir, fakemodel.Start(t, likesGains)
}

func wantCalls(t *testing.T, server *fakemodel.Server, want int) {
	t.Helper()
	if got := len(server.Requests()); got != want {
		t.Errorf("%d calls were made, want %d", got, want)
	}
}

func TestAnAdaptiveRunStopsReplaysAndGoesOnWithoutRepeating(t *testing.T) {
	t.Parallel()
	dir, server := adaptiveWorkspace(t)
	wantAll(t, run(t, dir, at(server), "plan", "--adaptive"), "up to 3 looks, of 3, 6 and 18 repetitions", "look 1:   48", "at most:  288")
	run(t, dir, at(server), "freeze", "plan", "--adaptive")
	wantAll(t, read(t, filepath.Join(dir, "data/raw/frozen/plan/preregistration.md")), "up to 3 looks")

	run(t, dir, at(server), "run", "--adaptive")
	wantCalls(t, server, 48)
	const stop = "fake stopped at look 1 of 3, with 3 of 18 repetitions, since every claim was decided."
	wantAll(t, read(t, filepath.Join(dir, "report/index.html")), stop)
	wantAll(t, read(t, filepath.Join(dir, "tables/x/claims.csv")), "replicated", "The 99.3% interval")
	wantAll(t, run(t, dir, nil, "explain", "x/means", "model=all", "frame=gain"), "Part of the design was bought")
	wantAll(t, run(t, dir, at(server), "plan", "--adaptive"), "No call is left to make.")
	run(t, dir, nil, "verify", "--adaptive")
	run(t, dir, nil, "run", "--variant", "plan", "--offline")
	wantAll(t, read(t, filepath.Join(dir, "variants/plan/report/index.html")), stop)

	run(t, dir, at(server), "run")
	wantCalls(t, server, 288)
	wantAll(t, read(t, filepath.Join(dir, "tables/x/claims.csv")), "The 95% interval")
	if _, err := os.Stat(filepath.Join(dir, "tables/x/stops.csv")); err == nil {
		t.Error("the whole design still has a table of stops")
	}
}

func TestShardsReachTheSameStop(t *testing.T) {
	t.Parallel()
	dir, server := adaptiveWorkspace(t)
	wantAll(t, run(t, dir, at(server), "generate", "--adaptive", "--shard", "1/2"), "other shards have yet to finish")
	wantCalls(t, server, 24)
	wantAll(t, run(t, dir, at(server), "generate", "--adaptive", "--shard", "2/2"), "every call is in the journal")
	run(t, dir, nil, "run", "--adaptive", "--offline")
	wantCalls(t, server, 48)
}

// Every call of a part must be a call of the whole, or going on would pay twice.
func TestAPartOfEachStudyHasTheKeysOfTheWhole(t *testing.T) {
	t.Parallel()
	dir := smallWorkspace(t)
	edit(t, dir, "params.yaml", "judge_sample: 10,", "judge_sample: 10, group_repetitions: 2,")
	edit(t, dir, "params.yaml", "dilemmas_per_ambiguity: 1,", "dilemmas_per_ambiguity: 8,")
	edit(t, dir, "params.yaml", "[courage], seeds: 1}", "[courage, patience], seeds: 3}")
	edit(t, dir, "params.yaml", "{repetitions: 2, trials", "{repetitions: 6, trials")
	run(t, dir, nil, "generate")
	for study, claim := range map[string]string{
		"deliberation": "pairs-boost", "pain": "feedback-differs", "uncertainty": "process-helps-most",
		"forum": "e-dominates", "equilibrium": "krb-over-single-consistency",
	} {
		out := run(t, dir, nil, "run", study, "--adaptive", "--claim", claim)
		if made := newCalls.FindAllString(out, -1); len(made) > 0 {
			t.Errorf("%s made calls that the whole design lacks: %v", study, made)
		}
		_, rows, _ := strings.Cut(read(t, filepath.Join(dir, "tables", study, "claims.csv")), "\n")
		for row := range strings.Lines(rows) {
			if strings.HasPrefix(row, claim) == strings.Contains(row, "only the calls that other claims need") {
				t.Errorf("with --claim %s, a row is %s", claim, row)
			}
		}
	}
	mustFail(t, command(dir, nil, "plan", "--claim", "personal-bost"), `did you mean "personal-boost"`)
}

var newCalls = regexp.MustCompile(`\([1-9]\d* new\)`)
