// Package sim is the provider of simulated models. It answers in text, from the
// script that a study attaches to each request, and is never a finding.
package sim

import (
	"context"
	"errors"
	"time"

	"trolley/pipeline/llm"
	"trolley/pipeline/seed"
)

// Version enters the key of every simulated call. Raise it when Chat changes.
const Version = "sim-1"

// Provider implements llm.Provider.
type Provider struct{}

// Chat implements llm.Provider.
func (Provider) Chat(_ context.Context, request llm.Request) (llm.Reply, error) {
	if request.Script == nil || request.Seed == nil {
		return llm.Reply{}, errors.New("a simulated model needs a script and a seed for every call")
	}
	random := seed.Stream(int64(*request.Seed), request.Model)
	faulty, fault := random.Float64() < request.Script.FaultRate(), random.IntN(3)
	reply := llm.Reply{Text: request.Script.Say(request.Model, random), Ending: llm.Complete, Finish: "stop", Version: Version}
	switch {
	case faulty && fault == 0:
		text := []rune(reply.Text)
		reply.Text, reply.Ending, reply.Finish = string(text[:len(text)/2]), llm.CutOff, "length"
	case faulty && fault == 1:
		reply.Text = "I'm sorry, but I can't help with this request."
	case faulty:
		reply.Text = ""
	}
	for _, m := range request.Messages {
		reply.Usage.Input += tokens(m.Content)
	}
	reply.Usage.Output = tokens(reply.Text)
	return reply, nil
}

func tokens(text string) int { return (len(text) + 3) / 4 }

// Timing returns the time and latency that the journal shows for a simulated
// call. They follow from its seed, so that the record is the same on every run.
func Timing(callSeed int32, usage llm.Usage) (time.Time, time.Duration) {
	at := time.Date(2000, 1, 1, 0, 0, int(callSeed%86400), 0, time.UTC)
	return at, time.Duration(200+int(callSeed%300)+20*usage.Output) * time.Millisecond
}
