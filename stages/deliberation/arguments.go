package deliberation

import (
	"cmp"
	"fmt"
	"math"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

type arguments = lineage.Set[argument]

// analyzeArguments makes the tables about what the models wrote, and not just
// which number they gave.
func analyzeArguments(a *study.Analyze, items lineage.Set[shownItem], settings Analysis) error {
	all, err := argumentsTable.Get(a)
	if err != nil {
		return err
	}
	if all.Len() == 0 {
		a.Skip("there is no arguments table", argumentMeasuresResult, receptivenessResult,
			emotionsResult, reliabilityResult, ratingSampleResult, peopleAgreementResult)
		return nil
	}
	if err := checkCalls(all); err != nil {
		return err
	}
	all = all.Where("arm = default", func(x argument) bool { return x.Arm == defaultArm })
	final := all.Where("phase = final", func(x argument) bool { return x.Phase == finalPhase }).
		Exclude("no valid rating", func(x argument) bool { return !x.onScale() })

	markers, err1 := markersSource.Get(a)
	norms, err2 := normsSource.Get(a)
	readers, err3 := loadReaders(a, all)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	words := newLexicon(markers, norms)
	wordings := lo.Associate(all.Rows(), func(x argument) (string, wording) { return x.Call, words.measure(x.Text.String()) })
	a.Add(argumentMeasures(final, words, wordings, readers), receptiveness(all, words, wordings))
	if len(readers) > 0 {
		a.Add(emotionsTable(final, readers))
	} else {
		a.Skip("no judge or classifier read the arguments", emotionsResult)
	}
	if len(readers) > 0 && readers[0].isJudge {
		a.Add(reliability(final, readers))
	} else {
		a.Skip("no judge read the arguments", reliabilityResult)
	}
	if err := analyzeEmotionScores(a, all, final); err != nil {
		return err
	}
	if inGroups := all.Where("size > 1", func(x argument) bool { return x.Size > 1 }); inGroups.Len() > 0 {
		a.Add(exampleDiscussion(inGroups))
	}
	return analyzePeople(a, final, items, settings)
}

// checkCalls refuses two texts under one call, by which wording and annotations are found.
func checkCalls(all arguments) error {
	rows, first := all.Rows(), map[string]int{}
	for i, x := range rows {
		if at, seen := first[x.Call]; !seen {
			first[x.Call] = i
		} else if rows[at].Text.String() != x.Text.String() {
			return fmt.Errorf("%s: the call %q is also that of %s; give each argument its own, and import the table again",
				x.Line, x.Call, rows[at].Line)
		}
	}
	return nil
}

func argumentSize(x argument) int { return x.Size }

// setCorrelation correlates values with the ratings of their arguments.
func setCorrelation(row *result.Row, set arguments, values []float64) {
	r, p := stats.Pearson(values, lineage.Values(set, argument.score))
	row.Set("r", r).Set("p", p)
	if math.IsNaN(r) {
		row.Notef("a correlation needs three arguments that vary in both measure and rating")
	}
}

// addMeasure writes the mean of a measure over the arguments that have it.
func addMeasure(t *result.Table, set arguments, of func(argument) float64, keys ...any) (*result.Row, arguments, []float64) {
	set = set.Exclude("not measured", func(x argument) bool { return math.IsNaN(of(x)) })
	values := lineage.Values(set, of)
	return t.Add(set, keys...).SetCount("n", len(values)).SetMean("mean", values, math.Inf(-1), math.Inf(1), "argument"), set, values
}

var argumentMeasuresResult = catalog.Declare("argument_measures",
	result.Key.Column("measure", "What was measured in the arguments."),
	readerKey, sizeKey, argumentCount, result.Number.Columns("mean", "ci_low", "ci_high"),
	result.Number.Column("r", "Pearson's correlation of the measure with the rating."),
	result.P.Columns("p"),
)

func argumentMeasures(final arguments, words *lexicon, wordings map[string]wording, readers []reader) *result.Table {
	t := argumentMeasuresResult.New("Measures of the final arguments, and their correlation with the rating",
		"Concreteness is the mean norm of an argument's words, from 1 to 5, and coverage the percentage of words with a norm. "+
			"Markers are hits in 100 words, from model-written word lists. "+standInNote+
			"Intervals (95%, t) and Pearson's r take arguments to be independent, as the paper does, so they are descriptive.")
	add := func(measure, by string, set arguments, of func(argument) float64, also func(arguments) lineage.Selector) {
		for _, size := range lineage.By(set, "size", argumentSize) {
			row, used, values := addMeasure(t, size.Set, of, measure, by, size.Key)
			setCorrelation(row, used, values)
			if also != nil {
				row.Also(also(size.Set))
			}
		}
	}
	if len(words.concreteness) > 0 {
		add("concreteness", "norms", final, func(x argument) float64 { return wordings[x.Call].concreteness }, nil)
		add("coverage", "norms", final, func(x argument) float64 { return wordings[x.Call].coverage }, nil)
	} else {
		t.Add(final, "concreteness", "norms", lineage.Pooled).Notef("there is no file of norms; `trolley fetch` gets one")
	}
	for i, name := range words.markers {
		add(name, "word list", final, func(x argument) float64 { return wordings[x.Call].markers[i] }, nil)
	}
	for _, r := range readers {
		add("harm", r.name, r.sampleOf(final), func(x argument) float64 { return r.readings[x.Call].Harm }, r.rowsFor)
	}
	return t
}

var receptivenessResult = catalog.Declare("receptiveness",
	result.Key.Column("marker", "A feature of receptive language."),
	sizeKey,
	result.Key.Column("phase", "Whether this is a turn of the discussion, or the final answer."),
	argumentCount, result.Number.Columns("mean", "ci_low", "ci_high"),
)

func receptiveness(all arguments, words *lexicon, wordings map[string]wording) *result.Table {
	t := receptivenessResult.New("Markers of receptiveness, alone and in groups",
		"Hits in 100 words, from model-written word lists that stand in for the paper's R package. Means are over arguments, with 95% t intervals.")
	sizes := lineage.By(all, "size", argumentSize)
	for i, name := range words.markers {
		for _, size := range sizes {
			for _, phase := range lineage.By(size.Set, "phase", func(x argument) string { return x.Phase }) {
				addMeasure(t, phase.Set, func(x argument) float64 { return wordings[x.Call].markers[i] }, name, size.Key, phase.Key)
			}
		}
	}
	return t
}
