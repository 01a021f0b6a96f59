// Package lists holds the few operations on slices that the standard library lacks. All keep the order of the list.
package lists

import "slices"

// Map returns a value for each item. It is nil for an empty list.
func Map[T, V any](list []T, of func(T) V) []V {
	values := slices.Grow([]V(nil), len(list))
	for _, item := range list {
		values = append(values, of(item))
	}
	return values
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
