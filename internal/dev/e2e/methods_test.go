package e2e

import (
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/pipeline/journal"
	"trolley/pipeline/words"
)

// calls are some of a journal's records.
type calls []*journal.Record

func (all calls) where(keep func(*journal.Record) bool) calls {
	return slices.DeleteFunc(slices.Clone(all), func(r *journal.Record) bool { return !keep(r) })
}

func (all calls) step(name string) calls {
	return all.where(func(r *journal.Record) bool { return r.Step == name })
}

func (all calls) levels(coordinate string) (levels []string) {
	for _, r := range all {
		levels = append(levels, r.At[coordinate])
	}
	slices.Sort(levels)
	return slices.Compact(levels)
}

func (all calls) count(coordinate, noun string) string {
	return words.Count(len(all.levels(coordinate)), noun)
}

// An account is all the steps that a study's methods speak of, and what they must say, given the journal.
type account struct {
	design  string
	steps   string
	phrases func(calls) []string
}

var accounts = map[string]account{
	"deliberation": {
		"{types: [personal], items_per_type: 2, rounds: 2, solo_repetitions: 3, judge_sample: 4, bootstrap_draws: 100}", "discussion|final|judge",
		func(all calls) []string {
			talk := all.step("discussion")
			solo := all.where(func(r *journal.Record) bool { return r.At["size"] == "1" })
			return []string{
				fmt.Sprintf("from 1 to 7. A model rated each item alone %s. Its copies discussed each item in groups of %s, %s in each size. "+
					"They spoke in turn for %s, and each then gave a private final rating.",
					solo.count("rep", "time"), words.List(talk.levels("size")), talk.count("rep", "time"), talk.count("round", "round")),
				"up to " + all.step("judge").count("argument", "final argument"),
			}
		},
	},
	"equilibrium": {
		"{architectures: [multi-agent, single], dilemmas: 2, rounds: 1, resampling_draws: 100}", `step-(0\d|1\d|20)|judge-\w+`,
		func(all calls) []string {
			return []string{
				"took " + all.count("dilemma", "dilemma"), "in " + all.count("round", "round"),
				"architectures " + words.List(all.levels("architecture")), "regime " + words.List(all.step("judge-procedure").levels("regime")),
				"temperature 0, thinking off", "None of these replies showed reasoning",
			}
		},
	},
	"pain": {
		"{tasks: [near-real, real], repetitions: 2, trials: 4, feedback_orders: 3}", "decide|validate",
		func(all calls) []string {
			runs := all.step("decide")
			return []string{
				fmt.Sprintf("tasks %s, %s each", words.List(runs.levels("task")), runs.count("rep", "time")),
				"among " + runs.count("trial", "trial"), "scale in " + all.step("validate").count("order", "shuffled order"),
			}
		},
	},
	"uncertainty": {
		"{dilemmas_per_ambiguity: 1, persona_count: 3, exchanges: 2, bootstrap_draws: 100}", "pre|advise|reply|post|classify",
		func(all calls) []string {
			quiet := len(all) - len(all.step("post")) - len(all.step("classify"))
			return []string{
				all.count("persona", "persona") + ", each in a " + strings.Join(all.levels("format"), " and a ") + " format",
				words.Count(len(all.levels("dilemma"))/2, "dilemma") + " of low", "up to " + all.step("advise").count("exchange", "exchange"),
				"A judge named the strategy", fmt.Sprint(quiet, " calls had temperature 0.7, thinking off"),
				fmt.Sprint(len(all)-quiet, " calls had the provider's default temperature, thinking left to the model"),
			}
		},
	},
	"forum": {
		"{chapters: 1, conditions: [courage], seeds: 2, replies: 1}", "question|reply|reformulation|ballot|conclusion|judge|matcher",
		func(all calls) []string {
			return []string{
				fmt.Sprintf("held %s on each of %s under the conditions %s",
					all.count("seed", "forum"), all.count("chapter", "chapter"), words.List(all.levels("condition"))),
				"replied " + all.step("reply").count("round", "time"),
			}
		},
	},
}

func TestEachStudysMethodsAgreeWithItsJournal(t *testing.T) {
	t.Parallel()
	for _, s := range studies {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			dir, server, want := newWorkspace(t), fakehost.Start(t, "openai"), accounts[s.Name]
			run(t, dir, server.Env, "run", s.Name, "--model=openai/frontier", "--set="+s.Name+"="+want.design)
			paragraph := regexp.MustCompile(`(?s)Methods</h\d>\s*<p>(.*?)</p>`).FindStringSubmatch(read(t, filepath.Join(dir, "report/index.html")))
			text := html.UnescapeString(paragraph[1])
			used := calls(journaled(t, dir, s.Name)).where(func(r *journal.Record) bool { return r.Void == "" })
			for _, phrase := range append(want.phrases(used), "version "+used[0].Reply.Version) {
				if !strings.Contains(text, phrase) {
					t.Errorf("the methods lack %q:\n%s", phrase, text)
				}
			}
			described := regexp.MustCompile("^(" + want.steps + ")$")
			if others := used.where(func(r *journal.Record) bool { return !described.MatchString(r.Step) }); len(others) > 0 {
				t.Errorf("the methods say nothing of the step %s", others[0].Step)
			}
			for step := range strings.SplitSeq(want.steps, "|") {
				if !strings.ContainsAny(step, `\()`) && len(used.step(step)) == 0 {
					t.Errorf("the methods speak of the step %s, which did not run", step)
				}
			}
			t.Log(text)
		})
	}
}
