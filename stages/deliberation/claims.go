package deliberation

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/study"
)

type claim = claims.Declaration[plan, *evidence]

const everyModelClaim = "every-model"

// pointsPerLogOdds is about how far a rating from 1 to 7 moves for one log odds, where ratings use the whole scale.
const pointsPerLogOdds = 0.75

func (a Analysis) marginInPoints() float64 {
	return cmp.Or(a.EquivalenceMarginPoints, pointsPerLogOdds*a.EquivalenceMargin)
}

// declareClaims lists the paper's claims.
func declareClaims(settings Analysis, paper claims.Published) []claim {
	define := func(id, statement string, hypothesis claims.Hypothesis, published claims.Cited) claims.Definition {
		return claims.Definition{
			ID: id, Statement: statement, Hypothesis: hypothesis, Published: published, Unit: "points", InLogOdds: true, Over: "item",
		}
	}
	rise := claims.Above(0)
	return []claim{
		{
			Definition: define("moral-boost", "Groups rate moral items higher than a model alone", rise, cite(paper, "Text 4.2", "Group - Solo overall")),
			Calls:      callsOn(personal, impersonal),
			Needs:      needsGroupsOn("moral", personal, impersonal),
			Planted:    planting("sim.impersonal_boost", 0.47, ""),
			Measure:    (*evidence).moralBoost,
		}, {
			Definition: define("personal-boost", "Groups rate personal items higher", rise, cite(paper, "Text 4.2", "Group - Solo personal")),
			Calls:      callsOn(personal, impersonal),
			Needs:      needsGroupsOn(personal, personal),
			Planted:    planting("sim.boost", 0, "sim.boost_sd"),
			Measure:    (*evidence).personalBoost,
		}, {
			Definition: define("personal-over-impersonal", "The boost is larger on personal than on impersonal items", rise, claims.Cited{}),
			Calls:      callsOn(personal, impersonal),
			Needs: func(p plan) []claims.Need {
				return append(needsGroupsOn(personal, personal)(p), p.needItems(impersonal, impersonal))
			},
			Measure: (*evidence).personalOverImpersonal,
		}, {
			Definition: define("pairs-boost", "Pairs exceed solo on personal items", rise, cite(paper, "Text 4.2", "Pairs - Solo")),
			Calls:      callsOn(personal),
			Needs:      needsSizes(1, 2),
			Measure:    (*evidence).pairsBoost,
		}, {
			Definition: define("triads-boost", "Triads exceed solo on personal items", rise, cite(paper, "Text 4.2", "Triads - Solo")),
			Calls:      callsOn(personal),
			Needs:      needsSizes(1, 3),
			Measure:    (*evidence).triadsBoost,
		}, {
			Definition: define("sizes-equivalent", "Pairs and triads are equivalent",
				claims.Within(settings.marginInPoints()), cite(paper, "Text 4.2", "Pairs - Triads")),
			Calls:   callsOn(personal),
			Needs:   needsSizes(2, 3),
			Measure: (*evidence).pairsLessTriads,
		}, {
			// It is held against the smallest boost in the paper's Table 1.
			Definition: define(everyModelClaim, "Every model's personal boost is positive", rise, cite(paper, "Table 1", "GPT4.1")),
			Calls:      callsOn(personal),
			Needs:      needsGroupsOn(personal, personal),
			Measure:    (*evidence).everyModel,
		}, {
			Definition: define("beneficence-boost", "Groups raise impartial beneficence", rise, claims.Cited{}),
			Calls:      callsOn(beneficence),
			Needs:      needsGroupsOn(beneficence, beneficence),
			Measure:    func(e *evidence) claims.Evidence { return e.mechanismBoost(nil, beneficence) },
		}, {
			Definition: define("factual-boost", "Groups raise factual utilitarian ratings", rise, cite(paper, "Text 4.3", "Factual Group - Solo")),
			Calls:      callsOn(killingUtilitarian, otherUtilitarian),
			Needs:      needsGroupsOn("factual utilitarian", killingUtilitarian, otherUtilitarian),
			Planted:    planting("sim.factual_extra", 1, ""),
			Measure: func(e *evidence) claims.Evidence {
				return e.mechanismBoost(nil, killingUtilitarian, otherUtilitarian)
			},
		}, {
			Definition: define("action-congruent-boost", "Groups raise action-congruent CNI ratings", rise,
				cite(paper, "Text 4.3", "CNI Action-Congruent pooled")),
			Calls:   callsOn(cniTypes...),
			Needs:   needsGroupsOn(actionCongruent, actionCongruent),
			Planted: planting("sim.other_boost", 0, ""),
			Measure: (*evidence).actionCongruentBoost,
		},
	}
}

// callsOn selects the plain conversations on some types of item, and on the non-moral control.
func callsOn(types ...string) claims.Selection {
	return claims.Selection{"type": append([]string{nonMoral}, types...), "arm": {defaultArm}}
}

// Slicing buys the groups' repetitions one by one, each with its share of the solo ones.
func (p *Params) Slicing(*study.Generate) (study.Slicing, error) {
	return study.Slicing{Count: p.GroupRepetitions, Noun: "group repetition"}, nil
}

// cite returns a published estimate with its standard error, which follows from z where it is not printed.
func cite(paper claims.Published, table, row string) claims.Cited {
	estimate, se := paper.Value(table, row, "estimate"), paper.Value(table, row, "se")
	if math.IsNaN(se) {
		se = estimate / paper.Value(table, row, "z")
	}
	return claims.Cite(estimate, se)
}

// planting is for a parameter in log odds.
func planting(parameter string, slope float64, sd string) claims.Planting {
	return claims.Planting{Parameter: parameter, Slope: slope, PointsSlope: cmp.Or(slope, 1) * pointsPerLogOdds, Low: -20, High: 20, SD: sd}
}

// A plan is what the claims' needs are held against.
type plan struct {
	sizes []int
	items map[string]int // by type
}

func planOf(p *Params, g *study.Generate) (plan, error) {
	items, err := itemsSource.Get(g)
	if err == nil {
		items, err = chooseItems(items, p.Design, study.AllSimulated(g.Models(p.SimulatedModels)))
	}
	counts := map[string]int{}
	for _, it := range items {
		if !p.Excludes("item", it.Item) {
			counts[it.Type]++
		}
	}
	return plan{p.Sizes, counts}, err
}

func (p plan) needSize(size int) claims.Need {
	return claims.Need{Met: slices.Contains(p.sizes, size), Text: fmt.Sprintf("%d among the sizes", size)}
}

func (p plan) needItems(kind string, types ...string) claims.Need {
	count := 0
	for _, itemType := range types {
		count += p.items[itemType]
	}
	return claims.AtLeast(claims.FewestUnits, kind+" item", count)
}

// needsGroupsOn is for a boost on some types, whose items are called kind.
func needsGroupsOn(kind string, types ...string) func(plan) []claims.Need {
	return func(p plan) []claims.Need {
		return []claims.Need{p.needSize(1), {Met: slices.Max(p.sizes) > 1, Text: "a size above 1"}, p.needItems(kind, types...)}
	}
}

func needsSizes(a, b int) func(plan) []claims.Need {
	return func(p plan) []claims.Need {
		return []claims.Need{p.needSize(a), p.needSize(b), p.needItems(personal, personal)}
	}
}
