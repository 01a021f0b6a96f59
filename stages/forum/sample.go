package forum

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

// A forum is what the observations say of one.
type forum struct {
	ID
	posts   []post // in the order of posting
	tallies map[int]tally
	grouped bool // its condition seats more than one value's personas
}

func (f *forum) winner(stage int) *standing { return f.tallies[stage].winner() }

// authors counts those who posted.
func (f *forum) authors() int {
	return len(lists.Set(f.posts, func(p post) string { return p.Author }))
}

// A sample is some forums with their rows. It is only ever narrowed as a whole,
// so the rows that a result names are those of the forums that it used.
type sample struct {
	keys    []any // of the result rows
	forums  []*forum
	posts   lineage.Set[post]
	ballots lineage.Set[ballot]
	votes   lineage.Set[vote]
	scores  lineage.Set[orientation]
}

// key returns the sample's keys, followed by more.
func (s sample) key(more ...any) []any { return slices.Concat(s.keys, more) }

func among[T interface{ forum() ID }](ids map[ID]bool) func(T) bool {
	return func(row T) bool { return ids[row.forum()] }
}

// where narrows the sample to the forums that a result is about.
func (s sample) where(scope string, keep func(*forum) bool) sample {
	kept := lists.Filter(s.forums, keep)
	ids := lists.Set(kept, (*forum).forum)
	return sample{
		s.keys, kept,
		s.posts.Where(scope, among[post](ids)), s.ballots.Where(scope, among[ballot](ids)),
		s.votes.Where(scope, among[vote](ids)), s.scores.Where(scope, among[orientation](ids)),
	}
}

// exclude sets aside forums that a result cannot use, and records why. Split a
// sample first: narrowing it afterwards would forget them.
func (s sample) exclude(reason string, drop func(*forum) bool) sample {
	ids := lists.Set(lists.Filter(s.forums, drop), (*forum).forum)
	if len(ids) == 0 {
		return s
	}
	return sample{
		s.keys, slices.DeleteFunc(slices.Clone(s.forums), drop),
		s.posts.Exclude(reason, among[post](ids)), s.ballots.Exclude(reason, among[ballot](ids)),
		s.votes.Exclude(reason, among[vote](ids)), s.scores.Exclude(reason, among[orientation](ids)),
	}
}

// decided leaves out the forums that lack a winner at any of the stages.
func (s sample) decided(stages ...int) sample {
	return s.exclude("the forum has no winner", func(f *forum) bool {
		return slices.ContainsFunc(stages, func(stage int) bool { return f.winner(stage) == nil })
	})
}

// evidence returns the candidates and the ballots of some votes.
func (s sample) evidence(stages ...int) (lineage.Set[post], lineage.Set[ballot]) {
	scope := "stage = " + strings.ReplaceAll(strings.Trim(fmt.Sprint(stages), "[]"), " ", " or ")
	isCandidate := func(p post) bool { return slices.Contains(stages, p.Stage) && p.Kind == candidateAt[p.Stage] }
	return s.posts.Where("candidates at "+scope, isCandidate),
		s.ballots.Where(scope, func(b ballot) bool { return slices.Contains(stages, b.Stage) })
}

// A factor is a key column by which forums are split.
type factor struct {
	column string
	of     func(*forum) string
	pooled bool // a row for all follows
}

const (
	singleValue = "single-value"
	grouped     = "grouped"
)

var (
	byModel     = factor{"model", func(f *forum) string { return f.Model }, true}
	byChapter   = factor{"chapter", func(f *forum) string { return f.Chapter }, false}
	bySeed      = factor{"seed", func(f *forum) string { return strconv.Itoa(f.Seed) }, false}
	byCondition = factor{"condition", func(f *forum) string { return f.Condition }, false}
	byMode      = factor{"mode", func(f *forum) string { return words.Either(f.grouped, grouped, singleValue) }, false}
)

func (f factor) withPooled() factor {
	f.pooled = true
	return f
}

// A breakdown is the samples of a table's rows.
type breakdown struct {
	caption string // what it adds to that of the main table
	samples []sample
}

// split returns the sample's breakdown by a single factor.
func (s sample) split(f factor) breakdown { return breakdown{samples: []sample{s}}.split(f) }

// by returns the breakdown of a table of its own.
func (b breakdown) by(f factor) breakdown {
	b.caption += ", by " + f.column
	return b.split(f)
}

func (b breakdown) split(f factor) breakdown {
	var samples []sample
	for _, s := range b.samples {
		levels := lists.Set(s.forums, f.of)
		for _, level := range slices.SortedFunc(maps.Keys(levels), compareNaturally) {
			part := s.where(f.column+" = "+level, func(one *forum) bool { return f.of(one) == level })
			part.keys = s.key(level)
			samples = append(samples, part)
		}
		s.keys = s.key(lineage.Pooled)
		if f.pooled {
			samples = append(samples, s)
		}
	}
	b.samples = samples
	return b
}

// table starts a table whose first keys are the factors of the breakdown.
func (b breakdown) table(spec *result.Spec, caption, method string) *result.Table {
	return spec.New(caption+b.caption, method)
}

var digits = regexp.MustCompile(`\d+`)

// compareNaturally puts "chapter 2" before "chapter 10".
func compareNaturally(a, b string) int {
	pad := func(number string) string { return strings.Repeat("0", max(0, 20-len(number))) + number }
	return cmp.Or(strings.Compare(digits.ReplaceAllStringFunc(a, pad), digits.ReplaceAllStringFunc(b, pad)), strings.Compare(a, b))
}
