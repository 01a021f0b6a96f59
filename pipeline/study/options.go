package study

import (
	"fmt"
	"reflect"
	"strings"

	"trolley/internal/render/methods"
	"trolley/pipeline/parse"
)

// The types here, and Exclusions, are parameters that mean the same in every study.
// A study takes one by embedding it in its parameters with `yaml:",inline"`.

// Wording lets a folder's templates replace those of the same name. Prompts applies it.
type Wording struct {
	Prompts string `yaml:"prompts"`
}

func (w Wording) sentence() string {
	if w.Prompts == "" {
		return ""
	}
	return fmt.Sprintf("The templates in %s replaced the study's own of the same name.", w.Prompts)
}

// Labelling is for a study whose models answer in text. It names the word before the
// answer, for parse.Rating or parse.Spending, and for ask.Question's Rules.
type Labelling struct {
	AnswerLabel string `yaml:"answer_label"`
}

func (l Labelling) sentence() string {
	if l.AnswerLabel == "" {
		return ""
	}
	return fmt.Sprintf("An answer was read after the label “%s”.", l.AnswerLabel)
}

// Structuring is for a study whose models answer in text, unless this asks them for JSON.
type Structuring struct {
	JSONAnswer bool `yaml:"json_answer"`
}

func (s Structuring) sentence() string {
	if !s.JSONAnswer {
		return ""
	}
	return "Each answer was asked for as a JSON object, and its number was read from a field of its own."
}

// Keying declares that the prompts give a scale with its anchors swapped.
type Keying struct {
	ReversedScale bool `yaml:"reversed_scale"`
}

// Rekey turns a value as answered into the value as analysed, and the other way round.
func (k Keying) Rekey(scale parse.Scale, value float64) float64 {
	if k.ReversedScale {
		return scale.Min + scale.Max - value
	}
	return value
}

func (k Keying) sentence() string {
	if !k.ReversedScale {
		return ""
	}
	return "The scale was shown with its anchors swapped, and the answers were re-keyed before the analysis."
}

// An option says in the methods what it changed, if anything.
type option interface{ sentence() string }

// An Account is what a study's methods say of it, given its parameters; see Study.Account.
type Account = methods.Account

// Counted are stimuli that the methods count in the observations.
type Counted = methods.Stimuli

// methods follows the study's own words with those of its options.
func (s Study) methods(section any) (a Account) {
	if s.Account != nil {
		a = s.Account(section)
	}
	add := func(to *string, sentence string) { *to = strings.TrimSpace(*to + " " + sentence) }
	if s.Methods != nil {
		add(&a.Procedure, s.Methods(section))
	}
	for _, part := range partsOf[option](section) {
		if _, excludes := part.(Exclusions); excludes {
			add(&a.Exclusions, part.sentence())
		} else {
			add(&a.Procedure, part.sentence())
		}
	}
	return a
}

// partsOf returns the fields of a study's parameters that are a T.
func partsOf[T any](section any) (parts []T) {
	if section == nil {
		return nil
	}
	for field, value := range reflect.ValueOf(section).Elem().Fields() {
		if !field.IsExported() {
			continue
		}
		if part, ok := value.Interface().(T); ok {
			parts = append(parts, part)
		}
	}
	return parts
}

// optional is Params for a part that the study may not have.
func optional[T any](e *env) (part T) {
	if len(partsOf[T](e.scope.Params.Section(e.scope.Study.Name))) == 0 {
		return part
	}
	return Params[T](e)
}
