package study_test

import (
	"context"
	"fmt"
	"io"
	"os"

	"trolley/internal/engine"
	"trolley/internal/engine/stage"
	"trolley/internal/progress"
	"trolley/pipeline/lineage"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

type Design struct {
	Seats int `yaml:"seats" min:"1"`
}

type Params struct {
	Design `yaml:",inline"`
}

type seat struct {
	Model string `col:"model"`
	lineage.Origin
}

var seats = study.Table[seat]{Name: "seats"}

// seating has all four stages, and asks no model.
var seating = study.Study{
	Name:   "seating",
	Params: func() any { return &Params{Design{Seats: 1}} },
	Ingest: func(*study.Ingest) error { return nil },
	Generate: func(g *study.Generate) error {
		var rows []seat
		for _, model := range g.Models(0) {
			for range study.Params[Design](g).Seats {
				rows = append(rows, seat{model.Name, lineage.Origin{Source: lineage.Simulated}})
			}
		}
		return seats.Put(g, rows)
	},
	Analyze: func(a *study.Analyze) error {
		all, err := seats.Get(a)
		t := result.New("counts", "Seats", "A count.", result.Key.Columns("model"), result.Count.Columns("n"))
		for _, model := range lineage.By(all, "model", func(s seat) string { return s.Model }) {
			t.Add(model, model.Key).SetCount("n", model.Len())
		}
		a.Add(t)
		return err
	},
	Render: func(r *study.Render) error {
		fmt.Println(r.Result("counts").Find("sim-01").Number("n"), "seats")
		return nil
	},
}

// The engine takes a study through its stages, and skips those that are up to date.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	file := []byte("{models: [{provider: sim, model: sim-01}], seating: {seats: 3}}")
	p, err := params.Load("params.yaml", file, map[string]any{seating.Name: seating.Params()}, params.Overrides{})
	if err != nil {
		panic(err)
	}
	runner, err := engine.New(workspace.Dir(dir), "example", p, progress.New(io.Discard))
	if err != nil {
		panic(err)
	}
	for range 2 { // the second run has nothing to do
		if err := runner.Run(context.Background(), seating.ForEngine(), stage.Render, true); err != nil {
			panic(err)
		}
	}
	// Output: 3 seats
}
