package raters

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
)

func TestAlphaEqualsTheReference(t *testing.T) {
	t.Parallel()
	var reference struct {
		Cases []struct {
			Name  string
			Units [][]float64
			Alpha map[Level]float64
		}
	}
	data, err := os.ReadFile("testdata/alpha.json")
	if err == nil {
		err = json.Unmarshal(data, &reference)
	}
	if err != nil || len(reference.Cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range reference.Cases {
		for level, want := range c.Alpha {
			if got := coincide(level, []textValues{c.Units}).alpha(); !(math.Abs(got-want) < 1e-12) {
				t.Errorf("%s, %s: got %v, want %v", c.Name, level, got, want)
			}
		}
	}
	if got := coincide(Nominal, []textValues{{{1, 1}, {1, 1}}}).alpha(); !math.IsNaN(got) {
		t.Errorf("answers that are all the same gave %v", got)
	}
}

// Each of two raters gives a text's true value with some chance, and else guesses, so that α is the square of that chance.
func TestIntervalsCoverAlpha(t *testing.T) {
	t.Parallel()
	const runs, texts, knows = 300, 30, 0.8
	for _, level := range []Level{Nominal, Ordinal} {
		random, covered := seed.Stream(1, string(level)), 0
		for range runs {
			sample := make([]textValues, texts)
			for i := range sample {
				truth := float64(random.IntN(5))
				unit := []float64{truth, truth}
				for rater := range unit {
					if random.Float64() > knows {
						unit[rater] = float64(random.IntN(5))
					}
				}
				sample[i] = textValues{unit}
			}
			b := coincide(level, sample).interval(stats.Resampling{Draws: 300, Random: random})
			if b.Low <= knows*knows && knows*knows <= b.High {
				covered++
			}
		}
		t.Logf("%s: %d of %d intervals cover α", level, covered, runs)
		if share := float64(covered) / runs; share < 0.9 || share > 0.985 {
			t.Errorf("%s: %d of %d intervals cover α", level, covered, runs)
		}
	}
}

func TestRepeatedQuestionsOnATextDoNotNarrowTheInterval(t *testing.T) {
	t.Parallel()
	var once, often []textValues
	for i := range 20 {
		unit := []float64{float64(i % 4), float64(i / 3 % 4)}
		once, often = append(once, textValues{unit}), append(often, slices.Repeat(textValues{unit}, 10))
	}
	width := func(texts []textValues) float64 {
		b := coincide(Interval, texts).interval(stats.Resampling{Draws: 500, Random: seed.Stream(1)})
		return b.High - b.Low
	}
	if !(width(often) >= width(once)) {
		t.Errorf("the width fell from %v to %v", width(once), width(often))
	}
}

func TestDraw(t *testing.T) {
	t.Parallel()
	// Each model has 30 texts of one stratum and 10 of another, with three items each.
	candidates := func(models ...string) (places []Place) {
		for _, model := range models {
			for i := range 120 {
				places = append(places, Place{fmt.Sprint(model, i/3), fmt.Sprint(i % 3), model, fmt.Sprint(i < 90)})
			}
		}
		return places
	}
	draw := func(size int, master int64, models ...string) []Place {
		return Draw(candidates(models...), func(p Place) Place { return p }, size, master)
	}
	holds := func(large, small []Place) bool {
		return !slices.ContainsFunc(small, func(p Place) bool { return !slices.Contains(large, p) })
	}
	sample := draw(12, 1, "b", "c")
	switch {
	case len(sample) != 24:
		t.Errorf("drew %d", len(sample))
	case !holds(draw(12, 1, "a", "b", "c"), sample):
		t.Error("adding a model changed the sample")
	case !holds(draw(13, 1, "b", "c"), sample):
		t.Error("a larger sample lacks part of a smaller one")
	case holds(draw(12, 2, "b", "c"), sample):
		t.Error("the seed makes no difference")
	}
	texts, rare := map[string]bool{}, 0
	for _, p := range sample {
		texts[p.Text] = true
		if p.Stratum == "false" {
			rare++
		}
	}
	if len(texts) != 24 || rare != 6 {
		t.Errorf("drew %d texts, and %d of the rare stratum", len(texts), rare)
	}
	if stimuli := draw(1, 1, ""); len(stimuli) != 120 {
		t.Errorf("drew %d of 120 stimuli", len(stimuli))
	}
}

func TestKeysNeverChange(t *testing.T) {
	t.Parallel()
	if got := Key("a", "b"); got != "76f486ad496e" {
		t.Errorf("got %s, so sheets that were handed out no longer import", got)
	}
}
