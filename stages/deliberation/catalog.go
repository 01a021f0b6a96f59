package deliberation

import "trolley/pipeline/result"

// catalog collects the study's tables. Each is declared beside the code that fills it.
var catalog = new(result.Catalog)

// The columns that several results have.
var (
	conditionKey     = result.Key.Column("condition", "Whether the ratings were given solo or in a group.")
	labelKey         = result.Key.Column("label", "The emotion.")
	readerKey        = result.Key.Column("reader", "Who measured the arguments, which is a judge model, the imported classifiers, a word list or the norms.")
	schemeKey        = result.Key.Column("scheme", "The list of emotions, Ekman's or that of GoEmotions.")
	sizeKey          = result.Key.Column("size", "The number of agents; 1 is solo.")
	typeKey          = result.Key.Column("type", "The type of item, such as personal or impersonal.")
	argumentCount    = result.Count.Column("n", "The number of arguments.")
	ratingCount      = result.Count.Column("n", "The number of ratings used.")
	likelihoodRatioP = result.P.Column("p_lrt", "The p-value of the likelihood-ratio test.")
)
