package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
)

// A verdict is one of package claims, as it is shown.
type verdict struct{ Class, Name, Sign, Meaning string }

var allVerdicts = []verdict{
	verdictOf(claims.Replicated, true, "✓", "The interval lies where the claim puts it, and failed answers cannot overturn that."),
	verdictOf(claims.Replicated, false, "✓", "The same, for a claim that has no published value."),
	verdictOf(claims.Contradicted, true, "✕", "The interval lies outside what is claimed, or the effect is too small to matter."),
	verdictOf(claims.Inconclusive, true, "?", "The data neither show the claim nor rule it out. That is no evidence against it."),
	verdictOf(claims.NotTested, true, "–", "This run has no data for the claim, or measures something else."),
}

func verdictOf(code claims.Verdict, hasPublished bool, sign, meaning string) verdict {
	return verdict{string(code), claims.Worded(code, hasPublished), sign, meaning}
}

var sizes = map[string]string{
	"consistent": "Size consistent with the paper", "smaller": "Smaller than in the paper", "larger": "Larger than in the paper",
}

// A scorecard holds a study's claims, for all models together and for each.
type scorecard struct {
	Lines            []*claimLine
	Models           []string
	Method, StandIns string
	Stops            string
	Simulated        bool // the verdicts are those that real data would get
}

// A claimLine is one claim.
type claimLine struct {
	ID, Statement, Unit string
	Published           string
	Pooled              *finding   // nil if the claim is decided only for each model
	ByModel             []*finding // in the order of Models; nil where a model has none
	Plot                plot

	bounds []float64
}

// A finding is one row of claims or claims_by_model.
type finding struct {
	Model, Address           string
	ID                       string // in the table claims, if the row is there
	Verdict                  verdict
	Simulated                bool
	Estimate, Interval, Size string
	Reason, Basis            string
	Unit                     string // of Estimate, which is the one that decided
	Beside                   string // the same effect in the other unit, if there are two
	Plot                     plot   // on the scale of the claim's models
	Holding                  string `json:"-"` // in how many variants it holds

	published, estimate, low, high float64
}

// findings returns the pooled finding and the models', as far as they exist.
func (l *claimLine) findings() []*finding {
	return lists.Filter(append([]*finding{l.Pooled}, l.ByModel...), func(f *finding) bool { return f != nil })
}

// Deciding returns the findings that are the claim's verdict: the pooled one, or else the models'.
func (l *claimLine) Deciding() []*finding {
	if l.Pooled != nil {
		return []*finding{l.Pooled}
	}
	return l.findings()
}

// mostExplained is how many models' reasons the scorecard gives in full.
const mostExplained = 4

// Explained returns the deciding findings whose reasons are shown. Of many, that is the first with each verdict.
func (l *claimLine) Explained() []*finding {
	if deciding := l.Deciding(); len(deciding) <= mostExplained {
		return deciding
	}
	return lo.UniqBy(l.Deciding(), func(f *finding) string { return f.Verdict.Class })
}

// A holding says in how many variants a claim holds, and for how many models that is so.
type holding struct {
	Text   string
	Models int
}

// Holdings sums up those of the deciding findings.
func (l *claimLine) Holdings() []holding {
	texts := lo.Compact(lists.Map(l.Deciding(), func(f *finding) string { return f.Holding }))
	return lists.Map(lo.Uniq(texts), func(text string) holding { return holding{text, lo.Count(texts, text)} })
}

// HasModels reports whether any model has a verdict of its own.
func (l *claimLine) HasModels() bool {
	return slices.ContainsFunc(l.ByModel, func(f *finding) bool { return f != nil })
}

// A share is the findings with one verdict.
type share struct {
	verdict
	N int
}

func tally(findings []*finding) (shares []share) {
	for _, v := range allVerdicts {
		n := lo.CountBy(findings, func(f *finding) bool { return f.Verdict.Name == v.Name })
		if n > 0 {
			shares = append(shares, share{v, n})
		}
	}
	return shares
}

// Tally counts the claim's verdicts.
func (l *claimLine) Tally() []share { return tally(l.Deciding()) }

// Tally counts the verdicts in the table claims.
func (s scorecard) Tally() []share {
	var findings []*finding
	for _, line := range s.Lines {
		findings = append(findings, line.Deciding()...)
	}
	return tally(findings)
}

func (p Part) scorecard() (s scorecard) {
	pooled, byModel := p.Table(claims.Result.Name), p.Table(claims.ByModelResult.Name)
	if pooled == nil {
		return s
	}
	s.Method, s.Stops = p.inWords(pooled.Table, pooled.Method), p.Stops
	s.Simulated = pooled.Source == lineage.Simulated
	if byModel != nil && byModel.Has("model") {
		s.Models = byModel.Levels("model")
	}
	lines := map[string]*claimLine{}
	for _, row := range pooled.Rows {
		s.StandIns = pooled.text(row, "stand_ins")
		f, statement := pooled.finding(row, p.Address(row)), pooled.text(row, "statement")
		f.ID = pooled.text(row, "claim")
		// A claim about one model has the model's name after a slash, and before its statement.
		id, model, _ := strings.Cut(f.ID, "/")
		place := slices.Index(s.Models, model)
		if place < 0 {
			id = f.ID
		}
		if lines[id] == nil {
			lines[id] = &claimLine{ID: id, Statement: statement, ByModel: make([]*finding, len(s.Models))}
			s.Lines = append(s.Lines, lines[id])
		}
		line := lines[id]
		if len(row.Lineage.Bounds) > 0 {
			line.bounds = row.Lineage.Bounds
		}
		if place < 0 {
			line.Pooled = f
			continue
		}
		f.Model = model
		line.ByModel[place] = f
		line.Statement = strings.TrimPrefix(statement, model+": ")
	}
	if len(s.Models) > 0 {
		for _, row := range byModel.Rows {
			line, place := lines[byModel.text(row, "claim")], slices.Index(s.Models, row.Text("model"))
			if line != nil && place >= 0 && line.ByModel[place] == nil {
				line.ByModel[place] = byModel.finding(row, p.Address(row))
				line.ByModel[place].Model = s.Models[place]
			}
		}
	}
	for _, line := range s.Lines {
		line.Unit = line.Deciding()[0].Unit
		var published []string
		for _, f := range line.Deciding() {
			if !math.IsNaN(f.published) {
				published = append(published, number(f.published))
			}
		}
		line.Published = strings.Join(lists.SortedDistinct(published), ", ")
	}
	drawPlots(s.Lines)
	return s
}

func (l Listing) finding(row *result.Row, address string) *finding {
	decided := claims.DecidingColumns(row)
	f := &finding{
		Address: address,
		Size:    sizes[l.text(row, "size")], Reason: l.text(row, "explanation"),
		Unit: decided.Unit, published: l.number(row, "published"), estimate: l.number(row, decided.Value),
		low: l.number(row, decided.Low), high: l.number(row, decided.High),
	}
	if points := claims.AnswerScaleColumns(row); points != decided {
		f.Beside = l.inUnit(row, points, math.NaN())
	} else if claims.IsInLogOdds(row) {
		f.Beside = l.inUnit(row, claims.EstimateColumns(row), f.published)
		f.published = math.NaN() // it is not on the plot's scale
	}
	class := l.text(row, "verdict")
	if class == string(claims.Simulated) {
		f.Simulated = true
		class = cmp.Or(row.Lineage.Settings[claims.ByTheRule], class)
	}
	f.Verdict = verdictOf(claims.Verdict(class), !math.IsNaN(l.number(row, "published")), "·", "")
	if known := slices.IndexFunc(allVerdicts, func(v verdict) bool { return v.Class == class }); known >= 0 {
		f.Verdict.Sign = allVerdicts[known].Sign
	}
	if !math.IsNaN(f.estimate) {
		f.Estimate = number(f.estimate)
	}
	if !math.IsNaN(f.low + f.high) {
		f.Interval = number(f.low) + " to " + number(f.high)
	}
	if units := l.number(row, "units"); units > 0 {
		f.Basis = count(int(units), l.text(row, "unit")) + ", " + count(int(l.number(row, "observations")), "observation")
	}
	return f
}

// inUnit says an effect, after the published one. It is "" if there is neither.
func (l Listing) inUnit(row *result.Row, in claims.Columns, published float64) string {
	var values []string
	if !math.IsNaN(published) {
		values = append(values, "paper "+number(published))
	}
	value, low, high := l.number(row, in.Value), l.number(row, in.Low), l.number(row, in.High)
	switch {
	case !math.IsNaN(value + low + high):
		values = append(values, fmt.Sprintf("ours %s (%s to %s)", number(value), number(low), number(high)))
	case !math.IsNaN(value):
		values = append(values, "ours "+number(value))
	case len(values) == 0:
		return ""
	}
	return "In " + in.Unit + ": " + strings.Join(values, " · ")
}

// text is empty for a column that the table lacks.
func (l Listing) text(row *result.Row, column string) string {
	if !l.Has(column) {
		return ""
	}
	return row.Text(column)
}

func (l Listing) number(row *result.Row, column string) float64 {
	if !l.Has(column) {
		return math.NaN()
	}
	return row.Number(column)
}
