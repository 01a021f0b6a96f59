package claims

import (
	"math"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
)

// Participant names the people of a Panel, as a factor that an estimate generalises over.
const Participant = "participant"

// A Panel is the people who answered one item in one condition. Their mean is a term's
// only Answer in some cells of one unit, such as that of each model which they are compared with.
type Panel struct {
	Term    int
	Cells   []Cell
	Answers stats.PerUnit // by participant
}

// OverUnitsAndParticipants is OverUnits, widened by the variance between the panels' participants
// as it is for a SampledFactor. Participants need not have answered the same items.
func (c Contrast) OverUnitsAndParticipants(panels []Panel, lean Lean) Estimate {
	e := c.OverUnits(lean)
	ofParticipant := Influence{}
	var residual, residualDF float64
	for sample, cells := range c.Samples(lean) {
		inSample := lists.Filter(panels, func(p Panel) bool { return c.Terms[p.Term].Sample == sample })
		moves := c.movesOf(inSample, weightsInMean(cells))
		for _, participant := range lists.SortedDistinct(lo.Keys(moves)) {
			byUnit := moves[participant].InOrder()
			ofParticipant[participant] += stats.Sum(byUnit)
			if units := float64(len(byUnit)); units > 1 {
				residual += units * math.Pow(stats.SD(byUnit), 2)
				residualDF += (units - 1) * (1 - 1/float64(len(moves)))
			} else {
				residual += byUnit[0] * byUnit[0]
			}
		}
	}
	if n := len(ofParticipant); n == 0 {
		return e
	} else if n < FewestUnits {
		e.AlsoOver = append(e.AlsoOver, Sample{Participant, n})
		e.SE, e.ExactTail = math.NaN(), 0
		return e
	}
	if e = e.alsoOver(Participant, ofParticipant, residual, residualDF); e.SE > noSpread {
		e.ExactTail = 0
	} else {
		e.ExactTail = max(e.ExactTail, signTail(len(ofParticipant)))
	}
	return e
}

// weightsInMean returns each cell's weight in the mean of the units' means.
func weightsInMean(cells []CellValue) map[Cell]float64 {
	inUnit := lo.CountValuesBy(cells, func(cell CellValue) string { return cell.Unit })
	return lo.Associate(cells, func(cell CellValue) (Cell, float64) {
		return cell.Cell, 1 / float64(len(inUnit)*inUnit[cell.Unit])
	})
}

// movesOf returns how far each participant moved the estimate in each unit.
func (c Contrast) movesOf(panels []Panel, weightOf map[Cell]float64) map[string]stats.PerUnit {
	weightOfPanel := func(p Panel) float64 {
		return c.Terms[p.Term].Weight * lo.SumBy(p.Cells, func(cell Cell) float64 { return weightOf[cell] })
	}
	panels = lists.Filter(panels, func(p Panel) bool { return weightOfPanel(p) != 0 })
	meanOf := func(p Panel) float64 { return stats.Mean(p.Answers.InOrder()) }
	termMeans := map[int]float64{}
	for term, inTerm := range lo.GroupBy(panels, func(p Panel) int { return p.Term }) {
		termMeans[term] = stats.Mean(lists.Map(inTerm, meanOf))
	}

	moves := map[string]stats.PerUnit{}
	for _, p := range panels {
		n := float64(len(p.Answers))
		centre, weight := meanOf(p), weightOfPanel(p)/math.Sqrt(n*(n-1))
		if n == 1 { // one answer does not tell its participant from its item, so all of its deviation counts
			centre, weight = termMeans[p.Term], weightOfPanel(p)
		}
		for participant, value := range p.Answers {
			if moves[participant] == nil {
				moves[participant] = stats.PerUnit{}
			}
			moves[participant][p.Cells[0].Unit] += weight * (value - centre)
		}
	}
	return moves
}
