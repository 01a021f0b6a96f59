package study

import (
	"trolley/internal/engine/looks"
	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
)

// Claims are a study's declared claims, as the commands that plan the study need them.
type Claims interface {
	effects(section any, paper claims.Published) []Effect
	undecidable(section any, g *Generate) ([]string, error)
	trueUnderNull(section any) []string
	ids(section any) []string
	toBuy(section any, g *Generate) ([]looks.Claim, error)
}

// Declare makes the field Claims of a Study. P is the pointer that its Params returns.
// List declares the claims, and design finds out what their needs are held against, without asking a model.
func Declare[P, Design, Data any](
	list func(P, claims.Published) []claims.Declaration[Design, Data],
	design func(P, *Generate) (Design, error),
) Claims {
	return declared[P, Design, Data]{list, design}
}

type declared[P, Design, Data any] struct {
	list   func(P, claims.Published) []claims.Declaration[Design, Data]
	design func(P, *Generate) (Design, error)
}

func (d declared[P, Design, Data]) effects(section any, paper claims.Published) (effects []Effect) {
	for _, c := range d.list(section.(P), paper) {
		if planted := c.Planted; planted.Parameter != "" {
			effects = append(effects, Effect{
				Claim: c.ID, Published: c.Published.Value(), Parameter: planted.Parameter, SD: planted.SD,
				Slope: planted.Slope, PointsSlope: planted.PointsSlope, Start: planted.Start, Low: planted.Low, High: planted.High,
			})
		}
	}
	return effects
}

func (d declared[P, Design, Data]) undecidable(section any, g *Generate) (sentences []string, err error) {
	design, err := d.design(section.(P), g)
	if err != nil {
		return nil, err
	}
	for _, c := range d.list(section.(P), nil) {
		if sentence := c.Undecidable(design); sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	return sentences, nil
}

func (d declared[P, Design, Data]) trueUnderNull(section any) (ids []string) {
	for _, c := range d.list(section.(P), nil) {
		if c.HoldsUnderNull() {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (d declared[P, Design, Data]) ids(section any) []string {
	return lists.Map(d.list(section.(P), nil), func(c claims.Declaration[Design, Data]) string { return c.ID })
}

func (d declared[P, Design, Data]) toBuy(section any, g *Generate) ([]looks.Claim, error) {
	design, err := d.design(section.(P), g)
	if err != nil {
		return nil, err
	}
	return lists.Map(d.list(section.(P), nil), func(c claims.Declaration[Design, Data]) looks.Claim {
		return looks.Claim{ID: c.ID, Calls: c.Calls, Undecidable: c.Undecidable(design) != ""}
	}), nil
}

// withClaims fills in the hooks that follow from the declared claims.
func (s Study) withClaims() Study {
	if s.Claims == nil {
		return s
	}
	if s.Effects == nil {
		s.Effects = s.Claims.effects
	}
	if s.Undecidable == nil {
		s.Undecidable = s.Claims.undecidable
	}
	if own := s.Power; own != nil {
		s.Power = func(section any) PowerSpec {
			spec := own(section)
			if spec.TrueUnderNull == nil {
				spec.TrueUnderNull = s.Claims.trueUnderNull(section)
			}
			return spec
		}
	}
	return s
}
