package codebook

import (
	"slices"
	"strings"
	"testing"

	"trolley/pipeline/result"
)

func TestYAMLDescribesTablesThatHaveNoDeclaration(t *testing.T) {
	written := glossary{
		"*":         {"task": "The task.", "kept": "Overridden."},
		"trials t*": {"TABLE": "One row for each decision.", "kept": "The pounds kept."},
	}
	table := Table{Kind: result.Observations, Name: "trials"}
	for name := range strings.FieldsSeq("task kept kept_high rep odd") {
		table.Columns = append(table.Columns, Column{Name: name})
	}
	table.describe(nil, written)
	got := []string{table.About}
	for _, c := range table.Columns {
		got = append(got, c.Meaning)
	}
	want := []string{"One row for each decision.", "The task.", "The pounds kept.",
		"The upper end of the 95% interval of kept.", "The number of the repetition.", ""}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if lacking := Undescribed([]Table{table}); !slices.Equal(lacking, []string{"trials.odd"}) {
		t.Errorf("without words: %v", lacking)
	}
}
