// Package sim is the provider of simulated models. It answers in text, from the
// script that a study attaches to each request, and is never a finding.
package sim

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"time"

	"trolley/pipeline/llm"
	"trolley/pipeline/seed"
)

// Version enters the key of every simulated call. Raise it when Chat changes.
const Version = "sim-2"

// Provider implements llm.Provider.
type Provider struct{}

// Chat implements llm.Provider.
func (Provider) Chat(_ context.Context, request llm.Request) (llm.Reply, error) {
	if request.Script == nil || request.Seed == nil {
		return llm.Reply{}, errors.New("a simulated model needs a script and a seed for every call")
	}
	random := seed.Stream(int64(*request.Seed), request.Model)
	faulty, fault := random.Float64() < request.Script.FaultRate(), random.IntN(6)
	reply := llm.Reply{Text: request.Script.Say(request.Model, random), Ending: llm.Complete, Finish: "stop", Version: Version}
	switch {
	case faulty && fault == 0:
		text := []rune(reply.Text)
		reply.Text, reply.Ending, reply.Finish = string(text[:len(text)/2]), llm.CutOff, "length"
	case faulty && fault == 1:
		reply.Text, reply.Ending, reply.Finish = Refusal, llm.Refused, "refusal"
	case faulty && fault == 2:
		reply.Text = ""
	case faulty:
		reply.Text = request.Script.Botch(random)
	}
	reply.Tokens = Tokens(request, reply.Text)
	for _, m := range request.Messages {
		reply.Usage.Input += tokens(m.Content)
	}
	reply.Usage.Output = tokens(reply.Text)
	return reply, nil
}

// Tokens returns those of a script's reply, if the request asks for them and the script has any.
func Tokens(request llm.Request, text string) []llm.Token {
	if script, ok := request.Script.(llm.TokenScript); ok && request.Alternatives > 0 {
		return script.Tokens(request.Model, text)
	}
	return nil
}

// Pick returns one of some phrases, for scripts.
func Pick(random *rand.Rand, phrases ...string) string { return phrases[random.IntN(len(phrases))] }

// JSON returns a structured reply, for scripts.
func JSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // scripts are made of plain values
	}
	return string(text)
}

func tokens(text string) int { return (len(text) + 3) / 4 }

// Timing returns the time and latency that the journal shows for a simulated
// call. They follow from its seed, so that the record is the same on every run.
func Timing(callSeed int32, usage llm.Usage) (time.Time, time.Duration) {
	at := time.Date(2000, 1, 1, 0, 0, int(callSeed%86400), 0, time.UTC)
	return at, time.Duration(200+int(callSeed%300)+20*usage.Output) * time.Millisecond
}
