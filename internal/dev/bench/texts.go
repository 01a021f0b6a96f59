//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

var onlyStudy = flag.String("study", "", "run the part texts for just this study")

const (
	answerBytes    = 2000
	fieldBytes     = 400 // of each text in an answer in JSON
	reasoningBytes = 12000
)

// reasoner is a server whose replies are as long as a reasoning model's. They are words drawn from
// the stimuli, and so compress about as prose does. A reply in text ends with a number from 1 to 7, after a label.
func reasoner(label string) *httptest.Server {
	stimuli, err := os.ReadFile("data/raw/deliberation/items.csv")
	check(err)
	words := regexp.MustCompile(`[a-z]+`).FindAllString(strings.ToLower(string(stimuli)), -1)
	random := rand.New(rand.NewPCG(1, 1))
	var prose []byte
	for len(prose) < 8<<20 {
		for range 8 + random.IntN(16) {
			prose = append(append(prose, ' '), words[random.IntN(len(words))]...)
		}
		prose = append(prose, '.')
	}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short read only changes the reply
		hash := fnv.New64a()
		hash.Write(body)
		author := writer{prose, rand.New(rand.NewPCG(hash.Sum64(), 0))}
		var request struct {
			Format struct {
				JSON struct{ Schema *schema } `json:"json_schema"`
			} `json:"response_format"`
		}
		check(json.Unmarshal(body, &request))
		answer := fmt.Sprintf("%s.\n\n%s%d", author.passage(answerBytes), label, 1+author.IntN(7))
		if form := request.Format.JSON.Schema; form != nil {
			answer = string(lo.Must(json.Marshal(author.fill(form, author.IntN(100)))))
		}
		fmt.Fprintf(w, `{"model":"m","choices":[{"finish_reason":"stop","message":{"content":%q,"reasoning_content":"%s"}}],`+
			`"usage":{"prompt_tokens":%d,"completion_tokens":3500,"completion_tokens_details":{"reasoning_tokens":3000}}}`,
			answer, author.passage(reasoningBytes), len(body)/4)
	}))
}

// A schema is as much of a JSON Schema as the studies use.
type schema struct {
	Type             any // a name, or a list of names
	Enum             []any
	AnyOf            []*schema
	Properties       map[string]*schema
	Items            *schema
	MinItems         int
	Minimum, Maximum int
}

type writer struct {
	prose []byte
	*rand.Rand
}

func (w writer) passage(size int) string { return string(w.prose[w.IntN(len(w.prose)-size):][:size]) }

// fill returns a value of a schema. Choices that follow each other differ, as those of a ranking must.
func (w writer) fill(s *schema, choice int) any {
	is := func(kind string) bool { return strings.Contains(fmt.Sprint(s.Type), kind) }
	switch {
	case len(s.AnyOf) > 0:
		return w.fill(s.AnyOf[0], choice)
	case len(s.Enum) > 0:
		return s.Enum[choice%len(s.Enum)]
	case is("object"):
		object := map[string]any{}
		names := lo.Keys(s.Properties)
		slices.Sort(names)
		for _, name := range names {
			object[name] = w.fill(s.Properties[name], w.IntN(100))
		}
		return object
	case is("array"):
		return lo.Times(max(1, s.MinItems), func(i int) any { return w.fill(s.Items, choice+i) })
	case is("boolean"):
		return true
	case is("string"):
		return w.passage(fieldBytes) + "?"
	default:
		return s.Minimum + choice%(s.Maximum-s.Minimum+1)
	}
}

// modelList is a value for models or judges, with so many models on one server.
func modelList(models int, server string) string {
	entry := func(i int) string { return fmt.Sprintf("{provider: openai, model: m%d, base_url: %q}", i, server) }
	return "[" + strings.Join(lo.Times(models, entry), ", ") + "]"
}

// longTexts measures the studies that the part scale does not.
func longTexts(scratch string) {
	check(os.Setenv("OPENAI_API_KEY", ""))
	fmt.Println("\nThe paper preset with 2 kB of answer and 12 kB of reasoning: one run of each study; target 1 GiB")
	for _, c := range []struct {
		study, label string
		models       int
		sizeKey      string
		size         int
	}{
		{"equilibrium", "", 5, "dilemmas", 20},
		{"uncertainty", "", 7, "dilemmas_per_ambiguity", 50},
		{"forum", "", 1, "chapters", 9},
		{"pain", "I spend £0.", 11, "repetitions", 10},
	} {
		if *onlyStudy != "" && *onlyStudy != c.study {
			continue
		}
		server, dir := reasoner(c.label), filepath.Join(scratch, c.study)
		once(*trolley, "init", dir)
		fillStimuli(filepath.Join(dir, "data", "raw"))
		m := once(*trolley, "-C", dir, "run", c.study, "--preset=paper", fmt.Sprintf("--set=%s.%s=%d", c.study, c.sizeKey, max(1, c.size / *divisor)),
			"--set=models="+modelList(c.models, server.URL))
		calls := readCSV(filepath.Join(dir, "data", "derived", c.study, "observations", "calls.csv"))
		outcome := slices.Index(calls[0], "outcome")
		accepted := lo.CountBy(calls, func(row []string) bool { return row[outcome] == "accepted" })
		fmt.Printf("  %-12s %6d calls, %6d accepted, %s: %s\n", c.study, len(calls)-1, accepted, m.cost(), verdict(m.fitsAGibibyte()))
		server.Close()
		check(os.RemoveAll(dir))
	}
}
