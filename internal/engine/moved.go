package engine

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"trolley/internal/engine/history"
	"trolley/internal/generate/backend"
	"trolley/internal/generate/settings"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// A call's key has its study's name and its place in the design. So a new name for an experiment or
// an item makes new calls of prompts that are paid for. This file finds those before they are bought.

// Moved is some recorded calls whose prompts a design asks under other names.
type Moved struct {
	Calls int
	// The others are of the first such call.
	Study, NewStudy string
	At, NewAt       string
}

func (m Moved) String() string {
	calls := words.Count(m.Calls, "recorded call")
	if m.Study != m.NewStudy {
		return fmt.Sprintf("the same prompts are in %s of the experiment %s. To use those, name its folder %s again, with its journal in %s; "+
			"the title in study.yaml can change freely", calls, m.Study, workspace.Raw(m.Study, ""), workspace.Runs(m.Study))
	}
	return fmt.Sprintf("the same prompts are in %s under other names: what was %s is now %s. To use those, bring the old names back; "+
		"a row without a name is known by its number, so put a deleted one back, and name the rows by their numbers before you delete it", calls, m.At, m.NewAt)
}

// MovedError says which prompts would be bought again, and how to go on.
func MovedError(moved []Moved) error {
	return fmt.Errorf("this would buy replies that the workspace has:\n  %s\nTo buy them again, add --without-missing (for make: SET=without_missing=true)",
		strings.Join(lists.Map(moved, Moved.String), "\n  "))
}

// orphans returns the names of the journals that no study has any more, unless the user has gone on without them.
func (e *Engine) orphans(h *history.History) []string {
	return lists.Filter(e.Dir.Folders(workspace.Journals), func(name string) bool {
		return name != "check" && !slices.Contains(e.Params.Studies(), name) && !slices.Contains(h.Excused, excuseFor(name))
	})
}

func excuseFor(orphan string) history.Segment { return history.Segment{File: workspace.Runs(orphan)} }

// wantedCalls are the calls that a design has still to make, by a hash of their model and prompt.
type wantedCalls struct {
	seed    maphash.Seed
	prompts map[uint64]*wantedPrompt
}

type wantedPrompt struct {
	wish   settings.Wish
	places []string
}

func newWantedCalls() wantedCalls { return wantedCalls{maphash.MakeSeed(), map[uint64]*wantedPrompt{}} }

func (w wantedCalls) hash(model string, messages []llm.Message) uint64 {
	var h maphash.Hash
	h.SetSeed(w.seed)
	maphash.WriteComparable(&h, model)
	for _, m := range messages {
		maphash.WriteComparable(&h, m.Content)
	}
	return h.Sum64()
}

func (w wantedCalls) add(c backend.Call) {
	if c.Model.Simulated() || len(c.Messages) == 0 {
		return
	}
	hash := w.hash(c.Model.ID(), c.Messages)
	if w.prompts[hash] == nil {
		w.prompts[hash] = &wantedPrompt{wish: c.Model.Wish()}
	}
	w.prompts[hash].places = append(w.prompts[hash].places, c.At.String())
}

// moved looks among the study's unused calls, if some are newly so, and in the orphans.
func (e *Engine) moved(s Study, h *history.History, wanted wantedCalls, leftovers []Leftover, unused map[string]string) (all []Moved, err error) {
	if len(wanted.prompts) == 0 {
		return nil, nil
	}
	journals := e.orphans(h)
	if slices.ContainsFunc(leftovers, func(l Leftover) bool { return l.New > 0 }) {
		journals = append(journals, s.Name)
	}
	for _, name := range journals {
		isUnused := func(key string) bool { return name != s.Name || unused[key] != "" }
		moved, err := wanted.movedIn(e.Dir.Path(workspace.Runs(name)), s.Name, isUnused)
		if err != nil {
			return nil, err
		} else if moved.Calls > 0 {
			all = append(all, moved)
		}
	}
	return all, nil
}

// movedIn passes over a prompt that is wanted where it was recorded. What has changed then is the seed or the like, and not a name.
func (w wantedCalls) movedIn(folder, study string, isUnused func(key string) bool) (moved Moved, err error) {
	records, err := journal.Select(isUnused, folder)
	if err != nil {
		return moved, err
	}
	defer records.Close()
	found, stayed := map[*wantedPrompt][]Moved{}, map[*wantedPrompt]bool{}
	for _, key := range records.Keys() {
		r, _, err := records.Record(key)
		if err != nil {
			return moved, err
		}
		prompt := w.prompts[w.hash(r.Request.Provider+"/"+r.Request.Model, r.Request.Messages)]
		if prompt == nil || r.Void != "" {
			continue
		}
		used := settings.Settings{Sampling: r.Request.Sampling, Seeded: r.Request.Seed != nil, Adapted: r.Adapted}
		if _, fits := prompt.wish.AdaptedTo(used); fits {
			found[prompt] = append(found[prompt], Moved{Study: r.Study, NewStudy: study, At: r.At.String(), NewAt: slices.Min(prompt.places)})
			stayed[prompt] = stayed[prompt] || r.Study == study && slices.Contains(prompt.places, r.At.String())
		}
	}
	var all []Moved
	for prompt, calls := range found {
		if !stayed[prompt] {
			all = append(all, calls...)
		}
	}
	if len(all) > 0 {
		moved = slices.MinFunc(all, func(a, b Moved) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.NewAt, b.NewAt)) })
		moved.Calls = len(all)
	}
	return moved, nil
}
