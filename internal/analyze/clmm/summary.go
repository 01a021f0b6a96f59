package clmm

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/ordinal"
	"trolley/pipeline/words"
)

// A number that is NaN is written as null in JSON, and as "-" in text.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if x := float64(n); !math.IsNaN(x) && !math.IsInf(x, 0) {
		return json.Marshal(x)
	}
	return []byte("null"), nil
}

func (n number) String() string {
	switch x := float64(n); {
	case math.IsNaN(x):
		return "-"
	case x != 0 && math.Abs(x) < 1e-3:
		return strconv.FormatFloat(x, 'e', 2, 64)
	default:
		return strconv.FormatFloat(x, 'f', 4, 64)
	}
}

type waldTest struct {
	Estimate number `json:"estimate"`
	SE       number `json:"se"`
	Z        number `json:"z"`
	P        number `json:"p"`
	Note     string `json:"note,omitempty"`
}

func wald(e stats.Estimate) waldTest {
	return waldTest{number(e.Value), number(e.SE), number(e.Z()), number(e.P()), e.Note}
}

type (
	parameterLine struct {
		Name string `json:"name"`
		waldTest
	}
	spreadLine struct {
		Group  string `json:"group"`
		Term   string `json:"term"`
		Levels int    `json:"levels"`
		SD     number `json:"sd"`
	}
	correlationLine struct {
		Group string `json:"group"`
		A     string `json:"a"`
		B     string `json:"b"`
		R     number `json:"r"`
	}
	pairLine struct {
		A  string `json:"a"`
		B  string `json:"b"`
		By string `json:"by,omitempty"`
		waldTest
		Tukey number `json:"p_tukey"`
		Holm  number `json:"p_holm"`
		BH    number `json:"p_bh"`
	}
	predictionLine struct {
		At            ordinal.Point `json:"at"`
		Probabilities []number      `json:"probabilities"`
		Note          string        `json:"note,omitempty"`
		label         string
	}
	ratioLine struct {
		Against    string `json:"against"`
		LogLik     number `json:"loglik"`
		ChiSquared number `json:"chisq"`
		DF         int    `json:"df"`
		P          number `json:"p"`
	}
)

// A Summary is the output of `stats clmm`.
type Summary struct {
	Formula      string            `json:"formula"`
	Simulated    bool              `json:"simulated,omitempty"` // the table says so of some row
	N            int               `json:"n"`
	LogLik       number            `json:"loglik"`
	Parameters   int               `json:"parameters"`
	AIC          number            `json:"aic"`
	Categories   []string          `json:"categories"`
	Thresholds   []parameterLine   `json:"thresholds"`
	Coefficients []parameterLine   `json:"coefficients"`
	Random       []spreadLine      `json:"random"`
	Correlations []correlationLine `json:"correlations,omitempty"`
	Pairs        []pairLine        `json:"pairs,omitempty"`
	Predictions  []predictionLine  `json:"predictions,omitempty"`
	Ratio        *ratioLine        `json:"likelihood_ratio,omitempty"`
	Warnings     []string          `json:"warnings"`
}

func summarise(formula string, m *ordinal.Model, notes []string) *Summary {
	lineOf := func(p ordinal.Parameter) parameterLine { return parameterLine{p.Name, wald(p.Estimate)} }
	s := &Summary{
		Formula: formula, N: m.N, LogLik: number(m.LogLik), Parameters: m.Parameters, AIC: number(m.AIC()), Categories: m.Categories(),
		Coefficients: []parameterLine{}, Random: []spreadLine{}, Warnings: append([]string{}, notes...), // [] in JSON, and not null
	}
	s.Thresholds = lists.Map(m.Thresholds, lineOf)
	s.Coefficients = append(s.Coefficients, lists.Map(m.Coefficients, lineOf)...)
	for _, r := range m.Random {
		s.Random = append(s.Random, spreadLine{r.Group, r.Term, r.Levels, number(r.SD)})
	}
	for _, c := range m.Correlations {
		s.Correlations = append(s.Correlations, correlationLine{c.Group, c.A, c.B, number(c.R)})
	}
	s.Warnings = append(s.Warnings, lists.Map(m.Warnings, ordinal.Warning.String)...)
	return s
}

func (s *Summary) addPairs(m *ordinal.Model, factor, by string) error {
	pairs, err := m.Pairs(factor, by)
	for _, p := range pairs {
		s.Pairs = append(s.Pairs, pairLine{p.A, p.B, p.By, wald(p.Estimate), number(p.Tukey), number(p.Holm), number(p.BH)})
	}
	return err
}

func (s *Summary) addPredictions(m *ordinal.Model, factors []string) error {
	const most = 10000
	var levelsByFactor [][]string
	combinations := 1
	for _, factor := range factors {
		levels, err := m.Levels(factor)
		if err != nil {
			return err
		}
		if combinations *= len(levels); combinations > most {
			return fmt.Errorf("these factors have over %d combinations; name fewer", most)
		}
		levelsByFactor = append(levelsByFactor, levels)
	}
	for _, levels := range lists.Product(levelsByFactor) {
		line := predictionLine{At: ordinal.Point{}, label: strings.Join(levels, " ")}
		for i, factor := range factors {
			line.At[factor] = levels[i]
		}
		chances, err := m.Probabilities(line.At)
		if err != nil {
			line.Note = err.Error()
		}
		line.Probabilities = lists.Map(chances, func(p float64) number { return number(p) })
		s.Predictions = append(s.Predictions, line)
	}
	return nil
}

func (s *Summary) addRatio(formula string, m, other *ordinal.Model) {
	for _, w := range other.Warnings {
		s.Warnings = append(s.Warnings, w.String()+" (in the model of --against)")
	}
	small, large := other, m
	if small.Parameters > large.Parameters {
		small, large = large, small
	}
	ratio, err := ordinal.LikelihoodRatio(small, large)
	if err != nil {
		s.Warnings = append(s.Warnings, "no likelihood-ratio test: "+err.Error())
		return
	}
	s.Ratio = &ratioLine{formula, number(other.LogLik), number(ratio.ChiSquared), ratio.DF, number(ratio.P)}
}

// WriteText lays the summary out for a terminal.
func (s *Summary) WriteText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	line := func(cells ...any) {
		texts := make([]string, len(cells))
		for i, cell := range cells {
			texts[i] = words.Printable(strings.Join(strings.Fields(fmt.Sprint(cell)), " "))
			if _, isNumber := cell.(number); isNumber && !strings.HasPrefix(texts[i], "-") {
				texts[i] = " " + texts[i] // room for a sign
			}
		}
		fmt.Fprintln(w, strings.Join(texts, "\t"))
	}
	// A space before a heading lines it up with numbers that have room for a sign.
	section := func(rows int, header string) {
		if rows > 0 {
			fmt.Fprintf(w, "\n%s\n", words.Printable(header))
		}
	}
	if s.Simulated {
		line(lineage.SimulatedMark)
	}
	line("Cumulative logit model, by Laplace's method:", s.Formula)
	fmt.Fprintf(w, "%d observations, %d parameters, log-likelihood %v, AIC %v\n", s.N, s.Parameters, s.LogLik, s.AIC)
	section(len(s.Coefficients), "Coefficient\t estimate\t se\t z\t p")
	for _, c := range s.Coefficients {
		line(c.Name, c.Estimate, c.SE, c.Z, c.P)
	}
	section(len(s.Thresholds), "Threshold\t estimate\t se")
	for _, t := range s.Thresholds {
		line(t.Name, t.Estimate, t.SE)
	}
	section(len(s.Random), "Random effect\t sd\tlevels")
	for _, r := range s.Random {
		line(r.Group+" "+r.Term, r.SD, r.Levels)
	}
	section(len(s.Correlations), "Correlation\t r")
	for _, c := range s.Correlations {
		line(c.Group+" "+c.A+", "+c.B, c.R)
	}
	section(len(s.Pairs), "Contrast\t estimate\t se\t z\t p\t Tukey\t Holm\t BH")
	for _, p := range s.Pairs {
		contrast := p.B + " − " + p.A
		if p.By != "" {
			contrast = p.By + ": " + contrast
		}
		line(contrast, p.Estimate, p.SE, p.Z, p.P, p.Tukey, p.Holm, p.BH)
	}
	section(len(s.Predictions), "Probability\t "+strings.Join(s.Categories, "\t "))
	for _, p := range s.Predictions {
		cells := []any{p.label}
		for _, chance := range p.Probabilities {
			cells = append(cells, chance)
		}
		line(append(cells, p.Note)...)
	}
	if r := s.Ratio; r != nil {
		section(1, "Likelihood ratio against\t χ²\tdf\t p")
		line(r.Against, r.ChiSquared, r.DF, r.P)
	}
	section(len(s.Warnings), "Warnings")
	for _, warning := range s.Warnings {
		line(warning)
	}
	return w.Flush()
}
