package yamlstudy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/params"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// Params are the contents of study.yaml, with params.yaml and the command line laid over them.
type Params struct {
	Heading          `yaml:",inline"`
	Design           `yaml:",inline"`
	Analysis         `yaml:",inline"`
	study.Wording    `yaml:",inline"`
	study.Labelling  `yaml:",inline"`
	study.Keying     `yaml:",inline"`
	study.Exclusions `yaml:",inline"`
	raters.Sampling  `yaml:",inline"`

	Definition Definition `yaml:"-"`
}

// A Definition is a study.yaml as it was read.
type Definition struct {
	file string
	data []byte
	err  error
}

// OwnFile makes study.yaml the lowest layer of the parameters.
func (p *Params) OwnFile() (string, []byte, error) {
	return p.Definition.file, p.Definition.data, p.Definition.err
}

// Heading is what render reads.
type Heading struct {
	Version int     `yaml:"version" min:"1" max:"1"` // of the file's format
	Title   string  `yaml:"title"`
	Labels  []Label `yaml:"labels" named:"name"`
}

func defaults(name string, definition Definition) *Params {
	return &Params{
		Heading: Heading{Version: 1},
		Design: Design{
			Study: name, Repetitions: 10, Group: Group{Rounds: 2},
			Sim: Planted{Effect: 0.8, EffectSD: 0.3, ItemSD: 1, ModelSD: 0.3, ConversationSD: 0.5},
		},
		Analysis:   Analysis{SmallestEffect: claims.SmallestEffect},
		Sampling:   raters.DefaultSampling,
		Definition: definition,
	}
}

// Check applies the rules that need no table; ingest applies the others.
func (p *Params) Check() error {
	switch a := p.answerOf(defaultMeasure); {
	case p.ReversedScale && a.isChoice():
		return params.Invalid("reversed_scale", "a choice has no scale, and is shown in both orders already; remove this")
	case p.ReversedScale && len(a.Scale)+len(a.Number) == 0:
		return params.Invalid("reversed_scale", "this swaps the ends of the measure answer, which is no scale or number here; remove it")
	}
	return cmp.Or(p.Design.check(), p.Analysis.check())
}

// among returns an error about a key, unless its word is one of the choices.
func among(key, what, word string, choices []string) error {
	switch {
	case slices.Contains(choices, word):
		return nil
	case len(choices) == 0:
		return params.Invalid(key, "there is no %s %q, nor any other; add it, or remove this", what, word)
	}
	problem := fmt.Sprintf("there is no %s %q; did you mean %q?", what, word, words.Nearest(word, choices))
	if word == "" {
		problem = fmt.Sprintf("name a %s.", what)
	}
	return params.Invalid(key, "%s The choices are %s", problem, words.Clip(strings.Join(choices, ", "), 400))
}
