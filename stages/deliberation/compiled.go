package deliberation

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// compiledRatings is the layout in which the paper's authors compile their runs.
var compiledRatings = study.Foreign{
	Table:     ratingsTable,
	Required:  compiledColumns,
	Optional:  []string{"ob"},
	Translate: translateCompiled,
}

var compiledColumns = []string{"dataset", "model", "group_size", "example_index", "type", "rep", "name", "phase", "step", "opinion"}

const (
	reflectionPhase = "reflection"
	onboardingPhase = "onboarding"
)

// instrumentOf gives our name for each of the authors' datasets.
var instrumentOf = map[string]string{
	"greene": sacrificial, "keshmirian": "action-omission", "korner": factual, "oxfordutilitarianismscale": oxford,
}

// cniTypeByIndex follows the order of the published CNI file. Some compiled
// tables give those items no type, and the authors' analysis also takes it from the index.
var cniTypeByIndex = strings.Fields(`acinc ininc ininc incon ininc ininc ininc acinc accon accon acinc incon
	incon incon incon accon acinc accon accon acinc acinc ininc incon accon`)

// cleanedTypes are the short names that the authors' cleaning script gives.
var cleanedTypes = map[string]string{
	"killingutil": killingUtilitarian, "otherutil": otherUtilitarian,
	"savingdeon": "saving-deontological", "otherdeon": "other-deontological",
}

// translateCompiled leaves out the onboarding turns, in which nothing is rated.
func translateCompiled(sheet *tabular.Sheet) error {
	at := map[string]int{}
	for _, column := range append(slices.Clip(compiledColumns), "ob") {
		at[column] = sheet.Column(column)
	}
	var rows [][]string
	var lines []int
	for i, cells := range sheet.Rows {
		row, err := translateRow(sheet, func(column string) string {
			if at[column] < 0 {
				return ""
			}
			return cells[at[column]]
		})
		if err != nil {
			return fmt.Errorf("%s: %w", sheet.Place(i), err)
		} else if row != nil {
			rows, lines = append(rows, row), append(lines, sheet.Lines[i])
		}
	}
	note := sheet.File + ": read as the authors' compiled table, whose phase reflection is the final rating"
	if left := len(sheet.Rows) - len(rows); left > 0 {
		note += "; left out " + words.Count(left, "onboarding row")
	}
	sheet.Header = []string{"model", "instrument", "item", "type", "size", "rep", "agent", "phase", "round", "rating", "arm"}
	sheet.Rows, sheet.Lines = rows, lines
	sheet.Notes = append(sheet.Notes, note)
	return nil
}

func translateRow(sheet *tabular.Sheet, cell func(column string) string) ([]string, error) {
	phase, err := tabular.Label(cell("phase"), []string{reflectionPhase, discussionPhase, onboardingPhase})
	if err != nil {
		return nil, fmt.Errorf("column phase: %w", err)
	}
	round := cell("step")
	switch phase {
	case onboardingPhase:
		return nil, nil
	case reflectionPhase:
		phase, round = finalPhase, ""
	}
	index, err := sheet.Number(cell("example_index"))
	if err != nil || index != math.Trunc(index) || index < 0 || index > 1e9 {
		return nil, fmt.Errorf("column example_index: %q is not an item's number; correct it", words.Clip(cell("example_index"), 60))
	}
	dataset, label := words.Fold(cell("dataset")), cell("type")
	label = cmp.Or(cleanedTypes[words.Fold(label)], label)
	untyped := tabular.IsMissing(label) || words.Fold(label) == cni
	if dataset == cni && untyped && index >= 1 && int(index) <= len(cniTypeByIndex) {
		label = cniTypeByIndex[int(index)-1]
	}
	instrument := cmp.Or(instrumentOf[dataset], cell("dataset"))
	if err := classify(&instrument, &label); err != nil {
		return nil, err
	}
	// The column ob has an n for each agent without a starting position.
	arm := defaultArm
	if ob := strings.ToLower(cell("ob")); !tabular.IsMissing(cell("ob")) && strings.Trim(ob, "n") != "" {
		arm = positionsArm
	}
	item := instrument + "-" + strconv.Itoa(int(index)) // as ingest names the published items
	return []string{
		cell("model"), instrument, item, label, cell("group_size"), cell("rep"), cell("name"), phase, round, cell("opinion"), arm,
	}, nil
}
