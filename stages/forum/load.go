package forum

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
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
	if slices.ContainsFunc(x.all.forums, (*forum).isAllBlank) {
		x.main = x.all.withPersonas()
	}
	return x.readPassages()
}

func (x *analysis) gather() error {
	forums, grouped := map[ID]*forum{}, map[string]bool{}
	for id, posts := range lo.GroupBy(x.all.posts.Rows(), post.forum) {
		forums[id] = &forum{ID: id, posts: posts, tallies: map[int]tally{}}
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
		grouped[f.Condition] = grouped[f.Condition] || f.authors() > singleValueSeats
	}
	for _, f := range x.all.forums {
		f.grouped = grouped[f.Condition]
	}
	return nil
}

// countVotes leaves out each ballot that is no permutation, whole.
func (x *analysis) countVotes() {
	cast := lo.GroupBy(x.all.ballots.Rows(), ballot.forum)
	x.faults = map[ballotID]string{}
	for _, f := range x.all.forums {
		valid := map[int][]ballot{} // by stage, and in any order, since points add up exactly
		for id, rows := range lo.GroupBy(cast[f.ID], ballot.id) {
			if why := fault(candidatesAt(id.stage, f.posts), rows); why != "" {
				x.faults[id] = why
			} else {
				valid[id.stage] = append(valid[id.stage], rows...)
			}
		}
		for stage, ballots := range valid {
			f.tallies[stage] = count(candidatesAt(stage, f.posts), ballots)
		}
	}
	for _, why := range slices.Compact(slices.Sorted(maps.Values(x.faults))) {
		x.all.ballots = x.all.ballots.Exclude(why, func(b ballot) bool { return x.faults[b.id()] == why })
	}
}

func (b ballot) id() ballotID { return ballotID{b.ID, b.Stage, b.Voter} }

// readPassages refuses a match to a passage that does not exist, or has no label.
func (x *analysis) readPassages() error {
	labelled := lists.Filter(x.passages.Rows(), func(p passage) bool { return p.Label != "" })
	x.labelOf = lo.Associate(labelled, func(p passage) (passageID, string) { return passageID{p.Chapter, p.ID}, p.Label })
	x.chapters = lo.GroupBy(labelled, func(p passage) string { return p.Chapter })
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
