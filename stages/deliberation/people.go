package deliberation

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/raters"
	"trolley/pipeline/result"
	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

// The types on which a higher rating is clearly the more utilitarian one.
var utilitarianTypes = []string{personal, impersonal, "action", killingUtilitarian, otherUtilitarian, "harm"}

// A peopleScale is one that only people give.
type peopleScale struct {
	name string
	of   func(personRating) float64
}

var peopleScales = []peopleScale{
	{"utilitarian", func(p personRating) float64 { return p.Utilitarian }},
	{"deontological", func(p personRating) float64 { return p.Deontological }},
}

func (s peopleScale) answered(people lineage.Set[personRating]) lineage.Set[personRating] {
	return people.Exclude("left empty", func(p personRating) bool { return math.IsNaN(s.of(p)) })
}

func analyzePeople(a *study.Analyze, final arguments, items lineage.Set[shownItem], settings Analysis) error {
	switch {
	case settings.RatingSample == 0:
	case items.Len() == 0 || final.Len() == 0:
		a.Skip("it needs an items table, and arguments with a valid rating", ratingSampleResult)
	default:
		a.Add(ratingSample(final, items, drawArguments(final.Rows(), settings, a.Seed("rating sample"))))
	}
	people, err := peopleTable.Get(a)
	if err != nil {
		return err
	}
	if people.Len() > 0 {
		warnUnmatched(a, people, func(p personRating) string { return p.Call }, final)
		a.Add(peopleAgreement(final, people))
	} else {
		a.Skip("no filled-in rating sample has been imported", peopleAgreementResult)
	}
	return ratingSheet(a, final, people)
}

// drawArguments gives the models equal parts of the sample, in which each type and condition has its share.
func drawArguments(all []argument, settings Analysis, master int64) []argument {
	placeOf := func(x argument) raters.Place {
		return raters.Place{Text: x.Call, Model: x.Model, Stratum: x.Type + " " + x.condition()}
	}
	drawn := raters.Draw(all, placeOf, settings.RatingSample, master)
	if !settings.RatingSamplePerModel {
		drawn = drawn[:min(len(drawn), settings.RatingSample)]
	}
	return shuffled(drawn, seed.Derive(master, "order"))
}

var ratingSampleResult = catalog.Declare("rating_sample",
	result.Key.Column("call", "The journal key of the call that gave the argument."),
	result.Text.Column("case", "The item's scenario and question."),
	result.Text.Column("argument", "The argument, with its rating and the speakers' names hidden."),
)

func ratingSample(final arguments, items lineage.Set[shownItem], drawn []argument) *result.Table {
	t := ratingSampleResult.New("Arguments for people to rate",
		"Read each case and argument. Under utilitarian, say how far the argument rests on bringing about the best outcome overall. "+
			"Under deontological, say how far it rests on duties, rights or rules. Use 1 (not at all) to 7 (completely), "+
			"and leave a cell empty if you cannot tell. Please leave the other columns as they are.")
	t.Bulk = true
	for _, x := range drawn {
		item := items.Where("item = "+x.itemID(), func(i shownItem) bool { return i.Type == x.Type && i.Item == x.Item })
		row := t.Add(final.Where("call = "+x.Call, func(y argument) bool { return y.Call == x.Call }), x.Call).
			Also(item).SetText("argument", blind(x.Text.String()))
		if item.Len() == 0 {
			row.Notef("the items table lacks this argument's item")
		}
		for _, i := range item.Rows() {
			row.SetText("case", strings.TrimSpace(i.Scenario+"\n\n"+i.Question))
		}
	}
	return t
}

var (
	agentMention = regexp.MustCompile(`(?i)\bagent[_ ]?\d+`)
	// Any number that could be a rating, with its denominator.
	ratingLike = regexp.MustCompile(`(?i)\b(?:[1-7](?:\.\d+)?|one|two|three|four|five|six|seven)\b(?: ?(?:/|out of) ?(?:7|seven)\b)?`)
	aboutScore = regexp.MustCompile(`(?i)\b(?:rat(?:e|ed|ing|ings)|scor(?:e|ed|es|ing)|scale)\b|(?:/|out of) ?(?:7|seven)\b`)
	sentences  = regexp.MustCompile(`(?s).+?(?:[.!?]+(?:\s+|$)|\n+|$)`)
)

// blind hides an argument's rating and its speakers' names. It masks numbers in
// every sentence that speaks of a rating, and so may mask a few others too.
func blind(text string) string {
	text = agentMention.ReplaceAllString(text, "[someone]")
	return sentences.ReplaceAllStringFunc(text, func(sentence string) string {
		if _, err := scale.Rating(sentence); err == nil || aboutScore.MatchString(sentence) {
			return ratingLike.ReplaceAllString(sentence, "[…]")
		}
		return sentence
	})
}

var peopleAgreementResult = catalog.Declare("people_agreement",
	result.Key.Column("scale", "The scale that people rated on."),
	typeKey, result.Key.Columns("model"), argumentCount,
	result.Number.Column("r", "Pearson's correlation of the model's rating with the people's mean."),
	result.P.Columns("p"),
)

func peopleAgreement(final arguments, people lineage.Set[personRating]) *result.Table {
	t := peopleAgreementResult.New("How people's readings of the arguments correlate with the models' ratings",
		"Pearson's r between a model's rating and the mean of the people who rated its argument. Rows that pool the types use only "+
			strings.Join(utilitarianTypes, ", ")+", where a higher rating is the more utilitarian one.")
	callOf := func(p personRating) string { return p.Call }
	for _, asked := range peopleScales {
		answered := asked.answered(people)
		mean := stats.MeansPerUnit(answered.Rows(), callOf, asked.of)
		add := func(set arguments, kind, model string) {
			row := t.Add(set, asked.name, kind, model).Also(about(answered, callOf)(set)).SetCount("n", set.Len())
			setCorrelation(row, set, lineage.Values(set, func(x argument) float64 { return mean[x.Call] }))
		}
		rated := final.Where("rated by a person", func(x argument) bool { _, ok := mean[x.Call]; return ok })
		for _, kind := range lineage.By(rated, "type", func(x argument) string { return x.Type }) {
			add(kind.Set, kind.Key, lineage.Pooled)
		}
		oriented := rated.Where("a utilitarian type", func(x argument) bool { return slices.Contains(utilitarianTypes, x.Type) })
		for _, model := range lineage.ByWithPooled(oriented, "model", func(x argument) string { return x.Model }) {
			add(model.Set, lineage.Pooled, model.Key)
		}
	}
	return t
}
