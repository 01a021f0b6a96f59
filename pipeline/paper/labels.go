package paper

import (
	"cmp"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/words"
)

// AsIs is the label of a level that a user named, such as a model.
func AsIs(level string) string { return level }

// Model is the label of a model, or of all together.
func Model(level string) string { return words.Either(level == lineage.Pooled, "All models", level) }

// Names returns a function that gives a level's label. One that is not listed is spelt with spaces and a capital.
func Names(listed map[string]string) func(level string) string {
	return func(level string) string {
		return cmp.Or(listed[level], words.Capital(strings.NewReplacer("-", " ", "_", " ").Replace(level)))
	}
}
