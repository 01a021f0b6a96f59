package retrieve

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestChunksEndWithParagraphsAndOverlap(t *testing.T) {
	got := Chunks("One two three.\n\nFour five\nsix.\n\n\nSeven eight nine ten.", 32, 9)
	if want := []string{"One two three.\nFour five six.", "five six.\nSeven eight nine ten."}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzChunksLoseNothing(f *testing.F) {
	for _, text := range []string{
		"", strings.Repeat("a word ", 90), strings.Repeat("義務", 200), "a\n\n" + strings.Repeat("b", 51) + " c\n\nd",
	} {
		f.Add(text, uint8(0), uint8(10))
	}
	f.Fuzz(func(t *testing.T, text string, extra, overlap uint8) {
		size, text := 50+int(extra), strings.ToValidUTF8(text, "?")
		squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
		if joined := squeezed(strings.Join(Chunks(text, size, 0), "")); joined != squeezed(text) {
			t.Errorf("without overlap, the chunks make %q", joined)
		}
		for _, chunk := range Chunks(text, size, int(overlap)%(size/2)) {
			if utf8.RuneCountInString(chunk) > size || squeezed(chunk) == "" || !strings.Contains(squeezed(text), squeezed(chunk)) {
				t.Errorf("the chunk %q", chunk)
			}
		}
	})
}

func TestScoreMixesSimilarityAndWords(t *testing.T) {
	index := NewIndex([]Text{
		{"Keep the promise", []float64{1, 0}}, {"promise promise harm others", []float64{0.6, 0.8}}, {"fair shares", []float64{0, 1}},
	})
	// BM25 of one term, but for its rarity, which the scaling removes. The mean length is 8/3.
	bm25 := func(count, length float64) float64 { return count * 2.5 / (count + 1.5*(0.25+0.75*length*3/8)) }
	share := bm25(1, 2) / bm25(2, 4)
	check := func(got []Hit, want ...Hit) {
		t.Helper()
		if !slices.EqualFunc(got, want, func(a, b Hit) bool { return a.Position == b.Position && math.Abs(a.Score-b.Score) < 1e-6 }) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	query := Text{"A PROMISE!", []float64{0, 1}}
	check(index.Search(query, 3, 0, nil), Hit{1, 0.6*0.8 + 0.4}, Hit{2, 0.6}, Hit{0, 0.4 * share})
	check(index.Search(query, 3, 0.6, nil), Hit{1, 0.88}, Hit{2, 0.6})
	check(index.Search(query, 1, 0, nil), Hit{1, 0.88})
	check(index.Search(query, 3, 0, func(i int) bool { return i != 1 }), Hit{2, 0.6}, Hit{0, 0.4})
	check(index.Search(Text{Text: query.Text}, 3, 0, nil), Hit{0, 0.6/2 + 0.4*share}, Hit{1, 0.6/3 + 0.4})
	check(NewIndex(nil).Search(query, 3, 0, nil))
}

func TestStemsFindAPassageOnTheSubjectAndNoOther(t *testing.T) {
	index := NewStemIndex([]Text{
		{Text: "Plagiarism is the use of another's work without credit. Anyone who suspects plagiarism must report it to the dean within ten days."},
		{Text: "Staff must decline gifts from suppliers while contracts are being negotiated. Hospitality above fifty pounds goes into the register."},
	})
	for query, want := range map[string][]int{
		"My colleague plagiarised a chapter. Should I turn him in?":                     {0},
		"A supplier sent me a costly gift before we renew her contract. May I keep it?": {1},
		"May we negotiate, or decline?":                                                 {1},
		"Should I report my neighbour?":                                                 nil,
	} {
		var found []int
		for _, hit := range index.Search(Text{Text: query}, 3, 0.45, nil) {
			found = append(found, hit.Position)
		}
		if !slices.Equal(found, want) {
			t.Errorf("%q finds %v, want %v", query, found, want)
		}
	}
}
