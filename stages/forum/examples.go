package forum

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
)

// The examples. A second one of a kind has secondExample after its name.
const (
	midpointExample  = "midpoint"
	shiftExample     = "shift"
	narrowingExample = "narrowing"
	synthesisExample = "synthesis"
	secondExample    = "-2"
)

// examples holds whole forums, chosen by the fixed rule of the paper's Appendix D.3.
func (x *analysis) examples() *result.Table {
	t := paper.NewExamples("Each is the first forum of its kind by chapter, seed, condition and model; a second is from another model, if one has any. " +
		"They show that a thing occurs, not how often. No participant saw the roles or the forms.")
	forums := lists.Filter(x.main.decided(voteStages...).forums, func(f *forum) bool { return f.posts[0].Text != "" })
	slices.SortFunc(forums, func(a, b *forum) int {
		return cmp.Or(compareNaturally(a.Chapter, b.Chapter), a.Seed-b.Seed, strings.Compare(a.Condition, b.Condition), compareNaturally(a.Model, b.Model))
	})
	posts, ballots, scores := perForum(x.main.posts), perForum(x.main.ballots), perForum(x.main.scores)
	addFirst := func(example string, among []*forum, isOfKind func(*forum) bool) *forum {
		at := slices.IndexFunc(among, isOfKind)
		if at < 0 {
			return nil
		}
		addForum(t, example, among[at], posts[among[at].String()], ballots[among[at].String()])
		return among[at]
	}
	addTwo := func(example string, isOfKind func(*forum) bool) {
		first := addFirst(example, forums, isOfKind)
		if first != nil && addFirst(example+secondExample, forums, func(f *forum) bool { return f.Model != first.Model && isOfKind(f) }) == nil {
			addFirst(example+secondExample, forums, func(f *forum) bool { return f != first && isOfKind(f) })
		}
	}

	addFirst(midpointExample, forums, func(f *forum) bool {
		ofBlank := lists.Filter(scores[f.String()].Rows(), func(o orientation) bool { return o.Role == blank })
		return !f.grouped && len(ofBlank) == 1 && ofBlank[0].Score == midpoint && ofBlank[0].Evidence != insufficient
	})
	addTwo(shiftExample, func(f *forum) bool { return blankGain(f) > 0 })
	addTwo(narrowingExample, func(f *forum) bool { return eitherOrRise.delta(f) > 0 })
	for _, model := range lineage.By(x.main.posts, "model", func(p post) string { return p.Model }) {
		for _, blankWins := range []bool{true, false} {
			addFirst(synthesisExample, forums, func(f *forum) bool {
				return f.Model == model.Key && !f.grouped && (f.winner(conclusionStage).Role == blank) == blankWins
			})
		}
	}
	return t
}

// addForum threads the replies under the first questions, and then lists each vote's candidates from the winner down.
func addForum(t *result.Table, example string, f *forum, posts lineage.Set[post], ballots lineage.Set[ballot]) {
	add := func(p post, depth int, heading string, notes ...string) {
		if p.Form != "" {
			notes = append(notes, strings.ToLower(label(p.Form)))
		}
		speaker := fmt.Sprintf("%s (%s)", cmp.Or(p.Name, p.Author), strings.Join(append([]string{strings.ToLower(label(p.Role))}, notes...), ", "))
		from := posts.Where(fmt.Sprint("post = ", p.Post), func(q post) bool { return q.Post == p.Post })
		paper.AddTurn(t, example, from, paper.Turn{Heading: heading, Speaker: speaker, Text: p.Text, Depth: depth})
	}
	f.walkThreads(func(p post, depth int) { add(p, depth, f.String()+". First questions, and the replies") })
	headings := map[int]string{questionStage: "Reformulated questions, the winner first", conclusionStage: "Conclusions, the winner first"}
	for _, stage := range voteStages {
		votes := ballots.Where(fmt.Sprint("stage = ", stage), func(b ballot) bool { return b.Stage == stage })
		for _, candidate := range f.tallies[stage] {
			add(candidate.post, 0, headings[stage], fmt.Sprint(candidate.points, " points"))
			t.Rows[len(t.Rows)-1].Also(votes)
		}
	}
}
