package stage

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// listsModels reports whether a parameter is a study's list of models.
func listsModels(key string) bool {
	return strings.HasSuffix(key, ".models_under_study") || strings.HasSuffix(key, ".supporting_models")
}

// Worded returns a parameter's two values for a reader. Models are given by name. Where both
// lists have a model of that name, the settings in which they differ follow in brackets.
func (d Difference) Worded() (was, is string) {
	var before, after []map[string]any
	if !listsModels(d.Name) || json.Unmarshal([]byte(d.Was), &before) != nil || json.Unmarshal([]byte(d.Is), &after) != nil {
		return d.Was, d.Is
	}
	earlier, later := lists.Map(before, settingsOf), lists.Map(after, settingsOf)
	return modelsInWords(earlier, later), modelsInWords(later, earlier)
}

// settingsOf names a nested setting by its path, as in sampling.temperature.
func settingsOf(model map[string]any) map[string]string {
	settings := map[string]string{}
	for key, value := range model {
		if nested, ok := value.(map[string]any); ok {
			for inner, text := range settingsOf(nested) {
				settings[key+"."+inner] = text
			}
		} else {
			settings[key] = fmt.Sprint(value)
		}
	}
	return settings
}

func modelsInWords(models, others []map[string]string) string {
	if len(models) == 0 {
		return "none"
	}
	return words.List(lists.Map(models, func(model map[string]string) string {
		namesake := slices.IndexFunc(others, func(other map[string]string) bool { return other["name"] == model["name"] })
		if namesake < 0 || maps.Equal(model, others[namesake]) {
			return model["name"]
		}
		return model["name"] + " (" + differingSettings(model, others[namesake]) + ")"
	}))
}

func differingSettings(model, other map[string]string) string {
	var differing []string
	for _, key := range lists.SortedDistinct(slices.AppendSeq(slices.Collect(maps.Keys(model)), maps.Keys(other))) {
		if value, isSet := model[key]; !isSet {
			differing = append(differing, "no "+key)
		} else if value != other[key] {
			differing = append(differing, key+" "+value)
		}
	}
	return strings.Join(differing, ", ")
}
