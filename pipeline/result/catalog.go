package result

import (
	"cmp"
	"fmt"
	"path"
	"slices"
)

// A Catalog holds the declarations of a study's tables. Package-level variables fill it, and it is only read afterwards.
type Catalog struct{ specs []*Spec }

// Shared holds the tables that belong to no one study, such as claims and calls.
var Shared = new(Catalog)

// Declare adds a result table, whose keys come first.
func (c *Catalog) Declare(name string, columns ...[]Column) *Spec {
	return c.Add(Spec{Kind: Results, Name: name, Columns: slices.Concat(columns...)})
}

// Add adds a table of any kind. It panics if the catalog has that table already.
func (c *Catalog) Add(spec Spec) *Spec {
	if c.own(spec.Kind, spec.Name) != nil {
		panic(fmt.Sprintf("result: the table %s is declared twice among the %s", spec.Name, spec.Kind))
	}
	c.specs = append(c.specs, &spec)
	return &spec
}

// Find returns a table's declaration from this catalog, which may be nil, or else from Shared.
// For a table that nobody declared, it returns a Spec without columns.
func (c *Catalog) Find(kind Kind, name string) *Spec {
	return cmp.Or(c.own(kind, name), Shared.own(kind, name), &Spec{Kind: kind, Name: name})
}

func (c *Catalog) own(kind Kind, name string) *Spec {
	if c == nil {
		return nil
	}
	for _, spec := range c.specs {
		if matches, _ := path.Match(spec.Name, name); matches && spec.Kind == kind {
			return spec
		}
	}
	return nil
}
