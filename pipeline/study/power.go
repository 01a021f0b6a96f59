package study

// A PowerSpec is what a study says about its own power analysis. Its keys are those of
// the study's section of params.yaml.
type PowerSpec struct {
	Vary string   // the default grid, as KEY=VALUE,VALUE…
	Null []string // KEY=VALUE, which together plant no effect
	// TrueUnderNull names the claims, such as those of no difference, that hold
	// without any effect, and so have no false positives there.
	TrueUnderNull []string
}
