package forum

import (
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

const attentionMethod = "Percent of attention on explicit framing (e), characters' inquiry (c) and open narrative (o). Posts are averaged within a forum, " +
	"forums within a cell of model, chapter and seed, and then the cells. Intervals are 95% t intervals over forums. " + orderMethod

var attentionColumns = slices.Concat(
	forumCount,
	result.Count.Column("posts", "The number of matched posts."),
	result.Percent.Column("e", "The percentage of attention on explicit framing."),
	result.Percent.Column("c", "The percentage of attention on characters' inquiry."),
	result.Percent.Column("o", "The percentage of attention on open narrative."),
	result.Percent.Columns("e_low", "e_high", "c_low", "c_high", "o_low", "o_high"),
	orderColumns,
)

func (x *analysis) addAttention(t *result.Table, posts lineage.Set[post], summary string, keys ...any) {
	focuses, used := x.focuses(posts, summary)
	row := t.Add(used, keys...).Also(x.passagesOf(focuses)).SetCount("forums", len(focuses)).SetCount("posts", used.Len())
	for i, label := range labels {
		column := strings.ToLower(label)
		mean, values := weighted(focuses, i)
		row.Set(column, mean)
		if summary != source {
			low, high := stats.MeanInterval(values, 0.95)
			row.Set(column+"_low", max(0, low)).Set(column+"_high", min(100, high))
		}
	}
	if !math.IsNaN(row.Number("e")) {
		setOrder(row, focuses, summary != source)
	}
	switch {
	case len(focuses) == 0:
		row.Notef("no post can be used")
	case math.IsNaN(row.Number("e")):
		row.Notef("a chapter has no words")
	case summary == source:
		row.Notef("the text's own shares have no interval")
	case len(focuses) == 1:
		row.Notef("an interval needs more than one forum")
	}
}

func (x *analysis) passagesOf(focuses []focus) lineage.Set[passage] {
	read := lists.Set(focuses, focus.chapter)
	return x.passages.Where("the chapters of these forums", func(p passage) bool { return read[p.Chapter] }).
		Exclude("the passage has no label", func(p passage) bool { return p.Label == "" })
}

var summaryColumns = slices.Concat(
	result.Key.Column("summary", "How a post's matches are weighted, or source for the chapter's own shares."),
	attentionColumns,
)

var (
	attentionResult              = catalog.Declare("attention", result.Key.Columns("model"), summaryColumns)
	attentionByChapterResult     = catalog.Declare("attention_by_chapter", result.Key.Columns("model"), chapterKey, summaryColumns)
	attentionBySeedResult        = catalog.Declare("attention_by_seed", result.Key.Columns("model"), seedKey, summaryColumns)
	attentionByChapterSeedResult = catalog.Declare("attention_by_chapter_seed", result.Key.Columns("model"), chapterKey, seedKey, summaryColumns)
)

func (x *analysis) attention(spec *result.Spec, b breakdown, summaries ...string) *result.Table {
	t := b.table(spec, "The kinds of passage that posts draw on", attentionMethod+
		"Equal counts each of a post's two matches half, words weighs posts by length, strongest takes the first match, and source is the chapter's own shares by words.")
	for _, s := range b.samples {
		for _, summary := range summaries {
			x.addAttention(t, s.posts, summary, s.key(summary)...)
		}
	}
	return t
}

var attentionByStageResult = catalog.Declare("attention_by_stage", result.Key.Columns("model"), stageKey, attentionColumns)

func (x *analysis) attentionByStage(b breakdown) *result.Table {
	t := b.table(attentionByStageResult, "The kinds of passage that posts draw on, by stage",
		attentionMethod+"Each match counts half.")
	for _, s := range b.samples {
		for _, stage := range lineage.By(s.posts, "stage", func(p post) int { return p.Stage }) {
			x.addAttention(t, stage.Set, equal, s.key(stage.Key)...)
		}
	}
	return t
}

var attentionByGroupResult = catalog.Declare("attention_by_group",
	result.Key.Columns("model"),
	result.Key.Column("group", "A group of values."),
	attentionColumns,
)

func (x *analysis) attentionByGroup(b breakdown) *result.Table {
	t := b.table(attentionByGroupResult, "The kinds of passage that posts draw on, by group of values",
		attentionMethod+"Each match counts half. A group's row is of the forums that seat the whole group.")
	for _, s := range b.samples {
		groups := s.where("mode = grouped", func(f *forum) bool { return f.grouped }).split(byCondition)
		for _, part := range slices.Concat(groups.samples, s.split(byMode).samples) {
			x.addAttention(t, part.posts, equal, part.keys...)
		}
	}
	return t
}

var attentionTestResult = catalog.Declare("attention_test",
	result.Key.Columns("model"), chapterKey,
	result.Key.Column("label", "The kind of passage, which is explicit philosophical framing (E), characters' inquiry (C) or open narrative (O)."),
	result.Percent.Column("attention", "The percentage of attention on passages with the label."),
	result.Percent.Column("source", "The label's share of the chapter's words, in percent."),
	result.Number.Column("ratio", "Attention over source."),
	result.Percent.Column("chance", "The label's share of the passages, in percent."),
	result.P.Columns("p"),
	result.P.Column("p_words", "The p-value once the passages' lengths are allowed for.").Headed("p (by words)"),
)

// attentionTest gives attention the base rates that the paper lacks.
func (x *analysis) attentionTest(b breakdown) *result.Table {
	t := b.table(attentionTestResult, "Attention against the text's own make-up",
		"Ratio is attention ÷ source, the label's share of the words. Chance is its share of the passages, which a matcher that picks at random would give it. "+
			"P permutes the labels among each chapter's passages. P words does so after taking each passage's share of the words from its attention, so that length earns nothing.")
	for _, s := range b.samples {
		focuses, used := x.focuses(s.posts, equal)
		sources, _ := x.focuses(s.posts, source)
		for i, label := range labels {
			attention, _ := weighted(focuses, i)
			share, _ := weighted(sources, i)
			keys := s.key(label)
			row := t.Add(used, keys...).Also(x.passagesOf(focuses)).Set("attention", attention).
				Set("source", share).Set("ratio", attention/share)
			if len(focuses) == 0 {
				row.Notef("no post can be used")
				continue
			}
			chance := 0.0
			for _, f := range focuses {
				passages := x.chapters[f.Chapter]
				chance += f.weight * percent(lo.CountBy(passages, func(p passage) bool { return p.Label == label }), len(passages))
			}
			test := x.resampling(t.Name, keys).WithinStrata(x.strata(label, focuses, nil))
			row.Set("chance", chance).SetPermutation(test)
			if math.IsNaN(test.P) {
				row.Notef("no chapter has passages both with and without this label")
			} else if !math.IsNaN(share) {
				row.Set("p_words", x.resampling(t.Name, keys).WithinStrata(x.strata(label, focuses, sources)).P)
			}
		}
	}
	return t
}

// strata returns, for each chapter, the overall attention on each passage, less that of a baseline.
func (x *analysis) strata(label string, focuses, baseline []focus) (strata []stats.Stratum) {
	amounts := map[passageID]float64{}
	for i, f := range focuses {
		for id, part := range f.passages {
			if baseline != nil {
				part -= baseline[i].passages[id]
			}
			amounts[passageID{f.Chapter, id}] += f.weight * part
		}
	}
	for _, chapter := range lo.Uniq(lists.Map(focuses, focus.chapter)) {
		var s stats.Stratum
		for _, p := range x.chapters[chapter] {
			if amount := amounts[passageID{chapter, p.ID}]; p.Label == label {
				s.Marked = append(s.Marked, amount)
			} else {
				s.Unmarked = append(s.Unmarked, amount)
			}
		}
		strata = append(strata, s)
	}
	return strata
}

var dominanceResult = catalog.Declare("dominance",
	result.Key.Columns("model"), forumCount,
	result.Count.Column("e_dominant", "The number of forums in which E exceeds both C and O."),
	result.Count.Column("ordered", "The number of forums in which E > C > O."),
	result.Percent.Column("percent", "The percentage of forums in which E dominates."),
	result.Percent.Columns("ci_low", "ci_high"), cellCount,
	result.Count.Column("cells_e_dominant", "The number of cells in which E exceeds both C and O.").Headed("Cells E dominant"),
	result.Count.Column("cells_ordered", "The number of cells in which E > C > O."),
)

func (x *analysis) dominance(b breakdown) *result.Table {
	t := b.table(dominanceResult, "How often explicit framing dominates",
		"E dominates where E > C and E > O, and the shares are ordered where E > C > O; a tie is neither. Percent is of forums, with a 95% Wilson interval. "+
			"A cell is the mean of the forums of one model, chapter and seed.")
	for _, s := range b.samples {
		focuses, used := x.focuses(s.posts, equal)
		var forums, cells []shares
		position := map[ID]int{}
		for _, f := range focuses {
			if _, known := position[f.cell()]; !known {
				position[f.cell()] = len(cells)
				cells = append(cells, shares{})
			}
			for i, share := range f.shares {
				cells[position[f.cell()]][i] += share // only the order of the shares matters, so the sum need not be divided
			}
			forums = append(forums, f.shares)
		}
		dominant := lo.CountBy(forums, shares.dominant)
		t.Add(used, s.keys...).SetShare("percent", dominant, len(forums), "forum").Also(x.passagesOf(focuses)).
			SetCount("forums", len(forums)).SetCount("e_dominant", dominant).SetCount("ordered", lo.CountBy(forums, shares.ordered)).
			SetCount("cells", len(cells)).SetCount("cells_e_dominant", lo.CountBy(cells, shares.dominant)).
			SetCount("cells_ordered", lo.CountBy(cells, shares.ordered))
	}
	return t
}
