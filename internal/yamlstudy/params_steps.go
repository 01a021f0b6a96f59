package yamlstudy

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/params"
)

// A Step is one message of a conversation, and the answer to it.
type Step struct {
	Prompt  string  `yaml:"prompt" short:"value"`
	Times   int     `yaml:"times,omitempty" min:"1" max:"1000"`
	Measure string  `yaml:"measure,omitempty"`
	Answer  *Answer `yaml:"answer,omitempty"` // by default that of the measure's earlier step, or else the study's
}

// A Code is a measure that the judges give to each reply of a step's measure.
type Code struct {
	Name   string `yaml:"name"`
	Prompt string `yaml:"prompt,omitempty"` // by default its name
	Of     string `yaml:"of,omitempty"`     // by default answer
	Answer Answer `yaml:"answer"`
	Judges int    `yaml:"judges,omitempty" min:"1" max:"100"` // how many of those listed; by default the first
}

func (c Code) template() string { return cmp.Or(c.Prompt, c.Name) }
func (c Code) of() string       { return cmp.Or(c.Of, defaultMeasure) }

const (
	defaultMeasure = "answer"
	defaultPrompt  = "ask"
	// measureColumn is the column of the table answers that names a row's measure; see namesMeasures.
	measureColumn = "measure"
)

// steps returns the conversation with every default filled in, and each step as often as it is asked.
func (d Design) steps() (steps []Step) {
	written := d.Steps
	if len(written) == 0 {
		written = []Step{{Prompt: defaultPrompt}}
	}
	answers := map[string]*Answer{}
	for _, s := range written {
		s.Measure = cmp.Or(s.Measure, defaultMeasure)
		s.Answer = cmp.Or(s.Answer, answers[s.Measure], &d.Answer)
		answers[s.Measure] = s.Answer
		steps = append(steps, slices.Repeat([]Step{s}, max(1, s.Times))...)
	}
	return steps
}

// measures lists what is analysed, which is all but free text.
func (d Design) measures() []string {
	return lists.Filter(d.allMeasures(), func(name string) bool { return !d.answerOf(name).isText() })
}

// allMeasures lists the steps' measures, and then the codes.
func (d Design) allMeasures() (names []string) {
	for _, s := range d.steps() {
		names = append(names, s.Measure)
	}
	for _, c := range d.Codes {
		names = append(names, c.Name)
	}
	return lo.Uniq(names)
}

// answerOf returns the kind of answer of a step's measure or a code. It is the zero Answer for any other name.
func (d Design) answerOf(measure string) Answer {
	if c, isCode := d.code(measure); isCode {
		return c.Answer
	}
	if s, found := lo.Find(d.steps(), func(s Step) bool { return s.Measure == measure }); found {
		return *s.Answer
	}
	return Answer{}
}

func (d Design) code(name string) (c Code, found bool) {
	return lo.Find(d.Codes, func(c Code) bool { return c.Name == name })
}

// namesMeasures reports whether the table answers has the column measure. It has none if answer is the only one.
func (d Design) namesMeasures() bool { return !slices.Equal(d.measures(), []string{defaultMeasure}) }

// measureOf returns a function that gives the measure of a row.
func (d Design) measureOf() func(answer) string {
	if !d.namesMeasures() {
		return func(answer) string { return defaultMeasure }
	}
	return func(a answer) string { return a.Columns[measureColumn] }
}

// turnsOf returns how often a conversation takes a measure. Its rows have the turns from 1 to that number.
func (d Design) turnsOf(measure string) int {
	if d.Group.Simultaneous {
		return d.Group.Rounds
	}
	if c, isCode := d.code(measure); isCode {
		measure = c.of()
	}
	return lo.CountBy(d.steps(), func(s Step) bool { return s.Measure == measure })
}

func (d Design) mostTurns() (most int) {
	for _, measure := range d.measures() {
		most = max(most, d.turnsOf(measure))
	}
	return most
}

// hasTurns reports whether some measure repeats, so that turn is a factor.
func (d Design) hasTurns() bool { return d.mostTurns() > 1 }

// optionsToOrder returns the number of options in the steps' choices, or 0 if there is no choice.
func (d Design) optionsToOrder() (options int) {
	for _, s := range d.steps() {
		options = max(options, len(s.Answer.Choice))
	}
	return options
}

// choiceColumns returns the columns of the items that hold options.
func (d Design) choiceColumns() []string {
	return lo.FlatMap(d.measures(), func(name string, _ int) []string { return d.answerOf(name).Choice })
}

// reverseColumn returns the column of the items that marks those to re-key, or "".
func (d Design) reverseColumn() string {
	return cmp.Or(lists.Map(d.allMeasures(), func(name string) string { return d.answerOf(name).Reverse })...)
}

// keyOf returns the key of study.yaml at which a measure's answer was written.
func (d Design) keyOf(measure string) string {
	if _, isCode := d.code(measure); isCode {
		return "codes." + measure + ".answer"
	}
	if slices.ContainsFunc(d.Steps, func(s Step) bool { return cmp.Or(s.Measure, defaultMeasure) == measure && s.Answer != nil }) {
		return "steps.answer"
	}
	return "answer"
}

func (d Design) checkSteps() error {
	for _, s := range slices.Compact(d.steps()) {
		key := d.keyOf(s.Measure)
		switch {
		case s.Prompt == "":
			return params.Invalid("steps", "name each step's template, as in {prompt: press}")
		case !factorName.MatchString(s.Measure):
			return params.Invalid("steps.measure", "a measure's name starts with a letter, and has only a to z, digits and _; rename %q", s.Measure)
		case !reflect.DeepEqual(*s.Answer, d.answerOf(s.Measure)):
			return params.Invalid(key, "the steps of the measure %s have different answers; give each kind a name of its own, as in measure: confidence", s.Measure)
		case s.Answer.isChoice() && len(s.Answer.Choice) != d.optionsToOrder():
			return params.Invalid(key+".choice", "all choices of a conversation are shown in the same order; give them the same number of options")
		}
		if err := s.Answer.check(key); err != nil {
			return err
		}
	}
	for _, measure := range d.allMeasures() {
		if column := d.answerOf(measure).Reverse; column != "" && column != d.reverseColumn() {
			return params.Invalid(d.keyOf(measure)+".reverse", "one column marks the items to re-key, and that is %s; name it here too", d.reverseColumn())
		}
	}
	if len(d.measures()) == 0 {
		return params.Invalid("answer", "free text is measured only by codes; add one, as in codes: {kind: {answer: {options: [No, Yes]}}}")
	}
	return nil
}

func (d Design) checkCodes() error {
	ofSteps := lo.Uniq(lo.Map(d.steps(), func(s Step, _ int) string { return s.Measure }))
	for _, c := range d.Codes {
		key := "codes." + c.Name
		switch {
		case !factorName.MatchString(c.Name):
			return params.Invalid(key, "a code's name starts with a letter, and has only a to z, digits and _; rename it")
		case slices.Contains(ofSteps, c.Name):
			return params.Invalid(key, "a step's measure has this name; rename the code")
		case c.Answer.isText(), c.Answer.isChoice():
			return params.Invalid(key+".answer", "a judge gives options, a scale or a number, as in {options: [No, Yes]}")
		case c.Answer.readsProbabilities():
			return params.Invalid(key+".answer.read", "a judge's code is the one that it writes; remove this")
		}
		if err := cmp.Or(among(key+".of", "measure", c.of(), ofSteps), c.Answer.check(key+".answer")); err != nil {
			return err
		}
	}
	return nil
}
