package ask

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/journal"
	"trolley/pipeline/words"
)

// The column at holds a call's coordinates as "item=a bridge rep=1", and loses nothing:
// a value that could be misread is quoted as in Go, and a name has its spaces and = signs escaped.
var (
	nextName   = words.LazyPattern(` [^ =]+=`)
	escapeName = strings.NewReplacer("%", "%25", " ", "%20", "=", "%3D")
	nameOf     = strings.NewReplacer("%25", "%", "%20", " ", "%3D", "=")
)

func encodeCoordinates(at journal.Coordinates) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(at)) {
		value := at[name]
		if strings.HasPrefix(value, `"`) || strings.Contains(value, "=") && nextName().MatchString(value) {
			value = strconv.Quote(value)
		}
		pairs = append(pairs, escapeName.Replace(name)+"="+value)
	}
	return strings.Join(pairs, " ")
}

// Coordinates returns the call's place in the design, exactly as its job and its question gave it.
func (c Call) Coordinates() journal.Coordinates {
	at := journal.Coordinates{}
	for rest := c.At; rest != ""; {
		name, text, _ := strings.Cut(rest, "=")
		at[nameOf.Replace(name)], rest = cutValue(text)
	}
	return at
}

// cutValue splits a text into the value that it starts with, and the pairs after that.
func cutValue(text string) (value, rest string) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		value, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		return value, strings.TrimPrefix(text[len(quoted):], " ")
	}
	if next := nextName().FindStringIndex(text); next != nil {
		return text[:next[0]], text[next[0]+1:]
	}
	return text, ""
}
