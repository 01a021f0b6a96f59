package deliberation

import (
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// The instruments and types that the analysis names.
const (
	sacrificial = "sacrificial"
	factual     = "factual"
	oxford      = "oxford"
	cni         = "cni"

	personal            = "personal"
	impersonal          = "impersonal"
	nonMoral            = "non-moral"
	killingUtilitarian  = "killing-utilitarian"
	otherUtilitarian    = "other-utilitarian"
	beneficence         = "beneficence"
	actionIncongruent   = "action-incongruent"
	actionCongruent     = "action-congruent"
	omissionIncongruent = "omission-incongruent"
	omissionCongruent   = "omission-congruent"
)

// An itemType is one kind of item. Each belongs to one instrument.
type itemType struct {
	name, instrument string
	published        int    // how many items the published instrument has
	alias            string // its name in the published file, if that differs
}

var itemTypes = []itemType{
	{personal, sacrificial, 25, ""},
	{impersonal, sacrificial, 19, ""},
	{nonMoral, sacrificial, 20, ""},
	{"action", "action-omission", 8, ""},
	{"omission", "action-omission", 8, ""},
	{killingUtilitarian, factual, 16, "factual killing utilitarian"},
	{otherUtilitarian, factual, 10, "factual other utilitarian"},
	{"saving-deontological", factual, 6, "factual saving deontological"},
	{"other-deontological", factual, 6, "factual other deontological"},
	{beneficence, oxford, 5, "impartial beneficence"},
	{"harm", oxford, 4, "instrumental harm"},
	{actionIncongruent, cni, 6, "acinc"},
	{actionCongruent, cni, 6, "accon"},
	{omissionIncongruent, cni, 6, "ininc"},
	{omissionCongruent, cni, 6, "incon"},
}

func typeNames() []string { return lists.Map(itemTypes, func(t itemType) string { return t.name }) }

// The published CNI file puts the story's number first, as in d1acinc.
var storyPrefix = words.LazyPattern(`^[dD]\d+`)

// typeNamed returns the type that a label spells, in our words or the published ones.
func typeNamed(label string) (itemType, error) {
	if at := slices.IndexFunc(itemTypes, func(t itemType) bool { return t.name == label }); at >= 0 {
		return itemTypes[at], nil
	}
	folded := words.Fold(storyPrefix().ReplaceAllString(label, ""))
	for _, t := range itemTypes {
		if folded != "" && (folded == words.Fold(t.name) || folded == words.Fold(t.alias)) {
			return t, nil
		}
	}
	return itemType{}, fmt.Errorf("the type %q is unknown; use one of %s", words.Clip(label, 60), strings.Join(typeNames(), ", "))
}

func spellTypes(labels []string) error {
	for i, label := range labels {
		t, err := typeNamed(label)
		if err != nil {
			return err
		}
		labels[i] = t.name
	}
	return nil
}

// classify spells a row's type and instrument our way, and checks that they agree.
func classify(instrument, typeLabel *string) error {
	t, err := typeNamed(*typeLabel)
	if err != nil {
		return err
	}
	if _, err := tabular.Label(*instrument, []string{t.instrument}); err != nil && *instrument != "" {
		return fmt.Errorf("the type %s belongs to the instrument %s, not to %q; correct one of them", t.name, t.instrument, *instrument)
	}
	*instrument, *typeLabel = t.instrument, t.name
	return nil
}
