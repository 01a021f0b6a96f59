package parse

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A Property is one required field of a structured reply.
type Property struct {
	name, schema string
	want         string // what a valid value is, in words
}

// Integer is a whole number from low to high. It is sent as a list of choices,
// which more providers can enforce than bounds.
func Integer(name string, low, high int) Property {
	var choices []int
	for n := low; n <= high; n++ {
		choices = append(choices, n)
	}
	return Property{name, Among(name, choices...).schema, fmt.Sprintf("a whole number from %d to %d", low, high)}
}

// Real is a number from low to high.
func Real(name string, low, high float64) Property {
	schema := fmt.Sprintf(`{"type":"number","minimum":%s,"maximum":%s}`, compact(low), compact(high))
	return Property{name, schema, fmt.Sprintf("a number from %v to %v", low, high)}
}

// Choice is one of some labels.
func Choice(name string, choices ...string) Property {
	return Property{name, `{"type":"string","enum":` + compact(choices) + `}`, "one of " + strings.Join(choices, ", ")}
}

// Boolean is true or false.
func Boolean(name string) Property { return Property{name, `{"type":"boolean"}`, "true or false"} }

// Text is a string that is not blank.
func Text(name string) Property {
	return Property{name, `{"type":"string"}`, "text that is not empty"}
}

// List is an array of values like item, whose own name is not used. The number
// of elements, from least to most, is checked here even where a provider cannot enforce it.
func List(name string, item Property, least, most int) Property {
	want := fmt.Sprintf("a list of %d to %d values, each %s", least, most, item.want)
	if least == most {
		want = fmt.Sprintf("a list of %d values, each %s", least, item.want)
	}
	return Property{name, fmt.Sprintf(`{"type":"array","items":%s,"minItems":%d,"maxItems":%d}`, item.schema, least, most), want}
}

// Group is an object with just these properties, in this order.
func Group(name string, properties ...Property) Property {
	var names, entries, wants []string
	for _, p := range properties {
		names = append(names, p.name)
		entries = append(entries, compact(p.name)+":"+p.schema)
		wants = append(wants, fmt.Sprintf("%q (%s)", p.name, p.want))
	}
	schema := fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`,
		strings.Join(entries, ","), compact(names))
	return Property{name, schema, "an object with " + strings.Join(wants, ", ")}
}

// Named returns the property under another name.
func (p Property) Named(name string) Property { return Property{name, p.schema, p.want} }

// OrNull lets a property be null as well.
func (p Property) OrNull() Property {
	return Property{p.name, `{"anyOf":[` + p.schema + `,{"type":"null"}]}`, p.want + ", or null"}
}

func compact(value any) string {
	text, _ := json.Marshal(value) // strings and numbers cannot fail
	return string(text)
}

// Among is one of some whole numbers, which need not be neighbours.
func Among(name string, numbers ...int) Property {
	list := compact(numbers)
	return Property{name, `{"type":"integer","enum":` + list + `}`, "one of " + strings.ReplaceAll(strings.Trim(list, "[]"), ",", ", ")}
}
