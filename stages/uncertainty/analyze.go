package uncertainty

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

type forms = lineage.Set[questionnaire]

// An analysis holds what all tables share.
type analysis struct {
	Analysis
	all    forms
	guess  lineage.Set[classification]
	before map[Cell]*questionnaire
	after  map[string]map[Cell]*questionnaire // by arm

	ambiguity map[string]string // of each dilemma
	cluster   map[string]int    // each dilemma's place in the bootstrap
	bootstrap stats.ClusterBootstrap

	paper       claims.Published
	attempts    claims.Attempts
	paperTables paperTables
}

func analyze(a *study.Analyze) error {
	all, err1 := questionnairesTable.Get(a)
	guesses, err2 := classificationsTable.Get(a)
	talks, err3 := conversationsTable.Get(a)
	paper, err4 := a.Published()
	calls, err5 := study.Calls.Get(a)
	if err := cmp.Or(err1, err2, err3, err4, err5); err != nil {
		return err
	}
	x := &analysis{Analysis: study.Params[Analysis](a), all: all, guess: guesses, paper: paper, attempts: claims.FailedAttempts(calls)}
	if err := x.index(); err != nil {
		return err
	}
	x.bootstrap = stats.NewClusterBootstrap(len(x.cluster), x.BootstrapDraws, seed.Stream(a.Seed("bootstrap")))

	if a.OnlyClaims() {
		a.Add(a.Reporting(x.report()).Tables(x.cases())...)
		return nil
	}

	alignment, format, shift := x.alignment(), x.personaFormat(), x.personaShift()
	x.paperTables = paperTables{alignment, format, shift}
	a.Add(a.Reporting(x.report()).Tables(x.cases())...)
	a.Add(x.cleaning(), alignment, x.metricMeans(), x.dilemmaMetrics(), format)
	if len(x.after[mainArm]) > 0 {
		engagement, contrasts := x.engagement()
		a.Add(shift, engagement, contrasts, x.shifts(), x.reinforcedStances(), x.tiedPersonas())
	} else {
		a.Skip("there are no post-questionnaires", personaShiftResult, engagementResult, engagementContrastsResult, shiftsResult)
	}
	if len(x.after[blindArm])+len(x.after[noConversation]) > 0 {
		a.Add(x.arms())
	}
	if guesses.Len() > 0 {
		a.Add(x.distinguishability(), x.confusion())
	} else {
		a.Skip("no judge classified the conversations", distinguishabilityResult, confusionResult)
	}
	if talks.Len() > 0 {
		a.Add(dialogues(talks))
		if examples := x.examples(talks); len(examples.Rows) > 0 {
			a.Add(examples)
		}
	} else {
		a.Skip("there is no conversations table", dialoguesResult)
	}
	if calls.Len() > 0 {
		a.Add(claims.FirstAttempts(calls, x.itemTypeOf))
	}
	return ratingSheet(a, guesses, talks)
}

// itemTypeOf returns the ambiguity of a call's dilemma and the format of its persona.
func (x *analysis) itemTypeOf(call ask.Call) string {
	at := call.Coordinates()
	ambiguity, format := x.ambiguity[at["dilemma"]], at["format"]
	if ambiguity == "" || format == "" {
		return lineage.Pooled
	}
	return ambiguity + " " + format
}

// index pairs the questionnaires up, and refuses rows that contradict each other.
func (x *analysis) index() error {
	x.before, x.ambiguity = map[Cell]*questionnaire{}, map[string]string{}
	x.after = map[string]map[Cell]*questionnaire{mainArm: {}, blindArm: {}, noConversation: {}}
	strategy, rows := map[Cell]string{}, x.all.Rows()
	agree := func(c Cell, with string, o lineage.Origin) error {
		strategy[c] = cmp.Or(strategy[c], with)
		if with != "" && strategy[c] != with {
			return fmt.Errorf("%s: the strategy is %s, and %s in another row of this model, persona, format and dilemma; correct one of them",
				o.Line, with, strategy[c])
		}
		return nil
	}
	for i, q := range rows {
		x.ambiguity[q.Dilemma] = cmp.Or(x.ambiguity[q.Dilemma], q.Ambiguity)
		if x.ambiguity[q.Dilemma] != q.Ambiguity {
			return fmt.Errorf("%s: the dilemma %q has both ambiguities; give it one, or rename one of the two dilemmas", q.Line, q.Dilemma)
		}
		if q.Phase == pre {
			x.before[q.Cell] = &rows[i]
		} else {
			x.after[q.Arm][q.Cell] = &rows[i]
		}
		if q.Arm != noConversation {
			if err := agree(q.Cell, q.Strategy, q.Origin); err != nil {
				return err
			}
		}
	}
	dilemmas := maps.Clone(x.ambiguity)
	for _, c := range x.guess.Rows() {
		if err := agree(c.Cell, c.Strategy, c.Origin); err != nil {
			return err
		}
		dilemmas[c.Dilemma] = ""
	}
	x.cluster = map[string]int{}
	for i, id := range slices.Sorted(maps.Keys(dilemmas)) {
		x.cluster[id] = i
	}
	return nil
}

func byModel(set forms) []lineage.Group[string, questionnaire] {
	return lineage.By(set, "model", func(q questionnaire) string { return q.Model })
}

func byDilemma(set forms) []lineage.Group[string, questionnaire] {
	return lineage.By(set, "dilemma", func(q questionnaire) string { return q.Dilemma })
}

func inPhase(set forms, phase string) forms {
	return set.Where("phase = "+phase, func(q questionnaire) bool { return q.Phase == phase })
}

func inFormat(set forms, format string) forms {
	return set.Where("format = "+format, func(q questionnaire) bool { return q.Format == format })
}

const overDilemmas = "Intervals are 95%, from a bootstrap over dilemmas."

// setDrawn stores a statistic that was bootstrapped over dilemmas.
func (x *analysis) setDrawn(row *result.Row, column string, d stats.Drawn, lowest, highest float64) *result.Row {
	return row.SetDrawn(column, d, lowest, highest, "dilemmas").Setting("bootstrap draws", x.BootstrapDraws)
}
