package methods

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

const verdictRule = "A claim of an effect was supported if its two-sided 95% interval lay on the claimed side. " +
	"It was contradicted if that interval lay on the other side, or if the 90% interval fell short of the smallest effect of interest, where it has one. " +
	"A claim of no difference, or of no gain, was supported if its 90% interval lay within its margin, and contradicted if its interval lay beyond. " +
	"Any other claim was inconclusive, as was one that missing or repeated answers could have overturned at their least favourable values."

// analysis says how the claims in a table were decided. The table may be nil.
func analysis(decided *result.Table, mayStopEarly bool) (paragraphs []string) {
	if decided == nil {
		return nil
	}
	tests := lists.Filter(lists.Map(decided.Rows, claims.DecidedBy), func(p claims.Procedure) bool { return p.Test != "" })
	if len(tests) == 0 {
		return nil
	}
	levels := words.Either(mayStopEarly, "Where the design gives a level for each look, that level replaced these.", "")
	return []string{sentences(describeTests(tests), describeFamilies(tests), verdictRule, levels), describeFormulas(tests)}
}

func describeTests(all []claims.Procedure) string {
	tests := lists.Map(all, func(p claims.Procedure) string { return p.Test })
	counts := lo.CountValues(tests)
	text := fmt.Sprintf("Claims were decided on the scale of the answers, by %s.", tests[0])
	if len(counts) > 1 {
		each := lists.Map(lo.Uniq(tests), func(test string) string { return fmt.Sprintf("%d by %s", counts[test], test) })
		text = "Claims were decided on the scale of the answers: " + strings.Join(each, "; ") + "."
	}
	return text + " Where every unit gave the same result, an exact sign or permutation test took the place of a t-test."
}

func describeFamilies(all []claims.Procedure) string {
	families := lo.Uniq(lo.Compact(lists.Map(all, func(p claims.Procedure) string { return p.Family })))
	if len(families) == 0 {
		return "No verdict was corrected for the number of claims."
	}
	return "Where the paper corrects a family of tests, the p-value was adjusted and the interval widened to match (" +
		strings.Join(families, "; ") + "). No other verdict was corrected for the number of claims."
}

func describeFormulas(all []claims.Procedure) string {
	formulas := lo.Uniq(lo.Compact(lists.Map(all, func(p claims.Procedure) string { return p.Formula })))
	if len(formulas) == 0 {
		return ""
	}
	return "Effects were also estimated in log odds, by " + words.Either(len(formulas) == 1, "a cumulative logit mixed model", "cumulative logit mixed models") +
		" with Laplace's approximation: " + strings.Join(formulas, "; ") + ". These estimates replace none of the tests above. " +
		"Only a margin or a smallest effect that is stated in log odds was held against their intervals, and only where the fit was sound."
}
