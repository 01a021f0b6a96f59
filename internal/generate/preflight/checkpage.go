package preflight

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"trolley/internal/generate/backend"
	"trolley/internal/generate/provider"
	"trolley/internal/generate/settings"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// A page shows what a check finds, as it goes.
type page struct{ out io.Writer }

func (p page) line(label, format string, args ...any) {
	for text := range strings.Lines(fmt.Sprintf(format, args...)) {
		fmt.Fprintf(p.out, "  %-12s %s\n", label, words.Printable(strings.TrimSpace(text)))
		label = ""
	}
}

// model names the variable that holds the model's key, and never shows its value.
func (p page) model(m params.Model) {
	fmt.Fprintln(p.out, words.Printable(m.Name+" ("+m.ID()+")"))
	service := provider.HostOf(m.Provider, m.Model).Service
	variable := cmp.Or(m.KeyEnv, service.KeyEnv)
	switch {
	case m.Simulated():
		p.line("simulated", "there is nothing to check")
	case service.LogsIn() && variable == "":
		p.line("key", "none; Google's default credentials are used")
	case variable != "":
		p.line("key", "%s is %s", variable, words.Either(os.Getenv(variable) != "", "set", "not set"))
	default:
		p.line("key", "none is needed")
	}
}

func (p page) settings(label string, call backend.Result) {
	s := call.Settings
	p.line(label, "%s", s)
	for _, adaptation := range s.Adapted {
		p.line("", "adapted: %s", s.Explain(adaptation))
	}
	if s.TokenField != "" {
		p.line("", "adapted: %s", s.Explain(settings.TokenField))
	}
	if s.Sampling.Temperature != nil && provider.IgnoresTemperature(call.Model.Model, call.Reply.Version) {
		p.line("", "ignored: the temperature")
	}
}

func (p page) reply(label string, call backend.Result) {
	if call.Read.Cause == "" {
		p.line(label, "%s\nread as %s", backend.Quote(call.Reply.Text), words.Clip(string(call.Read.Value), 300))
	} else {
		p.line(label, "%s", backend.Diagnose(call))
	}
	usage := call.Reply.Usage
	p.line("", "latency %.1f s; %d tokens in and %d out, %s reasoning",
		float64(call.LatencyMS)/1000, usage.Input, usage.Output, words.Either(settings.Reasoned(call.Reply), "with", "without"))
}

func (p page) cost(m params.Model, dollars float64) {
	text := backend.Cost(m, dollars)
	if prices := m.Prices; prices != nil {
		text += fmt.Sprintf(", at $%v in and $%v out for a million tokens (%s)", prices.Input, prices.Output,
			words.Either(prices.Listed(), "list prices of "+provider.TableDate(), "from "+workspace.ParamsFile))
	}
	p.line("cost", "%s", text)
}
