// Package lists holds the few operations on slices that the standard library lacks. They keep the order of the list, unless they say that they sort.
package lists

import (
	"cmp"
	"maps"
	"slices"
)

// Map returns a value for each item. It is nil for an empty list.
func Map[T, V any](list []T, of func(T) V) []V {
	values := slices.Grow([]V(nil), len(list))
	for _, item := range list {
		values = append(values, of(item))
	}
	return values
}

// Filter returns the items that pass a test, and leaves the list as it is. It is nil if none does.
func Filter[T any](list []T, keep func(T) bool) (kept []T) {
	for _, item := range list {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// First returns the first item that passes a test, or the zero value if none does.
func First[T any](list []T, test func(T) bool) (found T) {
	if at := slices.IndexFunc(list, test); at >= 0 {
		return list[at]
	}
	return found
}

// All reports whether every item passes a test.
func All[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}

// Count returns how many items pass a test.
func Count[T any](list []T, test func(T) bool) (n int) {
	for _, item := range list {
		if test(item) {
			n++
		}
	}
	return n
}

// Distinct keeps the first of each item.
func Distinct[T comparable](list []T) (distinct []T) {
	seen := map[T]bool{}
	for _, item := range list {
		if !seen[item] {
			seen[item] = true
			distinct = append(distinct, item)
		}
	}
	return distinct
}

// Include appends an item to a list, unless it is there already. It returns the item's position.
func Include[T comparable](list *[]T, item T) int {
	if at := slices.Index(*list, item); at >= 0 {
		return at
	}
	*list = append(*list, item)
	return len(*list) - 1
}

// SortedDistinct returns each item once, in ascending order.
func SortedDistinct[T cmp.Ordered](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// SortedByKey returns a map's values, in the order of their keys.
func SortedByKey[K cmp.Ordered, V any](m map[K]V) []V {
	return Map(slices.Sorted(maps.Keys(m)), func(key K) V { return m[key] })
}

// Members returns the items as a set.
func Members[T comparable](list []T) map[T]bool { return Set(list, func(item T) T { return item }) }

// Set returns the keys that the items have.
func Set[T any, K comparable](list []T, keyOf func(T) K) map[K]bool {
	keys := map[K]bool{}
	for _, item := range list {
		keys[keyOf(item)] = true
	}
	return keys
}

// Group returns the items that have each key.
func Group[T any, K comparable](list []T, keyOf func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range list {
		key := keyOf(item)
		groups[key] = append(groups[key], item)
	}
	return groups
}

// Lookup returns a map with an entry for each item. Of two with the same key, the later counts.
func Lookup[T any, K comparable, V any](list []T, entryOf func(T) (K, V)) map[K]V {
	entries := make(map[K]V, len(list))
	for _, item := range list {
		key, value := entryOf(item)
		entries[key] = value
	}
	return entries
}

// Product returns every way to take one item from each list. The last list's item changes fastest.
func Product[T any](lists [][]T) [][]T {
	combinations := [][]T{nil}
	for _, list := range lists {
		var longer [][]T
		for _, combination := range combinations {
			for _, item := range list {
				longer = append(longer, append(slices.Clip(combination), item))
			}
		}
		combinations = longer
	}
	return combinations
}
