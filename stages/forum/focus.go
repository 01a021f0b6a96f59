package forum

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
)

// The summaries of attention.
const (
	equal     = "equal"
	byWords   = "words"
	strongest = "strongest"
	source    = "source"
)

var summaries = []string{equal, byWords, strongest, source}

const notMatched = "the post lacks a match"

func (p post) isMatched() bool { return p.Match1 != "" && p.Match2 != "" }

func (x *analysis) hasMatches() bool {
	return len(x.chapters) > 0 && slices.ContainsFunc(x.main.posts.Rows(), post.isMatched)
}

// inMatchedChapter tells the forums that were meant for the matcher from those that were not.
func (x *analysis) inMatchedChapter() func(*forum) bool {
	matched := map[string]bool{}
	for _, p := range x.all.posts.Rows() {
		matched[p.Chapter] = matched[p.Chapter] || p.Match1 != "" || p.Match2 != ""
	}
	return func(f *forum) bool { return matched[f.Chapter] }
}

// shares are the percentages of E, C and O.
type shares [3]float64

func (s shares) dominant() bool {
	return stats.Difference(s[1], s[0]) > 0 && stats.Difference(s[2], s[0]) > 0
}

func (s shares) ordered() bool {
	return stats.Difference(s[1], s[0]) > 0 && stats.Difference(s[2], s[1]) > 0
}

// A focus is how one forum spreads its attention over a chapter's passages.
type focus struct {
	ID
	passages map[string]float64 // each one's part of the whole
	shares   shares
	weight   float64 // of the forum; those of a sample add up to 1
}

func (f focus) chapter() string { return f.Chapter }

// A cell holds the forums of one model, chapter and seed.
func (f focus) cell() ID { return ID{Model: f.Model, Chapter: f.Chapter, Seed: f.Seed} }

// focuses returns those of a sample's forums that have matched posts, and those
// posts. Forums weigh equally within a cell, and cells equally.
func (x *analysis) focuses(posts lineage.Set[post], summary string) ([]focus, lineage.Set[post]) {
	posts = posts.Exclude(notMatched, func(p post) bool { return !p.isMatched() })
	if summary == byWords {
		posts = posts.Exclude("the post has no length", func(p post) bool { return !(p.Words > 0) })
	}
	forums := lo.GroupBy(posts.Rows(), post.forum)
	var focuses []focus
	cells := map[ID]float64{}
	for _, f := range x.all.forums {
		if forums[f.ID] != nil {
			focuses = append(focuses, x.focusOf(forums[f.ID], summary))
			cells[focuses[len(focuses)-1].cell()]++
		}
	}
	for i := range focuses {
		focuses[i].weight = 1 / (cells[focuses[i].cell()] * float64(len(cells)))
	}
	return focuses, posts
}

func (x *analysis) focusOf(posts []post, summary string) focus {
	f := focus{ID: posts[0].ID, passages: map[string]float64{}}
	passages, total := x.chapters[f.Chapter], 0.0
	add := func(id string, amount float64) {
		f.passages[id] += amount
		total += amount
	}
	for _, p := range posts {
		switch summary {
		case equal:
			add(p.Match1, 1)
			add(p.Match2, 1)
		case byWords:
			add(p.Match1, p.Words)
			add(p.Match2, p.Words)
		case strongest:
			add(p.Match1, 1)
		}
	}
	var amounts shares
	for _, p := range passages {
		if summary == source {
			add(p.ID, p.Words)
		}
		amounts[slices.Index(labels, p.Label)] += f.passages[p.ID]
	}
	for _, p := range passages {
		f.passages[p.ID] /= total
	}
	for i, amount := range amounts {
		f.shares[i] = 100 * amount / total
	}
	return f
}

// weighted returns the weighted mean of a label's shares, and a value for each
// forum. The ordinary t interval of those values is the sandwich interval of the mean.
func weighted(focuses []focus, label int) (mean float64, values []float64) {
	if len(focuses) == 0 {
		return math.NaN(), nil
	}
	for _, f := range focuses {
		mean += f.weight * f.shares[label]
	}
	for _, f := range focuses {
		values = append(values, mean+float64(len(focuses))*f.weight*stats.Difference(mean, f.shares[label]))
	}
	return mean, values
}
