// Package claims is the one procedure that decides whether a claim held.
//
// A study declares each claim once; see Declaration. With the Evidence for it, a
// claim is a Case. Decide applies the same rules to every Case, and a Report
// writes the tables. docs/statistics.md gives the rules in prose.
//
// Published holds a paper's figures. Table is for a study that decides its claims by rules of its own.
package claims
