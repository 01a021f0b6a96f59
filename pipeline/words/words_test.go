package words

import (
	"math/rand"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/quick"
	"unicode/utf8"
)

func TestDecodeReadsEachEncodingAndLineEnd(t *testing.T) {
	late := strings.Repeat("plain\n", 2000)
	for saved, want := range map[string]string{
		"":                             "",
		late + "é":                     late + "é",
		late + "\xe9\x80":              late + "é€",
		"\ufeffé\r\nb\rc\r\r\n\x1a":    "é\nb\nc\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00": "é\n",
		"\xfe\xff\x4e\x2d\x00a":        "中a",
		"a\x00\xe9\x00":                "aé",
		"\x00a\x00\xe9":                "aé",
	} {
		if got, err := Decode([]byte(saved)); got != want || err != nil {
			t.Errorf("%.20q gives %.20q, %v", saved, got, err)
		}
	}
	for _, saved := range []string{"\x89PNG\x00\x00", "\ufeffcaf\xe9"} {
		if got, err := Decode([]byte(saved)); err == nil {
			t.Errorf("%q gives %q", saved, got)
		}
	}
}

func TestWrapCountsCharactersAndLosesNoWord(t *testing.T) {
	if got := Wrap(" été  à deux unbreakable x", 5); !slices.Equal(got, []string{"été à", "deux", "unbreakable", "x"}) {
		t.Errorf("%q", got)
	}
	holds := func(pieces []string, width uint8) bool {
		text := strings.Join(pieces, " ")
		lines := Wrap(text, int(width))
		tooWide := func(line string) bool {
			return utf8.RuneCountInString(line) > int(width) && strings.Contains(line, " ")
		}
		return slices.Equal(strings.Fields(strings.Join(lines, " ")), strings.Fields(text)) && !slices.ContainsFunc(lines, tooWide)
	}
	if err := quick.Check(holds, &quick.Config{Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func TestAShellReadsEachWordAsItIs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	given := []string{"model=a/b:1", "", "two words", "it's", "$HOME", "*", "~", `a\b`, "#x", "50%"}
	out, err := exec.Command("sh", "-c", `printf '%s\n' `+ForShell(given...)).Output()
	if want := strings.Join(given, "\n") + "\n"; err != nil || string(out) != want {
		t.Errorf("%q, %v", out, err)
	}
}
