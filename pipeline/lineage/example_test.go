package lineage_test

import (
	"encoding/json"
	"fmt"
	"math"

	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
)

// An analysis narrows a table to the rows that it needs, and the Set records
// which those were. result.Table.Add stores that record with the result.
func Example() {
	type rating struct {
		Model string
		Value float64
		lineage.Origin
	}
	recorded := lineage.Origin{Source: lineage.Recorded}
	all := lineage.All("ratings", []rating{
		{"a", 2, recorded},
		{"a", 4, recorded},
		{"a", math.NaN(), recorded},
		{"b", 7, lineage.Origin{Source: lineage.Simulated}},
	})

	valid := all.Exclude("no rating", func(r rating) bool { return math.IsNaN(r.Value) })
	for _, model := range lineage.By(valid, "model", func(r rating) string { return r.Model }) {
		values := lineage.Values(model.Set, func(r rating) float64 { return r.Value })
		record, _ := json.Marshal(model.Selection())
		fmt.Printf("%s has the mean %v\n%s\n", model.Key, stats.Mean(values), record)
	}
	// Output:
	// a has the mean 3
	// {"table":"ratings","source":"recorded","scope":["model = a"],"used":"1-2","excluded":[{"reason":"no rating","rows":"3"}]}
	// b has the mean 7
	// {"table":"ratings","source":"simulated","scope":["model = b"],"used":"4"}
}
