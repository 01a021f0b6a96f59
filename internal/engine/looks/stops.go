package looks

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

// Table is the observation table of Stops. A run of the whole design, tested once, has none.
const Table = "looks"

// A Stop is how far one model was asked.
type Stop struct {
	Model  string  `col:"model"`
	Look   int     `col:"look" means:"The look at which the model stopped, from 1."`
	Looks  int     `col:"looks" means:"The number of looks that were planned."`
	Bought int     `col:"bought" means:"The number of slices of the design that were bought."`
	Slices int     `col:"slices" means:"The number of slices in the whole design."`
	Slice  string  `col:"slice" means:"What a slice is, such as a repetition."`
	Alpha  float64 `col:"alpha" means:"The level at which claims are tested at that look."`
	Only   string  `col:"only_claims,blank" means:"The claims whose calls were bought, if not all."`
	Why    string  `col:"why" means:"Why the model stopped there."`
	Rule   string  `col:"rule,blank" means:"The looks and the rule for stopping, as they were fixed before the first call."`
	lineage.Origin
}

// Stops returns how far each model is asked. SourceOf says whether a model is simulated or recorded.
func (p *Purchase) Stops(sourceOf func(model string) string) []Stop {
	return lists.Map(p.models, func(model string) Stop {
		look, why := p.lookOf(model), "that is the last look"
		level := p.Levels[look]
		if s, ok := p.stopped[model]; ok {
			why = s.why
			if s.asLast {
				level = p.Levels[p.last()]
			}
		}
		return Stop{
			Model: model, Look: look + 1, Looks: len(p.Slices), Bought: p.Slices[look], Slices: p.Count, Slice: p.Noun, Alpha: level,
			Only: strings.Join(p.only(), " "), Why: why, Rule: p.Rule(), Origin: lineage.Origin{Source: sourceOf(model)},
		}
	})
}

func (s Stop) isEarly() bool { return s.Look < s.Looks }

// LookOf returns the look at which claims are decided, or nil without stops.
// The claims about all models together stand at the earliest stop.
func LookOf(stops []Stop) *claims.Look {
	if len(stops) == 0 {
		return nil
	}
	look := &claims.Look{Stands: map[string]claims.Stand{}, Only: strings.Fields(stops[0].Only)}
	for _, s := range stops {
		look.Stands[s.Model] = claims.Stand{Alpha: s.Alpha, Early: s.isEarly()}
	}
	look.Stands[""] = look.Stands[lo.MinBy(stops, func(a, b Stop) bool { return a.Look < b.Look }).Model]
	return look
}

// Partial says in a sentence which part of the design some stops leave. It is "" if they leave all of it.
func Partial(stops []Stop) string {
	var parts []string
	if lo.SomeBy(stops, Stop.isEarly) {
		bought := lists.Map(stops, func(s Stop) int { return s.Bought })
		count := fmt.Sprint(lo.Min(bought))
		if lo.Min(bought) < lo.Max(bought) {
			count += fmt.Sprint(" to ", lo.Max(bought))
		}
		parts = append(parts, fmt.Sprintf("%s of %s", count, words.Count(stops[0].Slices, stops[0].Slice)))
	}
	if len(stops) > 0 && stops[0].Only != "" {
		parts = append(parts, "only the calls for "+words.List(strings.Fields(stops[0].Only)))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Part of the design was bought: " + strings.Join(parts, ", and ") + "."
}

// Sentences says where the models stopped, and why. Models that stopped alike share a sentence.
func Sentences(stops []Stop) []string {
	if len(stops) == 0 || stops[0].Looks == 1 {
		return nil
	}
	alike := lo.PartitionBy(stops, func(s Stop) string { return fmt.Sprint(s.Look, s.Why) })
	return lists.Map(alike, func(group []Stop) string {
		s := group[0]
		return fmt.Sprintf("%s stopped at look %d of %d, with %d of %s, since %s.",
			words.List(lists.Map(group, func(s Stop) string { return s.Model })), s.Look, s.Looks, s.Bought, words.Count(s.Slices, s.Slice), s.Why)
	})
}

// Outcome says where the models stopped, and which part of the design that leaves. It is "" without stops.
func Outcome(stops []Stop) string {
	return strings.TrimSpace(strings.Join(append(Sentences(stops), Partial(stops)), " "))
}

// Account is the rule and its Outcome, for a study's methods.
func Account(stops []Stop) string {
	if len(stops) == 0 {
		return ""
	}
	return strings.TrimSpace(stops[0].Rule + " " + Outcome(stops))
}

var stopsResult = result.Shared.Declare("stops",
	result.Key.Columns("model"),
	result.Count.Column("look", "The look at which the model stopped, from 1."),
	result.Count.Column("looks", "The number of looks that were planned."),
	result.Count.Column("bought", "The number of slices of the design that were bought, such as repetitions."),
	result.Count.Column("slices", "The number of slices in the whole design."),
	result.P.Column("alpha", "The level at which the model's claims are tested."),
	result.Text.Column("why", "Why the model stopped there."),
)

// Result returns the result table stops.
func Result(stops lineage.Set[Stop]) *result.Table {
	t := stopsResult.New("Where each model stopped", Account(stops.Rows()))
	for _, model := range lineage.By(stops, "model", func(s Stop) string { return s.Model }) {
		s := model.Rows()[0]
		t.Add(model, model.Key).SetCount("look", s.Look).SetCount("looks", s.Looks).SetCount("bought", s.Bought).
			SetCount("slices", s.Slices).Set("alpha", s.Alpha).SetText("why", s.Why)
	}
	return t
}
