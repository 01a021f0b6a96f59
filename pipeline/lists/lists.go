// Package lists holds the operations on slices that neither the standard library nor
// samber/lo has in as plain a form. They keep a list's order, unless they say that they sort.
//
// Map and Filter differ from lo's in two ways. Their callbacks take no index, so a method
// such as answer.value can be passed as it is. And an empty result is nil: lists enter
// calls' keys and stored records as JSON, where null and [] differ.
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
