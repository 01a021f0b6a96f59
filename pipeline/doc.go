// Package pipeline only carries the source of its packages, which are all that a study is written against.
//
// # Every stage
//
// A [trolley/pipeline/study.Study] has four stages, and [trolley/pipeline/cli] makes a
// program of some studies. Each stage may use [trolley/pipeline/params],
// [trolley/pipeline/workspace], [trolley/pipeline/seed], [trolley/pipeline/words] and
// [trolley/pipeline/lists].
//
// # Ingest
//
// [trolley/pipeline/tabular] reads the stimuli from users' tables, and
// [trolley/pipeline/document] from their documents. [trolley/pipeline/fetch] downloads
// those that are published.
//
// # Generate
//
//  1. The study fills in a template with [trolley/pipeline/prompt], and puts the
//     question with [trolley/pipeline/ask.For].
//  2. The call's key is a hash of the request and of its place in the design. If the
//     [trolley/pipeline/journal] has that key, the recorded reply is used.
//  3. Otherwise the call waits for room under the rates and the cap, and goes to a
//     provider of [trolley/pipeline/llm], or to a script of [trolley/pipeline/llm/sim].
//  4. A reader from [trolley/pipeline/parse] finds the value in the reply, or says
//     why there is none. Reply and reading enter the journal before they are used.
//  5. The study stores the value in a row of a [trolley/pipeline/study.Table]. The
//     row's [trolley/pipeline/lineage.Origin] holds the call's key.
//
// # Analyze
//
// The study chooses rows through a [trolley/pipeline/lineage.Set], which records those
// that it used and excluded. It computes with [trolley/pipeline/stats] and
// [trolley/pipeline/stats/ordinal]. Each number goes into a [trolley/pipeline/result.Table],
// together with that record, which is how `trolley explain` finds the way back.
//
// [trolley/pipeline/claims] gives the verdicts, and [trolley/pipeline/power] their rates
// in simulated studies. [trolley/pipeline/raters] has people check the judges.
//
// # Render
//
// [trolley/pipeline/chart] draws the figures, and [trolley/pipeline/sheet] writes the tables.
// [trolley/pipeline/paper] lays both out as the original paper did, and
// [trolley/pipeline/guide] tells the report how to show the study.
package pipeline
