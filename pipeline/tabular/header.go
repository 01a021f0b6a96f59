package tabular

import (
	"fmt"
	"slices"
)

// DistinctNames returns the names with none repeated, since pyarrow refuses a file that repeats one.
// The first keeps its name, and the second becomes NAME.1. That is what pandas and R call it.
func DistinctNames(names []string) []string {
	distinct := make([]string, 0, len(names))
	for _, name := range names {
		free := name
		for n := 1; slices.Contains(distinct, free) || free != name && slices.Contains(names, free); n++ {
			free = fmt.Sprintf("%s.%d", name, n)
		}
		distinct = append(distinct, free)
	}
	return distinct
}
