package forum

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// An analysis holds what all tables share.
type analysis struct {
	Analysis
	all, main sample // main leaves out the forums without personas
	passages  lineage.Set[passage]
	chapters  map[string][]passage // those that are coded
	labelOf   map[passageID]string
	faults    map[ballotID]string // why a ballot is not counted
	resampler func(name ...string) stats.Resampling
}

type passageID struct{ chapter, id string }

type ballotID struct {
	ID
	stage int
	voter string
}

func analyze(a *study.Analyze) error {
	x, err := load(a)
	if err != nil {
		return err
	}
	paper, err := a.Published()
	if err != nil {
		return err
	}
	if len(x.faults) > 0 {
		a.Notef("left out %s; see the table cleaning", words.Count(len(x.faults), "malformed ballot"))
	}
	models := x.main.byModel()
	seeds := models.by(bySeed)
	var found findings
	add := func(tables ...*result.Table) { found = append(found, tables...) }

	if x.main.scores.Len() > 0 {
		add(orientations(models), orientations(models.by(byChapter)), orientations(seeds))
	} else {
		a.Skip("there are no orientation scores", "orientation")
	}
	if slices.ContainsFunc(x.main.scores.Rows(), func(o orientation) bool { return o.Role != blank }) {
		add(personaOrientations(models))
	}
	if x.main.ballots.Len() > 0 {
		add(selection(models), untiedSelection(models), selection(models.by(byMode)), selection(seeds), transitions(x.main), x.transitionTest(models))
	} else {
		a.Skip("there are no valid ballots", "selection", "transitions")
	}
	add(questionForms(models), questionForms(seeds), entropies(models), entropies(seeds), x.formChanges(models))
	if matched := x.main.where("the chapter is matched", x.inMatchedChapter()).byModel(); x.hasMatches() {
		chapters := matched.by(byChapter)
		add(x.attention(matched, summaries...), x.attention(chapters, equal, source), x.attentionByStage(matched), x.attentionByGroup(matched),
			x.attention(matched.by(bySeed), equal), x.attention(chapters.by(bySeed), equal),
			x.attentionTest(matched.split(byChapter.withPooled())), x.dominance(matched))
	} else {
		a.Skip("no post is matched to coded passages", "attention", "dominance")
	}
	if len(x.main.forums) < len(x.all.forums) {
		add(x.allBlank())
	}
	a.Add(x.claims(found, paper), x.cleaning())
	a.Add(found...)
	a.Add(x.transcripts())
	if slices.ContainsFunc(x.passages.Rows(), func(p passage) bool { return p.Text != "" }) {
		a.Add(x.coding())
	}
	return nil
}

// load gathers the observations into forums, and counts the votes.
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
	if err := x.gather(); err != nil {
		return nil, err
	}
	x.countVotes()
	x.main = x.all
	if hasPersonas := func(f *forum) bool { return !strings.HasPrefix(f.Condition, allBlank) }; len(x.all.ids(hasPersonas)) < len(x.all.forums) {
		x.main = x.all.where("the forum has personas", hasPersonas)
	}
	return x, x.readPassages()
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
		return cmp.Or(strings.Compare(a.Model, b.Model), strings.Compare(a.Chapter, b.Chapter), strings.Compare(a.Condition, b.Condition), a.Seed-b.Seed)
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
			x.chapters[p.Chapter], x.labelOf[passageID{p.Chapter, p.ID}] = append(x.chapters[p.Chapter], p), p.Label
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

func (x *analysis) resampling(name ...any) stats.Resampling {
	return x.resampler(fmt.Sprintln(name...))
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }

func countOf[T any](list []T, test func(T) bool) (n int) {
	for _, item := range list {
		if test(item) {
			n++
		}
	}
	return n
}

// cleaning counts, for each model, all that a result leaves out, by cause.
func (x *analysis) cleaning() *result.Table {
	models := x.all.byModel()
	t := models.table("cleaning", "What was used and what was left out",
		"Total counts the units, and left out those with the cause. Replies that never became a post or a ballot are in the table failures. Nothing is repaired.",
		[]string{"unit", "cause"}, result.Count.Columns("total", "left_out"))
	matched := x.inMatchedChapter()
	for _, s := range models.samples {
		add := func(from lineage.Selector, unit, cause string, total, left int) {
			if total > 0 {
				t.Add(from, s.key(unit, cause)...).SetCount("total", total).SetCount("left_out", left)
			}
		}
		for _, stage := range voteStages {
			add(s.decided(stage).posts, "forum", fmt.Sprintf("no winner at stage %d", stage), len(s.forums), len(s.forums)-len(s.decided(stage).forums))
		}
		votes := s.votes.Rows()
		add(s.votes, "vote", "the voter abstained", len(votes), countOf(votes, func(v vote) bool { return v.Cause != "" }))

		ballots, faults, inSample := map[ballotID]bool{}, map[string]int{}, s.ids(func(*forum) bool { return true })
		for _, b := range s.ballots.Rows() {
			ballots[b.id()] = true
		}
		for id, why := range x.faults {
			if inSample[id.ID] {
				ballots[id] = true
				faults[why]++
			}
		}
		if len(faults) == 0 {
			add(s.ballots, "ballot", "the ballot is malformed", len(ballots), 0)
		}
		for _, why := range slices.Sorted(maps.Keys(faults)) {
			add(s.ballots, "ballot", why, len(ballots), faults[why])
		}

		questions := s.posts.Where("kind = question or reformulation", func(p post) bool { return p.Kind == question || p.Kind == reformulation })
		add(questions, "question", noForm, questions.Len(), countOf(questions.Rows(), func(p post) bool { return p.Form == "" }))
		posts := s.where("the chapter is matched", matched).posts
		add(posts, "post", notMatched, posts.Len(), countOf(posts.Rows(), func(p post) bool { return !p.isMatched() }))
		add(s.scores, "score", noScore, s.scores.Len(), countOf(s.scores.Rows(), func(o orientation) bool { return math.IsNaN(o.Score) }))
	}
	return t
}

// coding gives the story's passages in a table that the parameter story accepts.
func (x *analysis) coding() *result.Table {
	t := result.New("coding", "The story's passages and their labels",
		"E is explicit philosophical framing, C is characters inquiring together, and O is open narrative. "+
			"To change the coding, correct a copy of this table and name it in forum.story.",
		result.Key.Columns("chapter", "passage"), result.Text.Columns("label", "coding", "text"))
	t.Bulk = true
	rows := map[string]lineage.Set[passage]{}
	key := func(p passage) string { return p.Chapter + ": " + p.ID }
	for _, group := range lineage.By(x.passages, "passage", key) {
		rows[group.Key] = group.Set
	}
	for _, p := range x.passages.Rows() {
		t.Add(rows[key(p)], p.Chapter, p.ID).SetText("label", p.Label).SetText("coding", p.Coding).SetText("text", p.Text)
	}
	return t
}
