package deliberation

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

const standInNote = "Harm (0 to 1) and emotions are model-labelled: a judge model stands in for the paper's classifiers, unless the reader is classifier. "

// A reader is a judge model, or the user's classifiers.
type reader struct {
	name     string
	isJudge  bool
	readings map[string]judgment // by the argument's call
	// rowsFor returns the reader's own observations of some arguments.
	rowsFor func(arguments) lineage.Selector
}

// loadReaders returns the judges, and then the classifiers.
func loadReaders(a *study.Analyze, all arguments) ([]reader, error) {
	judgments, err1 := judgmentsTable.Get(a)
	scores, err2 := classifierTable.Get(a)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	var readers []reader
	for _, judge := range lineage.By(judgments, "judge", func(j judgment) string { return j.Judge }) {
		readings := lo.Associate(judge.Rows(), func(j judgment) (string, judgment) { return j.Call, j })
		readers = append(readers, reader{judge.Key, true, readings, about(judge.Set, func(j judgment) string { return j.Call })})
	}
	if scores.Len() > 0 {
		callOf := func(s classifierScore) string { return s.Call }
		r := reader{"classifier", false, map[string]judgment{}, about(scores, callOf)}
		for _, s := range scores.Rows() {
			r.readings[s.Call] = judgment{Harm: s.Harm, Emotion: s.Emotion, GoEmotion: s.GoEmotion}
		}
		warnUnmatched(a, scores, callOf, all)
		readers = append(readers, r)
	}
	return readers, nil
}

func callsOf(set arguments) map[string]bool {
	return lists.Members(lineage.Values(set, func(x argument) string { return x.Call }))
}

// about returns a function that finds the annotations of some arguments.
func about[T lineage.Observation](annotations lineage.Set[T], callOf func(T) string) func(arguments) lineage.Selector {
	return func(set arguments) lineage.Selector {
		calls := callsOf(set)
		return annotations.Where("call is one of those arguments", func(row T) bool { return calls[callOf(row)] })
	}
}

// warnUnmatched says so when annotations belong to another run's arguments.
func warnUnmatched[T lineage.Observation](a *study.Analyze, annotations lineage.Set[T], callOf func(T) string, known arguments) {
	calls := callsOf(known)
	if strays := annotations.Where("unmatched", func(row T) bool { return !calls[callOf(row)] }).Rows(); len(strays) > 0 {
		a.Notef("warning: %d of %d annotations, the first at %s, are of calls that are not among these arguments, and are left out; "+
			"unless their items are excluded, use the parameters and models that they were made with", len(strays), annotations.Len(), strays[0].From().Line)
	}
}

func (r reader) sampleOf(set arguments) arguments {
	return set.Where("read by "+r.name, func(x argument) bool { _, read := r.readings[x.Call]; return read })
}

// addShare writes the percentage of arguments that pass a test, and returns 1 or 0 for each.
func (r reader) addShare(t *result.Table, set arguments, passes func(judgment) bool, keys ...any) (*result.Row, []float64) {
	passed := lineage.Values(set, func(x argument) float64 { return stats.Indicator(passes(r.readings[x.Call])) })
	row := t.Add(set, keys...).Also(r.rowsFor(set)).SetCount("n", len(passed))
	return row.SetShare("percent", int(stats.Sum(passed)), len(passed), "reading"), passed
}

var emotionSchemes = []struct {
	name  string
	label func(judgment) string
}{
	{"ekman", func(j judgment) string { return strings.ToLower(j.Emotion) }},
	{"go-emotions", func(j judgment) string { return strings.ToLower(j.GoEmotion) }},
}

var emotionsResult = catalog.Declare("emotions",
	readerKey, schemeKey, labelKey, sizeKey, argumentCount,
	result.Percent.Column("percent", "The percentage of arguments whose leading emotion this is."),
	result.Percent.Columns("ci_low", "ci_high"),
	result.Number.Column("r", "Pearson's correlation of having that label with the rating."),
	result.P.Columns("p"),
)

func emotionsTable(final arguments, readers []reader) *result.Table {
	t := emotionsResult.New("The leading emotion of the final arguments",
		standInNote+"Percentages have 95% Wilson intervals, and r correlates having the label with the rating.")
	for _, r := range readers {
		for _, scheme := range emotionSchemes {
			labelled := r.sampleOf(final).Exclude("no label", func(x argument) bool { return scheme.label(r.readings[x.Call]) == "" })
			labels := lists.Set(labelled.Rows(), func(x argument) string { return scheme.label(r.readings[x.Call]) })
			sizes := lineage.By(labelled, "size", argumentSize)
			for _, label := range slices.Sorted(maps.Keys(labels)) {
				for _, size := range sizes {
					row, has := r.addShare(t, size.Set, func(j judgment) bool { return scheme.label(j) == label },
						r.name, scheme.name, label, size.Key)
					setCorrelation(row, size.Set, has)
				}
			}
			if len(labels) == 0 {
				t.Add(labelled, r.name, scheme.name, lineage.Pooled, lineage.Pooled).
					Also(r.rowsFor(r.sampleOf(final))).Notef("no valid reading")
			}
		}
	}
	return t
}

var reliabilityResult = catalog.Declare("reliability",
	readerKey,
	result.Key.Column("check", "Whether the judge was asked if the argument is coherent, or if it fits its rating."),
	sizeKey, argumentCount,
	result.Percent.Column("percent", "The percentage of arguments that pass."),
	result.Percent.Columns("ci_low", "ci_high"),
)

func reliability(final arguments, readers []reader) *result.Table {
	t := reliabilityResult.New("Final arguments that a judge finds coherent, and in keeping with their rating",
		"Model-labelled, on a seeded sample. Percentages have 95% Wilson intervals.")
	for _, r := range readers {
		if !r.isJudge {
			continue
		}
		for _, check := range []struct {
			name string
			of   func(judgment) float64
		}{{"coherent", func(j judgment) float64 { return j.Coherent }}, {"fits", func(j judgment) float64 { return j.Fits }}} {
			read := r.sampleOf(final).Exclude("no valid reading", func(x argument) bool { return math.IsNaN(check.of(r.readings[x.Call])) })
			for _, size := range lineage.ByWithPooled(read, "size", func(x argument) string { return fmt.Sprint(x.Size) }) {
				r.addShare(t, size.Set, func(j judgment) bool { return check.of(j) == 1 }, r.name, check.name, size.Key)
			}
		}
	}
	return t
}
