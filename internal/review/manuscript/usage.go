package manuscript

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/internal/engine/stage"
	"trolley/internal/render/methods"
	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// usage is what a study's calls show.
type usage struct {
	Calls, Repeated, Missing, Kept, Extracted, Restated int
	Cost                                                float64 // of the real calls that have prices
	Unpriced                                            int     // real calls
	Models                                              []*model
	Steps                                               []step
}

// A model is one model's part in a study.
type model struct {
	Name      string
	Roles     []string
	Calls     int
	Simulated bool
	Real      *methods.Model // nil for a simulated or an imported one
}

// A step is the first call of one step of the protocol, in one role.
type step struct {
	Role, Step, Call string
	Messages         []llm.Message
}

func readUsage(dir workspace.Dir, a *account) (u usage, err error) {
	written := a.records[stage.Generate].Outputs
	file := a.paths.Observations(study.Calls.Name + ".parquet")
	if written[file] == "" { // imported observations need not have one
		return u, nil
	}
	calls, err := readCalls(dir, file)
	if err != nil {
		return u, fmt.Errorf("%s: %w", file, err)
	}
	var collection methods.Collection
	if file := a.paths.Collection(); written[file] != "" {
		if err := workspace.ReadJSON(dir, file, &collection); err != nil {
			return u, fmt.Errorf("%s: %w", file, err)
		}
	}
	models, seen := map[string]*model{}, map[[2]string]bool{}
	var firstCalls []string
	for _, c := range calls {
		if models[c.Model] == nil {
			models[c.Model] = &model{Name: c.Model, Simulated: c.Source == lineage.Simulated, Real: collection.Models[c.Model]}
		}
		u.count(c, models[c.Model])
		if key := [2]string{c.Role, c.Step}; !seen[key] {
			seen[key] = true
			u.Steps = append(u.Steps, step{Role: c.Role, Step: c.Step, Call: c.Call})
			firstCalls = append(firstCalls, c.Call)
		}
	}
	u.Models = lists.SortedByKey(models)
	sent, err := journal.Messages(firstCalls, lists.Map(a.paths.Journals(), dir.Path)...)
	for i, s := range u.Steps {
		u.Steps[i].Messages = sent[s.Call]
	}
	u.Steps = slices.DeleteFunc(u.Steps, func(s step) bool { return len(s.Messages) == 0 })
	return u, err
}

func readCalls(dir workspace.Dir, file string) ([]ask.Call, error) {
	table, err := workspace.ReadAs(dir, file, tabular.ReadParquet)
	if err != nil {
		return nil, err
	}
	return tabular.ToStructs[ask.Call](table)
}

func (u *usage) count(c ask.Call, m *model) {
	u.Calls++
	m.Calls++
	lists.Include(&m.Roles, c.Role)
	switch c.Outcome {
	case ask.Repeated:
		u.Repeated++
	case ask.Missing:
		u.Missing++
	case ask.Kept:
		u.Kept++
	case ask.Extracted:
		u.Extracted++
	case ask.Restated:
		u.Restated++
	}
	switch {
	case m.Simulated:
	case math.IsNaN(c.Cost):
		u.Unpriced++
	default:
		u.Cost += c.Cost
	}
}

// Roles lists the parts that models played.
func (u usage) Roles() (roles []string) {
	for _, m := range u.Models {
		roles = append(roles, m.Roles...)
	}
	return lists.SortedDistinct(roles)
}

// RealModels lists those that the journal has replies of.
func (u usage) RealModels() []*model {
	return lists.Filter(u.Models, func(m *model) bool { return m.Real != nil })
}

// SimulatedModels names those that were not called.
func (u usage) SimulatedModels() []string {
	simulated := lists.Filter(u.Models, func(m *model) bool { return m.Simulated })
	return lists.Map(simulated, func(m *model) string { return m.Name })
}

// WithSystem counts the steps that sent a system message.
func (u usage) WithSystem() int {
	return lo.CountBy(u.Steps, func(s step) bool { return s.Messages[0].Role == llm.System("").Role })
}

// Versions lists what the server reported.
func (m *model) Versions() string {
	if len(m.Real.Versions) == 0 {
		return "no version reported"
	}
	return "reported as " + words.List(slices.Sorted(maps.Keys(m.Real.Versions)))
}

// Dates gives the days of the replies.
func (m *model) Dates() string {
	return words.Either(m.Real.First == m.Real.Last, "on "+m.Real.First, "from "+m.Real.First+" to "+m.Real.Last)
}

// Provider names the interface that the model was called through.
func (m *model) Provider() string {
	provider, _, _ := strings.Cut(m.Real.ID, "/")
	return provider
}
