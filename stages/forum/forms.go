package forum

import (
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// The sets of questions.
const (
	proposed     = "proposed"
	reformulated = "reformulated"
	selected     = "selected"
)

var questionSets = []string{proposed, reformulated, selected}

const noForm = "the question has neither form nor text"

// holds reports whether one of the forum's posts is in a set of questions.
func (f *forum) holds(set string, p post) bool {
	if set == selected {
		winner := f.winner(questionStage)
		return winner != nil && winner.Post == p.Post
	}
	return set == proposed && p.Kind == question || set == reformulated && p.Kind == reformulation
}

// forms returns those of the forum's questions in a set.
func (f *forum) forms(set string) (forms []string) {
	for _, p := range f.posts {
		if p.Form != "" && f.holds(set, p) {
			forms = append(forms, p.Form)
		}
	}
	return forms
}

// questions leaves out the forums that lack one of the sets, and narrows the posts to those sets.
func (s sample) questions(sets ...string) sample {
	forums := lo.Associate(s.forums, func(f *forum) (ID, *forum) { return f.ID, f })
	s.posts = s.posts.Where("set = "+strings.Join(sets, " or "), func(p post) bool {
		return slices.ContainsFunc(sets, func(set string) bool { return forums[p.ID].holds(set, p) })
	}).Exclude(noForm, func(p post) bool { return p.Form == "" })
	return s.exclude("the forum has no question in a set", func(f *forum) bool {
		return slices.ContainsFunc(sets, func(set string) bool { return len(f.forms(set)) == 0 })
	})
}

// A formMeasure reduces the forms of a forum's questions to a number.
type formMeasure func(forms []string) float64

func shareOf(form string) formMeasure {
	return func(forms []string) float64 {
		return percent(lo.CountBy(forms, func(f string) bool { return f == form }), len(forms))
	}
}

// entropy is Shannon's, in bits.
func entropy(forms []string) (bits float64) {
	for _, form := range parse.Forms {
		if p := shareOf(form)(forms) / 100; p > 0 && p < 1 {
			bits -= p * math.Log2(p)
		}
	}
	return bits
}

func (of formMeasure) in(set string) func(*forum) float64 {
	return func(f *forum) float64 { return of(f.forms(set)) }
}

var questionFormsColumns = slices.Concat(
	setKey,
	result.Key.Column("form", "The question's form, as a rule finds it."),
	result.Count.Column("count", "The number of questions with the form."),
	result.Percent.Column("pooled_percent", "Their percentage, with all questions weighted equally."),
	result.Percent.Column("forum_percent", "Their percentage, with all forums weighted equally."),
	result.Percent.Columns("ci_low", "ci_high"),
)

var (
	questionFormsResult       = catalog.Declare("question_forms", result.Key.Columns("model"), questionFormsColumns)
	questionFormsBySeedResult = catalog.Declare("question_forms_by_seed", result.Key.Columns("model"), seedKey, questionFormsColumns)
)

func questionForms(spec *result.Spec, b breakdown) *result.Table {
	t := b.table(spec, "The forms of the proposed, reformulated and selected questions",
		"Forms are found by rule. Pooled shares weigh questions equally. Forum shares weigh forums equally, and have a 95% t interval over forums.")
	for _, whole := range b.samples {
		for _, set := range questionSets {
			s := whole.questions(set)
			forms := lineage.Values(s.posts, func(p post) string { return p.Form })
			for _, form := range parse.Forms {
				row := t.Add(s.posts, s.key(set, form)...).SetCount("count", lo.CountBy(forms, func(f string) bool { return f == form })).
					Set("pooled_percent", shareOf(form)(forms)).SetMean("forum_percent", lists.Map(s.forums, shareOf(form).in(set)), 0, 100, "forum")
				s.alsoBallots(row, set)
			}
		}
	}
	return t
}

// alsoBallots adds the votes behind the selected questions to a row's lineage.
func (s sample) alsoBallots(row *result.Row, set string) {
	if set == selected {
		row.Also(s.ballots.Where("stage = 2", func(b ballot) bool { return b.Stage == questionStage }))
	}
}

var entropyColumns = slices.Concat(
	setKey, forumCount,
	result.Number.Column("bits", "The mean Shannon entropy of a forum's question forms."),
	result.Number.Columns("ci_low", "ci_high"),
)

var (
	entropyResult       = catalog.Declare("entropy", result.Key.Columns("model"), entropyColumns).InR(rEntropy)
	entropyBySeedResult = catalog.Declare("entropy_by_seed", result.Key.Columns("model"), seedKey, entropyColumns)
)

func entropies(spec *result.Spec, b breakdown) *result.Table {
	t := b.table(spec, "The variety of question forms within a forum",
		"Shannon entropy of the five forms, in bits, averaged over forums, with a 95% t interval. The paired change is in the table form_changes.")
	for _, whole := range b.samples {
		for _, set := range []string{proposed, reformulated} {
			s := whole.questions(set)
			t.Add(s.posts, s.key(set)...).SetCount("forums", len(s.forums)).
				SetMean("bits", lists.Map(s.forums, formMeasure(entropy).in(set)), 0, math.Log2(float64(len(parse.Forms))), "forum")
		}
	}
	return t
}

// A change is b − a within a forum.
type change struct {
	measure, a, b string
	of            formMeasure
	most          float64
}

var (
	eitherOrRise   = change{parse.EitherOr, proposed, reformulated, shareOf(parse.EitherOr), 100}
	eitherOrByVote = change{parse.EitherOr, reformulated, selected, shareOf(parse.EitherOr), 100}
	entropyChange  = change{"entropy", proposed, reformulated, entropy, math.Log2(float64(len(parse.Forms)))}
)

func (c change) delta(f *forum) float64 {
	return stats.Difference(c.of(f.forms(c.a)), c.of(f.forms(c.b)))
}

func (c change) in(s sample) (sample, []float64) {
	s = s.questions(c.a, c.b)
	return s, lists.Map(s.forums, c.delta)
}

var formChangesResult = catalog.Declare("form_changes",
	result.Key.Columns("model"), measureKey, result.Key.Columns("a", "b"), forumCount,
	result.Number.Column("delta", "The mean over forums of b less a."),
	result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"),
)

func (x *analysis) formChanges(b breakdown) *result.Table {
	t := b.table(formChangesResult, "How the questions change within a forum",
		"Delta is the mean over forums of b − a: in percentage points for the share of either-or questions, and in bits for entropy. "+
			"It has a 95% t interval and a sign-flip test over forums.")
	for _, whole := range b.samples {
		for _, c := range []change{eitherOrRise, eitherOrByVote, entropyChange} {
			s, deltas := c.in(whole)
			keys := s.key(c.measure, c.a, c.b)
			s.alsoBallots(t.Add(s.posts, keys...).SetCount("forums", len(deltas)).SetMean("delta", deltas, -c.most, c.most, "forum").
				SetPermutation(x.resampling(t.Name, keys).SignFlip(deltas)), c.b)
		}
	}
	return t
}
