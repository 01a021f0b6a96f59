package prompt

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"trolley/pipeline/words"
)

// Fields are what a template sees where the user's tables name them. Load cannot check
// such fields, so render every prompt once before the first call.
type Fields map[string]any

func takesFields[T any]() bool { return reflect.TypeFor[T]() == reflect.TypeFor[Fields]() }

// ownName is the key of what a Record prints as. No template can name it.
const ownName = ""

// Record returns fields for the columns of a row, which prints as its name.
func Record(name any) Fields { return Fields{ownName: name} }

func (f Fields) String() string { return fmt.Sprint(f[ownName]) }

// paths lists the fields as a template writes them.
func (f Fields) paths(prefix string) (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if inner, ok := f[name].(Fields); ok {
			paths = append(paths, inner.paths(prefix+"."+name)...)
		} else if name != ownName {
			paths = append(paths, prefix+"."+name)
		}
	}
	return paths
}

var unknownField = regexp.MustCompile(`^(.*): broken template: .* at <([^>]*)>: (?:map has no entry for key|can't evaluate field)`)

// explain adds the fields that exist to an error about one that does not.
func (f Fields) explain(err error) error {
	m, paths := unknownField.FindStringSubmatch(err.Error()), f.paths("")
	if m == nil {
		return err
	}
	return fmt.Errorf("%s: unknown field %s; did you mean %s? The fields are %s", m[1], m[2], words.Nearest(m[2], paths), strings.Join(paths, ", "))
}

// index stands in for the function of text/template, which takes an unknown field for an empty one.
func index(f Fields, key any) (any, error) {
	value, known := f[words.Identifier(fmt.Sprint(key))]
	if !known {
		return nil, fmt.Errorf("there is no field %q among %s", fmt.Sprint(key), strings.Join(f.paths(""), ", "))
	}
	return value, nil
}
