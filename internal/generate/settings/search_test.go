package settings

import (
	"fmt"
	"strings"
	"testing"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

func status(code int, message string) error {
	return &provider.StatusError{Code: code, Message: message, Body: message}
}

// settle returns what a search ends with, against a model that rejects settings as it likes.
func settle(s *Search, reject func(Settings) error) string {
	for range 40 {
		err := reject(s.Current)
		if err == nil {
			return fmt.Sprint(s.Current.Adapted, s.Current.Sampling.MaxTokens, s.Current.Sampling.Thinking)
		}
		if err := s.Rejected(err); err != nil {
			return err.Error()
		}
	}
	return "no end"
}

func when(rejected func(Settings) bool, code int, message string) func(Settings) error {
	return func(s Settings) error {
		if rejected(s) {
			return status(code, message)
		}
		return nil
	}
}

func TestASearchChangesNoMoreThanItMust(t *testing.T) {
	common := llm.Sampling{Temperature: new(0.7), TopP: new(0.9), MaxTokens: 2048}
	plain := Wish{Sampling: common, Seeded: true}
	quiet := Wish{Sampling: common, Seeded: true, ProtocolOff: true, MaySwitch: true}
	low := quiet
	low.Sampling.Thinking, low.Unswitched.Thinking, low.Own = "off", "low", []string{Thinking}
	own := plain
	own.Own = []string{Temperature}

	warm := func(s Settings) bool { return s.Sampling.Temperature != nil }
	off := func(s Settings) bool { return s.Sampling.Thinking == "off" }
	over := func(limit int) func(Settings) bool {
		return func(s Settings) bool { return s.Sampling.MaxTokens > limit }
	}
	always := func(Settings) bool { return true }
	const noHost = "No endpoints found that can handle the requested parameters"
	for _, c := range []struct {
		wish   Wish
		thinks bool
		reject func(Settings) error
		want   string
	}{
		{plain, false, when(warm, 400, "temperature may only be 1 when thinking is enabled"), "[temperature] 2048"},
		{plain, false, when(func(s Settings) bool { return s.Sampling.TopP != nil }, 400, "temperature and top_p cannot both be given"), "[top_p] 2048"},
		{quiet, false, when(warm, 404, noHost), "[temperature] 2048off"},
		{quiet, false, when(func(s Settings) bool { return s.Seeded || off(s) }, 404, noHost), "[seed thinking-off] 2048"},
		{quiet, false, when(off, 400, "Unrecognized request argument supplied: reasoning_effort"), "[thinking-off] 2048"},
		{quiet, true, when(off, 400, "invalid argument"), "[max_tokens thinking-off] 25000"},
		{low, false, when(off, 400, "reasoning_effort does not support none"), "[max_tokens thinking-off] 25000low"},
		{plain, true, when(over(16384), 400, "max_tokens is too large: 25000"), "[max_tokens] 8192"},
		{plain, true, when(over(5000), 429, "Request too large for m"), "[max_tokens] 4096"},
		{plain, true, when(over(3000), 400, "maximum context length is 4096 tokens"), "[] 2048"},
		{own, false, when(warm, 400, "temperature is deprecated"), "its own entry in params.yaml sets temperature"},
		{plain, false, when(always, 400, "something else"), "something else"},
		{quiet, false, when(always, 404, noHost), noHost},
		{plain, false, when(warm, 401, "temperature"), "401"},
	} {
		if got := settle(List{}.Search("s", "m", c.wish, c.thinks, Room), c.reject); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
