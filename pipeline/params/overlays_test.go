package params

import (
	"reflect"
	"strings"
	"testing"
)

type varied struct {
	A      int      `yaml:"a"`
	B      int      `yaml:"b"`
	C      int      `yaml:"c"`
	Margin *float64 `yaml:"margin"`
}

func variedSections() map[string]any {
	return map[string]any{"one": new(varied), "two": new(varied), "absent": new(varied)}
}

const withVariants = `
preset: small
models: [{provider: openai, model: m, base_url: "https://me:secret@old.example/v1?key=secret", sampling: {top_p: 0.5}}]
one: {a: 1, b: 1, c: 1}
two: {}
presets:
  small: {one: {a: 2, b: 2, c: 2}}
variants:
  narrow: {one: {b: 3, c: 3}, absent: {a: 3}}
  hot: {sampling: {temperature: 1}}
`

func loadVaried(t *testing.T, text string, overrides Overrides) *Params {
	t.Helper()
	p, err := Load("params.yaml", []byte(text), variedSections(), overrides)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAVariantLiesOverThePresetAndUnderTheCommandLine(t *testing.T) {
	p := loadVaried(t, withVariants, Overrides{Variant: "narrow", Set: []string{"one.c=4"}})
	if got := *p.Section("one").(*varied); got != (varied{A: 2, B: 3, C: 4}) || p.Section("absent") != nil {
		t.Errorf("the section is %+v, and the studies are %v", got, p.Studies())
	}
	narrow, hot := p.Variants[0], p.Variants[1]
	if !narrow.Covers("one") || narrow.Covers("two") || !hot.Covers("two") || !narrow.Sets("one.b") || narrow.Sets("one.a") {
		t.Errorf("the variants are %+v", p.Variants)
	}
}

func TestAMistakeInAnyVariantHasItsLine(t *testing.T) {
	for added, want := range map[string]string{
		"  typo: {one: {d: 1}}":    `params.yaml:11: unknown parameter "one.d"`,
		"  hot: {}":                `params.yaml:11: variant "hot" is given twice`,
		"  main: {}":               "params.yaml:11: the name main is kept",
		"  ../up: {}":              `params.yaml:11: "../up" cannot name a variant`,
		"  other: {preset: small}": "params.yaml:11: a variant lies over a preset",
		"":                         `--variant: unknown variant "hott"; did you mean "hot"?`,
	} {
		_, err := Load("params.yaml", []byte(withVariants+added), variedSections(), Overrides{Variant: "hott"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %s", added, err, want)
		}
	}
}

func TestFrozenParametersKeepTheDesignAndTakeTodaysCapAndAddress(t *testing.T) {
	then := loadVaried(t, withVariants+"spending_cap: 100\n", Overrides{Variant: "narrow"})
	frozen, err := then.Freeze([]string{"one"})
	if err != nil || strings.Contains(string(frozen), "secret") {
		t.Fatalf("%v:\n%s", err, frozen)
	}
	changed := strings.Replace(withVariants, "old.example", "new.example", 1) + "spending_cap: 5\nsampling: {temperature: 2}\n"
	today := loadVaried(t, changed, Overrides{Set: []string{"one.margin=9"}})
	thawed, err := today.Thaw("frozen.yaml", frozen, variedSections(), Overrides{Preset: "small", Variant: "plan"})
	if err != nil {
		t.Fatal(err)
	}
	model := thawed.Models[0]
	if !reflect.DeepEqual(thawed.Section("one"), then.Section("one")) || !reflect.DeepEqual(model.Wish(), then.Models[0].Wish()) || thawed.Section("two") != nil {
		t.Errorf("the design has changed: %+v, %+v", thawed.Section("one"), model)
	}
	if *thawed.SpendingCap != 5 || !strings.Contains(model.BaseURL, "new.example") {
		t.Errorf("the cap is %v, and the address %s", *thawed.SpendingCap, model.BaseURL)
	}
}
