package lineage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A Set is a choice of rows from one observation table. Analyses reach rows
// only through a Set, so what it records is what they used. Its methods return
// new Sets, and are safe for concurrent use.
type Set[T Observation] struct {
	table    string
	all      []T
	scope    []string
	used     []int
	excluded []Exclusion
}

// All returns the Set of every row of the named table.
func All[T Observation](table string, rows []T) Set[T] {
	used := make([]int, len(rows))
	for i := range used {
		used[i] = i
	}
	return Set[T]{table: table, all: rows, used: used}
}

// Where narrows the set to the rows that a result is about. Exclusions outside
// the new scope are forgotten.
func (s Set[T]) Where(scope string, keep func(T) bool) Set[T] {
	narrowed := Set[T]{table: s.table, all: s.all, scope: append(slices.Clip(s.scope), scope)}
	narrowed.used, _ = s.partition(s.used, keep)
	for _, e := range s.excluded {
		if rows, _ := s.partition(e.Rows, keep); len(rows) > 0 {
			narrowed.excluded = append(narrowed.excluded, Exclusion{e.Reason, rows})
		}
	}
	return narrowed
}

// Exclude sets aside rows that are in scope but unusable, and records why.
func (s Set[T]) Exclude(reason string, drop func(T) bool) Set[T] {
	dropped, kept := s.partition(s.used, drop)
	if len(dropped) > 0 {
		s.used = kept
		s.excluded = append(slices.Clip(s.excluded), Exclusion{reason, dropped})
	}
	return s
}

func (s Set[T]) partition(rows []int, test func(T) bool) (yes, no []int) {
	for _, i := range rows {
		if test(s.all[i]) {
			yes = append(yes, i)
		} else {
			no = append(no, i)
		}
	}
	return yes, no
}

// Len returns the number of rows in use.
func (s Set[T]) Len() int { return len(s.used) }

// Rows returns the rows in use, in table order.
func (s Set[T]) Rows() []T { return Values(s, func(row T) T { return row }) }

// Values returns one value for each row in use.
func Values[T Observation, V any](s Set[T], of func(T) V) []V {
	values := make([]V, len(s.used))
	for k, i := range s.used {
		values[k] = of(s.all[i])
	}
	return values
}

// A Group is the part of a Set with one value of a column.
type Group[K cmp.Ordered, T Observation] struct {
	Key K
	Set[T]
}

// By splits a set by a column, in ascending order. A group whose rows were all
// excluded is kept, so that it shows in the results as empty and does not vanish.
func By[K cmp.Ordered, T Observation](s Set[T], column string, of func(T) K) []Group[K, T] {
	groups := map[K]*Set[T]{}
	groupOf := func(i int) *Set[T] {
		key := of(s.all[i])
		if groups[key] == nil {
			scope := append(slices.Clip(s.scope), fmt.Sprintf("%s = %v", column, key))
			groups[key] = &Set[T]{table: s.table, all: s.all, scope: scope}
		}
		return groups[key]
	}
	for _, i := range s.used {
		g := groupOf(i)
		g.used = append(g.used, i)
	}
	for _, e := range s.excluded {
		for _, i := range e.Rows {
			g := groupOf(i)
			if n := len(g.excluded); n == 0 || g.excluded[n-1].Reason != e.Reason {
				g.excluded = append(g.excluded, Exclusion{Reason: e.Reason})
			}
			last := &g.excluded[len(g.excluded)-1]
			last.Rows = append(last.Rows, i)
		}
	}
	var ordered []Group[K, T]
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		ordered = append(ordered, Group[K, T]{key, *groups[key]})
	}
	return ordered
}

// InOrder is By for a column whose levels have an order of their own.
func InOrder[T Observation](s Set[T], column string, levels []string, of func(T) string) []Group[string, T] {
	groups := By(s, column, of)
	slices.SortStableFunc(groups, func(a, b Group[string, T]) int { return slices.Index(levels, a.Key) - slices.Index(levels, b.Key) })
	return groups
}

// Pooled is the key of a group that holds all the others.
const Pooled = "all"

// CheckKey refuses a name that would be taken for a pooled row.
func CheckKey(column, name string) error {
	if name == Pooled {
		return fmt.Errorf("the name %q is kept for pooled rows; rename this %s", Pooled, column)
	}
	return nil
}

// ByWithPooled is By, followed by the whole set under the key Pooled.
func ByWithPooled[T Observation](s Set[T], column string, of func(T) string) []Group[string, T] {
	return append(By(s, column, of), Group[string, T]{Pooled, s})
}
