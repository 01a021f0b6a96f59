// Package lineage ties numbers to what they came from. An observation row
// embeds an Origin; a result row keeps the Selection of observation rows that
// its Set recorded while the analysis chose them.
package lineage

import "strings"

// The sources of a row, a table or a figure.
const (
	Recorded  = "recorded"
	Imported  = "imported"
	Simulated = "simulated"
)

// SimulatedMark heads whatever is shown of simulated data.
const SimulatedMark = "Simulated data, not a finding"

// PilotMark is on the figures and the manuscript of a run under the preset pilot.
const PilotMark = "Pilot data, not a finding"

// Origin says where an observation came from.
type Origin struct {
	Source string `col:"source,optional"`
	Calls  string `col:"calls,optional"`  // journal keys, separated by spaces
	Line   string `col:"origin,optional"` // "file:line" of an imported row
}

// An Observation is a struct that embeds Origin.
type Observation interface{ From() Origin }

// From returns o, so that embedding it makes an Observation.
func (o Origin) From() Origin { return o }

// ImportedAt marks a row as read from a user's file. A simulated row stays so.
func (o *Origin) ImportedAt(place string) {
	o.Line = place
	o.Source = Combine(strings.ToLower(o.Source), Imported)
}

// Detach clears the origin of an exported row that is read back as a stimulus,
// since its calls may be in no journal here. A simulated row stays so.
func (o *Origin) Detach() {
	if strings.EqualFold(o.Source, Simulated) {
		*o = Origin{Source: Simulated}
	} else {
		*o = Origin{}
	}
}

// And returns the origin of a row that was made from both.
func (o Origin) And(other Origin) Origin {
	return Origin{
		Source: Combine(o.Source, other.Source),
		Calls:  strings.TrimSpace(o.Calls + " " + other.Calls),
		Line:   strings.TrimSpace(o.Line + " " + other.Line),
	}
}

// Combine returns the source of something made from two: simulated if either
// is, else imported if either is.
func Combine(a, b string) string {
	switch {
	case a == Simulated || b == Simulated:
		return Simulated
	case a == Imported || b == Imported:
		return Imported
	case a == "":
		return b
	}
	return a
}

// File returns the name of the file that an imported row came from.
func (o Origin) File() string { return o.Line[:max(0, strings.LastIndexByte(o.Line, ':'))] }
