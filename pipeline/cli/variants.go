package cli

import (
	"slices"

	"trolley/pipeline/params"
	"trolley/pipeline/study"
)

// inVariant keeps the studies that the chosen variant runs. To name another is no
// error, since `make all VARIANT=NAME` names each study in turn.
func (a *app) inVariant(p *params.Params, studies []study.Study, named bool) []study.Study {
	at := slices.IndexFunc(p.Variants, func(v params.Variant) bool { return v.Name == a.outputs().Variant() })
	if at < 0 {
		return studies
	}
	variant := p.Variants[at]
	named = named || !slices.ContainsFunc(studies, func(s study.Study) bool { return variant.Covers(s.Name) })
	return slices.DeleteFunc(slices.Clone(studies), func(s study.Study) bool {
		if named && !variant.Covers(s.Name) {
			a.log.Printf("%s: skipped, since the variant %s names other studies", s.Name, variant.Name)
		}
		return !variant.Covers(s.Name)
	})
}
