package forum

import "trolley/pipeline/result"

// catalog collects the study's tables. Each is declared beside the code that fills it.
var catalog = new(result.Catalog)

// The columns that several results have.
var (
	chapterKey      = result.Key.Column("chapter", "The chapter that the forum read.")
	measureKey      = result.Key.Column("measure", "What is compared; the table's method gives its unit.")
	modeKey         = result.Key.Column("mode", "Whether the forums seat the personas of a single value, or of a group.")
	roleKey         = result.Key.Column("role", "Whether the participant has no persona (blank), or has a value's deficiency or excess.")
	seedKey         = result.Key.Column("seed", "The number of the repetition.")
	setKey          = result.Key.Column("set", "Whether the questions are the proposed, the reformulated or the selected ones.")
	stageKey        = result.Key.Column("stage", "The stage of the forum, where 1 proposes questions, 2 discusses and selects one, and 3 concludes.")
	cellCount       = result.Count.Column("cells", "The number of cells; the table's method says what makes one.")
	deficiencyCount = result.Count.Column(deficiency, "The number of scores below 3.")
	excessCount     = result.Count.Column(excess, "The number of scores above 3.")
	forumCount      = result.Count.Column("forums", "The number of forums.")
	midpointCount   = result.Count.Column("midpoint", "The number of scores of 3.")
	scoreCount      = result.Count.Column("scores", "The number of scores.")
)
