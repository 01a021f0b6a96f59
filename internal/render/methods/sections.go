// Package methods writes a study's methods from what ran, for its report and its manuscript.
package methods

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// A Run is all that the methods are written from. Any table may be nil.
type Run struct {
	Account  Account
	Params   *params.Params
	Imported bool // the workspace's models and design then say nothing of the observations

	Calls     *tabular.Table
	Collected map[string]*Model
	Stops     string // where each model of an adaptive run stopped

	Observed      *tabular.Table            // the study's first table
	StimuliTables map[string]*tabular.Table // by Stimuli.Table
	Files         []string                  // that the materials were read from

	Claims *result.Table
}

// A Section is one part of a study's methods, in plain text.
type Section struct {
	Heading    string   `json:"heading"`
	Paragraphs []string `json:"paragraphs"`
}

// ExclusionsHeading is that of the section on the answers that were not used.
const ExclusionsHeading = "Exclusions"

// Sections returns the methods in a journal's order, without the sections that have nothing to say.
func (r Run) Sections() (sections []Section) {
	add := func(heading string, paragraphs ...string) {
		if paragraphs = lo.Compact(paragraphs); len(paragraphs) > 0 {
			sections = append(sections, Section{heading, paragraphs})
		}
	}
	if r.Imported {
		add("Data", "The observations were imported, so this workspace's models and design did not shape them.", r.materials())
		add(ExclusionsHeading, r.Account.Exclusions)
	} else {
		add("Models", describeModels(r.Calls, r.Collected)...)
		add("Materials", r.materials())
		add("Design", r.Account.Design, r.stopping())
		add("Procedure", sentences(r.Account.Procedure, fmt.Sprintf("The master seed was %d.", r.Params.Seed)))
		add(ExclusionsHeading, sentences(r.attempts(), restatingIn(r.Calls), r.Account.Exclusions))
	}
	add("Analysis", append([]string{r.Account.Analysis}, analysis(r.Claims, r.Stops != "")...)...)
	return sections
}

func (r Run) stopping() string {
	if r.Stops == "" {
		return ""
	}
	return "The numbers above, and in the procedure, are those of the whole design. " + r.Stops
}

func (r Run) attempts() string {
	text := fmt.Sprintf("A question was put up to %s if the reply was cut off, refused, empty or unreadable, and then counted as missing.",
		words.Count(r.Params.Attempts, "time"))
	if slices.ContainsFunc(lists.SortedByKey(r.Collected), (*Model).wasGreedy) {
		text += " At temperature 0, a prompt that had failed was repeated only where an earlier run had recorded the repeat."
	}
	return text
}

// Text returns some sections as one paragraph.
func Text(sections []Section) string {
	return sentences(lo.FlatMap(sections, func(s Section, _ int) []string { return s.Paragraphs })...)
}
