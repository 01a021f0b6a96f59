package report

import (
	"strings"

	"trolley/internal/engine/history"
	"trolley/pipeline/lineage"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// A dataKind tells a reader how far to trust a study's numbers.
type dataKind struct{ Class, Name, Warning string }

var (
	realData      = dataKind{"real", "Real models", ""}
	importedData  = dataKind{"imported", "Imported data", ""}
	simulatedData = dataKind{"simulated", "Simulated",
		lineage.SimulatedMark + ". The effects were planted, and the verdicts are those that real data like these would get."}
	pilotData = dataKind{"pilot", "Pilot",
		"A pilot, not a finding. Real models answered, but in a design so small that it only tries out the machinery."}
)

// kindOf knows a pilot by the preset in the study's history, since no stage reads that parameter.
func kindOf(dir workspace.Dir, outputs workspace.Outputs, s summary) (dataKind, error) {
	hasUnsimulatedVerdicts := len(s.Scorecard.Lines) > 0 && !s.Scorecard.Simulated
	switch {
	case s.Source == lineage.Imported:
		return importedData, nil
	case s.Source == lineage.Simulated && len(s.SimulatedModels) == 0 && !hasUnsimulatedVerdicts:
		return simulatedData, nil
	}
	h, err := history.Read(dir, s.Study)
	if err != nil {
		return dataKind{}, err
	}
	kind := realData
	if h.RanUnder("pilot", outputs.Variant(), s.Params) {
		kind = pilotData
	}
	if s.Source == lineage.Simulated {
		return dataKind{"simulated", "Partly simulated", strings.TrimSpace(kind.Warning + " " + whatIsSimulated(s))}, nil
	}
	return kind, nil
}

// whatIsSimulated is the warning of a study that has both simulated data and others.
func whatIsSimulated(s summary) string {
	what := "Some of the data is simulated."
	if len(s.SimulatedModels) > 0 {
		what = "The replies of " + words.List(s.SimulatedModels) + " are simulated, and the others are real."
	}
	if s.Scorecard.Simulated {
		return what + " The table of claims rests on simulated data too, so none of its verdicts is a finding."
	}
	return what + " No verdict rests on simulated data. A table or figure that does is marked Simulated."
}
