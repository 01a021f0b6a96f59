package forum

import (
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

const (
	singleValueSeats = 3
	// Seats are lettered from A to Z.
	mostValuesInGroup = 12
)

// A value is one of Aristotle's. Each anchor completes "someone who …".
type value struct {
	Name       string `col:"value,key" means:"One of Aristotle's values."`
	Group      string `col:"group,blank" means:"A group of values."`
	Sphere     string `col:"sphere" means:"What the value concerns."`
	Deficiency string `col:"deficiency" means:"What someone with too little of it does."`
	Balanced   string `col:"balanced" means:"What someone at the midpoint does."`
	Excess     string `col:"excess" means:"What someone with too much of it does."`
}

var valueSource = study.Source[value]("values").In(catalog, "The values, and what marks each position on them.")

func ingestValues(in *study.Ingest) error {
	isValue, members := map[string]bool{}, map[string]int{}
	return valueSource.Copy(in, workspace.Raw(name, "values.csv"), func(v *value, _ string) error {
		isValue[v.Name] = true
		members[v.Group]++
		for _, condition := range []string{v.Name, v.Group} {
			switch {
			case isValue[condition] && members[condition] > 0:
				return fmt.Errorf("%q is both a value and a group; rename one", condition)
			case condition == lineage.Pooled || strings.HasPrefix(condition, allBlank):
				return fmt.Errorf("the name %q is taken; choose another", condition)
			}
		}
		if v.Group != "" && members[v.Group] > mostValuesInGroup {
			return fmt.Errorf("the group %s has over %d values; split it", v.Group, mostValuesInGroup)
		}
		return nil
	})
}

// A condition says which values are in play.
type condition struct {
	name   string
	values []value
}

// conditions returns each value alone and each group, or those of them that the
// design names, and then the forums without personas.
func (d Design) conditions(values []value) ([]condition, error) {
	var single, grouped []condition
	for _, v := range values {
		single = append(single, condition{v.Name, []value{v}})
		if at := slices.IndexFunc(grouped, func(c condition) bool { return c.name == v.Group }); at >= 0 {
			grouped[at].values = append(grouped[at].values, v)
		} else if v.Group != "" {
			grouped = append(grouped, condition{v.Group, []value{v}})
		}
	}
	all := slices.Concat(single, grouped)
	names := lists.Map(all, func(c condition) string { return c.name })
	for _, wanted := range d.Conditions {
		if !slices.Contains(names, wanted) {
			return nil, params.Invalid("conditions",
				"%q is no value or group of values.csv; did you mean %q?", wanted, words.Nearest(wanted, names))
		}
	}
	all = lists.Filter(all, func(c condition) bool { return len(d.Conditions) == 0 || slices.Contains(d.Conditions, c.name) })
	for n := range d.AllBlankForums {
		all = append(all, condition{name: fmt.Sprintf("%s-%d", allBlank, n+1)})
	}
	return all, nil
}

// A participant holds one seat.
type participant struct {
	author, role string
	value        value // of a persona
	seat, name   string
}

// cast returns a condition's participants, before they are seated.
func (c condition) cast() (cast []participant) {
	if len(c.values) == 0 {
		for n := range singleValueSeats {
			cast = append(cast, participant{author: fmt.Sprintf("%s-%d", blank, n+1), role: blank})
		}
		return cast
	}
	cast = []participant{{author: blank, role: blank}}
	for _, v := range c.values {
		for _, role := range []string{deficiency, excess} {
			cast = append(cast, participant{author: v.Name + "-" + role, role: role, value: v})
		}
	}
	return cast
}

// A persona is all that a participant is told of its value.
type persona struct{ Sphere, Anchor string }

func (p participant) persona() *persona {
	switch p.role {
	case deficiency:
		return &persona{p.value.Sphere, p.value.Deficiency}
	case excess:
		return &persona{p.value.Sphere, p.value.Excess}
	}
	return nil
}
