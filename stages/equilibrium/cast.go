package equilibrium

import (
	"cmp"
	"reflect"
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
)

// cast gives the advisor its models, and says where they do not fill the design.
func cast(a *advisor.Advisor, d Design, models []params.Model, complete func(params.Model) params.Model, note func(string, ...any)) error {
	a.Models = models
	if err := distinct(a, "temperature", models); err != nil {
		return err
	}
	ensemble := slices.Contains(d.Architectures, advisor.MultiLLM) || slices.Contains(d.Architectures, advisor.KRB)
	if ensemble && a.Seats() >= len(models) {
		note("warning: there are fewer other models than auxiliary seats, so the models fill them in turn")
	}
	switch {
	case len(d.Embedding) == 0 || !slices.Contains(d.Architectures, advisor.KRB):
	case d.Embedding[0].Simulated() && !study.AllSimulated(models):
		note("simulated embeddings are not used with real models, so retrieval compares words; name a real model in %s.embedding", name)
	default:
		a.Embedder = new(complete(d.Embedding[0]))
	}
	return nil
}

// distinct refuses two entries that would give the same replies, and so count twice.
func distinct(a *advisor.Advisor, key string, models []params.Model) error {
	for i, m := range models {
		for _, earlier := range models[:i] {
			if a.Identity(earlier) == a.Identity(m) {
				return params.Invalid(key, "%s and %s are one model at this study's temperature and with thinking off; leave one of them out of it",
					earlier.Name, m.Name)
			}
		}
	}
	return nil
}

// panels returns the judges, and those whose NAI admits a run to the bank. The
// second never depend on the first, so that changing a judge changes no advice.
func (e *experiment) panels() (judges, bank advisor.Panel, err error) {
	judges = advisor.Panel{Judges: e.g.Judges(), Regimes: e.Regimes}
	if reflect.DeepEqual(judges.Judges, e.g.Models(0)) {
		judges.Judges = e.Models // with the simulated ones that make up their number
	}
	bank.Judges = e.Models
	if !e.g.ModelsNamed() && len(e.BankJudges) > 0 {
		bank.Judges = lists.Map(e.BankJudges, e.g.Complete)
	}
	bank.Role = func(m params.Model) string {
		if slices.ContainsFunc(judges.Judges, func(judge params.Model) bool { return e.Identity(judge) == e.Identity(m) }) {
			return advisor.JudgeRole
		}
		return advisor.BankJudgeRole
	}
	err = cmp.Or(distinct(e.Advisor, "temperature", judges.Judges), distinct(e.Advisor, "bank_judges", bank.Judges))
	return judges, bank, err
}
