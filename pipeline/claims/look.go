package claims

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"trolley/pipeline/lists"
)

// A Look is how far a run has bought its design. The nil Look is the whole design, tested once.
type Look struct {
	// Stands are by model, and under "" for the claims about all models together.
	Stands map[string]Stand
	// Only lists the claims whose calls were bought. It is empty if all were.
	Only []string
	// Cases are those that a Report has decided at this look, with their SmallestEffect.
	Cases          []Case
	SmallestEffect float64
}

// A Stand is the look at which some data are tested. The zero Stand is that of a fixed design.
type Stand struct {
	Alpha float64 // in the place of the constant Alpha
	Early bool    // the design goes on beyond it
}

func (s Stand) alpha() float64 { return cmp.Or(s.Alpha, Alpha) }

// apply gives each case its stand, and keeps the cases for whoever decides whether to go on.
func (l *Look) apply(cases []Case, smallestEffect float64) {
	if l == nil {
		return
	}
	for i := range cases {
		c := &cases[i]
		c.Stand = cmp.Or(l.Stands[c.Model], l.Stands[""])
		c.Parts = lists.Map(c.Parts, Part.remembering)
		if !IsChosen(c.ID, l.Only) {
			c.Untestable = &Caveat{Reason: NotBought, Sentence: "The run bought only the calls that other claims need."}
		}
	}
	l.Cases, l.SmallestEffect = cases, smallestEffect
}

// IsChosen reports whether a row's claim is among some, or there are none. The row's id may end in a slash and a model's name.
func IsChosen(id string, only []string) bool {
	claim, _, _ := strings.Cut(id, "/")
	return len(only) == 0 || slices.Contains(only, claim)
}

// remembering returns a part that estimates and fits once, however often it is judged.
func (p Part) remembering() Part {
	p.Estimate = Cached(p.Estimate)
	if p.Fit != nil {
		p.Fit = sync.OnceValue(p.Fit)
	}
	return p
}

// A Selection names some calls of a design: for each of some factors, the levels that they are at.
// A factor that it does not name may be at any level.
type Selection map[string][]string

// Has reports whether calls at some levels, by factor, are in the selection.
func (s Selection) Has(levels map[string]string) bool {
	for factor, level := range levels {
		if wanted, named := s[factor]; named && !slices.Contains(wanted, level) {
			return false
		}
	}
	return true
}
