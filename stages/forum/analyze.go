package forum

import (
	"cmp"
	"fmt"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// An analysis holds what all tables share.
type analysis struct {
	Analysis
	all, main sample // main leaves out the forums without personas
	passages  lineage.Set[passage]
	chapters  map[string][]passage // those that are coded
	labelOf   map[passageID]string
	faults    map[ballotID]string // why a ballot is not counted
	resampler func(name ...string) stats.Resampling

	paper claims.Published
	turnout
}

type passageID struct{ chapter, id string }

type ballotID struct {
	ID
	stage int
	voter string
}

func analyze(a *study.Analyze) error {
	x, err1 := load(a)
	paper, err2 := a.Published()
	calls, err3 := study.Calls.Get(a)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	x.paper = paper
	x.turnout = newTurnout(x.main, claims.FailedAttempts(calls))
	if len(x.faults) > 0 {
		a.Notef("left out %s; see the table cleaning", words.Count(len(x.faults), "malformed ballot"))
	}
	models := x.main.split(byModel)
	x.addClaims(a, models)
	if a.OnlyClaims() {
		return nil
	}

	seeds := models.by(bySeed)
	var found []*result.Table
	add := func(tables ...*result.Table) { found = append(found, tables...) }

	if x.main.scores.Len() > 0 {
		add(orientations(orientationResult, models), orientations(orientationByChapterResult, models.by(byChapter)),
			orientations(orientationBySeedResult, seeds))
	} else {
		a.Skip("there are no orientation scores", orientationResult)
	}
	if slices.ContainsFunc(x.main.scores.Rows(), func(o orientation) bool { return o.Role != blank }) {
		add(personaOrientations(models))
	}
	if x.main.ballots.Len() > 0 {
		add(selection(selectionResult, models), untiedSelection(models), selection(selectionByModeResult, models.by(byMode)),
			selection(selectionBySeedResult, seeds), transitions(x.main), x.transitionTest(models))
	} else {
		a.Skip("there are no valid ballots", selectionResult, transitionsResult)
	}
	add(questionForms(questionFormsResult, models), questionForms(questionFormsBySeedResult, seeds))
	add(entropies(entropyResult, models), entropies(entropyBySeedResult, seeds), x.formChanges(models))
	if matched := x.main.where("the chapter is matched", x.inMatchedChapter()).split(byModel); x.hasMatches() {
		chapters := matched.by(byChapter)
		add(x.attention(attentionResult, matched, summaries...), x.attention(attentionByChapterResult, chapters, equal, source),
			x.attentionByStage(matched), x.attentionByGroup(matched),
			x.attention(attentionBySeedResult, matched.by(bySeed), equal), x.attention(attentionByChapterSeedResult, chapters.by(bySeed), equal),
			x.attentionTest(matched.split(byChapter.withPooled())), x.dominance(matched))
	} else {
		a.Skip("no post is matched to coded passages", attentionResult, dominanceResult)
	}
	if len(x.main.forums) < len(x.all.forums) {
		add(x.allBlank())
	}
	a.Add(x.cleaning())
	a.Add(found...)
	a.Add(x.transcripts())
	if examples := x.examples(); len(examples.Rows) > 0 {
		a.Add(examples)
	}
	if slices.ContainsFunc(x.passages.Rows(), func(p passage) bool { return p.Text != "" }) {
		a.Add(x.coding())
	}
	if calls.Len() > 0 {
		a.Add(claims.FirstAttempts(calls, nil))
	}
	return x.ratingSheet(a, calls)
}

// addClaims takes the samples of each model, which end with that of all.
func (x *analysis) addClaims(a *study.Analyze, models breakdown) {
	declared, last := declareClaims(x.EquivalenceMargin, x.paper), len(models.samples)-1
	var byModel []claims.Case
	for _, s := range models.samples[:last] {
		byModel = append(byModel, claims.Cases(declared, fmt.Sprint(s.keys...), evidence{x, s})...)
	}
	a.Add(a.Reporting(x.report()).Tables(claims.Cases(declared, "", evidence{x, models.samples[last]}), byModel)...)
}

func (x *analysis) resampling(name ...any) stats.Resampling {
	return x.resampler(fmt.Sprintln(name...))
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
