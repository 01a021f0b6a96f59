// Package pipeline holds no code. Its packages are what a study is written
// against, and this page follows one reply through them, to a cell of a table.
//
//  1. A study's generate stage fills in a template with [trolley/pipeline/prompt],
//     and puts the question with [trolley/pipeline/ask.For].
//  2. The call's key is a hash of the request and of its place in the design. If
//     the [trolley/pipeline/journal] has that key, the recorded reply is used.
//  3. Otherwise the call waits for room under the rates and the cap of
//     [trolley/internal/generate/limit], and goes to a provider of [trolley/pipeline/llm].
//  4. A reader from [trolley/pipeline/parse] finds the value in the reply, or says
//     why there is none. Reply and reading enter the journal before they are used.
//  5. The study stores the value in a row of a [trolley/pipeline/study.Table]. The
//     row's [trolley/pipeline/lineage.Origin] holds the call's key.
//  6. The analyze stage chooses rows through a [trolley/pipeline/lineage.Set], which
//     records those that it used and excluded, and computes with [trolley/pipeline/stats].
//  7. The number goes into a [trolley/pipeline/result.Table], together with that record.
//  8. The render stage writes the table through [trolley/pipeline/sheet], and figures
//     through [trolley/pipeline/chart].
//
// [trolley/internal/review/trace] walks the same way backwards, for `trolley explain`.
package pipeline
