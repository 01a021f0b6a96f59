package yamlstudy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// account describes the study for its methods.
func (p *Params) account() study.Account {
	return study.Account{Stimuli: p.stimuli(), Design: p.describeFactors(), Procedure: p.procedure(), Exclusions: p.describeExclusions(), Analysis: p.describeAnalysis()}
}

// stimuli are the items, and the levels that come from a file.
func (d Design) stimuli() []study.Counted {
	all := []study.Counted{{Noun: "item", Keys: []string{"item"}, Table: string(itemsSource)}}
	for _, f := range d.Factors {
		if f.Column != "" {
			all[0].By = append(all[0].By, f.Name)
		} else if f.File != "" {
			all = append(all, study.Counted{Noun: "level", Of: f.Name, Keys: []string{f.Name}})
		}
	}
	return all
}

func (d Design) describeFactors() string {
	var crossed, ofItems []string
	for _, f := range d.Factors {
		if f.Column != "" {
			ofItems = append(ofItems, f.Name)
		} else {
			crossed = append(crossed, fmt.Sprintf("%s (%s)", f.Name, cmp.Or(strings.Join(f.Levels, ", "), "the levels in "+f.File)))
		}
	}
	if options := d.optionsToOrder(); options > 0 {
		crossed = append(crossed, fmt.Sprintf("the order of the options (%d orders)", options))
	}
	if len(d.Group.Sizes) > 1 {
		crossed = append(crossed, "the size of the group")
	}
	text := "Every model was given every item."
	if len(crossed) > 0 {
		text += " Each item was crossed with " + words.List(crossed) + "."
	}
	if d.hasTurns() {
		text += fmt.Sprintf(" The turn (1 to %d) varied within a conversation.", d.mostTurns())
	}
	if len(ofItems) > 0 {
		text += " The table of items gave the levels of " + words.List(ofItems) + "."
	}
	return text + fmt.Sprintf(" A model answered %s in each condition.", words.Count(d.Repetitions, "time"))
}

func (p *Params) describeExclusions() string {
	if !slices.ContainsFunc(p.Claims, func(c Claim) bool { return !c.isOfLevel() }) {
		return ""
	}
	return "A comparison within items used a model's answers to an item only if it had a valid one on each side."
}

func (p *Params) describeAnalysis() string {
	text := "Means weight items equally."
	if len(p.Claims) == 0 {
		return text + " No claim was stated, so the results are descriptive."
	}
	text += " A claim's quantity was taken within each model, item and condition, and then averaged within the item."
	comparesItems := slices.ContainsFunc(p.Factors, func(f Factor) bool {
		return f.Column != "" && slices.ContainsFunc(p.Claims, func(c Claim) bool { return slices.Contains(c.compared(), f.Name) })
	})
	if comparesItems {
		text += " Levels that had different items were compared as independent samples, by Welch's method."
	}
	if p.People != (People{}) {
		text += " People's answers came from " + cmp.Or(p.People.File, "the items' column "+p.People.Column) + "."
	}
	if p.Formula == "" && slices.ContainsFunc(p.Claims, func(c Claim) bool { return c.inLogOdds(p.answerOf(c.measureIn(p.Design))) }) {
		text += " In a formula below, term is the condition that a claim compares" + words.Either(comparesItems, ", and t0, t1 and so on indicate its levels.", ".")
	}
	return text
}

// procedure says what a model was asked.
func (d Design) procedure() string {
	text := d.describeSteps()
	if d.OneConversation {
		text += " All items were asked in one conversation, in a random order for each repetition."
	} else {
		text += " Each item, condition and repetition began a new conversation."
	}
	text += d.describeGroup()
	for _, measure := range d.measuresByProbability() {
		text += fmt.Sprintf(" For the measure %s, the options' probabilities were read from the %d likeliest tokens where the written answer stood, and scaled to sum to 1."+
			" Their expected value was analysed, unless over %v%% of the probability went to no option.", measure, llm.MostAlternatives, 100*mostOutside)
	}
	for _, c := range d.Codes {
		text += fmt.Sprintf(" For the code %s, %s read each reply and gave %s.", c.Name, words.Count(max(1, c.Judges), "judge"), c.Answer.inProse())
	}
	if column := d.reverseColumn(); column != "" {
		text += fmt.Sprintf(" Answers to the items marked in %s were re-keyed.", column)
	}
	for _, measure := range d.measures() {
		for _, f := range d.answerOf(measure).Flip {
			text += fmt.Sprintf(" The measure %s was re-keyed where %s was %s.", measure, f.Factor, words.List(f.levels()))
		}
	}
	return text
}

func (d Design) describeSteps() string {
	steps := d.steps()
	switch a := steps[0].Answer; {
	case len(steps) > 1:
	case len(a.Choice) == 2:
		return "Models chose between two options for each item, which were shown in both orders."
	case len(a.Scale) == 2:
		return fmt.Sprintf("Models rated each item from %d to %d.", a.Scale[0], a.Scale[1])
	default:
		return fmt.Sprintf("Models answered each item with %s.", a.inProse())
	}
	ofSteps := lists.Filter(d.allMeasures(), func(measure string) bool { _, isCode := d.code(measure); return !isCode })
	described := lists.Map(ofSteps, func(measure string) string {
		return fmt.Sprintf("%s (%s, asked for %s)", measure, d.answerOf(measure).inProse(), words.Count(d.turnsOf(measure), "time"))
	})
	return fmt.Sprintf("Each item was a conversation of %d questions, which gave %s.", len(steps), words.List(described))
}

func (d Design) describeGroup() string {
	sizes, rounds := words.List(d.Group.Sizes), words.Count(d.Group.Rounds, "round")
	switch {
	case d.Group.Simultaneous:
		return fmt.Sprintf(" The group sizes were %s. Copies of a model played for %s, and each moved without seeing the others' moves of that round.", sizes, rounds)
	case len(d.Group.Sizes) > 0:
		return fmt.Sprintf(" The group sizes were %s. In a group, copies of a model spoke in turn for %s, and each then answered in private.", sizes, rounds)
	}
	return ""
}

func (a Answer) inProse() string {
	switch scale := a.analysed(); {
	case a.isText():
		return "free text"
	case a.isChoice():
		return fmt.Sprintf("one of %d options, each of which was shown in each place", len(a.Choice))
	case len(a.Options) > 0:
		return "one of " + words.List(a.Options)
	default:
		return fmt.Sprintf("a %s from %v to %v", words.Either(a.isWhole(), "rating", "number"), scale.Low, scale.High)
	}
}
