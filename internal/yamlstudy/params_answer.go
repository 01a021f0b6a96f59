package yamlstudy

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/words"
)

// Answer is a kind of answer. It has exactly one of the first five fields.
type Answer struct {
	Scale   []int     `yaml:"scale" min:"-1000" max:"1000"` // its ends
	Choice  []string  `yaml:"choice"`                       // the columns of the items that hold the options
	Options []string  `yaml:"options"`                      // words
	Number  []float64 `yaml:"number"`                       // the ends of its range
	Free    string    `yaml:"free" short:"value"`           // the word text

	Labels    []string `yaml:"labels"`    // of a choice's places, by default 1, 2, …
	Unordered bool     `yaml:"unordered"` // the options are no scale
	Label     string   `yaml:"label"`
	Reverse   string   `yaml:"reverse"`
	Flip      []Flip   `yaml:"flip" named:"factor"`
	Read      string   `yaml:"read" oneof:"reply|probabilities|"` // empty is reply
	JSON      bool     `yaml:"json"`
	Fields    []string `yaml:"fields"` // of text, before the answer in a JSON reply
}

// A Flip re-keys the answers at one level of a factor, or at several.
type Flip struct {
	Factor string   `yaml:"factor"`
	Level  string   `yaml:"level,omitempty" short:"value"`
	Levels []string `yaml:"levels,omitempty" short:"list"`
}

func (f Flip) levels() []string { return lo.Compact(append([]string{f.Level}, f.Levels...)) }

const freeText = "text"

func (a Answer) isChoice() bool { return len(a.Choice) > 0 }
func (a Answer) isText() bool   { return a.Free != "" }

// isWhole reports whether every answer that a model writes is read as a whole number.
func (a Answer) isWhole() bool { return len(a.Number) == 0 }

// optionNames returns the words or the columns that the values 0, 1, … stand for. A scale and a number have none.
func (a Answer) optionNames() []string { return slices.Concat(a.Options, a.Choice) }

// isUnordered reports whether a value is only the position of an option, so that a mean of values says nothing.
func (a Answer) isUnordered() bool {
	return len(a.Choice) > 2 || a.Unordered && len(a.Options) > 2
}

// unit is that of a difference between answers.
func (a Answer) unit() string {
	return words.Either(len(a.optionNames()) == 2 || a.isUnordered(), "share", points)
}

// analysed is the range of the column answer.
func (a Answer) analysed() claims.Scale {
	switch {
	case len(a.Scale) > 0:
		return claims.Scale{Low: float64(a.Scale[0]), High: float64(a.Scale[1])}
	case len(a.Number) > 0:
		return claims.Scale{Low: a.Number[0], High: a.Number[1]}
	}
	return claims.Scale{Low: 0, High: float64(len(a.optionNames()) - 1)}
}

// shown is the range of the column answered. For options it holds their places in the prompt, from 1.
func (a Answer) shown() parse.Scale {
	if options := len(a.optionNames()); options > 0 {
		return parse.Scale{Min: 1, Max: float64(options)}
	}
	return parse.Scale{Min: a.analysed().Low, Max: a.analysed().High}
}

// spellings returns what a model writes for each whole number of shown, in order. A number and free text have none.
func (a Answer) spellings() (spellings []string) {
	if written := slices.Concat(a.Options, a.Labels); len(written) > 0 || !a.isWhole() || a.isText() {
		return written
	}
	for n := int(a.shown().Min); n <= int(a.shown().Max); n++ {
		spellings = append(spellings, strconv.Itoa(n))
	}
	return spellings
}

// mostPoints is the limit of the ordinal model.
const mostPoints = 200

// check takes the key of study.yaml at which the answer stands.
func (a Answer) check(key string) error {
	switch {
	case a.isText() && a.Free != freeText, lo.Count([]bool{len(a.Scale) > 0, a.isChoice(), len(a.Options) > 0, !a.isWhole(), a.isText()}, true) != 1:
		return params.Invalid(key, "give either a scale, as in {scale: [1, 5]}, or a choice, as in {choice: [action_1, action_2]}, "+
			"or {options: [No, Yes]}, or {number: [0, 10]}, or the word text")
	case a.isChoice() && (len(a.Choice) < 2 || len(lo.Uniq(a.Choice)) < len(a.Choice)):
		return params.Invalid(key+".choice", "name two columns of the items, or more, and each once")
	case len(a.Scale) > 0 && (len(a.Scale) != 2 || a.Scale[0] >= a.Scale[1] || a.Scale[1]-a.Scale[0] >= mostPoints):
		return params.Invalid(key+".scale", "give the lowest and the highest answer, as in [1, 5], of at most %d points", mostPoints)
	case !a.isWhole() && (len(a.Number) != 2 || a.Number[0] >= a.Number[1]):
		return params.Invalid(key+".number", "give the lowest and the highest answer, as in [0, 10]")
	case len(a.Options) == 1, len(a.optionNames()) > mostPoints:
		return params.Invalid(key+".options", "list from 2 to %d options, as in [No, Yes]", mostPoints)
	case len(a.Labels) > 0 && len(a.Labels) != len(a.Choice):
		return params.Invalid(key+".labels", "give one label for each column of a choice, as in {choice: [action_1, action_2], labels: [A, B]}")
	case a.Unordered && len(a.optionNames()) == 0:
		return params.Invalid(key+".unordered", "only options can be unordered; remove this")
	case (a.isUnordered() || a.isText()) && (a.Reverse != "" || len(a.Flip) > 0):
		return params.Invalid(key, "this answer has no two ends to swap; remove reverse and flip")
	case a.isText() && a.JSON:
		return params.Invalid(key+".json", "free text is taken as it is; remove this")
	case len(a.Fields) > 0 && !a.JSON:
		return params.Invalid(key+".fields", "only a JSON answer has fields; add json: true")
	}
	if err := cmp.Or(checkSpellings(key+".options", a.Options), checkSpellings(key+".labels", a.Labels), params.Distinct(key+".fields", a.Fields)); err != nil {
		return err
	}
	return a.checkProbabilities(key)
}

// checkSpellings refuses options that could not be told apart in a reply.
func checkSpellings(key string, spellings []string) error {
	plain := lists.Map(spellings, parse.PlainOption)
	if at := slices.Index(plain, ""); at >= 0 {
		return params.Invalid(key, "%q cannot be found in a reply; use a word or a letter, in quotes if it is null", spellings[at])
	}
	return params.Distinct(key, plain)
}
