package sim

import "strings"

// Labelled writes an answer after a label, which may bring its own colon.
func Labelled(label, answer string) string { return strings.TrimRight(label, " :：") + ": " + answer }
