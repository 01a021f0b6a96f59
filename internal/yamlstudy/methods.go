package yamlstudy

import (
	"cmp"
	"fmt"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// procedure describes the design for the methods.
func (d Design) procedure() string {
	text := d.describeSteps()
	for _, f := range d.Factors {
		if f.Column != "" {
			text += fmt.Sprintf(" The items differed in %s.", f.Name)
		} else {
			text += fmt.Sprintf(" Each was crossed with %s (%s).", f.Name, cmp.Or(words.List(f.Levels), "the levels in "+f.File))
		}
	}
	text += fmt.Sprintf(" A model answered %s in each condition.", words.Count(d.Repetitions, "time"))
	if d.OneConversation {
		text += " All items were asked in one conversation, in a random order for each repetition."
	}
	text += d.describeGroup()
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
