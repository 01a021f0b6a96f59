package tabular

import (
	"slices"
	"strings"
	"testing"
)

func TestTidy(t *testing.T) {
	for column, want := range map[string]string{
		"1.0 2 10.00 3,0 gpt-4.0 007": "1 2 10 3 gpt-4.0 007",
		"1.0 1.1 1.10":                "1.0 1.1 1.10",
		"1,000 2,000":                 "1,000 2,000",
	} {
		rows := slices.Collect(slices.Chunk(strings.Fields(column), 1))
		TidyIDs(rows, 0)
		if got := strings.Join(slices.Concat(rows...), " "); got != want {
			t.Errorf("%s became %s, want %s", column, got, want)
		}
	}
}
