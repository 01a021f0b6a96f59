package manuscript

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"trolley/internal/render/methods"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

const (
	numbersFile   = "numbers.json"
	numbersFormat = 1
	// absent is the text of a phrase that a claim has no value for.
	absent = "–"
)

// claimColumns are cited beside a claim's estimate and interval, by the end of their names.
var claimColumns = []struct{ name, column string }{
	{"level", "ci_level"}, {"p", "p"}, {"p holm", "p_holm"}, {"published", "published"},
	{"explanation", "explanation"}, {"units", "units"}, {"observations", "observations"},
}

// claimPhrases are cited in the same way. One that is not plain holds estimates.
var claimPhrases = []struct {
	name    string
	of      func(claim) string
	isPlain bool
}{
	{"verdict", claim.verdict, true}, {"reported", claim.published, true}, {"note", claim.note, true},
	{"means", claim.means, false}, {"result", claim.result, false}, {"log odds", claim.logOdds, false},
}

// addNumbers writes each study's numbers as JSON, and as the variables that {{< var STUDY.NAME >}} reads.
func (d *draft) addNumbers() error {
	numbers, variables := map[string]map[string]methods.Number{}, map[string]map[string]string{}
	for _, a := range d.Studies {
		numbers[a.Name], variables[a.Name] = map[string]methods.Number{}, map[string]string{}
		for key, n := range a.keyedNumbers() {
			numbers[a.Name][key] = n
			text := words.MarkdownParagraph(n.Text)
			if n.Source == lineage.Simulated && (n.Value != nil || n.Phrase) {
				text += "^Simulated^"
			}
			variables[a.Name][key] = text
		}
	}
	asJSON, err1 := workspace.EncodeJSON(map[string]any{"format": numbersFormat, "studies": numbers})
	asYAML, err2 := yaml.Marshal(variables)
	d.files[numbersFile], d.files["_variables.yml"] = asJSON, asYAML
	return cmp.Or(err1, err2)
}

func (a *account) keyedNumbers() map[string]methods.Number {
	all := slices.Clone(a.Numbers)
	for _, c := range claimsIn(a.Claims) {
		id, address := c.Text("claim"), a.paths.Address()
		for _, cited := range claimColumns {
			n := methods.NumberOf(id+" "+cited.name, address, a.Claims, c.Row, cited.column)
			if cited.column == "published" || cited.column == "ci_level" { // no reply gave these
				n.Source = ""
			}
			all = append(all, n)
		}
		for _, phrase := range claimPhrases {
			text := phrase.of(c)
			all = append(all, methods.Number{
				Name: id + " " + phrase.name, Text: cmp.Or(text, absent), Phrase: text != "" && !phrase.isPlain,
				Source: a.Claims.Source, Explain: c.Command(address),
			})
		}
	}
	keyed := map[string]methods.Number{}
	for _, n := range all {
		key := words.Identifier(n.Name)
		for keyed[key].Name != "" { // two names may differ only in what a key cannot hold
			key += "_other"
		}
		keyed[key] = n
	}
	return keyed
}

// A citedClaim has the shortcodes of a claim's numbers, by the end of their names. One that has no value is left out.
type citedClaim struct {
	Number, Statement string
	Cite              map[string]string
}

// CitedClaims returns what the skeleton needs for a paragraph on each claim.
func (a *account) CitedClaims() []citedClaim {
	keyed := a.keyedNumbers()
	return lists.Map(claimsIn(a.Claims), func(c claim) citedClaim {
		cited := citedClaim{a.numberOf(c), c.Text("statement"), map[string]string{}}
		for key, n := range keyed {
			if end, isOwn := strings.CutPrefix(n.Name, c.Text("claim")+" "); isOwn && n.Text != absent && n.Explain == c.Command(a.paths.Address()) {
				cited.Cite[words.Identifier(end)] = "{{< var " + a.Name + "." + key + " >}}"
			}
		}
		return cited
	})
}
