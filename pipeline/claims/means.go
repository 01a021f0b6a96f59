package claims

import (
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
)

// Sides is Difference with names for the two means, which a claim's row then keeps.
func Sides(a, b string) []Term { return []Term{{Name: a, Weight: -1}, {Name: b, Weight: 1}} }

// means returns the mean of each name among the terms. They rest on the contrast's own cells, and
// are weighted as its estimate is, so that two sides differ by exactly the effect.
func (c Contrast) means(estimate func(Contrast, Lean) Estimate) (means []result.Mean) {
	var names []string
	for _, term := range c.Terms {
		if term.Name != "" {
			lists.Include(&names, term.Name)
		}
	}
	for _, name := range names {
		if value := estimate(c.only(name), AsObserved).Value; isFinite(value) {
			means = append(means, result.Mean{Of: name, Value: result.Round(value)})
		}
	}
	return means
}

// only returns the weighted mean of the terms with one name. The other terms weigh nothing, and still decide which cells count.
func (c Contrast) only(name string) Contrast {
	total := 0.0
	c.Terms = slices.Clone(c.Terms)
	for i, term := range c.Terms {
		if term.Name != name {
			c.Terms[i].Weight = 0
		}
		total += c.Terms[i].Weight
	}
	for i := range c.Terms {
		c.Terms[i].Weight /= total
	}
	return c
}
