// Package preflight is what comes before a study spends. A [Plan] prices what the
// studies have still to ask, and [Check] tries models out with a few calls.
package preflight
