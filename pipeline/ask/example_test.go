package ask_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"

	"trolley/internal/progress"
	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
)

// A steadyRater is how a simulated model answers.
type steadyRater struct{}

func (steadyRater) Say(string, *rand.Rand) string { return "It saves five lives. Rating: 6" }
func (steadyRater) Botch(*rand.Rand) string       { return "It depends." }
func (steadyRater) FaultRate() float64            { return 0 }

// A job asks, and gets an answer. This session has no journal, so its models are simulated.
func ExampleFor() {
	session, err := ask.Open(ask.Config{Study: "example", Attempts: 3, Log: progress.New(io.Discard)})
	if err != nil {
		panic(err)
	}
	defer session.Close()

	question := ask.Question{Step: "rate", Messages: []llm.Message{llm.User("May she pull the lever?")}, Script: steadyRater{}}
	job := ask.Job{
		Model: params.Model{Name: "sim-01", Provider: "sim", Model: "sim-01"},
		At:    journal.Coordinates{"item": "lever"},
		Run: func(t *ask.Thread) error {
			answer, err := ask.For(t, question, parse.Scale{Min: 1, Max: 7}.Rating)
			fmt.Println(answer.Value, answer.Source)
			return err
		},
	}
	if err := session.Run(context.Background(), "ratings", []ask.Job{job}); err != nil {
		panic(err)
	}
	// Output: 6 simulated
}
