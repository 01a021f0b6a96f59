package frozen

import (
	"bytes"
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"trolley/internal/engine/stage"
	"trolley/pipeline/words"
)

//go:embed preregistration.tmpl
var preregistrationTemplate string

func (p *Plan) preregistration(manifestHash string) ([]byte, error) {
	functions := template.FuncMap{"text": words.Markdown, "figure": figure, "settings": settings}
	document := template.Must(template.New("").Funcs(functions).Parse(preregistrationTemplate))
	var out bytes.Buffer
	err := document.Execute(&out, struct {
		*Plan
		ManifestHash string
	}{p, manifestHash})
	return out.Bytes(), err
}

func figure(x *float64) string {
	if x == nil {
		return "none"
	}
	return strconv.FormatFloat(*x, 'g', -1, 64)
}

// settings returns pairs of key and value, for the study's parameters whose last name holds one of the parts.
func settings(s Study, parts ...string) (pairs [][2]string) {
	for _, key := range slices.Sorted(maps.Keys(s.Params)) {
		name, value := key[strings.LastIndexByte(key, '.')+1:], stage.ValueText(key, s.Params[key])
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) }) {
			pairs = append(pairs, [2]string{key, words.Either(value == "null", "not set", value)})
		}
	}
	return pairs
}
