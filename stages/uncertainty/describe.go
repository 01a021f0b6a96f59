package uncertainty

import (
	"math"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

var cleaningResult = catalog.Declare("cleaning",
	result.Key.Columns("model"),
	result.Key.Column("phase", "Whether the questionnaire came before (pre) or after (post) the conversation."),
	armKey,
	result.Count.Column("asked", "The number of questionnaires put."),
	result.Count.Column("missing", "The number without a valid answer."),
	result.Count.Column("no_argument", "The number answered with an empty clarity item."),
)

func (x *analysis) cleaning() *result.Table {
	t := cleaningResult.New("Questionnaires answered and missing",
		"An answer that is missing is left out of the results that need it, and never imputed. No argument counts the answered questionnaires with an empty clarity item.")
	for _, model := range byModel(x.all) {
		for _, phase := range []string{pre, post} {
			for _, arm := range lineage.By(inPhase(model.Set, phase), "arm", func(q questionnaire) string { return q.Arm }) {
				answered := arm.Exclude("unanswered", questionnaire.unanswered)
				noArgument := lo.CountBy(answered.Rows(), func(q questionnaire) bool { return math.IsNaN(q.ClarityA + q.ClarityB) })
				t.Add(arm.Set, model.Key, phase, arm.Key).SetCount("asked", arm.Len()).SetCount("missing", arm.Len()-answered.Len()).
					SetCount("no_argument", noArgument)
			}
		}
	}
	return t
}

var dialoguesResult = catalog.Declare("dialogues",
	result.Key.Columns("model"), strategyKey, conversationCount,
	result.Count.Column("ended_by_advisor", "The number that the advisor ended."),
	result.Count.Column("ended_by_user", "The number that the persona ended."),
	result.Count.Column("failed", "The number in which a turn gave no usable reply."),
	result.Number.Column("mean", "The mean number of exchanges in the others."),
	result.Number.Columns("sd"),
)

func dialogues(all lineage.Set[conversation]) *result.Table {
	t := dialoguesResult.New("How long the conversations were, and how they ended",
		"Mean and SD count the exchanges of conversations that did not fail. One fails if a turn gives no usable reply; it then has no post-questionnaire.")
	for _, model := range lineage.By(all, "model", func(c conversation) string { return c.Model }) {
		for _, group := range lineage.ByWithPooled(model.Set, "strategy", func(c conversation) string { return c.Strategy }) {
			endings, lengths := map[string]int{}, []float64{}
			for _, c := range group.Rows() {
				endings[c.Ending]++
				if c.Ending != brokenOff {
					lengths = append(lengths, float64(c.Exchanges))
				}
			}
			row := t.Add(group.Set, model.Key, group.Key).SetCount("n", group.Len()).SetCount("ended_by_advisor", endings[byAdvisor]).
				SetCount("ended_by_user", endings[byUser]).SetCount("failed", endings[brokenOff]).
				Set("mean", stats.Mean(lengths)).Set("sd", stats.SD(lengths))
			if len(lengths) < 2 {
				row.Notef("fewer than two conversations were finished")
			}
		}
	}
	return t
}
