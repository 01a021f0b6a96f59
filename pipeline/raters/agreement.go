package raters

import (
	"fmt"
	"math"
	"strconv"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

const (
	bootstrapDraws = 2000
	fewestTexts    = 10 // for an interval
	enoughTexts    = 30 // for one that covers α in over 90% of samples
)

// The values of the column between.
const (
	amongPeople = "people"
	WithJudge   = "people and judge"
)

// AgreementResult declares the table rater_agreement.
var AgreementResult = result.Shared.Declare("rater_agreement",
	measureKey,
	result.Key.Column("between", "Whether people are compared with each other, or with a judge."),
	result.Key.Column("judge", "The judge that people are compared with; none among people."),
	result.Text.Column("level", "The level of measurement, which sets the distance between two answers."),
	result.Count.Column("raters", "The number of people."),
	result.Count.Column("texts", "The number of texts that the questions are about, which the bootstrap resamples."),
	result.Count.Column("n", "The number of questions."),
	result.Percent.Column("percent_equal", "The percentage of pairs of answers that are the same."),
	result.Number.Column("alpha", "Krippendorff's α, where 1 is full agreement and 0 is chance.").Headed("Krippendorff's α"),
	result.Number.Columns("ci_low", "ci_high"),
)

func newAgreement() *result.Table {
	return AgreementResult.New("How well people agree with each other and with each judge",
		fmt.Sprintf("Krippendorff's α, at the measure's level. Among people it is over the n questions that at least two answered. "+
			"With a judge it is over the pairs of the judge's answer and one person's, so agreement among people does not raise it. "+
			"The 95%% percentile interval is from %d bootstrap draws of whole texts, and holds for these raters only. "+
			"No other result uses people's answers in place of a judge's.", bootstrapDraws))
}

// An Answer is one person's answer to one question.
type Answer struct{ Text, Unit, Rater, Value string }

// compare adds a measure's rows to the table of agreement. The judged rows are those of the units that people answered.
func compare[T lineage.Observation](s *Sheet, m Measure, ratings lineage.Set[Rating], judged lineage.Set[T],
	unitOf func(T) string, read func(T) Reading, show func(T) Display,
) {
	texts, categories := map[string]string{}, map[string]map[string]string{}
	for _, row := range judged.Rows() {
		unit := unitOf(row)
		texts[unit], categories[unit] = read(row).Text, show(row).Categories
		s.used[[2]string{unit, m.Name}] = true
	}
	counted := func(unit, answer string) string {
		if categories[unit] == nil {
			return answer
		}
		return categories[unit][answer]
	}
	ratings = ratings.Exclude("it fits no question", func(r Rating) bool { return texts[r.Unit] == "" })
	isNoChoice := func(r Rating) bool { return counted(r.Unit, r.Answer) == "" }
	if wrong := ratings.Where("no choice", isNoChoice).Rows(); len(wrong) > 0 {
		s.analyze.Notef("warning: %s: %q is not among that question's choices, so it is left out (%s in all); correct it there",
			wrong[0].Line, wrong[0].Answer, words.Count(len(wrong), "answer"))
	}
	ratings = ratings.Exclude("it is not among the choices", isNoChoice)
	if ratings.Len() == 0 {
		return
	}
	answerOf := func(r Rating) Answer { return Answer{texts[r.Unit], r.Unit, r.Rater, counted(r.Unit, r.Answer)} }
	AmongPeople(s, m, ratings, answerOf).Also(judged)

	for _, judge := range lineage.By(judged, "judge", func(row T) string { return read(row).Judge }) {
		valid := judge.Exclude("the judge gave no valid answer", func(row T) bool { return counted(unitOf(row), read(row).Answer) == "" })
		verdicts := map[string]string{}
		for _, row := range valid.Rows() {
			verdicts[unitOf(row)] = counted(unitOf(row), read(row).Answer)
		}
		paired := ratings.Exclude("the judge gave no valid answer", func(r Rating) bool { return verdicts[r.Unit] == "" })
		answers := lineage.Values(paired, answerOf)
		units := map[string][][]string{}
		for _, a := range answers {
			units[a.Text] = append(units[a.Text], []string{a.Value, verdicts[a.Unit]})
		}
		row := s.agreement.Add(paired, m.Name, WithJudge, judge.Key).Also(valid)
		s.setAlpha(row, m, answers, units, "the judge gave no valid answer to these questions")
	}
}

// AmongPeople adds the agreement among people on a measure. Add does so itself; this is for a measure that no judge gives.
func AmongPeople[T lineage.Observation](s *Sheet, m Measure, ratings lineage.Set[T], answerOf func(T) Answer) *result.Row {
	byUnit := map[string][]string{}
	for _, a := range lineage.Values(ratings, answerOf) {
		byUnit[a.Unit] = append(byUnit[a.Unit], a.Value)
	}
	shared := ratings.Exclude("no other person answered it", func(row T) bool { return len(byUnit[answerOf(row).Unit]) < 2 })
	answers := lineage.Values(shared, answerOf)
	units, listed := map[string][][]string{}, map[string]bool{}
	for _, a := range answers {
		if !listed[a.Unit] {
			listed[a.Unit] = true
			units[a.Text] = append(units[a.Text], byUnit[a.Unit])
		}
	}
	row := s.agreement.Add(shared, m.Name, amongPeople, "none")
	s.setAlpha(row, m, answers, units, "no question was answered by two people")
	return row
}

// setAlpha fills in a row from the units of each text.
func (s *Sheet) setAlpha(row *result.Row, m Measure, answers []Answer, units map[string][][]string, ifNone string) {
	raters := lists.Set(answers, func(a Answer) string { return a.Rater })
	questions := lists.Set(answers, func(a Answer) string { return a.Unit })
	row.SetText("level", string(m.Level)).SetCount("raters", len(raters)).SetCount("texts", len(units)).SetCount("n", len(questions))
	if len(units) == 0 {
		row.Notef("%s", ifNone)
		return
	}
	c := coincide(m.Level, m.valuesOf(units))
	row.Set("percent_equal", c.percentEqual())
	if len(questions) < 2 {
		row.Notef("α needs two questions")
		return
	}
	alpha := c.alpha()
	row.Set("alpha", alpha)
	switch {
	case math.IsNaN(alpha):
		row.Notef("all answers are the same, so there is no α")
	case len(units) < fewestTexts:
		row.Notef("an interval needs %d texts", fewestTexts)
	case alpha == 1:
		row.Notef("no answers disagree, so the bootstrap gives no interval")
	case m.Level == Nominal && c.percentEqual() == 0:
		row.Notef("no answers agree, so the bootstrap gives no interval")
	default:
		interval := c.interval(s.analyze.Resampler(bootstrapDraws)(AgreementResult.Name, m.Name, row.Text("between"), row.Text("judge")))
		row.SetInterval(interval.Low, interval.High).Setting("draws", bootstrapDraws)
		if len(units) < enoughTexts {
			row.Notef("with fewer than %d texts the interval is too narrow", enoughTexts)
		}
		if interval.Undefined > 0 {
			row.Notef("there is no α in %s, whose answers are all the same", words.Count(interval.Undefined, "bootstrap draw"))
		}
	}
}

// valuesOf turns answers into numbers. Those of labels are arbitrary.
func (m Measure) valuesOf(units map[string][][]string) (texts []textValues) {
	var labels []string
	valueOf := func(answer string) float64 {
		if m.Level != Nominal {
			value, _ := strconv.ParseFloat(answer, 64) // Number wrote it
			return value
		}
		return float64(lists.Include(&labels, answer))
	}
	for _, text := range lists.SortedByKey(units) {
		var converted textValues
		for _, unit := range text {
			converted = append(converted, lists.Map(unit, valueOf))
		}
		texts = append(texts, converted)
	}
	return texts
}
