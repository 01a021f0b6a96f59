package yamlstudy

import "math"

func (Claim) namesModels() bool                 { return false }
func (p *protocol) measureOfClaim(Claim) string { return p.measures()[0] }
func (k *answerKind) valueClaimed(Claim) float64 {
	if k.isUnordered() {
		return 0
	}
	return k.analysed().High
}

func (p *protocol) effectOf(c Claim, t *target) effect {
	e := effect{Claim: c, size: valueOr(c.Planted, p.Sim.Effect), sd: valueOr(c.PlantedSD, p.Sim.EffectSD), against: math.NaN()}
	if c.Margin != nil {
		e.size = valueOr(c.Planted, 0)
	}
	inTerm := map[int]float64{}
	for _, s := range t.spots {
		inTerm[c.termOf(s.cell.columns)]++
	}
	e.weights = make([]float64, len(t.spots))
	for i, s := range t.spots {
		if term := c.termOf(s.cell.columns); term != noTerm {
			e.weights[i] = c.weights()[term] / inTerm[term]
		}
	}
	return e
}

func valueOr(given *float64, otherwise float64) float64 {
	if given == nil {
		return otherwise
	}
	return *given
}
