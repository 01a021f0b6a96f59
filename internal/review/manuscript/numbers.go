package manuscript

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"trolley/internal/render/methods"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

const (
	numbersFile   = "numbers.json"
	numbersFormat = 1
)

// claimColumns are cited beside a claim's estimate and interval, by the end of their names.
var claimColumns = []struct{ name, column string }{
	{"level", "ci_level"}, {"p", "p"}, {"p holm", "p_holm"}, {"published", "published"},
	{"verdict", "verdict"}, {"explanation", "explanation"},
}

// addNumbers writes each study's numbers as JSON, and as the variables that {{< var STUDY.NAME >}} reads.
func (d *draft) addNumbers() error {
	numbers, variables := map[string]map[string]methods.Number{}, map[string]map[string]string{}
	for _, a := range d.Studies {
		numbers[a.Name], variables[a.Name] = map[string]methods.Number{}, map[string]string{}
		for key, n := range a.keyedNumbers() {
			numbers[a.Name][key] = n
			text := words.MarkdownParagraph(n.Text)
			if n.Source == lineage.Simulated && n.Value != nil {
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
	for _, claim := range a.Claims.Levels("claim") {
		for _, c := range claimColumns {
			n := methods.NumberOf(claim+" "+c.name, a.paths.Address(), a.Claims, a.Claims.Find(claim), c.column)
			if c.column == "published" || c.column == "ci_level" { // no reply gave these
				n.Source = ""
			}
			all = append(all, n)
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

// A citedClaim has the shortcodes of a claim's numbers, by the end of their names. That of the estimate is under "".
type citedClaim struct {
	Statement   string
	HasInterval bool
	HasPoints   bool // with an interval, beside an estimate in log odds
	Cite        map[string]string
}

// CitedClaims returns what the skeleton needs for a sentence on each claim.
func (a *account) CitedClaims() (cited []citedClaim) {
	if a.Claims == nil {
		return nil
	}
	keyed := a.keyedNumbers()
	for _, row := range a.Claims.Rows {
		c := citedClaim{row.Text("statement"), !math.IsNaN(row.Number("ci_low")), false, map[string]string{}}
		c.HasPoints = claims.IsInLogOdds(row) && !math.IsNaN(row.Number("points_low"))
		for key, n := range keyed {
			if end, isOwn := strings.CutPrefix(n.Name+" ", row.Text("claim")+" "); isOwn && n.Explain == row.Command(a.paths.Address()) {
				c.Cite[strings.TrimSpace(end)] = "{{< var " + a.Name + "." + key + " >}}"
			}
		}
		cited = append(cited, c)
	}
	return cited
}
