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
