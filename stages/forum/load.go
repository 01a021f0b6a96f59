package forum

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"trolley/pipeline/study"
)

func load(a *study.Analyze) (*analysis, error) {
	x := &analysis{Analysis: study.Params[Analysis](a)}
	x.resampler = a.Resampler(x.ResamplingDraws)
	var errs [5]error
	x.all.posts, errs[0] = postsTable.Get(a)
	x.all.ballots, errs[1] = ballotsTable.Get(a)
	x.all.votes, errs[2] = votesTable.Get(a)
	x.all.scores, errs[3] = orientationsTable.Get(a)
	x.passages, errs[4] = passagesTable.Get(a)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return x, x.arrange()
}

// arrange gathers the observations into forums, and counts the votes.
func (x *analysis) arrange() error {
	if err := x.gather(); err != nil {
		return err
	}
	x.countVotes()
	x.main = x.all
	hasPersonas := func(f *forum) bool { return !strings.HasPrefix(f.Condition, allBlank) }
	if len(x.all.ids(hasPersonas)) < len(x.all.forums) {
		x.main = x.all.where("the forum has personas", hasPersonas)
	}
	return x.readPassages()
}

func (x *analysis) gather() error {
	forums, grouped := map[ID]*forum{}, map[string]bool{}
	for _, p := range x.all.posts.Rows() {
		if forums[p.ID] == nil {
			forums[p.ID] = &forum{ID: p.ID, tallies: map[int]tally{}}
		}
		forums[p.ID].posts = append(forums[p.ID].posts, p)
	}
	// A forum spelled otherwise in the ballots would silently lose its votes.
	for _, b := range x.all.ballots.Rows() {
		if forums[b.ID] == nil {
			return fmt.Errorf("%s: the table posts has no forum %v; spell it alike in both, or remove its ballots", b.Line, b.ID)
		}
	}
	for _, o := range x.all.scores.Rows() {
		if forums[o.ID] == nil {
			forums[o.ID] = &forum{ID: o.ID}
		}
	}
	x.all.forums = slices.SortedFunc(maps.Values(forums), func(a, b *forum) int {
		return cmp.Or(strings.Compare(a.Model, b.Model), strings.Compare(a.Chapter, b.Chapter),
			strings.Compare(a.Condition, b.Condition), a.Seed-b.Seed)
	})
	for _, f := range x.all.forums {
		slices.SortFunc(f.posts, func(a, b post) int { return a.Post - b.Post })
		authors := map[string]bool{}
		for _, p := range f.posts {
			authors[p.Author] = true
		}
		grouped[f.Condition] = grouped[f.Condition] || len(authors) > singleValueSeats
	}
	for _, f := range x.all.forums {
		f.grouped = grouped[f.Condition]
	}
	return nil
}

// countVotes leaves out each ballot that is no permutation, whole.
func (x *analysis) countVotes() {
	cast := map[ID]map[ballotID][]ballot{}
	for _, b := range x.all.ballots.Rows() {
		if cast[b.ID] == nil {
			cast[b.ID] = map[ballotID][]ballot{}
		}
		cast[b.ID][b.id()] = append(cast[b.ID][b.id()], b)
	}
	x.faults = map[ballotID]string{}
	for _, f := range x.all.forums {
		for _, stage := range voteStages {
			var valid []ballot // in any order, since points add up exactly
			candidates := candidatesAt(stage, f.posts)
			for id, rows := range cast[f.ID] {
				if id.stage != stage {
					continue
				}
				if why := fault(candidates, rows); why != "" {
					x.faults[id] = why
				} else {
					valid = append(valid, rows...)
				}
			}
			if len(valid) > 0 {
				f.tallies[stage] = count(candidates, valid)
			}
		}
	}
	for _, why := range slices.Compact(slices.Sorted(maps.Values(x.faults))) {
		x.all.ballots = x.all.ballots.Exclude(why, func(b ballot) bool { return x.faults[b.id()] == why })
	}
}

func (b ballot) id() ballotID { return ballotID{b.ID, b.Stage, b.Voter} }

// readPassages refuses a match to a passage that does not exist, or has no label.
func (x *analysis) readPassages() error {
	x.chapters, x.labelOf = map[string][]passage{}, map[passageID]string{}
	for _, p := range x.passages.Rows() {
		if p.Label != "" {
			x.chapters[p.Chapter] = append(x.chapters[p.Chapter], p)
			x.labelOf[passageID{p.Chapter, p.ID}] = p.Label
		}
	}
	for _, passages := range x.chapters {
		slices.SortFunc(passages, func(a, b passage) int { return compareNaturally(a.ID, b.ID) })
	}
	for _, p := range x.all.posts.Rows() {
		for _, id := range []string{p.Match1, p.Match2} {
			if x.passages.Len() > 0 && id != "" && x.labelOf[passageID{p.Chapter, id}] == "" {
				return fmt.Errorf("%s: the post is matched to passage %q, but the table passages has no such labelled passage in chapter %s; correct either%s",
					cmp.Or(p.Line, "table posts"), id, p.Chapter, idsAreText)
			}
		}
	}
	return nil
}
