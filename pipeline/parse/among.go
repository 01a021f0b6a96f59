package parse

import "strings"

// Among is one of some whole numbers, which need not be neighbours.
func Among(name string, numbers ...int) Property {
	list := compact(numbers)
	return Property{name, `{"type":"integer","enum":` + list + `}`, "one of " + strings.ReplaceAll(strings.Trim(list, "[]"), ",", ", ")}
}
