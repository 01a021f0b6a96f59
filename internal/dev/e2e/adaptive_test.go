package e2e

import (
	"path/filepath"
	"regexp"
	"testing"
)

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
		wantAll(t, read(t, filepath.Join(dir, "tables", study, "claims.csv")), "only the calls that other claims need")
	}
	mustFail(t, command(dir, nil, "plan", "--claim", "personal-bost"), `did you mean "personal-boost"`)
}

var newCalls = regexp.MustCompile(`\([1-9]\d* new\)`)
